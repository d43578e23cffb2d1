package macro

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"kalo/internal/fault"
	"kalo/internal/market/source"
)

// How far back a backfill goes, in calendar days.
const (
	DefaultBackfill = 400
	MaxBackfill     = 1000
)

const backfillTime = 3 * time.Minute

// MacroFilled is what a backfill or an import added.
type MacroFilled struct {
	Days   int      `json:"days"`   // new lines
	Values int      `json:"values"` // on new lines and old
	Notes  []string `json:"notes"`  // what could not be had, or was left out
}

// Backfill fills the gaps in the days before today, and changes no value that is there.
// The Shanghai index's own history says which days were trading days.
func (h History) Backfill(ctx context.Context, c *source.Catalog, now time.Time, days int) (MacroFilled, error) {
	if days < 1 || days > MaxBackfill {
		return MacroFilled{}, fault.Invalid.Errorf("days is %d; use 1 to %d", days, MaxBackfill)
	}
	before, err := h.Read()
	if err != nil {
		return MacroFilled{}, err
	}
	asking, cancel := context.WithTimeout(ctx, backfillTime)
	defer cancel()
	found := recollect(asking, c, now, days)
	if len(found.series) == 0 {
		return MacroFilled{}, fault.Unavailable.Errorf("no source gave any history; kalo market probe gives the reasons")
	}
	trading := slices.Sorted(maps.Keys(found.series["sh_index"].byDate))
	dates := slices.Clone(trading)
	if len(trading) == 0 {
		found.notes = append(found.notes, "Without the Shanghai index the trading days are unknown, so no day was added.")
		for _, day := range before.Observed(0) {
			dates = append(dates, day.Date)
		}
	}
	since, today := source.Day(now.AddDate(0, 0, -days)), source.Day(now)
	dates = slices.DeleteFunc(dates, func(date string) bool { return date < since || date >= today })
	found.askDayByDay(asking, c, before, dates)

	result := MacroFilled{Notes: found.notes}
	err = h.Update(ctx, func(book *Book) {
		if n := book.markClosed(trading); n > 0 {
			result.Notes = append(result.Notes, fmt.Sprintf("Lines of days when the exchange was closed, which no longer count: %d.", n))
		}
		for _, date := range dates {
			result.fill(book.day(date), found.on(date))
		}
	})
	return result, err
}

// markClosed marks the lines that fall between trading days, which are in order, and counts those that it has newly marked.
func (b *Book) markClosed(trading []string) (marked int) {
	for _, day := range b.Days {
		i, open := slices.BinarySearch(trading, day.Date)
		switch {
		case open && day.closed:
			delete(day.edit(), closedKey)
		case !open && !day.closed && 0 < i && i < len(trading) && len(day.Values) > 0:
			day.set(closedKey, true)
			marked++
		}
	}
	return marked
}

// fill gives a day the values that it lacks.
func (r *MacroFilled) fill(day *Day, values map[string]float64) {
	isNew, before := day.line < 0 && day.fields == nil, r.Values
	for key, x := range values {
		if !day.has(key) {
			day.setValue(key, x)
			r.Values++
		}
	}
	if r.Values > before {
		if day.derive(false); isNew {
			r.Days++
		}
	}
}
