package macro

import (
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"kalo/internal/extract"
	"kalo/internal/jsonfile"
	"kalo/internal/market/source"
)

// closedKey is true on a day without trading. With a number, it is a series of the user's like any other.
const closedKey = "closed"

// Day is one line of the history.
type Day struct {
	Date   string
	Values map[string]float64 // those that are not missing

	closed bool   // a backfill has found that the exchange did not open
	line   int    // its index in the file, or -1 for a new day
	text   string // as it was read
	fields map[string]json.RawMessage
}

// What JSON lacks, but Python and people write.
var (
	notANumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`":\s*(NaN|-?Infinity)\b`) })
	lastCommas = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`,?\s*}\s*,?\s*$`) })
)

func parseDay(line string) (*Day, bool) {
	if !json.Valid([]byte(line)) {
		line = lastCommas().ReplaceAllString(notANumber().ReplaceAllString(line, `":null`), "}")
		if !json.Valid([]byte(line)) {
			return nil, false
		}
	}
	day := &Day{Values: map[string]float64{}, text: line}
	gjson.Parse(line).ForEach(func(key, value gjson.Result) bool {
		if name := fieldName(key.Str); name == "date" {
			day.Date, _ = parseDate(value.String())
		} else if name == closedKey && value.Type != gjson.Number {
			day.closed = value.Bool()
		} else if x, ok := extract.Number(value.String()); ok {
			day.Values[name] = x
		}
		return true
	})
	dropFrozen(day.Values)
	return day, day.Date != ""
}

// edit returns the line's fields, and marks it to be written anew.
func (d *Day) edit() map[string]json.RawMessage {
	if d.fields == nil {
		d.fields = map[string]json.RawMessage{}
		for key, value := range gjson.Parse(d.text).ForEach {
			name := key.Str
			// What was read is saved under the name that it was read by, so that a new value replaces it.
			if read := fieldName(name); d.has(read) || source.IsReserved(read) || read == closedKey {
				name = read
			}
			d.fields[name] = json.RawMessage(value.Raw)
		}
	}
	return d.fields
}

func fieldName(key string) string { return strings.ToLower(strings.TrimSpace(key)) }

func (d *Day) set(key string, value any) { d.edit()[key] = json.RawMessage(jsonfile.Encode(value)) }

func (d *Day) setValue(key string, x float64) {
	d.Values[key] = x
	d.set(key, x)
}

func (d *Day) has(key string) bool {
	_, ok := d.Values[key]
	return ok
}

// derive works out the derived series: only the missing ones, unless anew.
func (d *Day) derive(anew bool) {
	for _, f := range formulas() {
		if x := f.apply(d.Values); x != nil && (anew || !d.has(f.key)) {
			d.setValue(f.key, *x)
		}
	}
}
