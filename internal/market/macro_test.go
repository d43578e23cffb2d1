package market

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"kalo/config"
	"kalo/internal/market/markettest"
)

const daily = "market/daily.jsonl"

func TestEveryValueHasItsSourceUnitAndTime(t *testing.T) {
	w := newWorld(t)
	now := w.run("macro now")
	for _, v := range gjson.Get(now, "values").Array() {
		if v.Get("value").Type != gjson.Number || v.Get("unit").Str == "" || v.Get("via").Str == "" || v.Get("as_of").Str == "" || v.Get("undated").Bool() {
			t.Errorf("a value is incomplete: %s", v.Raw)
		}
	}
	w.want(now, `sources.#(status=="ok")#|#`, "10", "values.#", "43",
		value("dxy", "value"), "98.63", value("dxy_prev_close", "value"), "98.8", value("dxy", "as_of"), `"2026-08-20T17:12:00+08:00"`,
		value("usdcny", "value"), "6.7689", value("silver", "value"), "66.215", value("btc", "value"), "71721.99",
		value("nasdaq", "value"), "26099.77", value("hsi", "value"), "26009.4", value("hsi", "as_of"), `"2026-08-20T16:09:00+08:00"`,
		value("vix", "as_of"), `"2026-08-19T16:15:01-04:00"`, value("cyb_chg_pct", "value"), "0",
		value("cn10y", "as_of"), `"2026-08-20"`, value("us10y", "as_of"), `"2026-08-19"`, value("cn_us_spread_10y", "as_of"), `"2026-08-19"`,
		value("limit_up_count", "value"), "3", value("broken_board_count", "value"), "2", value("margin_balance", "as_of"), `"2026-08-19"`,
		value("total_turnover_yi", "value"), "21608.8", value("copper_gold_ratio", "value"), "0.14213")
	w.wantRequests("", 10) // no fallback
}

func TestASourceInTrouble(t *testing.T) {
	const silver = `hq_str_hf_SI="66.2151`
	tests := []struct {
		name  string
		upset func(*markettest.Replay)
		want  []string
	}{
		{"a fallback stands in, and is named", func(r *markettest.Replay) { r.Fail("hq.sinajs.cn") }, []string{
			value("gold", "via"), `"qt.gtimg.cn"`, value("nasdaq", "value"), "26099.78", value("hsi", "value"), "26009.41", value("sh_turnover_wan", "value"), "101856836",
			check("cn_index", "status"), `"ok"`, check("commodities", "status"), `"ok"`, value("copper", "value"), "641.35",
		}},
		{"copper in dollars is not taken for cents", func(r *markettest.Replay) { r.Fail("hq.sinajs.cn"); r.Replace("gtimg", "641.35", "6.4135") }, []string{
			value("copper", "value"), "null", check("commodities", "status"), `"partial"`,
		}},
		{"Sina stands in for Tencent's currencies", func(r *markettest.Replay) { r.Fail("qt.gtimg.cn") }, []string{
			value("dxy", "value"), "98.6322", value("dxy_prev_close", "value"), "98.7955", value("usdcny", "value"), "6.7688", value("usdcny_chg_pct", "value"), "-0.1151",
		}},
		{"an empty pool is not a count of zero", func(r *markettest.Replay) { r.Answer("ZTPool", `{"data":{"tc":0,"qdate":20260820,"pool":[]}}`) }, []string{
			value("limit_up_count", "value"), "null", value("broken_board_count", "value"), "null",
		}},
		{"a fallback fills only the gap", func(r *markettest.Replay) { r.Replace("sinajs", silver, `hq_str_hf_SI="`) }, []string{
			value("gold", "via"), `"hq.sinajs.cn"`, value("silver", "via"), `"qt.gtimg.cn"`,
		}},
		{"a price of zero is missing, and so is what derives from it", func(r *markettest.Replay) { r.Replace("hf_HG", "641.35", "0.000") }, []string{
			value("copper", "value"), "null", value("copper", "reason"), "~no number for copper", value("copper_gold_ratio", "value"), "null",
		}},
		{"a changed shape is named", func(r *markettest.Replay) { r.Answer("binance", `{"price":"1"}`) }, []string{
			value("btc", "value"), "null", check("btc", "error"), "~api.binance.com: the reply has none of the expected fields; its shape may have changed",
		}},
		{"an error in the reply is passed on", func(r *markettest.Replay) {
			r.Answer("TREASURY", `{"result":null,"message":"报表配置不存在","code":9501}`)
		}, []string{
			value("us10y", "reason"), "~报表配置不存在",
		}},
		{"a null pool is not a count of zero", func(r *markettest.Replay) { r.Answer("ZTPool", `{"rc":0,"data":null}`) }, []string{
			value("limit_up_count", "value"), "null", value("limit_up_count", "reason"), "~nothing for today",
		}},
		{"a pool without its column is not a count of zero", func(r *markettest.Replay) { r.Replace("ZTPool", "zbc", "other") }, []string{
			value("limit_up_count", "value"), "3", value("broken_board_count", "value"), "null",
		}},
		{"an old date is flagged", func(r *markettest.Replay) { r.Answer("Margin", `{"result":[{"opDate":"20230922","rzye":8e11}]}`) }, []string{
			value("margin_balance", "frozen"), "true", check("margin_balance", "status"), `"frozen"`, check("margin_balance", "error"), "~frozen since 2023-09-22",
		}},
		{"a frozen quote gives way to a live fallback", func(r *markettest.Replay) { r.Replace("gb_ixic", "2026-08-20", "2025-09-26") }, []string{
			value("nasdaq", "via"), `"qt.gtimg.cn"`, value("nasdaq", "frozen"), "",
		}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			w := newWorld(t)
			tt.upset(w.replay)
			w.want(w.run("macro now"), tt.want...)
		})
	}
}

