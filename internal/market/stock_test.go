package market

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

func (w *world) setBars(symbol, rows string) {
	w.replay.Answer("fqkline", `{"data":{"`+symbol+`":{"qfqday":`+rows+`}}}`)
}

func TestCodesAsPeopleTypeThem(t *testing.T) {
	w := newWorld(t)
	for code, spellings := range map[string][]string{
		"600519": {"600519", "sh600519", "SH600519", "600519.SH", "600519.ss", "sh.600519", "６００５１９", "贵州茅台", "茅台", "GZMT"},
		"000002": {"sz000002", "万科A", "万 科 a"},
		"920185": {"bj920185", "920185.BJ", "835185", "贝特瑞"},
	} {
		for _, typed := range spellings {
			w.want(w.run("filing list "+typed+" --type q1"), "code", `"`+code+`"`)
		}
	}
	w.fails("stock checkup 平安", "000001 平安银行, 601318 中国平安")
	w.fails("stock checkup sh000001", "is not a company")
	w.fails("stock checkup 510300", "fund")
	w.fails("stock checkup 60051", "six digits")
	w.fails("stock checkup ../../etc", "no A-share is called")
	w.fails("filing list 600000", "no company has the code 600000")
}

func TestCheckup(t *testing.T) {
	w := newWorld(t)
	c := w.run("stock checkup 600519")
	w.want(c, "name", `"贵州茅台"`, "last_bar", `"2026-08-20"`, "bars", "130", "errors", "", "warning", "", "last_bar_unfinished", "",
		"quote.price", "1439", "quote.pb", "6.63", "quote.total_cap_yi", "17988.67", "health.turnover_rate", "0.46",
		"risk.pledge", `{"date":"2026-08-17","market_cap_wan":71234.5,"ratio_pct":0.04}`, "risk.audit", `{"opinion":"标准无保留意见","period":"2025-12-31"}`,
		"risk.announcements_recent.#", "20", "risk.announcements_recent.0.title", `"关于收到问询函的公告"`,
		"risk.lift_upcoming.#.date", `["2026-09-19","2027-06-16"]`, "risk.lift_upcoming.0.ratio_of_float", "0.2736",
		"risk.holder_changes_1y.#.ratio_pct", "[0.04]", "risk.block_trade_count", "42", "risk.block_discount_count", "21", "risk.block_trades_recent.0.amount_wan", "1290",
		"catalyst.boards.#.name", `["白酒","茅指数"]`, "catalyst.fund_flow_20d.main_net_sum_yi", "32", "catalyst.fund_flow_20d.inflow_days", "13",
		"catalyst.fund_flow_20d.last5.#", "5", "catalyst.limit_ups_20d.count", "0", `sources.qt\.gtimg\.cn`, `"quote"`)
	if len(c) > 8000 {
		t.Errorf("the check-up has %d bytes", len(c))
	}
	asked := w.replay.Count("")
	w.run("stock checkup 600519")
	w.wantRequests("", asked)
}

func TestCheckupTellsFailureFromNone(t *testing.T) {
	w := newWorld(t)
	w.replay.Fail("fflow", "RPT_DATA_BLOCKTRADE")
	w.replay.Answer("RPT_LIFT_STAGE", `{"result":{"data":[{"FREE_DATE":"2027-01-01 00:00:00","FREE_RATIO":0.1}]}}`)
	w.want(w.run("stock checkup 贝特瑞"), "name", `"贝特瑞"`, "bars", "130", "catalyst.limit_ups_20d.limit_pct", "30",
		"risk.holder_changes_1y", "[]", "risk.announcements_recent", "[]", "risk.pledge", `{"on_record":false}`,
		"catalyst.fund_flow_20d", "null", "risk.block_discount_count", "null", "risk.lift_upcoming", "null",
		"errors.#", "3", "errors.2", `"stock_lift: datacenter-web.eastmoney.com: the reply has no usable shares_wan; its shape may have changed"`)
	w.wantRequests("secid=0.920185", 1)
	w.wantRequests("SECUCODE=%22920185.BJ%22", 1)
	w.replay.Fail("")
	w.fails("stock checkup 600519", "no source answered")
}

func TestACheckupNamesTheFallbackThatAnswered(t *testing.T) {
	w := newWorld(t)
	w.replay.Fail("newfqkline")
	w.want(w.run("stock checkup 平安银行"), `sources.web\.ifzq\.gtimg\.cn`, `"kline"`, "bars", "130", "risk.audit.opinion", `"标准无保留意见"`)
}

func TestIndicatorsAgreeWithTALibAndPandas(t *testing.T) {
	w, vectors := newWorld(t), testdata(t, "vectors.json")
	w.setBars("sh600519", gjson.Get(vectors, "bars").Raw)
	c, wanted := w.run("stock checkup 600519"), gjson.Get(vectors, "health").Map()
	for path, want := range wanted {
		if got := gjson.Get(c, "health."+path); got.Type != gjson.Number || got.Num != want.Num {
			t.Errorf("%s is %s, want %s", path, got.Raw, want.Raw)
		}
	}
	if len(wanted) < 25 {
		t.Errorf("there are only %d vectors", len(wanted))
	}
}

