package macro

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"kalo/internal/market/source"
	"kalo/internal/market/stats"
)

const (
	// snapshotTime keeps a snapshot inside a watch's minute, whatever hangs.
	snapshotTime = 50 * time.Second
	// stuckDays is how many days an undated value may repeat before it counts as frozen.
	stuckDays = 5
	derived   = "derived"
	// nothingToday ends the reason of a source that answered, but with no rows.
	nothingToday = ": it has nothing for today"
)

// How a source stands.
const (
	StatusOK      = "ok"
	StatusPartial = "partial"
	StatusFrozen  = "frozen"
	StatusFailed  = "failed"
)

// MacroValue is one fact.
type MacroValue struct {
	Key    string   `json:"key"`
	Value  *float64 `json:"value"` // nil if it is missing
	Unit   string   `json:"unit"`
	Source string   `json:"source"`
	Via    string   `json:"via,omitempty"` // the host that gave it or, if it is derived, its inputs
	AsOf   string   `json:"as_of,omitempty"`
	// Undated means that the source gives no time, so AsOf is when it was asked.
	Undated bool   `json:"undated,omitempty"`
	Frozen  bool   `json:"frozen,omitempty"`
	Reason  string `json:"reason,omitempty"` // why it is missing or frozen

	at time.Time
}

func (v MacroValue) usable() bool { return v.Value != nil && !v.Frozen }

// MarketCheck is how a source answered.
type MarketCheck struct {
	Source  string    `json:"source"`
	Status  string    `json:"status"`
	AsOf    string    `json:"as_of,omitempty"`
	Error   string    `json:"error,omitempty"` // also of an endpoint that a fallback stood in for
	Checked time.Time `json:"checked"`
}

// Failed reports whether the source gave nothing that can be used.
func (c MarketCheck) Failed() bool { return c.Status == StatusFailed || c.Status == StatusFrozen }

// MacroSnapshot is the markets at one moment.
type MacroSnapshot struct {
	At      time.Time     `json:"at"`
	Values  []MacroValue  `json:"values"`
	Sources []MarketCheck `json:"sources"`
}

// Take asks the sources, all at once. past tells an undated value that has stopped moving.
func Take(ctx context.Context, c *source.Catalog, sources []source.Source, past *Book, now time.Time, fresh bool) MacroSnapshot {
	ctx, cancel := context.WithTimeout(ctx, snapshotTime)
	defer cancel()
	snapshot := MacroSnapshot{At: now.In(source.Shanghai()).Truncate(time.Second), Values: []MacroValue{}, Sources: make([]MarketCheck, len(sources))}
	earlier := slices.DeleteFunc(past.Observed(0), func(d *Day) bool { return d.Date >= source.Day(now) })
	values := make([][]MacroValue, len(sources))
	var group sync.WaitGroup
	for i, s := range sources {
		group.Go(func() {
			r := reading{source: s, now: snapshot.At, past: stats.Last(earlier, stuckDays), values: map[string]MacroValue{}}
			r.ask(ctx, c, fresh)
			values[i], snapshot.Sources[i] = r.result()
		})
	}
	group.Wait()
	snapshot.Values = append(snapshot.Values, slices.Concat(values...)...)
	snapshot.derive()
	return snapshot
}

// reading gathers one source's values from its endpoints.
type reading struct {
	source   source.Source
	now      time.Time
	past     []*Day
	values   map[string]MacroValue
	failures source.Failures
}

// ask goes on to a fallback only for what is still missing or frozen.
func (r *reading) ask(ctx context.Context, c *source.Catalog, fresh bool) {
	for i, e := range r.source.Endpoints {
		wanted := slices.DeleteFunc(slices.Sorted(maps.Keys(e.Fields)), func(key string) bool { return r.values[key].usable() })
		if len(wanted) == 0 {
			continue
		}
		share, cancel := source.Share(ctx, len(r.source.Endpoints)-i)
		reply, err := c.Read(share, r.source, e, source.Query{Fresh: fresh})
		cancel()
		if err == nil && len(reply.Rows) == 0 {
			err = errors.New(e.Host() + nothingToday)
		}
		if err != nil {
			r.failures.Add(err)
			continue
		}
		var absent []string
		for _, key := range wanted {
			if v := r.pick(key, e, reply); v.Value == nil {
				absent = append(absent, key)
			} else if r.values[key].Value == nil || !v.Frozen {
				r.values[key] = v
			}
		}
		if len(absent) > 0 {
			r.failures.Add(fmt.Errorf("%s: the reply has no number for %s", e.Host(), strings.Join(absent, ", ")))
		}
	}
}

