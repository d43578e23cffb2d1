package source

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"kalo/internal/calendar"
	"kalo/internal/extract"
)

func changed(how string) error { return fmt.Errorf("the reply %s; its shape may have changed", how) }

// parser reads one reply.
type parser struct {
	*extract.Reader
	zone *time.Location
	err  error
}

func (e Endpoint) parse(reply string) (parsed Reply, err error) {
	p := parser{Reader: extract.NewReader(), zone: Shanghai()}
	if name := strings.TrimSpace(e.Zone); name != "" {
		if p.zone, err = calendar.Zone(name); err != nil {
			return Reply{}, err
		}
	}
	if none, err := regexp.MatchString(e.None, reply); err != nil || none && e.None != "" {
		return Reply{}, err
	}
	pieces, err := cut(e.Rows, reply)
	if err != nil {
		return Reply{}, err
	}
	for i := range pieces {
		row := Row{}
		for name, f := range e.Fields {
			if text := p.read(f, "", &pieces[i]); text != "" {
				row[name] = Cell{text, p.time(e, f, &pieces[i])}
			}
		}
		if len(row) > 0 {
			parsed.Rows = append(parsed.Rows, row)
		}
	}
	if p.err == nil && len(parsed.Rows) == 0 && len(pieces) > 0 {
		return Reply{}, changed("has none of the expected fields" + excuse(reply))
	}
	parsed.listed = len(pieces)
	return parsed, p.err
}

// cut reads lists longer than a feed's, and takes paths to choose from, or "." for a bare or JSONP array.
func cut(how extract.Rows, reply string) (pieces []extract.Row, err error) {
	if how.Split != "" || how.Path == "" {
		return how.Cut(reply)
	}
	paths := strings.Split(how.Path, "|")
	if first, last := strings.Index(reply, "["), strings.LastIndex(reply, "]"); how.Path == "." && 0 <= first && first < last {
		paths, reply = []string{"@this"}, reply[first:last+1]
	}
	if !json.Valid([]byte(reply)) {
		return nil, changed("is not JSON")
	}
	for _, path := range paths {
		if list := gjson.Get(reply, path); list.IsArray() {
			for _, item := range list.Array() {
				pieces = append(pieces, extract.Whole(item.String()))
			}
			return pieces, nil
		}
	}
	return nil, changed("has no list at " + paths[0] + excuse(reply))
}

// excuse quotes what a JSON reply says of itself, if anything.
func excuse(reply string) string {
	for _, said := range gjson.GetMany(reply, "message", "msg") {
		if said.Str != "" && said.Str != "ok" {
			return fmt.Sprintf(" and says %.80q", said.Str)
		}
	}
	return ""
}

// read extracts a field, from the variable that it names or else from inherited.
func (p *parser) read(f Field, inherited string, piece *extract.Row) string {
	if f.Var != "" {
		inherited = f.Var
	}
	if inherited != "" {
		piece = new(extract.Whole(variable(piece.Text(), inherited)))
	}
	if f.CountIn != "" {
		return p.count(f, piece)
	}
	text, err := p.Read(f.Field, piece)
	if err != nil {
		p.err = err
	}
	return text
}

func (p *parser) count(f Field, piece *extract.Row) string {
	items, err := cut(extract.Rows{Path: f.CountIn}, piece.Text())
	if err != nil {
		return ""
	}
	count := 0
	for i := range items {
		x, ok := extract.Number(p.read(Field{Field: f.Field}, "", &items[i]))
		if !ok {
			return ""
		}
		if x > 0 {
			count++
		}
	}
	return strconv.Itoa(count)
}

// variable returns the text of name="…", as Sina and Tencent send each quote.
func variable(reply, name string) string {
	_, rest, _ := strings.Cut(reply, name+`="`)
	text, _, _ := strings.Cut(rest, `"`)
	return text
}

func (p *parser) time(e Endpoint, f Field, piece *extract.Row) time.Time {
	parts := f.AsOf
	if parts == nil {
		parts = e.AsOf
	}
	var text string
	for _, part := range parts {
		text += p.read(part, f.Var, piece)
	}
	return parseTime(text, p.zone)
}
