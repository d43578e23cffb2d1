package macro

import (
	"bytes"
	"encoding/csv"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// textColumns follow the numbers in an export, and an import passes over them.
func textColumns() []string { return []string{"yield_date", "at", "errors"} }

// CSV returns the history for a spreadsheet.
func (b *Book) CSV() string {
	present := map[string]float64{}
	for _, d := range b.Days {
		maps.Copy(present, d.Values)
	}
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(present)), func(key string) bool { return slices.Contains(textColumns(), key) })
	header := slices.Concat([]string{"date"}, keys, textColumns())
	for i, name := range header {
		header[i] = inert(name)
	}
	records := [][]string{header}
	for _, d := range b.Days {
		record := []string{d.Date}
		for _, key := range keys {
			cell := ""
			if d.has(key) {
				cell = strconv.FormatFloat(d.Values[key], 'f', -1, 64)
			}
			record = append(record, cell)
		}
		var errs []string
		for _, e := range gjson.Get(d.text, "errors").Array() {
			errs = append(errs, e.Get("source").Str+": "+e.Get("msg").Str)
		}
		records = append(records, append(record, inert(gjson.Get(d.text, "yield_date").Str), inert(gjson.Get(d.text, "at").Str), inert(strings.Join(errs, " | "))))
	}
	out := bytes.NewBufferString("\uFEFF")   // without which Excel misreads Chinese
	_ = csv.NewWriter(out).WriteAll(records) // a buffer takes all
	return out.String()
}

// inert keeps a spreadsheet from running text as a formula, even one that splits cells at semicolons or tabs.
func inert(text string) string {
	text = strings.Join(strings.Fields(strings.ReplaceAll(text, ";", ",")), " ")
	if strings.IndexAny(text, "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}
