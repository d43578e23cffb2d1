package transcript

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"
)

// record is a line of any version, before it is linked into a tree.
type record struct {
	Entry

	// These two shadow the Entry's. Its other fields match their JSON names but for case.
	Timestamp string          `json:"timestamp"`
	Parent    json.RawMessage `json:"parentId"` // nil if missing

	Cwd                 string `json:"cwd"`
	ParentSession       string `json:"parentSession"`
	FirstKeptEntryIndex int    `json:"firstKeptEntryIndex"` // version 1; counts the header
}

// decode reads a line, and reports whether it is a header or an entry.
func decode(line []byte) (*record, bool) {
	var r record
	if unmarshal(line, &r) != nil || r.Type == "" {
		return nil, false
	}
	r.Entry.Timestamp = parseTime(r.Timestamp)
	if r.Type == TypeMessage {
		if r.Message == nil {
			return nil, false
		}
		if r.Message.Role == "hookMessage" { // version 2
			r.Message.Role = RoleCustom
		}
	}
	return &r, true
}

// parseTime gives the zero time for what it cannot read: the words matter more than their time.
func parseTime(text string) time.Time {
	text = strings.Replace(text, " ", "T", 1)
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t, _ = time.Parse("2006-01-02T15:04:05Z0700", text)
	}
	return t.UTC()
}

func (r *record) header() Header {
	return Header{ID: r.ID, Cwd: r.Cwd, ParentSession: r.ParentSession, Timestamp: r.Entry.Timestamp}
}

// UnmarshalJSON reads a list of blocks, a string, or null.
func (c *Content) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte(`"`)) {
		return unmarshal(data, (*[]Block)(c))
	}
	var text string
	err := json.Unmarshal(data, &text)
	*c = Text(text)
	return err
}

// unmarshal is json.Unmarshal, except that a field of the wrong type costs only that field.
func unmarshal(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil
	}
	return err
}

// eachLine passes visit every line of r, of any size, with its newline if it has one,
// until visit returns false. The bytes are only valid during the call.
func eachLine(r io.Reader, visit func(line []byte) bool) error {
	reader := bufio.NewReader(r)
	var line []byte
	for {
		part, err := reader.ReadSlice('\n')
		line = append(line, part...)
		last := errors.Is(err, io.EOF)
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err != nil && !last:
			return err
		case len(line) == 0 || !visit(line) || last:
			return nil
		}
		line = line[:0]
	}
}

// trim drops what editors and power cuts leave around a line.
func trim(line []byte) []byte { return bytes.Trim(line, "\ufeff\x00 \t\r\n") }
