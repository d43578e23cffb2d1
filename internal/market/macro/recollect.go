package macro

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"kalo/internal/fault"
	"kalo/internal/market/source"
)

// maxDaysAsked keeps a backfill under the few dozen requests after which Eastmoney blocks a caller.
const maxDaysAsked = 20

// past is one series as its source remembers it.
type past struct {
	byDate map[string]float64
	// reach is how many days back the figure that was known on a day may lie; zero for the day's own.
	reach int
}

// on returns the value that a snapshot on a date would have seen.
func (p past) on(date string) (float64, bool) {
	day, _ := time.Parse(time.DateOnly, date) // the history and the sources write dates so
	for back := min(1, p.reach); back <= p.reach; back++ {
		if x, ok := p.byDate[day.AddDate(0, 0, -back).Format(time.DateOnly)]; ok {
			return x, true
		}
	}
	return 0, false
}

// recollection is what the sources remember.
type recollection struct {
	series map[string]past
	notes  []string // on what could not be had
}

func (r *recollection) on(date string) map[string]float64 {
	values := map[string]float64{}
	for key, p := range r.series {
		if x, ok := p.on(date); ok {
			values[key] = x
		}
	}
	return values
}

// recollect asks, all at once, the endpoints that give many days in one reply.
func recollect(ctx context.Context, c *source.Catalog, now time.Time, days int) *recollection {
	sources := c.Of(source.Macro)
	found, failures := make([]map[string]past, len(sources)), make([]source.Failures, len(sources))
	var group sync.WaitGroup
	for i, s := range sources {
		group.Go(func() { found[i], failures[i] = recollectSource(ctx, c, s, now, days+s.StaleDays) })
	}
	group.Wait()
	r := &recollection{series: map[string]past{}, notes: []string{}}
	for i, s := range sources {
		maps.Copy(r.series, found[i])
		if len(s.History) == 0 {
			r.notes = append(r.notes, s.ID+": it offers no history")
		} else if len(failures[i]) > 0 {
			r.notes = append(r.notes, s.ID+": "+failures[i].Error())
		}
	}
	return r
}

func recollectSource(ctx context.Context, c *source.Catalog, s source.Source, now time.Time, days int) (series map[string]past, failures source.Failures) {
	series = map[string]past{}
	since := source.Day(now.AddDate(0, 0, -days))
	query := source.Query{Days: days, More: func(rows []source.Row) bool { return rows[len(rows)-1].Date() > since }}
	for _, e := range s.History {
		wanted := slices.DeleteFunc(slices.Sorted(maps.Keys(e.Fields)), func(key string) bool { return series[key].byDate != nil })
		if len(wanted) == 0 || e.Daily() {
			continue
		}
		reply, err := c.Read(ctx, s, e, query)
		if err != nil {
			failures.Add(err)
			continue
		}
		for _, key := range wanted {
			p := past{byDate: map[string]float64{}}
			if e.Late {
				p.reach = max(1, s.StaleDays)
			}
			for _, row := range reply.Rows {
				if x := quoted(s, row, key); x != nil && row.Date() != "" {
					p.byDate[row.Date()] = *x
				}
			}
			if len(p.byDate) > 0 {
				series[key] = p
			} else {
				failures.Add(fault.Unavailable.Errorf("%s: the reply has no dated number for %s", e.Host(), key))
			}
		}
	}
	return series, failures
}

// askDayByDay asks the endpoints that take a request for each day, about those dates that still have a gap.
func (r *recollection) askDayByDay(ctx context.Context, c *source.Catalog, book *Book, dates []string) {
	for _, s := range c.Of(source.Macro) {
		for _, e := range s.History {
			if !e.Daily() {
				continue
			}
			if err := r.askBack(ctx, c, s, e, r.gaps(book, e, dates)); err != nil {
				r.notes = append(r.notes, s.ID+": "+err.Error())
			}
		}
	}
}

// gaps returns the dates, from the latest, that lack something which an endpoint gives.
func (r *recollection) gaps(book *Book, e source.Endpoint, dates []string) (gaps []string) {
	for _, date := range slices.Backward(dates) {
		for key := range e.Fields {
			if _, found := r.series[key].on(date); !found && !book.day(date).has(key) {
				gaps = append(gaps, date)
				break
			}
		}
	}
	return gaps
}

// askBack stops at the first day that gives nothing, as the source has forgotten the earlier ones too.
func (r *recollection) askBack(ctx context.Context, c *source.Catalog, s source.Source, e source.Endpoint, dates []string) error {
	for i, date := range dates {
		if i == maxDaysAsked {
			return fmt.Errorf("a backfill asks it about %d days; another, an hour later, goes further back", maxDaysAsked)
		}
		day, _ := time.Parse(time.DateOnly, date) // the history and the sources write dates so
		reply, err := c.Read(ctx, s, e, source.Query{Subject: date, Day: day})
		if err != nil {
			return err
		}
		if !r.keep(s, reply.Rows, date) {
			return fmt.Errorf("%s has nothing for %s, so no earlier day was asked for", e.Host(), date)
		}
	}
	return nil
}

// keep takes the numbers that rows have for a date, and reports whether there were any.
func (r *recollection) keep(s source.Source, rows []source.Row, date string) (kept bool) {
	for _, row := range rows {
		for key := range row {
			if x := quoted(s, row, key); x != nil && row.Date() == date {
				if r.series[key].byDate == nil {
					r.series[key] = past{byDate: map[string]float64{}}
				}
				r.series[key].byDate[date], kept = *x, true
			}
		}
	}
	return kept
}
