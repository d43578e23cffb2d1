package macro

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"kalo/internal/fold"
	"kalo/internal/market/source"
)

const maxColumns = 500

// table is a CSV file's numbers.
type table struct {
	keys       []string // by column; empty for one that is passed over
	dateColumn int
	notation   notation
	days       map[string]map[string]float64
	notes      []string
	// shortened holds the date and key of each cell such as 1.3426E+12, which is all that Excel saves of a long number.
	shortened map[[2]string]bool

	// By key: whether its column has a number, and its first cell that is none.
	numeric map[string]bool
	wrong   map[string]error
}

func readTable(data []byte, today string) (*table, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	text := withNewlines(string(data))
	for _, separator := range ",;\t" {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = separator, -1, true, separator != '\t'
		t := &table{
			notation: notation{commaSplits: separator == ','}, days: map[string]map[string]float64{},
			shortened: map[[2]string]bool{}, numeric: map[string]bool{}, wrong: map[string]error{},
		}
		if t.findHeader(reader) {
			return t, t.readDays(reader, today)
		}
	}
	if !utf8.Valid(data) {
		return nil, errors.New("its header cannot be read; save it as CSV UTF-8")
	}
	return nil, errors.New("none of the first lines is a header such as date,gold,dxy")
}

// findHeader passes over any title.
func (t *table) findHeader(reader *csv.Reader) bool {
	const maxTitleLines = 10
	for range maxTitleLines {
		names, _ := reader.Read() // a line that cannot be read is no header
		for i, name := range names {
			names[i] = strings.Join(strings.Fields(strings.ReplaceAll(fold.String(name), "-", " ")), "_")
		}
		if t.dateColumn = slices.IndexFunc(names, func(name string) bool { return name == "date" || name == "日期" }); t.dateColumn >= 0 {
			t.keys = names
			return true
		}
	}
	return false
}

func (t *table) readDays(reader *csv.Reader, today string) error {
	if len(t.keys) > maxColumns {
		return fmt.Errorf("it has %d columns, and the limit is %d", len(t.keys), maxColumns)
	}
	for i, key := range t.keys {
		switch {
		case i == t.dateColumn || key == "" || key == "as_of" || slices.Contains(textColumns(), key):
			t.keys[i] = ""
		case key == "date" || slices.Contains(t.keys[:i], key):
			return fmt.Errorf("two columns are called %s", key)
		case source.IsReserved(key) || !source.IsName(key):
			t.keys[i], t.notes = "", append(t.notes, fmt.Sprintf("The column %.40q was left out; name a series as kalo market macro now does.", key))
		}
	}
	var records [][]string
	var lines []int
	for {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if strings.TrimSpace(strings.Join(record, "")) != "" {
			line, _ := reader.FieldPos(0)
			records, lines = append(records, record), append(lines, line)
			t.learnNotation(record)
		}
	}
	for i, record := range records {
		if err := t.readDay(record, lines[i], today); err != nil {
			return fmt.Errorf("line %d: %w", lines[i], err)
		}
	}
	return t.judgeColumns()
}

func (t *table) learnNotation(record []string) {
	for i, cell := range record[:min(len(record), len(t.keys))] {
		if i == t.dateColumn {
			t.notation.learnDate(cell)
		} else if t.keys[i] != "" {
			t.notation.learnNumber(cell)
		}
	}
}

// judgeColumns leaves out a column of remarks, but refuses text among numbers.
func (t *table) judgeColumns() error {
	for _, key := range t.keys {
		if err := t.wrong[key]; err != nil && (t.numeric[key] || len(t.numeric) == 0 || errors.Is(err, errTwoWays)) {
			return err
		} else if err != nil {
			t.notes = append(t.notes, fmt.Sprintf("A column without numbers was left out (%v).", err))
		}
	}
	if len(t.numeric) == 0 {
		return errors.New("it has no numbers under its header")
	}
	return nil
}

func (t *table) readDay(record []string, line int, today string) error {
	if len(record) <= t.dateColumn || strings.TrimSpace(strings.Join(record[min(len(record), len(t.keys)):], "")) != "" {
		return fmt.Errorf("it has %d cells, and the header has %d", len(record), len(t.keys))
	}
	date, err := t.notation.date(record[t.dateColumn])
	if err != nil {
		return err
	} else if date > today {
		return fmt.Errorf("%s has not come yet", date)
	}
	values := map[string]float64{}
	for i, cell := range record[:min(len(record), len(t.keys))] {
		cell = strings.TrimSpace(cell)
		if t.keys[i] == "" || slices.Contains([]string{"", "-", "--", "—", "null", "none", "nan", "na", "n/a", "#n/a"}, strings.ToLower(cell)) {
			continue
		}
		key := t.keys[i]
		if x, err := t.notation.number(cell); err == nil {
			values[key], t.numeric[key] = x, true
			if strings.Contains(cell, "E+") {
				t.shortened[[2]string{date, key}] = true
			}
		} else if t.wrong[key] == nil {
			t.wrong[key] = fmt.Errorf("line %d: %s is %.40q, %w", line, key, cell, err)
		}
	}
	dropFrozen(values)
	if earlier, twice := t.days[date]; twice && !maps.Equal(earlier, values) {
		return fmt.Errorf("%s is also on an earlier line, with other values", date)
	}
	t.days[date] = values
	return nil
}