// pick takes a key from the newest row that has it, since one country's holiday leaves holes in a row.
func (r *reading) pick(key string, e source.Endpoint, reply source.Reply) MacroValue {
	v := MacroValue{Key: key, Unit: r.source.Units[key], Source: r.source.ID, Via: e.Host()}
	for _, row := range reply.Rows {
		if x := quoted(r.source, row, key); x != nil && (v.Value == nil || row[key].At.After(v.at)) {
			v.Value, v.at = x, row[key].At
		}
	}
	if v.Value == nil {
		return v
	}
	if v.Undated = v.at.IsZero(); v.Undated {
		v.at = reply.Fetched.In(source.Shanghai()).Truncate(time.Second)
	}
	v.AsOf = source.Stamp(v.at)
	values, _ := seriesOf(r.past, key)
	switch {
	case r.now.Sub(v.at) > time.Duration(r.source.StaleDays)*24*time.Hour:
		v.Frozen, v.Reason = true, "frozen since "+v.at.Format(time.DateOnly)
	case v.Undated && len(values) == stuckDays && slices.Min(values) == *v.Value && slices.Max(values) == *v.Value:
		v.Frozen, v.Reason = true, fmt.Sprintf("frozen: unchanged for %d days", stuckDays)
	}
	return v
}

// quoted returns a row's number. Sources send zero for a price or an amount that they do not have.
func quoted(s source.Source, row source.Row, key string) *float64 {
	x := row.Number(key)
	if x != nil && *x == 0 && !slices.Contains([]string{"%", "pp", "stocks"}, s.Units[key]) {
		return nil
	}
	return x
}

func (r *reading) result() (values []MacroValue, check MarketCheck) {
	var usable, frozen int
	var oldest time.Time
	reason := r.failures.Error()
	for _, key := range r.source.Keys() {
		v, ok := r.values[key]
		switch {
		case !ok:
			v = MacroValue{Key: key, Unit: r.source.Units[key], Source: r.source.ID, Reason: reason}
		case v.Frozen:
			frozen++
			r.failures.Add(fmt.Errorf("%s: %s", v.Via, v.Reason))
		default:
			usable++
		}
		if ok && (oldest.IsZero() || v.at.Before(oldest)) {
			oldest, check.AsOf = v.at, v.AsOf
		}
		values = append(values, v)
	}
	check.Source, check.Checked, check.Error = r.source.ID, r.now, r.failures.Error()
	switch {
	case usable == len(values):
		check.Status = StatusOK
	case usable > 0:
		check.Status = StatusPartial
	case frozen > 0:
		check.Status = StatusFrozen
	default:
		check.Status = StatusFailed
	}
	return values, check
}

// Find returns the value with a key, which is zero if there is none.
func (s MacroSnapshot) Find(key string) MacroValue {
	if i := slices.IndexFunc(s.Values, func(v MacroValue) bool { return v.Key == key }); i >= 0 {
		return s.Values[i]
	}
	return MacroValue{}
}

func (s *MacroSnapshot) derive() {
	for _, f := range formulas() {
		a, b := s.Find(f.a), s.Find(f.b)
		if a.Key == "" || b.Key == "" {
			continue
		}
		v := MacroValue{Key: f.key, Unit: f.unit, Source: derived, Via: f.a + ", " + f.b}
		if a.usable() && b.usable() {
			v.Value, v.AsOf = f.apply(map[string]float64{f.a: *a.Value, f.b: *b.Value}), a.AsOf
			if b.at.Before(a.at) {
				v.AsOf = b.AsOf
			}
		}
		if v.Value == nil {
			v.Reason = "it needs both " + f.a + " and " + f.b
		}
		s.Values = append(s.Values, v)
	}
}

// Alert returns one line if more than half of the sources failed, and otherwise "".
func (s MacroSnapshot) Alert() string {
	var failed []string
	var example MarketCheck
	for _, check := range s.Sources {
		if check.Failed() {
			failed, example = append(failed, check.Source), check
		}
	}
	if len(failed)*2 <= len(s.Sources) {
		return ""
	}
	return fmt.Sprintf("%d of %d market sources failed: %s (%s); kalo market probe gives each reason",
		len(failed), len(s.Sources), strings.Join(failed, ", "), example.Error)
}

// Usable returns the values that are neither missing nor frozen.
func (s MacroSnapshot) Usable() []MacroValue {
	return slices.DeleteFunc(slices.Clone(s.Values), func(v MacroValue) bool { return !v.usable() })
}