func TestAnUndatedValueThatNeverMovesIsFrozen(t *testing.T) {
	w := newWorld(t)
	w.replay.Answer("binance", `{"lastPrice":"70000","priceChangePercent":"1"}`)
	w.want(w.run("get btc"), value("btc", "undated"), "true", value("btc", "frozen"), "")
	var lines string
	for day := 10; day < 15; day++ {
		lines += fmt.Sprintf(`{"date":"2026-08-%d","btc":70000}`+"\n", day)
	}
	w.write(daily, lines)
	w.want(w.run("get btc"), value("btc", "frozen"), "true")
}

func TestTheCacheNeverOutlivesItsTime(t *testing.T) {
	w := newWorld(t)
	w.write("market/cache/btc.json", `{"at": 1787217100.5, "payload": {"btc": 1}}`) // as older homes have it
	w.run("get btc")
	w.want(w.run("get btc"), value("btc", "value"), "71721.99")
	w.wantRequests("binance", 1)
	w.run("get btc --fresh")
	w.wantRequests("binance", 2)
	w.replay.Fail("binance")
	w.clock = w.clock.Add(301 * time.Second)
	w.want(w.run("get btc"), value("btc", "value"), "null", value("btc", "reason"), "~HTTP 404")
}

func TestAppendKeepsOneLineADayAndLeavesOthersAlone(t *testing.T) {
	w := newWorld(t)
	later := testdata(t, "daily.jsonl") + "torn {\n"
	w.write(daily, `{"date": "2026-08-20", "note": "mine", "gold": 1}`+"\n"+later)
	w.replay.Answer("Margin", `{"result":[{"opDate":"20230922","rzye":8e11}]}`)
	w.want(w.run("macro append"), "written", "true", "alert", "")
	w.want(w.line("2026-08-20"), "gold", "4512.4", "note", `"mine"`, "at", `"2026-08-20T17:12:05"`, "yield_date", `"2026-08-19 00:00:00"`,
		"margin_balance", "null", "errors.#.source", `["margin_balance"]`, "as_of.treasury_yield", `"2026-08-19"`, "total_turnover_yi", "21608.8")

	w.replay.Fail("binance")
	w.replay.Replace("hf_GC", "4512.404", "4600")
	w.run("macro append")
	w.want(w.line("2026-08-20"), "gold", "4600", "copper_gold_ratio", "0.13942", "btc", "71721.99")
	if _, rest, _ := strings.Cut(w.read(daily), "\n"); rest != later {
		t.Errorf("the other lines are now:\n%s", rest)
	}
	w.want(w.run("macro analyze"), "skipped_lines", "1")
	w.want(w.run("doctor"), "history.days", "4", "problems.0", "~line 5 is not")

	w.clock, w.replay.Now = w.clock.AddDate(0, 0, 1), w.replay.Now.AddDate(0, 0, 1)
	w.run("macro append")
	w.want(w.line("2026-08-21"), "btc", "null", "errors.0.source", `"btc"`)
	w.want(w.read(daily), "..1.date", `"2026-08-21"`)
}

