package extract

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"kalo/internal/jsonfile"
)

const maxRows = 20_000

// Rows says how to cut a reply. With neither field set, it is one row.
type Rows struct {
	Split string `json:"split,omitempty"` // wins; such rows have no JSON
	Path  string `json:"path,omitempty"`  // to an array
}

// Row is a piece of a reply: text, and perhaps JSON.
type Row struct {
	text string // of an array's element, made on first use
	json gjson.Result
}

// Whole returns text as one row, which has JSON if the text is valid as such.
func Whole(text string) Row {
	if json.Valid([]byte(text)) { // unlike gjson's check, this one bounds the depth
		return Row{text, gjson.Parse(text)}
	}
	return Row{text: text}
}

// Cut returns the rows of a reply.
func (r Rows) Cut(reply string) (rows []Row, err error) {
	add := func(row Row) bool {
		rows = append(rows, row)
		return len(rows) <= maxRows
	}
	switch {
	case r.Split != "":
		for part := range strings.SplitSeq(reply, r.Split) {
			if part = trim(part); part != "" && !add(Row{text: part}) {
				break
			}
		}
	case r.Path != "":
		whole := Whole(reply).json
		if !whole.Exists() {
			return nil, errors.New("the reply is not JSON, which rows.path needs")
		}
		array := follow(whole, r.Path)
		if !array.IsArray() {
			return nil, fmt.Errorf("the reply has no array at %s", r.Path)
		}
		array.ForEach(func(_, element gjson.Result) bool { return add(Row{json: element}) })
	default:
		add(Whole(reply))
	}
	if len(rows) > maxRows {
		return nil, fmt.Errorf("the reply has more than %d rows; ask the source for fewer", maxRows)
	}
	return rows, nil
}

// Text returns what a regex or a separator works on.
func (r *Row) Text() string {
	if r.text == "" {
		r.text = textOf(r.json)
	}
	return r.text
}

// follow takes a path of plain keys and indexes: none of gjson's queries is on offer.
func follow(value gjson.Result, path string) gjson.Result {
	for key := range strings.SplitSeq(path, ".") {
		switch {
		case key == "": // so that "." is the value itself
		case value.Type == gjson.JSON:
			value = value.Get(gjson.Escape(key))
		default:
			return gjson.Result{}
		}
	}
	return value
}

func textOf(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str
	}
	return compact(value.Raw)
}

// compact spells valid JSON as JSON.stringify does, except that long integers keep their digits.
func compact(raw string) string {
	var out strings.Builder
	for raw != "" {
		token := raw[:1]
		switch c := raw[0]; {
		case c == '"':
			value := gjson.Parse(raw)
			token = value.Raw
			out.WriteString(jsonfile.Encode(value.Str))
		case c == '-' || '0' <= c && c <= '9':
			value := gjson.Parse(raw)
			if token = value.Raw; strings.ContainsAny(token, ".eE") && finite(value.Num) {
				out.WriteString(shortest(value.Num))
			} else {
				out.WriteString(token)
			}
		case c > ' ':
			out.WriteByte(c)
		}
		raw = raw[len(token):]
	}
	return out.String()
}

// isSpace is JavaScript's \s.
func isSpace(r rune) bool { return r == '\uFEFF' || r != '\u0085' && unicode.IsSpace(r) }

func trim(text string) string { return strings.TrimFunc(text, isSpace) }
