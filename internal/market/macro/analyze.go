package macro

import (
	"fmt"
	"slices"

	"kalo/internal/market/stats"
)

const (
	// DefaultWindow is about a year of trading days.
	DefaultWindow = 250
	// EnoughDays is the fewest samples that make a percentile worth reading.
	EnoughDays = 60
)

// MacroAnalysis describes the history, briefly enough for a model.
type MacroAnalysis struct {
	AsOf    string   `json:"as_of"`
	Samples int      `json:"samples"`
	Window  int      `json:"window"`
	Columns []string `json:"cols"`
	Rows    [][]any  `json:"rows"`
	// PointKeys change by a difference; the rest by a percentage.
	PointKeys   []string          `json:"pp_keys"`
	Divergences []MacroDivergence `json:"divergences"`
	// Ranges holds each row's lowest value, highest value and sample size. Naming the keys again would pass 2 KB.
	Ranges [][]float64 `json:"low_high_n"`
	// TooFew names the keys with too few samples to judge, unless Warning says so of all.
	TooFew []string `json:"too_few,omitempty"`
	// Older holds the date of each last value from before AsOf.
	Older map[string]string `json:"older,omitempty"`
	// Skipped counts the history's lines that cannot be read.
	Skipped int    `json:"skipped_lines,omitempty"`
	Warning string `json:"warning,omitempty"`
}

// MacroDivergence says whether two series have moved opposite ways over five steps.
type MacroDivergence struct {
	Pair  string `json:"pair"`
	State string `json:"state"` // diverging or aligned
}

// Analyze describes the last window days, or all if window is zero.
func (b *Book) Analyze(window int) MacroAnalysis {
	days := b.Observed(window)
	a := MacroAnalysis{
		Samples: len(days), Skipped: len(b.Skipped), Window: window, Columns: []string{"key", "v", "pct", "d1", "d5", "d20", "d60"},
		Rows: [][]any{}, PointKeys: []string{}, Divergences: []MacroDivergence{},
		Ranges: [][]float64{}, Older: map[string]string{},
	}
	if len(days) > 0 {
		a.AsOf = days[len(days)-1].Date
	}
	if len(days) == 0 && len(b.Skipped) > 0 {
		a.Warning = fmt.Sprintf(`No day can be read: line %d of the history is not a JSON object with a "date" such as 2026-09-11.`, b.Skipped[0])
	} else if len(days) < EnoughDays {
		a.Warning = fmt.Sprintf("Only %d of the %d days that percentiles need; macro backfill fetches more.", len(days), EnoughDays)
	}
	fiveSteps := map[string]*float64{}
	for _, key := range headline() {
		values, dates := seriesOf(days, key)
		if len(values) == 0 {
			continue
		}
		last := stats.Back(values, 0)
		row := []any{key, last, stats.Round(stats.Percentile(values, last), 1)}
		for _, steps := range []int{1, 5, 20, 60} {
			row = append(row, change(key, values, steps))
		}
		a.Rows, fiveSteps[key] = append(a.Rows, row), change(key, values, 5)
		a.Ranges = append(a.Ranges, []float64{slices.Min(values), slices.Max(values), float64(len(values))})
		if inPoints(key) {
			a.PointKeys = append(a.PointKeys, key)
		}
		if len(values) < EnoughDays && a.Warning == "" {
			a.TooFew = append(a.TooFew, key)
		}
		if date := dates[len(dates)-1]; date != a.AsOf {
			a.Older[key] = date
		}
	}
	for _, pair := range [][3]string{{"BTC-纳指", "btc", "nasdaq"}, {"美元-黄金", "dxy", "gold"}, {"上证-成交额", "sh_index", "total_turnover_yi"}} {
		if x, y := fiveSteps[pair[1]], fiveSteps[pair[2]]; x != nil && y != nil {
			state := "aligned"
			if *x**y < 0 {
				state = "diverging"
			}
			a.Divergences = append(a.Divergences, MacroDivergence{pair[0], state})
		}
	}
	return a
}

// change is nil, never zero, where it cannot be told.
func change(key string, values []float64, steps int) *float64 {
	old, now := stats.Back(values, steps), stats.Back(values, 0)
	if inPoints(key) {
		return stats.Known(now-old, 4)
	}
	return stats.Known(stats.Growth(old, now), 2)
}
