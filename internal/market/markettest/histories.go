package markettest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// PoolDays is how many trading days the limit-up pool remembers, the last included.
const PoolDays = 25

func packed(date string) string { return strings.ReplaceAll(date, "-", "") }

// since returns the remembered trading days from a packed date on.
func (r *Replay) since(start string) []string {
	return slices.DeleteFunc(r.days(remembered), func(d string) bool { return packed(d) < start })
}

func (r *Replay) closes(level float64) string {
	return list(each(r.days(remembered), func(d string) string { return fmt.Sprintf(`{"date":%q,"close":"%v"}`, d, Close(level, d)) }))
}

func (r *Replay) vixDays(request) string { return `{"symbol":"_VIX","data":` + r.closes(16) + "}" }

func (r *Replay) futuresDays(q request) string {
	level := map[string]float64{"GC": 4500, "SI": 66, "HG": 640, "CL": 95}[q.Get("symbol")]
	return "/*<script>location.href='//sina.com';</script>*/\nvar _S=(" + r.closes(level) + ");"
}

func (r *Replay) bitcoinDays(request) string {
	return list(each(r.days(remembered), func(d string) string {
		t, _ := time.Parse(time.DateOnly, d) // the replay writes its own dates
		return fmt.Sprintf(`[%d,"1","1","1","%v","1"]`, t.UnixMilli(), Close(71000, d))
	}))
}

// pool has three shares on the last day, and one more for each day before. It is stamped with the
// day of asking, and is empty rather than null for a day without trading, or one that it has forgotten.
func (r *Replay) pool(q request) string {
	var shares []string
	if i := slices.IndexFunc(r.days(PoolDays), func(d string) bool { return packed(d) == q.Get("date") }); i >= 0 {
		shares = append(slices.Repeat([]string{`{"c":"000931","zbc":0}`}, PoolDays-i), `{"c":"600127","zbc":2}`, `{"c":"600128","zbc":1}`)
	}
	return fmt.Sprintf(`{"rc":0,"data":{"tc":%d,"qdate":%s,"pool":%s}}`, len(shares), max(q.Get("date"), packed(r.ago(0))), list(pageOf(shares, "1", q.Get("pagesize"))))
}

// margins are published a day late.
func (r *Replay) margins(q request) string {
	dates := slices.DeleteFunc(r.since(q.Get("beginDate")), func(d string) bool { return d == r.ago(0) || packed(d) > q.Get("endDate") })
	return `{"result":` + list(pageOf(newestFirst(each(dates, func(d string) string {
		return fmt.Sprintf(`{"opDate":%q,"rzye":%.0f}`, packed(d), Close(1.39e12, d))
	})), "1", q.Get("pageHelp.pageSize"))) + "}"
}

// yields has only China's in the newest row, as on any afternoon in Shanghai.
func (r *Replay) yields(q request) string {
	dates := r.days(remembered)
	rows := newestFirst(each(dates, func(d string) string {
		us := fmt.Sprintf(`"EMG00001306":4.13,"EMG00001308":4.3,"EMG00001310":%v,"EMG00001312":5.1`, Close(4.65, d))
		if d == dates[len(dates)-1] {
			us = `"EMG00001306":null,"EMG00001308":null,"EMG00001310":null,"EMG00001312":null`
		}
		return fmt.Sprintf(`{"SOLAR_DATE":"%s 00:00:00","EMM00588704":1.3,"EMM00166462":1.48,"EMM00166466":1.6831,"EMM00166469":2.15,%s}`, d, us)
	}))
	return datacenter(rows, q.Get("sr"), q.Get("p"), q.Get("ps"))
}

// klines writes each row with the columns that fields2 names, from f51 on.
func klines(q request, rows [][]any) string {
	var lines []string
	for _, row := range rows {
		var cells []string
		for i, cell := range row {
			if strings.Contains(q.Get("fields2"), "f"+strconv.Itoa(51+i)) {
				cells = append(cells, fmt.Sprint(cell))
			}
		}
		lines = append(lines, strconv.Quote(strings.Join(cells, ",")))
	}
	return `{"rc":0,"data":{"klines":` + list(lines) + "}}"
}

func (r *Replay) indexDays(q request) string {
	level, known := map[string]float64{
		"100.UDI": 99, "100.NDX": 26000, "100.SPX": 7600, "100.HSI": 25900, "1.000001": 3900, "1.000300": 4000, "0.399001": 10900, "0.399006": 2200,
	}[q.Get("secid")]
	if !known {
		return `{"rc":100,"data":null}`
	}
	var rows [][]any
	for _, d := range r.since(q.Get("beg")) {
		rows = append(rows, []any{d, 1, Close(level, d), 1, 1, 1, int64(Close(1e12, d)), 0})
	}
	return klines(q, rows)
}

// fundFlow has 3 亿 in on two days of three, and 1 亿 out on the third.
func (r *Replay) fundFlow(q request) string {
	var rows [][]any
	for i, d := range r.days(30) {
		rows = append(rows, []any{d, []int{3e8, 3e8, -1e8}[i%3], 0, 0, 0, 0, -9.92, 0, 0, 0, 0, 1291.5, 0.1, 0, 0})
	}
	return klines(q, rows)
}

// olderBars has next to no history of Beijing's shares.
func (r *Replay) olderBars(q request) string {
	if symbol, _, _ := strings.Cut(q.Get("param"), ","); strings.HasPrefix(symbol, "bj") {
		q.Set("param", symbol+",day,,,1,qfq")
	}
	return r.bars(q)
}

// bars reads SYMBOL,day,FROM,TO,COUNT and perhaps qfq.
func (r *Replay) bars(q request) string {
	param := strings.Split(q.Get("param"), ",")
	if len(param) < 5 || param[1] != "day" {
		return `{"code":1,"msg":"bad params","data":[]}`
	}
	symbol, key, level := param[0], strings.Join(param[5:], "")+"day", 1400.0
	count, _ := strconv.Atoi(param[4]) // a bad count gives no bars
	if unadjusted, ok := map[string]float64{"sh000001": 3900, "whUSDCNY": 6.77}[symbol]; ok {
		key, level = "day", unadjusted
	}
	return `{"code":0,"msg":"","data":{"` + symbol + `":{"` + key + `":` + list(each(r.days(min(count, 130)), func(d string) string {
		c := Close(level, d)
		return fmt.Sprintf(`[%q,"%.2f","%.2f","%.2f","%.2f","%.0f",{"nd":"2025"}]`, d, c-4, c, c+9, c-11, Close(25000, d))
	})) + "}}}"
}