func TestAClosedMarketAddsNoDay(t *testing.T) {
	undated := func(r *markettest.Replay) {
		r.Replace("s_sh000001", "var hq_str_sh000001=", "var other=")
		r.Fail("ZTPool")
	}
	tests := []struct {
		name    string
		days    int
		upset   func(*markettest.Replay)
		written string
	}{
		{"a weekday holiday", 1, func(*markettest.Replay) {}, "false"},
		{"a holiday that only the limit-up pool can date", 1, func(r *markettest.Replay) { r.Fail("sh000001") }, "false"},
		{"a holiday that shows only as the same turnover", 1, undated, "false"},
		{"a Saturday with no word from the exchange", 2, func(r *markettest.Replay) { r.Fail("sh000001", "ZTPool") }, "false"},
		{"but a weekday with no word is kept", 1, func(r *markettest.Replay) { r.Fail("sh000001", "ZTPool") }, "true"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			w := newWorld(t)
			w.run("macro append")
			before := w.read(daily)
			tt.upset(w.replay)
			w.clock = w.clock.AddDate(0, 0, tt.days)
			w.want(w.run("macro append"), "written", tt.written, "alert", "")
			if same := w.read(daily) == before; same != (tt.written == "false") {
				t.Errorf("the history is now:\n%s", w.read(daily))
			}
		})
	}
}

func TestAnEveningInNewYorkRecordsTheSessionJustPast(t *testing.T) {
	w := newWorld(t)
	afternoon := w.clock
	w.clock = afternoon.Add(12 * time.Hour)
	w.want(w.run("macro append"), "date", `"2026-08-20"`, "written", "true")
	w.wantRequests("&date=20260820", 1)
	w.clock = afternoon
	w.run("macro append")
	w.clock = afternoon.Add(12 * time.Hour)
	w.want(w.run("macro append"), "written", "false")
}

func TestTheWatchAlertsOnlyIfMostSourcesFail(t *testing.T) {
	w := newWorld(t)
	w.replay.Fail("binance", "cboe", "TREASURY", "Margin", "ZTPool")
	if alert, err := w.Watch(t.Context()); alert != "" || err != nil {
		t.Errorf("half of the sources failing gave %q, %v", alert, err)
	}
	w.replay.Fail("usdcny", "USDCNY")
	if alert, err := w.Watch(t.Context()); !strings.HasPrefix(alert, "6 of 10 ") || strings.Contains(alert, "\n") || err != nil {
		t.Errorf("six failing gave %q, %v", alert, err)
	}
	w.want(w.line("2026-08-20"), "gold", "4512.4", "errors.#", "6")
}

// silence is a network where nothing answers.
type silence struct{}

func (silence) RoundTrip(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func TestSourcesThatAllHangDoNotCostTheWatchItsDay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := New(config.NewSource(config.Home(t.TempDir()), nil), time.Now, func() {})
		service.client.HTTP = &http.Client{Transport: silence{}}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if result, err := service.append(ctx, MarketRequest{}); err != nil || !result.Written || !strings.Contains(result.Alert, "10 of 10") {
			t.Errorf("got %+v, %v", result, err)
		}
	})
}

