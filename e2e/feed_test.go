package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"kalo/actors/feed"
	"kalo/e2e/harness"
	"kalo/internal/rpc"
)

// feedSource serves whatever was last stored, and 503 for nothing.
func feedSource(t *testing.T, first string) (url string, body *atomic.Value) {
	body = &atomic.Value{}
	body.Store(first)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body.Load() == "" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprint(w, body.Load(), r.Header.Get("X-Key"))
	}))
	t.Cleanup(server.Close)
	return server.URL, body
}

func priceFeed(url, headers string) string {
	return fmt.Sprintf(`{"id":"price","name":"Price","request":{"url":%q,"headers":{%s}},"fields":{"p":{"index":0,"digits":2}},"template":"Au {p}"}`, url, headers)
}

// pullFeed fetches a feed until ok accepts it.
func pullFeed(k *harness.Kalo, id string, ok func(feed.FeedView) bool) feed.FeedView {
	ticks := k.Subscribe(rpc.Subscription{Prefix: "feed/" + id})
	for {
		var view feed.FeedView
		k.Call("feeds.pull", harness.Params{"id": id}, nil)
		if ticks.Next(feed.EventTick, &view); ok(view) {
			return view
		}
	}
}

func inState(state string) func(feed.FeedView) bool {
	return func(view feed.FeedView) bool { return view.State == state }
}

func TestFeedsSurviveAKill(t *testing.T) {
	alerts := make(chan string, 100)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var alert struct{ ID, Text string }
		if err := json.NewDecoder(r.Body).Decode(&alert); err == nil {
			alerts <- alert.ID + " " + alert.Text
		}
	}))
	t.Cleanup(hook.Close)
	k := harness.New(t)
	heard := map[string]bool{} // a kill may repeat a delivery, under the same id
	wantAlert := func(want string) {
		t.Helper()
		alert := harness.Await(k, want, alerts)
		for heard[alert] {
			alert = harness.Await(k, want, alerts)
		}
		heard[alert] = true
		_, text, _ := strings.Cut(alert, " ")
		wantLines(t, []string{text}, want)
	}
	rss := func(titles ...string) string {
		return "<rss><item><title>" + strings.Join(titles, "</title></item><item><title>") + "</title></item></rss>"
	}
	url, body := feedSource(t, rss("one"))
	k.Setenv("KALO_NOTIFY_WEBHOOK", hook.URL)
	harness.WriteFile(t, k.InHome("feeds/news.json"),
		fmt.Sprintf(`{"id":"news","name":"News","everySec":5,"surface":"alert","format":"rss","request":{"url":%q}}`, url))
	k.Start()
	wantAlert("one")

	k.Kill()
	body.Store(rss("two", "one"))
	k.Start()
	wantAlert("two")

	pullFeed(k, "news", inState("ok"))
	k.Stop()
	check(t, os.RemoveAll(k.InHome("state")))
	body.Store("")
	k.Start()
	if got := pullFeed(k, "news", inState("failing")).Snapshot; !got.Stale || len(got.Items) != 2 || got.Error != "HTTP 503" {
		t.Errorf("with the source down, the snapshot is %+v", got)
	}
	body.Store(rss("three", "two", "one"))
	pullFeed(k, "news", inState("ok"))
	wantAlert("three")
}

func TestDefaultFeedsFailAsDataWhenOffline(t *testing.T) {
	k := harness.New(t)
	k.Start()
	view := pullFeed(k, "cn-index", inState("failing"))
	wantIn(t, view.Snapshot.Error, "offline")
	k.Call("feeds.delete", harness.Params{"id": "cn-index"}, nil)
	k.Restart()
	var list feed.FeedList
	if k.Call("feeds.list", nil, &list); len(list.Feeds) != 1 || list.Feeds[0].ID != "usd-cny" {
		t.Errorf("after a restart the feeds are %+v", list.Feeds)
	}
}

func TestFeedTestCommand(t *testing.T) {
	k := harness.New(t)
	url, body := feedSource(t, "0.125")
	harness.WriteFile(t, k.InProject("price.json"), priceFeed(url, ""))
	result := k.Run("feed", "test", "price.json", "--json")
	wantIn(t, fmt.Sprint(result.Code, " ", result.Stdout), `0 {"id":"price"`, `"ok":true`, `"items":[{"text":"Au 0.13","trend":null}]`)

	body.Store("")
	result = k.Run("feed", "test", "price.json", "--json")
	wantIn(t, fmt.Sprint(result.Code, " ", result.Stdout), `1 {"id":"price"`, `"ok":false`, `"error":"HTTP 503"`)
	wantSentence(t, result.Stderr, "price.json", "HTTP 503")
	if _, err := os.Stat(k.InHome("feeds")); err == nil {
		t.Error("trying a feed wrote to the home")
	}
}

func TestTheModelSetsUpAFeed(t *testing.T) {
	const secret = "open-sesame-123"
	k := harness.New(t)
	url, _ := feedSource(t, "key ")
	harness.WriteFile(t, k.InHome("feeds/secrets.json"), fmt.Sprintf(`{"K":%q}`, secret))
	k.Script(harness.Rules(fmt.Sprintf(`Look. => call feed {"action":"preview","spec":%s}
Keep. => call feed {"action":"save","spec":%s}
Show. => call feed {"action":"list"}`, priceFeed(url, ""), priceFeed(url, `"X-Key":"${secret:K}"`))))
	k.Start("--mode", "bypass")
	wantIn(t, harness.Answer(k.Ask("s", "Look.")), "private or reserved address", "web.allow_networks")

	approvalOf(t, k.Ask("s", "Keep.")) // even in bypass, as a secret would go to a host that the model chose
	wantIn(t, harness.Answer(k.Approve("s")), "Saved price")
	pullFeed(k, "price", inState("ok"))
	wantIn(t, harness.Answer(k.Ask("s", "Show.")), "Au key [secret]")
	k.Stop()
	if kept := k.Log() + harness.ReadFile(t, k.InHome("feeds/state/price.json")) + harness.ReadFile(t, k.TranscriptFile("s")); strings.Contains(kept, secret) {
		t.Errorf("the secret was kept in %s", kept)
	}
}
