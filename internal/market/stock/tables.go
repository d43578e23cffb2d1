package stock

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"kalo/internal/market/source"
	"kalo/internal/market/stats"
)

// tables holds the reply of each source that answered.
type tables map[string]source.Reply

// credit says what each host gave.
func (t tables) credit() Facts {
	hosts := Facts{}
	for _, id := range slices.Sorted(maps.Keys(t)) {
		earlier, _ := hosts[t[id].Host].(string)
		hosts[t[id].Host] = strings.TrimSpace(earlier + " " + strings.TrimPrefix(id, "stock_"))
	}
	return hosts
}

// factsOf returns a row's numbers, and its date under dateKey unless that is empty.
func factsOf(row source.Row, dateKey string, numbers ...string) Facts {
	facts := Facts{}
	if dateKey != "" {
		facts[dateKey] = row.Date()
	}
	for _, name := range numbers {
		facts[name] = row.Number(name)
	}
	return facts
}

func (f Facts) withText(row source.Row, names ...string) Facts {
	for _, name := range names {
		f[name] = plain(row.Text(name))
	}
	return f
}

// list describes the first rows of a source that are dated from since on. It is nil if the source failed.
func (t tables) list(id, since string, limit int, describe func(source.Row) Facts) []Facts {
	reply, answered := t[id]
	if !answered {
		return nil
	}
	items := []Facts{}
	for _, row := range reply.Rows {
		if row.Date() >= since && len(items) < limit {
			items = append(items, describe(row))
		}
	}
	return items
}

// newest describes a source's latest row, or says that it has none. It is nil if the source failed.
func (t tables) newest(id string, describe func(source.Row) Facts) Facts {
	reply, answered := t[id]
	if !answered {
		return nil
	} else if len(reply.Rows) == 0 {
		return Facts{"on_record": false}
	}
	return describe(slices.MaxFunc(reply.Rows, byTime))
}

func byTime(a, b source.Row) int { return a.Time().Compare(b.Time()) }

func (t tables) risk(now time.Time, since string) Facts {
	slices.SortStableFunc(t["stock_lift"].Rows, byTime)
	risk := Facts{
		"pledge": t.newest("stock_pledge", func(r source.Row) Facts { return factsOf(r, "date", "ratio_pct", "market_cap_wan") }),
		"audit":  t.newest("stock_audit", func(r source.Row) Facts { return factsOf(r, "period").withText(r, "opinion") }),
		"announcements_recent": t.list("stock_announcements", "", 20, func(r source.Row) Facts {
			return factsOf(r, "date").withText(r, "title")
		}),
		"lift_upcoming": t.list("stock_lift", source.Day(now), 5, func(r source.Row) Facts {
			return factsOf(r, "date", "shares_wan", "market_cap_wan", "ratio_of_float").withText(r, "type")
		}),
		"holder_changes_1y": t.list("stock_holder_change", source.Day(now.AddDate(0, 0, -365)), 10, func(r source.Row) Facts {
			return factsOf(r, "notice_date", "shares_wan", "ratio_pct").withText(r, "direction", "holder")
		}),
	}
	maps.Copy(risk, t.blockTrades(since))
	return risk
}

// blockTrades counts them all, and lists the latest.
func (t tables) blockTrades(since string) Facts {
	facts := Facts{"block_trade_count": nil, "block_discount_count": nil}
	facts["block_trades_recent"] = t.list("stock_block_trade", since, 10, func(r source.Row) Facts {
		return factsOf(r, "date", "price", "premium_ratio", "amount_wan").withText(r, "buyer", "seller")
	})
	if reply, answered := t["stock_block_trade"]; answered {
		var all, discounted int
		for _, row := range reply.Rows {
			if row.Date() < since {
				continue
			}
			if all++; number(row, "premium_ratio") < 0 {
				discounted++
			}
		}
		facts["block_trade_count"], facts["block_discount_count"] = all, discounted
	}
	return facts
}

func (t tables) boards() []Facts {
	rank := func(r source.Row) float64 {
		if x := r.Number("rank"); x != nil {
			return *x
		}
		return math.MaxInt32
	}
	slices.SortStableFunc(t["stock_boards"].Rows, func(a, b source.Row) int { return int(rank(a) - rank(b)) })
	return t.list("stock_boards", "", 20, func(r source.Row) Facts { return factsOf(r, "", "rank").withText(r, "name", "code") })
}

func (t tables) fundFlow(days int) Facts {
	rows := stats.Last(t["stock_fund_flow"].Rows, days)
	if len(rows) == 0 {
		return nil
	}
	sum, inflows, last5 := 0.0, 0, []Facts{}
	for _, row := range rows {
		net := number(row, "main_net") / 1e8
		if sum += net; net > 0 {
			inflows++
		}
		last5 = append(last5, Facts{"date": row.Date(), "main_net_yi": stats.Known(net, 2), "main_net_pct": row.Number("main_net_pct")})
	}
	return Facts{"days": len(rows), "main_net_sum_yi": stats.Known(sum, 2), "inflow_days": inflows, "last5": stats.Last(last5, 5)}
}

// number gives NaN for a missing cell, which makes whatever depends on it unknown.
func number(row source.Row, name string) float64 {
	if x := row.Number(name); x != nil {
		return *x
	}
	return math.NaN()
}