func TestAnalysisOfAnOlderHome(t *testing.T) {
	w := newWorld(t)
	w.want(w.run("macro analyze"), "samples", "0", "rows", "[]", "warning", "~Only 0")
	w.write(daily, "\uFEFF"+strings.ReplaceAll(testdata(t, "daily.jsonl"), "\n", "\r\n\r\n"))
	w.want(w.run("macro analyze"), "as_of", `"2026-09-11"`, "samples", "3", "window", "250", "cols", `["key","v","pct","d1","d5","d20","d60"]`,
		"rows.#", "21", "rows.0", `["dxy",98.5568,66.7,-0.18,null,null,null]`, "rows.1", `["us10y",4.63,66.7,-0.03,null,null,null]`,
		"rows.12", `["btc",73105.2,100,0.96,null,null,null]`, "low_high_n.0", "[98.4105,98.7312,3]", "low_high_n.12.2", "2", "divergences", "[]", "warning", "~Only 3")
	w.want(w.run("macro analyze --window 1"), "rows.0", `["dxy",98.5568,100,null,null,null,null]`)
	w.fails("macro analyze --window -1", "0 for all")
}

func TestAHistoryAsPeopleSaveIt(t *testing.T) {
	const second = `{"date":"2026-08-04","gold":2}`
	tests := []struct{ name, text, path, want string }{
		{"old Mac line ends", `{"date":"2026-08-03","gold":1}` + "\r" + second, "samples", "2"},
		{"last commas", `{"date":"2026-08-03","gold":1, },` + "\n" + second, "samples", "2"},
		{"Python's infinity costs only its own value", `{"date":"2026-08-03","gold":1,"oil":-Infinity}` + "\n" + second, "samples", "2"},
		{"a month by name", `{"date":"Aug 3, 2026","gold":1}` + "\n" + second, "rows.0.3", "100"},
		{"dates that read two ways are named", `{"date":"03/08/2026","gold":1}`, "warning", "~No day can be read: line 1"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			w := newWorld(t)
			w.write(daily, tt.text)
			w.want(w.run("macro analyze"), tt.path, tt.want)
		})
	}
}

func TestAnalysisLeavesOutWhatIsNotKnown(t *testing.T) {
	w := newWorld(t)
	var lines string
	for day := 6; day > 0; day-- {
		lines += fmt.Sprintf(`{"date":"2026-08-0%d","dxy":%d,"gold":%d,"btc":%[2]d,"nasdaq":22484.07,"margin_balance":801602446146,"oil":NaN,"limit_up_count":%[4]d}`+"\n",
			day, 90+day, 100-day, day/6)
	}
	w.write(daily, strings.ReplaceAll(lines, ":NaN", ": NaN")+`{"date":"2026-08-07","dxy":null}`+"\n"+`{"date":"2026-07-31","vix":20}`)
	w.want(w.run("macro analyze --window 0"), "rows.#.0", `["dxy","gold","vix","btc","limit_up_count"]`, "as_of", `"2026-08-06"`, "older", `{"vix":"2026-07-31"}`,
		"rows.4", `["limit_up_count",1,100,null,null,null,null]`, "divergences", `[{"pair":"美元-黄金","state":"diverging"}]`)
}

func TestAnalysisAgreesWithPandas(t *testing.T) {
	w, vectors := newWorld(t), testdata(t, "vectors.json")
	if _, err := w.call("market.import", MarketImport{Data: []byte(gjson.Get(vectors, "csv").Str)}); err != nil {
		t.Fatal(err)
	}
	analysis := w.run("macro analyze")
	if got, want := fmt.Sprint(gjson.Get(analysis, "rows").Value()), fmt.Sprint(gjson.Get(vectors, "analysis").Value()); got != want {
		t.Errorf("the rows are\n%s, want\n%s", got, want)
	}
	w.want(analysis, "samples", "250", "warning", "", "pp_keys", `["us10y","us2y","term_spread_us"]`)
}

