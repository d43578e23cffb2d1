package market

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"kalo/internal/jsonfile"
	"kalo/internal/market/macro"
	"kalo/internal/market/source"
	"kalo/internal/market/stock"
)

const (
	// probeCode is a company that every source knows.
	probeCode = "600519"
	probeTime = 50 * time.Second
	maxShown  = 200 // rows, by market.get
)

// MarketHealth is how the sources and the history stand.
type MarketHealth struct {
	Sources  []MarketSource `json:"sources"`
	History  MarketHistory  `json:"history"`
	Offline  bool           `json:"offline"` // the offline setting keeps the sources out of reach
	Problems []string       `json:"problems"`
}

// MarketSource is a source, and how it last answered.
type MarketSource struct {
	ID      string             `json:"id"`
	Hosts   []string           `json:"hosts"`
	Enabled bool               `json:"enabled"`
	Last    *macro.MarketCheck `json:"last,omitempty"`
}

// MarketHistory says how long and how fresh the history is.
type MarketHistory struct {
	File  string `json:"file"`
	Days  int    `json:"days"`
	First string `json:"first,omitempty"`
	Last  string `json:"last,omitempty"`
	// Behind counts the weekdays after Last and before today, holidays included.
	Behind int `json:"behind"`
}

// doctor asks no source.
func (v *Service) doctor(context.Context, MarketRequest) (MarketHealth, error) {
	catalog, broken := v.client.Open()
	health := MarketHealth{History: MarketHistory{File: string(v.history)}, Offline: v.cutOff(catalog), Problems: []string{}}
	checks := v.checks()
	for _, s := range catalog.Sources {
		described := MarketSource{ID: s.ID, Enabled: s.On()}
		for _, e := range s.Endpoints {
			if !slices.Contains(described.Hosts, e.Host()) {
				described.Hosts = append(described.Hosts, e.Host())
			}
		}
		if check, ok := checks[s.ID]; ok && s.On() {
			described.Last = &check
		}
		health.Sources = append(health.Sources, described)
	}
	book, unreadable := v.history.Read()
	for _, err := range []error{broken, unreadable} {
		if err != nil {
			health.Problems = append(health.Problems, err.Error())
		}
	}
	if book != nil {
		health.History.measure(book, source.Day(v.client.Now()))
		if n := len(book.Skipped); n > 0 {
			health.Problems = append(health.Problems, fmt.Sprintf("%s: line %d is not a JSON object with a date, and is skipped (%d in all)", v.history, book.Skipped[0], n))
		}
	}
	return health, nil
}

func (h *MarketHistory) measure(book *macro.Book, today string) {
	days := book.Observed(0)
	if h.Days = len(days); h.Days == 0 {
		return
	}
	h.First, h.Last = days[0].Date, days[len(days)-1].Date
	day, _ := time.Parse(time.DateOnly, h.Last) // the history writes dates so
	for day = day.AddDate(0, 0, 1); day.Format(time.DateOnly) < today && day.Year() < 9999; day = day.AddDate(0, 0, 1) {
		if day.Weekday() != time.Saturday && day.Weekday() != time.Sunday {
			h.Behind++
		}
	}
}

// cutOff reports whether the offline setting leaves no source within reach.
func (v *Service) cutOff(catalog *source.Catalog) bool {
	settings, _ := v.config.Settings() // usable even beside an error
	return settings.Offline && catalog.Mirror == ""
}

// checks returns how each source last answered. A broken file knows nothing, and the next check replaces it.
func (v *Service) checks() map[string]macro.MarketCheck {
	var checks map[string]macro.MarketCheck
	if _, err := jsonfile.Load(v.path("status.json"), &checks); err != nil || checks == nil {
		return map[string]macro.MarketCheck{}
	}
	return checks
}

func (v *Service) record(fresh []macro.MarketCheck) {
	v.saving.Lock()
	defer v.saving.Unlock()
	checks := v.checks()
	for _, check := range fresh {
		checks[check.Source] = check
	}
	v.save("status.json", checks)
}

// probe asks one source, or all that are in use, past the cache.
func (v *Service) probe(ctx context.Context, r MarketRequest) (MarketHealth, error) {
	catalog, err := v.client.Open()
	if err != nil {
		return MarketHealth{}, err
	}
	sources := slices.Concat(catalog.Of(source.Macro), catalog.Of(source.Stock))
	if r.Source != "" {
		s, err := catalog.Find(r.Source)
		if err != nil {
			return MarketHealth{}, err
		}
		sources = []source.Source{s}
	}
	checks := make([]macro.MarketCheck, len(sources))
	var group sync.WaitGroup
	for i, s := range sources {
		group.Go(func() { checks[i] = v.ask(ctx, catalog, s, probeCode, true).Check })
	}
	if group.Wait(); ctx.Err() != nil {
		return MarketHealth{}, ctx.Err()
	}
	v.record(checks)
	v.changed()
	health, err := v.doctor(ctx, r)
	if r.Source != "" {
		health.Sources = slices.DeleteFunc(health.Sources, func(s MarketSource) bool { return s.ID != sources[0].ID })
	}
	return health, err
}

// MarketReading is what one source gave: values if it is a macro source, and otherwise rows.
type MarketReading struct {
	Check  macro.MarketCheck   `json:"check"`
	Values []macro.MacroValue  `json:"values,omitempty"`
	Rows   []map[string]string `json:"rows,omitempty"`
	Total  int                 `json:"total,omitempty"` // of rows, not all of which may be shown
}

func (v *Service) get(ctx context.Context, r MarketRequest) (MarketReading, error) {
	r.Code = cmp.Or(r.Code, probeCode)
	return about(v, func(ctx context.Context, d stock.Desk, code stock.Code, r MarketRequest) (MarketReading, error) {
		s, err := d.Catalog.Find(r.Source)
		if err != nil {
			return MarketReading{}, err
		}
		return v.ask(ctx, d.Catalog, s, code, r.Fresh), nil
	})(ctx, r)
}

func (v *Service) ask(ctx context.Context, catalog *source.Catalog, s source.Source, code stock.Code, fresh bool) MarketReading {
	now := v.client.Now()
	if s.Kind == source.Macro {
		book, err := v.history.Read()
		if err != nil {
			book = &macro.Book{} // the doctor tells
		}
		snapshot := macro.Take(ctx, catalog, []source.Source{s}, book, now, fresh)
		return MarketReading{Check: snapshot.Sources[0], Values: snapshot.Values}
	}
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	reply, err := v.desk(catalog, fresh).Read(ctx, s.ID, code)
	reading := MarketReading{Total: len(reply.Rows), Check: macro.MarketCheck{Source: s.ID, Status: macro.StatusOK, Checked: now.Truncate(time.Second)}}
	if err != nil {
		reading.Check.Status, reading.Check.Error = macro.StatusFailed, strings.TrimPrefix(err.Error(), s.ID+": ")
	}
	for _, row := range reply.Rows {
		if row.Date() <= source.Day(now) { // an unlock is dated ahead
			reading.Check.AsOf = max(reading.Check.AsOf, row.Date())
		}
		if len(reading.Rows) < maxShown {
			reading.Rows = append(reading.Rows, row.Texts())
		}
	}
	return reading
}

// describe returns a built-in source as sources.json would spell it. The user's own may hold keys.
func describe(_ context.Context, r MarketRequest) (any, error) {
	catalog, err := source.BuiltIn()
	if err != nil {
		return nil, err
	}
	return catalog.Find(r.Source)
}
