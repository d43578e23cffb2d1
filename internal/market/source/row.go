package source

import (
	"maps"
	"time"

	"kalo/internal/extract"
)

// Cell is one extracted value.
type Cell struct {
	Text string
	At   time.Time // zero if the reply does not date it
}

// Row holds the cells that were found, by the names of their fields.
type Row map[string]Cell

// Text returns a cell's text, which is empty if it was not found.
func (r Row) Text(name string) string { return r[name].Text }

// Number returns a cell's number, or nil.
func (r Row) Number(name string) *float64 {
	if x, ok := extract.Number(r[name].Text); ok {
		return &x
	}
	return nil
}

// Time returns the latest time of the row's cells.
func (r Row) Time() (latest time.Time) {
	for _, cell := range r {
		if cell.At.After(latest) {
			latest = cell.At
		}
	}
	return latest
}

// Date returns the day of Time, or "" for an undated row.
func (r Row) Date() string {
	if t := r.Time(); !t.IsZero() {
		return t.Format(time.DateOnly)
	}
	return ""
}

// Texts returns the row's cells, and its date if it has one.
func (r Row) Texts() map[string]string {
	texts := map[string]string{}
	if t := r.Time(); !t.IsZero() {
		texts["date"] = Stamp(t)
	}
	for name, cell := range r {
		texts[name] = cell.Text
	}
	return texts
}

func (r Row) sameText(other Row) bool {
	return maps.EqualFunc(r, other, func(a, b Cell) bool { return a.Text == b.Text && a.At.Equal(b.At) })
}

// dateBy dates the cells no later than the day that was asked for. Eastmoney stamps any day's pool with the day of asking.
func (r Row) dateBy(day time.Time) {
	date := day.Format(time.DateOnly)
	start, _ := time.ParseInLocation(time.DateOnly, date, Shanghai()) // just written so
	for name, cell := range r {
		if cell.At.IsZero() || cell.At.Format(time.DateOnly) > date {
			r[name] = Cell{cell.Text, start}
		}
	}
}