func TestBackfillAddsTradingDaysAndChangesNoValue(t *testing.T) {
	w := newWorld(t)
	w.write(daily, `{"date":"2026-08-17","gold":1,"btc":null,"nasdaq":22484.07}`+"\n")
	w.replay.Fail("api.binance.com")
	w.override(`{"id": "treasury_yield", "history": [{"url": "https://datacenter.eastmoney.com/api/data/get?type=RPTA_WEB_TREASURYYIELD&sty=ALL&st=SOLAR_DATE&sr=-1&token=894050c76af8597a853f5b408b759f5d&p={page}&ps=50",
		"pageSize": 50,
		"rows": {"path": "result.data"}, "fields": {"us10y": {"path": "EMG00001310"}}, "asOf": [{"path": "SOLAR_DATE"}], "late": true}]}`)
	w.want(w.run("macro backfill --days 98"), "days", "68", "notes", "~btc: api.binance.com: HTTP 404")
	w.wantRequests("TREASURYYIELD", 2)
	closed := func(level float64, date string) string { return fmt.Sprint(markettest.Close(level, date)) }
	// On Monday afternoon in Shanghai, New York last closed on Friday.
	w.want(w.line("2026-08-17"), "gold", "1", "btc", closed(71000, "2026-08-17"), "sh_index", closed(3900, "2026-08-17"),
		"nasdaq", closed(26000, "2026-08-14"), "us10y", closed(4.65, "2026-08-14"), "vix", closed(16, "2026-08-14"), "total_turnover_yi", "~.",
		"usdcny", closed(6.77, "2026-08-17"))
	for _, date := range []string{w.replay.Holiday, "2026-08-15", "2026-08-20"} {
		if line := w.line(date); line != "" {
			t.Errorf("there is a line for %s: %s", date, line)
		}
	}
	w.override("")
	w.want(w.run("macro backfill --days 98"), "days", "0")
	w.want(w.run("macro backfill --days 98"), "values", "0")
	w.run("macro append")
	analysis := w.run("macro analyze")
	if w.want(analysis, "rows.#", "21", "warning", "", "too_few", `["limit_up_count","broken_board_count"]`); len(analysis) > 1900 {
		t.Errorf("the analysis has %d bytes, which leaves no room under 2 KB for late values: %s", len(analysis), analysis)
	}
	w.fails("macro backfill --days 1001", "1 to 1000")
}

func TestBackfillAsksForLimitUpsOnlyWhereTheyAreMissing(t *testing.T) {
	w := newWorld(t)
	w.write(daily, `{"date":"2026-08-18","limit_up_count":99,"broken_board_count":9}`+"\n")
	w.want(w.run("macro backfill"), "notes", `["limit_up_pool: a backfill asks it about 20 days; another, an hour later, goes further back"]`)
	w.wantRequests("ZTPool", 20)
	w.want(w.line("2026-08-19"), "limit_up_count", "4", "broken_board_count", "2")
	w.want(w.line("2026-08-18"), "limit_up_count", "99")
	w.want(w.line("2026-08-17"), "limit_up_count", "6")

	w.want(w.run("macro backfill"), "values", "6", "notes.0", "~has nothing for 2026-07-15")
	w.wantRequests("ZTPool", 24)
	w.want(w.line("2026-07-15"), "limit_up_count", "", "gold", "~4")
}

func TestAPoolOfAnotherDayFillsNothing(t *testing.T) {
	w := newWorld(t)
	w.replay.Replace("ZTPool", `"qdate":20260820`, `"qdate":20260818`)
	w.run("macro backfill --days 1")
	w.want(w.line("2026-08-19"), "limit_up_count", "", "gold", "~4")
}

func TestBackfillTakesOlderHolidayLinesOutOfTheAnalysis(t *testing.T) {
	w := newWorld(t)
	for _, date := range []string{w.replay.Holiday, "2020-01-01", "2026-08-20"} { // the index says nothing of the last two
		w.write(daily, w.read(daily)+`{"date":"`+date+`","limit_up_count":7}`+"\n")
	}
	w.replay.Fail("ZTPool")
	w.want(w.run("macro backfill --days 30"), "notes", "~closed, which no longer count: 1.")
	w.want(w.line(w.replay.Holiday), "closed", "true", "limit_up_count", "7")
	w.want(w.run("macro analyze"), "low_high_n.#(0==7)", "[7,7,2]")
	if exported := w.exportCSV(); !strings.Contains(exported, w.replay.Holiday+",") {
		t.Errorf("the holiday's values are not in the export:\n%s", exported)
	}
}

