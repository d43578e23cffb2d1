//go:build unix

package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"kalo/actors/schedule"
	"kalo/e2e/harness"
	"kalo/internal/market"
	"kalo/internal/market/markettest"
)

func newMarketHome(t *testing.T) (*harness.Kalo, *markettest.Replay) {
	t.Parallel()
	k := harness.New(t)
	// The exchange's last session is an hour ahead, so that the turn of the day cannot make it yesterday's.
	return k, markettest.Start(t, k.InHome("market"), time.Now().Add(time.Hour))
}

// marketSays runs a command that must succeed.
func marketSays(t *testing.T, k *harness.Kalo, command string) string {
	t.Helper()
	result := k.Run(strings.Fields("market " + command)...)
	if result.Code != 0 || result.Stderr != "" {
		t.Fatalf("%s gave %+v", command, result)
	}
	return result.Stdout
}

func TestMarketCommandsWorkWithoutAServer(t *testing.T) {
	k, replay := newMarketHome(t)
	if said := marketSays(t, k, "macro append"); said != "" {
		t.Errorf("append said %q", said)
	}
	wantIn(t, marketSays(t, k, "macro now"), "4512.4", "USD/oz", "hq.sinajs.cn")
	wantIn(t, marketSays(t, k, "macro backfill --days 45"), "New days: ", "limit_up_pool: a backfill asks it about 20 days")
	wantIn(t, marketSays(t, k, "macro analyze"), "days that percentiles need", "PERCENTILE", "美元-黄金")
	wantIn(t, marketSays(t, k, "macro analyze --json --window 2"), `"samples":2,"window":2,"cols":["key","v","pct","d1","d5","d20","d60"]`)
	marketSays(t, k, "macro export history.csv")
	wantIn(t, marketSays(t, k, "macro import history.csv"), "Values written: 0.")
	wantIn(t, marketSays(t, k, "stock checkup 茅台"), "600519 贵州茅台", "RISKS", "标准无保留意见", "HEALTH", "rsi6=", "CATALYSTS")
	wantIn(t, marketSays(t, k, "filing metrics 600519.SH --periods 2"), "YEAR TO DATE", "770", "THE QUARTER ALONE", "390")
	wantIn(t, marketSays(t, k, "filing list sh600519 --year 2024"), "贵州茅台2024年年度报告")
	wantIn(t, marketSays(t, k, "get stock_pledge"), "71234.50")
	wantIn(t, marketSays(t, k, "source btc"), `"path": "lastPrice"`)
	wantIn(t, marketSays(t, k, "probe stock_quote")+marketSays(t, k, "doctor"), "stock_quote  ok", "not asked yet", "Weekdays missed since: 0")

	replay.Fail("")
	if result := k.Run("market", "macro", "append"); result.Code != 1 || result.Stderr != "" || strings.Count(result.Stdout, "\n") != 1 {
		t.Errorf("with every source down, append gave %+v", result)
	}
}

func TestTheDefaultFeedsReadTheirSourcesReplies(t *testing.T) {
	k, replay := newMarketHome(t)
	for id, want := range map[string]string{"cn-index": "上证指数 3903.72 +0.24%", "usd-cny": "USD/CNY 6.7688 -0.12%"} {
		spec := harness.ReadFile(t, "../actors/feed/defaults/"+id+".json")
		harness.WriteFile(t, k.InHome("trial.json"), strings.Replace(spec, "https:/", replay.URL, 1))
		wantIn(t, k.Run("feed", "test", k.InHome("trial.json")).Stdout, want)
	}
}

func TestAReportIsDownloadedOnceAndReadByPage(t *testing.T) {
	k, replay := newMarketHome(t)
	files := marketSays(t, k, "filing get 600519 --json")
	wantLines(t, []string{gjson.Get(files, "txt").Str}, k.InHome("filings/600519/600519-2025-年报.txt"))
	wantIn(t, harness.ReadFile(t, gjson.Get(files, "txt").Str), "--- p.1 ---\n", "\n--- p.2 ---\n")
	wantIn(t, marketSays(t, k, "filing read 600519 --page 2"), "--- p.2 ---")
	if downloads := replay.Count("static.cninfo"); downloads != 1 {
		t.Errorf("it was downloaded %d times", downloads)
	}
}

func TestTheModelReadsTheMarketWithoutApproval(t *testing.T) {
	k, _ := newMarketHome(t)
	model := k.Script(harness.Rules(`Check it => call market {"command": "stock checkup 贵州茅台"}
		Fill it => call market {"command": "macro backfill"}`))
	k.Start()
	wantIn(t, harness.Answer(k.Ask("s", "Check it")), `"price":1439`)
	wantIn(t, string(model.Requests()[0].Body), "market-data", "macro-pulse", "stock-checkup", "filing-digest")
	if view := k.Ask("s", "Fill it"); view.Approval == nil {
		t.Errorf("changing the history asked nobody: %+v", view)
	}
}

func TestTheDailyWatchSurvivesAKillAndStaysDeleted(t *testing.T) {
	k, replay := newMarketHome(t)
	const old = `{"date": "2026-01-05", "gold": 1}` + "\n"
	harness.WriteFile(t, k.InHome("market/daily.jsonl"), old)
	asked, release := make(chan struct{}, 9), make(chan struct{})
	replay.Edit("binance", func(reply string) (int, string) {
		asked <- struct{}{}
		<-release
		return http.StatusOK, reply
	})
	k.Start()
	var list schedule.Timetable
	if k.Call("schedule.list", nil, &list); len(list.Tasks) != 1 || list.Tasks[0].Next.UTC().Format("15:04") != "09:12" {
		t.Fatalf("the schedules are %+v", list)
	}
	watch := harness.Params{"id": market.WatchID}
	k.Call("schedule.run", watch, nil)
	harness.Await(k, "the snapshot to start", asked)
	k.Restart()
	close(release)
	wantLines(t, []string{firings(k, 1)[0].Result, harness.ReadFile(t, k.InHome("market/daily.jsonl"))}, "interrupted", old)

	k.Call("schedule.run", watch, nil)
	wantLines(t, []string{firings(k, 2)[1].Result}, "ok")
	wantIn(t, harness.ReadFile(t, k.InHome("market/daily.jsonl")), old, `"gold":4512.4`)
	replay.Fail("")
	k.Call("schedule.run", watch, nil)
	run := firings(k, 3)[2]
	wantIn(t, run.Result+run.Output, "alerted", "10 of 10 market sources failed")

	k.Call("schedule.delete", watch, nil)
	k.Restart()
	if k.Call("schedule.list", nil, &list); len(list.Tasks) != 0 {
		t.Errorf("the watch is back: %+v", list)
	}
}

func TestAnOlderHomesPythonTaskAppendsTheSnapshot(t *testing.T) {
	k, _ := newMarketHome(t)
	older := harness.ReadFile(t, "testdata/schedules.json")
	harness.WriteFile(t, k.InHome("agent/schedules.json"), older)
	k.Start()
	wantLines(t, []string{firings(k, 1)[0].Result, harness.ReadFile(t, k.InHome("agent/schedules.json"))}, "ok", older)
	wantIn(t, harness.ReadFile(t, k.InHome("market/daily.jsonl")), `"gold":4512.4`)
}
