package stock

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"kalo/internal/fault"
	"kalo/internal/jsonfile"
	"kalo/internal/market/source"
	"kalo/internal/market/stats"
)

// How many periods of figures to give.
const (
	DefaultPeriods = 12
	maxPeriods     = 120
)

// Metric is one figure of a report.
type Metric struct {
	Key, Chinese string
	field        string
	scale        float64
	// Additive means that a quarter's figure is the difference of two cumulative ones.
	Additive bool
	// Standing means that it is of the period's last day, and so neither cumulative nor a quarter's.
	Standing bool
}

// Metrics lists the figures, in the order to show them.
func Metrics() []Metric {
	amount := func(field, chinese string) Metric {
		return Metric{Key: field + "_yi", Chinese: chinese + "(亿)", field: field, scale: 1e8, Additive: true}
	}
	ratio := func(field, suffix, chinese string) Metric {
		return Metric{Key: field + suffix, Chinese: chinese, field: field, scale: 1}
	}
	return []Metric{
		amount("revenue", "营业总收入"), ratio("revenue_yoy", "_pct", "营收同比%"),
		amount("net_profit", "归母净利润"), ratio("net_profit_yoy", "_pct", "净利润同比%"),
		amount("core_profit", "扣非净利润"), ratio("core_profit_yoy", "_pct", "扣非同比%"),
		amount("operating_cash", "经营现金流"),
		ratio("gross_margin", "_pct", "毛利率%"), ratio("net_margin", "_pct", "净利率%"), ratio("roe", "_pct", "ROE%"),
		ratio("eps", "", "每股收益"), ratio("cash_per_share", "", "每股经营现金流"),
		ratio("cash_to_revenue", "", "经营现金流/营收"), ratio("sales_cash_to_revenue", "", "销售现金流/营收"),
		ratio("receivable_days", "", "应收周转天数"), ratio("inventory_days", "", "存货周转天数"),
		{Key: "bps", Chinese: "每股净资产", field: "bps", scale: 1, Standing: true},
		{Key: "debt_ratio_pct", Chinese: "资产负债率%", field: "debt_ratio", scale: 1, Standing: true},
	}
}

// FilingPeriod is the figures of one report. One that is not known is null.
type FilingPeriod struct {
	Period string `json:"period"`
	// Cumulative runs from January, as it was reported.
	Cumulative map[string]*float64 `json:"cumulative"`
	// Quarter is worked out for the period's last three months alone.
	Quarter map[string]*float64 `json:"quarter"`
	AtEnd   map[string]*float64 `json:"at_end"`
}

// FilingMetrics is a company's figures, from the newest period.
type FilingMetrics struct {
	Code    Code           `json:"code"`
	Source  string         `json:"source"`
	Periods int            `json:"periods"`
	Data    []FilingPeriod `json:"data"`
}

// Figures returns the latest periods' figures, and saves them beside the reports.
func (d Desk) Figures(ctx context.Context, code Code, periods int) (FilingMetrics, error) {
	const id = "filing_metrics"
	if periods < 1 || periods > maxPeriods {
		return FilingMetrics{}, fault.Invalid.Errorf("periods is %d; use 1 to %d", periods, maxPeriods)
	}
	// The oldest quarter's growth needs five reports before it.
	reply, err := d.read(ctx, id, code, source.Query{More: func(rows []source.Row) bool { return len(rows) < periods+5 }})
	rows := reply.Rows
	if err != nil {
		return FilingMetrics{}, err
	} else if len(rows) == 0 {
		return FilingMetrics{}, fault.NotFound.Errorf("%s: it has no figures for %s", id, code)
	}
	slices.SortStableFunc(rows, func(a, b source.Row) int { return byTime(b, a) })
	all := reports{}
	for _, row := range rows {
		all[quarterOf(row.Time())] = row
	}
	result := FilingMetrics{Code: code, Source: reply.Host, Periods: min(periods, len(rows))}
	for _, row := range rows[:result.Periods] {
		result.Data = append(result.Data, all.describe(row))
	}
	return result, jsonfile.Save(filepath.Join(d.Dir, string(code), fmt.Sprintf("%s-metrics.json", code)), []byte(jsonfile.Encode(result.inChinese())))
}

// reports holds rows by their quarter.
type reports map[int]source.Row

// quarterOf counts quarters from the year zero.
func quarterOf(t time.Time) int { return t.Year()*4 + (int(t.Month())-1)/3 }

// alone returns one quarter's own amount, which is NaN if the report before it is missing.
func (r reports) alone(quarter int, field string) float64 {
	if quarter%4 == 0 {
		return number(r[quarter], field)
	}
	return number(r[quarter], field) - number(r[quarter-1], field)
}

func (r reports) describe(row source.Row) FilingPeriod {
	p := FilingPeriod{row.Date(), map[string]*float64{}, map[string]*float64{}, map[string]*float64{}}
	quarter := quarterOf(row.Time())
	for _, m := range Metrics() {
		group := p.Cumulative
		if m.Standing {
			group = p.AtEnd
		}
		group[m.Key] = stats.Known(number(row, m.field)/m.scale, 2)
		if m.Additive {
			p.Quarter[m.Key] = stats.Known(r.alone(quarter, m.field)/m.scale, 2)
		}
	}
	for _, field := range []string{"revenue", "net_profit", "core_profit"} {
		p.Quarter[field+"_yoy_pct"] = stats.Known(stats.Growth(r.alone(quarter-4, field), r.alone(quarter, field)), 2)
	}
	return p
}

// inChinese is the form of CODE-metrics.json.
func (f FilingMetrics) inChinese() Facts {
	var data []Facts
	for _, p := range f.Data {
		row := Facts{"报告期": p.Period}
		for _, m := range Metrics() {
			if row[m.Chinese] = p.Cumulative[m.Key]; m.Standing {
				row[m.Chinese] = p.AtEnd[m.Key]
			}
			if x, ok := p.Quarter[m.Key]; ok {
				row["单季"+m.Chinese] = x
			}
		}
		data = append(data, row)
	}
	return Facts{"code": f.Code, "periods": f.Periods, "data": data}
}
