package stock

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"kalo/internal/fault"
	"kalo/internal/market/source"
)

// How many days count as recent in a check-up.
const (
	DefaultDays = 20
	maxDays     = 120
)

const (
	checkupTime = 50 * time.Second
	enoughBars  = 60
)

// Facts are named figures. One that is not known is null.
type Facts map[string]any

// StockCheckup is the facts about a company. What a failed source would have given is null, and an empty list means none.
type StockCheckup struct {
	Code    Code   `json:"code"`
	Name    string `json:"name"`
	AsOf    string `json:"as_of"`
	LastBar string `json:"last_bar"`
	// Unfinished means that the last bar is of a session which was open when it was read.
	Unfinished bool     `json:"last_bar_unfinished,omitempty"`
	Bars       int      `json:"bars"`
	Days       int      `json:"days"` // what "recent" and "_20d" cover
	Quote      Facts    `json:"quote"`
	Risk       Facts    `json:"risk"`
	Health     Facts    `json:"health"`
	Catalyst   Facts    `json:"catalyst"`
	Sources    Facts    `json:"sources"` // by host, what it gave
	Errors     []string `json:"errors,omitempty"`
	Warning    string   `json:"warning,omitempty"`
}

// Checkup gathers the facts. It fails only if no source answers.
func (d Desk) Checkup(ctx context.Context, code Code, days int) (StockCheckup, error) {
	if days < 1 || days > maxDays {
		return StockCheckup{}, fault.Invalid.Errorf("days is %d; use 1 to %d", days, maxDays)
	}
	now := d.Now.In(source.Shanghai())
	today, since := source.Day(now), source.Day(now.AddDate(0, 0, -days))
	t, errs := d.gather(ctx, code, today, since)
	if len(t) == 0 {
		return StockCheckup{}, fault.Unavailable.Errorf("no source answered about %s (%s)", code, errs[0])
	}
	bars := barsOf(t["stock_kline"].Rows)
	c := StockCheckup{
		Code: code, AsOf: now.Format(time.RFC3339), Bars: len(bars), Days: days, Errors: errs, Sources: t.credit(),
		Risk: t.risk(now, since), Health: health(bars, days),
		Catalyst: Facts{"boards": t.boards(), "fund_flow_20d": t.fundFlow(days), "limit_ups_20d": limitUps(bars, code.dailyLimit(), days)},
	}
	if rows := t["stock_quote"].Rows; len(rows) > 0 {
		c.Name = rows[0].Text("name")
		c.Quote = factsOf(rows[0], "", "price", "prev_close", "chg_pct", "turnover_rate", "pe", "pb", "float_cap_yi", "total_cap_yi")
		c.Quote["as_of"], c.Health["turnover_rate"] = source.Stamp(rows[0].Time()), c.Quote["turnover_rate"]
	}
	if len(bars) > 0 {
		barsRead := t["stock_kline"].Fetched
		c.LastBar = bars[len(bars)-1].date
		c.Unfinished = c.LastBar == source.Day(barsRead) && barsRead.In(source.Shanghai()).Hour() < 15
	}
	if len(bars) < enoughBars {
		c.Warning = fmt.Sprintf("Only %d of the %d daily bars that the indicators need; those that need more are null.", len(bars), enoughBars)
	}
	return c, nil
}

func (d Desk) gather(ctx context.Context, code Code, today, since string) (t tables, errs []string) {
	ctx, cancel := context.WithTimeout(ctx, checkupTime)
	defer cancel()
	backTo := func(date string) source.Query {
		return source.Query{More: func(rows []source.Row) bool { return rows[len(rows)-1].Date() >= date }}
	}
	queries := map[string]source.Query{
		"stock_kline": {}, "stock_quote": {}, "stock_pledge": {}, "stock_lift": backTo(today), "stock_holder_change": {},
		"stock_block_trade": backTo(since), "stock_announcements": {}, "stock_boards": {}, "stock_fund_flow": {}, "stock_audit": {},
	}
	t = tables{}
	var mu sync.Mutex
	var group sync.WaitGroup
	for id, q := range queries {
		group.Go(func() {
			reply, err := d.read(ctx, id, code, q)
			mu.Lock()
			defer mu.Unlock()
			if err == nil {
				t[id] = reply
			} else {
				errs = append(errs, id+": "+strings.TrimPrefix(err.Error(), id+": "))
			}
		})
	}
	group.Wait()
	slices.Sort(errs)
	return t, errs
}
