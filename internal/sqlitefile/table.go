package sqlitefile

import (
	"encoding/binary"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	interiorPage = 0x05
	leafPage     = 0x0d

	maxDepth = 40 // SQLite itself stops at 20
)

// Row holds a row's values as text, by column. NULL is empty, and so is an INTEGER PRIMARY KEY.
type Row map[string]string

// Rows returns the rows of a table, in the order of their ids. A table that does not exist has none.
func (db *DB) Rows(table string) ([]Row, error) {
	rows, err := db.rows(table)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", db.file.Name(), err)
	}
	return rows, nil
}

func (db *DB) rows(table string) (rows []Row, err error) {
	schema, err := db.records(1)
	// An entry is its type, name, table, root page and SQL.
	at := slices.IndexFunc(schema, func(entry []string) bool {
		return len(entry) >= 5 && entry[0] == "table" && strings.EqualFold(entry[1], table)
	})
	if err != nil || at < 0 {
		return nil, err
	}
	root, _ := strconv.ParseUint(schema[at][3], 10, 32) // there is no page 0 either
	records, err := db.records(uint32(root))
	names := columns(schema[at][4])
	for _, values := range records {
		row := Row{}
		for i, name := range names[:min(len(names), len(values))] {
			row[name] = values[i]
		}
		rows = append(rows, row)
	}
	return rows, err
}

// columns returns the first word of each definition in a CREATE TABLE statement.
func columns(sql string) (names []string) {
	_, body, _ := strings.Cut(sql, "(")
	// Texts, comments and parentheses may hold commas.
	body = regexp.MustCompile(`'[^']*'|--[^\n]*|\([^()]*\)`).ReplaceAllString(body, " ")
	for definition := range strings.SplitSeq(body, ",") {
		if words := strings.Fields(definition); len(words) > 0 {
			names = append(names, strings.ToLower(strings.Trim(words[0], "\"`[])")))
		}
	}
	return names
}

// scan is one pass over a tree. It reads no page twice, so a loop in a damaged file ends it.
type scan struct {
	db      *DB
	visited map[uint32]bool
	// room is the bytes of the pages read, less those of their rows. Only rows that overlap can use it up.
	room    int
	records [][]string
}

func (db *DB) records(root uint32) ([][]string, error) {
	s := &scan{db: db, visited: map[uint32]bool{}}
	err := s.tree(root, 0)
	return s.records, err
}

func (s *scan) page(number uint32) ([]byte, error) {
	if s.visited[number] {
		return nil, errMalformed
	}
	s.visited[number], s.room = true, s.room+s.db.usable
	return s.db.page(number)
}

func (s *scan) tree(number uint32, depth int) error {
	page, err := s.page(number)
	if err != nil {
		return err
	}
	header := page
	if number == 1 {
		header = page[headerSize:]
	}
	kind, cells, pointers := header[0], int(binary.BigEndian.Uint16(header[3:])), header[8:]
	if kind == interiorPage {
		pointers = header[12:]
	}
	if kind != interiorPage && kind != leafPage || 2*cells > len(pointers) || depth > maxDepth {
		return errMalformed
	}
	for i := 0; i < cells && err == nil; i++ {
		switch at := int(binary.BigEndian.Uint16(pointers[2*i:])); {
		case at+4 > len(page):
			err = errMalformed
		case kind == interiorPage:
			err = s.tree(binary.BigEndian.Uint32(page[at:]), depth+1)
		default:
			err = s.cell(page[at:])
		}
	}
	if err == nil && kind == interiorPage {
		err = s.tree(binary.BigEndian.Uint32(header[8:]), depth+1)
	}
	return err
}

// cell reads a row, of which only the start is in the cell if it is long.
func (s *scan) cell(cell []byte) error {
	size, cell := varint(cell)
	_, cell = varint(cell) // its id
	usable := uint64(s.db.usable)
	local, pointer := size, uint64(0)
	if most, least := usable-35, (usable-12)*32/255-23; size > most {
		if local, pointer = least+(size-least)%(usable-4), 4; local > most {
			local = least
		}
	}
	if local+pointer > uint64(len(cell)) {
		return errMalformed
	}
	payload, next := cell[:local:local], cell[local:]
	for uint64(len(payload)) < size {
		page, err := s.page(binary.BigEndian.Uint32(next))
		if err != nil {
			return err
		}
		payload, next = append(payload, page[4:]...), page
	}
	if s.room -= int(size); s.room < 0 {
		return errMalformed
	}
	return s.record(payload[:size])
}

func (s *scan) record(payload []byte) error {
	headerEnd, rest := varint(payload)
	start := uint64(len(payload) - len(rest))
	if headerEnd < start || headerEnd > uint64(len(payload)) {
		return errMalformed
	}
	var values []string
	for types, data := payload[start:headerEnd], payload[headerEnd:]; len(types) > 0; {
		var serial uint64
		serial, types = varint(types)
		size := sizeOf(serial)
		if size > uint64(len(data)) {
			return errMalformed
		}
		values, data = append(values, text(serial, data[:size])), data[size:]
	}
	s.records = append(s.records, values)
	return nil
}

// sizeOf returns the length of a value of a serial type.
func sizeOf(serial uint64) uint64 {
	if serial >= 12 {
		return (serial - 12) / 2
	}
	return [12]uint64{1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 7: 8}[serial]
}

func text(serial uint64, data []byte) string {
	switch {
	case serial >= 1 && serial <= 6:
		n := int64(int8(data[0]))
		for _, b := range data[1:] {
			n = n<<8 | int64(b)
		}
		return strconv.FormatInt(n, 10)
	case serial == 7:
		return strconv.FormatFloat(math.Float64frombits(binary.BigEndian.Uint64(data)), 'g', -1, 64)
	case serial == 8, serial == 9:
		return strconv.FormatUint(serial-8, 10)
	}
	return string(data)
}

// varint reads SQLite's big-endian integer of one to nine bytes.
func varint(data []byte) (n uint64, rest []byte) {
	for i, b := range data {
		if i == 8 {
			return n<<8 | uint64(b), data[9:]
		}
		if n = n<<7 | uint64(b&0x7f); b < 0x80 {
			return n, data[i+1:]
		}
	}
	return n, nil
}