func TestASeriesCalledClosedClosesNoDay(t *testing.T) {
	w := newWorld(t)
	w.write(daily, `{"date":"2026-08-19","gold":1,"closed":5}`+"\n")
	w.override(`{"id":"mine","endpoints":[{"url":"https://api.binance.com/api/v3/ticker/24hr?symbol=BTCUSDT","fields":{"closed":{"path":"lastPrice"}}}]}`)
	w.run("macro append")
	w.want(w.line("2026-08-20"), "closed", "71721.99")
	w.want(w.run("macro analyze"), "samples", "2")
}

func TestBackfillWithoutTheIndexInventsNoDay(t *testing.T) {
	w := newWorld(t)
	w.write(daily, `{"date":"2026-08-17","dxy":1}`+"\n")
	w.replay.Fail("push2his", "gtimg")
	w.want(w.run("macro backfill"), "days", "0", "notes", "~trading days are unknown")
	w.want(w.line("2026-08-17"), "gold", "~4")
}

func TestChartsShowTheSnapshotAgainstTheHistory(t *testing.T) {
	w := newWorld(t)
	w.write(daily, `{"date":"2026-08-18","gold":4000,"btc":5}`+"\n"+`{"date":"2026-08-19","gold":5000,"vix":15.22}`)
	chart := func(key, field string) string { return `charts.#(latest.key=="` + key + `").` + field }
	charts, _ := w.call("market.charts", nil)
	w.want(charts, "charts.#", "3", chart("btc", "latest"), `{"key":"btc","value":5,"unit":"USDT","source":"btc","as_of":"2026-08-18"}`)
	w.replay.Fail("binance")
	w.run("macro now")
	charts, _ = w.call("market.charts", nil)
	w.want(charts, chart("gold", "values"), "[4000,5000,4512.4]", chart("gold", "pct"), "66.7", chart("gold", "change"), "-9.75",
		chart("btc", "latest.value"), "null", chart("btc", "pct"), "null", chart("btc", "values"), "[5]", chart("vix", "change"), "0")
}

func TestTheUserOverridesSources(t *testing.T) {
	w := newWorld(t)
	w.replay.Answer("example.test", `{"eth": {"usd": 3000.456}}`)
	w.override(`{"id": "VIX", "enabled": false}, {"id": "eth", "units": {"eth": "USD"},
		"endpoints": [{"url": "https://example.test/?key=hush", "fields": {"eth": {"path": "eth.usd", "digits": 1}}}]}`)
	w.run("macro append")
	w.want(w.line("2026-08-20"), "eth", "3000.5", "vix", "", "errors", "")
	w.want(w.run("doctor"), `sources.#(id=="vix").enabled`, "false", `sources.#(id=="eth").hosts`, `["example.test"]`)
	w.fails("source eth", "no source called")

	w.override(`{"id": "eth", "endpoints": [{"url": "ftp://x"}]}`)
	w.fails("macro now", `sources.json: source "eth": each endpoint needs a url`)
	w.write("market/sources.json", "{\n\"sources\": [oops]}")
	w.want(w.run("doctor"), "problems.0", "~sources.json: line 2")
}

func TestProbeAndDoctor(t *testing.T) {
	w := newWorld(t)
	w.write(daily, `{"date":"2026-08-13","gold":1}`)
	w.replay.Fail("fflow")
	w.want(w.run("probe"), `sources.#(last.status=="ok")#|#`, "21", `sources.#(id=="stock_fund_flow").last.error`, `"push2his.eastmoney.com: HTTP 404"`)
	w.want(w.run("get stock_lift"), "check.as_of", `"2026-07-11"`)
	w.want(w.run("probe btc"), "sources.#.id", `["btc"]`)
	asked := w.replay.Count("")
	w.want(w.run("doctor"), `sources.#(last.status=="failed")#.id`, `["stock_fund_flow"]`, "history.behind", "4")
	w.wantRequests("", asked)
}