func TestIndicatorsAtTheirEdges(t *testing.T) {
	tests := []struct {
		name  string
		count int
		close func(day int) float64
		want  []string
	}{
		{"a flat line", 70, func(int) float64 { return 10.1 }, []string{
			"health.rsi.rsi6", "50", "health.ma.all_rising", "false", "health.ma.bull_aligned", "false", "health.pressure.recovery_pct", "null", "health.shapes_20d.counts.doji", "0",
		}},
		{"a quickening rise", 70, func(day int) float64 { return 10 + float64(day*day)/100 }, []string{
			"health.rsi.rsi24", "100", "health.ma.all_rising", "true", "health.ma.bull_aligned", "true", "health.ma.price_above_all", "true",
			"health.pressure.shape", `"up"`, "health.macd.hist_growing_3d", "true", "health.macd.dif_falling_3d", "false", "health.stagnation_10d.new_high_count", "9",
		}},
		{"a fall", 70, func(day int) float64 { return float64(100 - day) }, []string{
			"health.pressure.shape", `"down"`, "health.macd.dif_falling_3d", "true", "health.macd.dif_above_zero", "false",
		}},
		{"a new share that rose by its limit", 8, func(day int) float64 { return []float64{10, 10, 10, 10, 10, 10, 10.98, 10.5}[day] }, []string{
			"warning", "~Only 8", "health.macd", "null", "health.ma.ma20", "null", "health.ma.bull_aligned", "null", "health.rsi.rsi12", "null", "health.chg_20d_pct", "null",
			"catalyst.limit_ups_20d.items", `[{"chg_pct":9.8,"date":"2026-08-19","next_day_chg_pct":-4.37,"vol_ratio_ma5":1.75}]`, "last_bar_unfinished", "true",
		}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			w := newWorld(t)
			w.clock = w.clock.Add(-3 * time.Hour)
			var rows []string
			for day := range tt.count {
				date := w.clock.AddDate(0, 0, day+1-tt.count).Format(time.DateOnly)
				rows = append(rows, fmt.Sprintf(`[%q,"%[2]v","%[2]v","%[2]v","%[2]v","%d"]`, date, tt.close(day), 100*(day+1)))
			}
			w.setBars("sh600519", "["+strings.Join(rows, ",")+"]")
			w.want(w.run("stock checkup 600519"), tt.want...)
		})
	}
}

func TestMetricsTellAQuarterFromTheYearToDate(t *testing.T) {
	w := newWorld(t)
	w.want(w.run("filing metrics 600519 --periods 18"), "periods", "18", "data.0.period", `"2026-06-30"`,
		"data.0.cumulative.revenue_yi", "770", "data.0.quarter.revenue_yi", "390", "data.1.quarter.revenue_yi", "380", "data.2.quarter.net_profit_yi", "185",
		"data.0.quarter.revenue_yoy_pct", "11.43", "data.0.quarter.operating_cash_yi", "97.5", "data.0.cumulative.gross_margin_pct", "91.3",
		"data.0.quarter.core_profit_yi", "null", "data.0.quarter.roe_pct", "", "data.0.at_end.debt_ratio_pct", "12.1", "data.17.quarter.revenue_yoy_pct", "22.22")
	w.want(w.read("filings/600519/600519-metrics.json"), "data.0.报告期", `"2026-06-30"`, `data.0.单季营业总收入\(亿\)`, "390")

	w.replay.Replace("MAINFINADATA", "2026-03-31", "2010-03-31")
	w.want(w.run("filing metrics 600519 --fresh"), "data.0.quarter.revenue_yi", "null")
	w.replay.Replace("MAINFINADATA", "PARENTNETPROFIT", "PROFIT")
	w.fails("filing metrics 600519 --fresh", "filing_metrics: datacenter.eastmoney.com: the reply has no usable net_profit")
	w.fails("filing metrics 000002", "no figures for 000002")
}

func TestFilingsArePagedOnlyAsFarAsTheYear(t *testing.T) {
	w := newWorld(t)
	w.want(w.run("filing list 600519 --type 年报 --year 2024"), "filings.#.title", `["贵州茅台2024年年度报告摘要","贵州茅台2024年年度报告（英文版）","贵州茅台2024年年度报告"]`,
		"filings.0.date", `"2025-04-17"`)
	w.wantRequests("hisAnnouncement", 1)
	w.want(w.run("filing list 600519 --year 2007"), "filings.#", "3")
	w.fails("filing get 600519 --type q3", "has no such 三季报")
	w.fails("filing list 600519 --type weekly", "annual, half, q1 or q3")
	w.replay.Answer("static.cninfo", "<html>Try later</html>")
	w.fails("filing get 600519", "finalpage/3.PDF is not a PDF") // the whole report of the latest year
	if w.read("filings/600519/600519-2025-年报.pdf") != "" {
		t.Error("the page was saved as the report")
	}
}

func TestAReportOnDiskIsSearchedWithoutTheNetwork(t *testing.T) {
	w := newWorld(t)
	w.write("filings/600519/600519-2024-年报.txt", "--- p.1 ---\r\n封面\r\n--- p.2 ---\r\n"+strings.Repeat("前文 ", 200)+"标准无保\r\n留意见\r\n")
	w.want(w.run("filing read 600519 --year 2024 --find 无保留"), "report.pages", "2", "passages.#.page", "[2]", "passages.0.text", "~前文 标准无保 留意见")
	w.want(w.run("filing read 600519 --year 2024 --page 1"), "passages.0.text", `"封面"`)
	w.fails("filing read 600519 --year 2024 --page 3", "from 1 to 2")
	w.wantRequests("", 0)
}
