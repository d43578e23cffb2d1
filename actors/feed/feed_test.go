package feed

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"kalo/persistence"
)

func TestASlowSourceKeepsItsPeriodAndItsFileIsLeftAlone(t *testing.T) {
	inWorld(t, func(w *world) {
		w.handle(func(out http.ResponseWriter, _ *http.Request) {
			time.Sleep(2 * time.Second)
			fmt.Fprint(out, "7")
		})
		w.add("")
		w.pass(2 * time.Second)
		first := w.file("feeds/state/a.json")
		w.pass(15 * time.Second)
		want(t, w.gaps(), "[5 5 5]")
		want(t, w.file("feeds/state/a.json"), first)
		at := w.only().Snapshot.At
		want(t, strings.Contains(first, at), "false")

		w.restartOn(w.kernel.Memory)
		wantIn(t, w.file("feeds/state/a.json"), at)
		want(t, fmt.Sprint(w.only().State, " ", w.only().Snapshot.Stale, " ", w.only().Snapshot.Items[0].Text), "waiting true 7")
	})
}

func TestADeadSourceBacksOffGoesQuietAndComesBack(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("")
		good := w.only().Snapshot.At
		w.fail()
		w.pass(90 * time.Minute)
		want(t, w.gaps(), "[5 10 20 40 80 160 320 600 600 600 600 600 600 600]")
		want(t, w.only().State, "quiet")
		wantIn(t, w.file("feeds/state/a.json"), `"text": "1"`, `"error": "HTTP 403"`, `"stale": true`, `"itemsAt": "`+good)
		w.serve("2")
		w.pass(maxRetryDelay)
		want(t, w.only().State, "ok")
	})
}

func TestFailingNeverMakesASlowFeedFaster(t *testing.T) {
	want(t, retryDelay(time.Hour, 5000), "1h0m0s")
}

func TestFetchesNeverOverlap(t *testing.T) {
	inWorld(t, func(w *world) {
		w.handle(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		w.add("")
		w.must(w.pull("a"))
		w.must(w.system.Crash("feed/a"))
		w.pass(13 * time.Second)
		want(t, w.gaps(), "[13]")
		want(t, w.only().Snapshot.Error, "no answer within 3s")
	})
}

func TestNotModifiedKeepsTheItems(t *testing.T) {
	inWorld(t, func(w *world) {
		w.handle(func(out http.ResponseWriter, r *http.Request) {
			out.Header().Set("Etag", `"x"`)
			http.ServeContent(out, r, "", time.Unix(1e9, 0), strings.NewReader("7"))
		})
		w.add("")
		w.pass(5 * time.Second)
		wantIn(t, w.requests[1].Header, `If-None-Match:["x"]`, "If-Modified-Since:[Sun, 09 Sep 2001")
		want(t, fmt.Sprint(w.only().State, " ", w.only().Snapshot.Items[0].Text), "ok 7")

		w.write("feeds/a.json", strings.Replace(specWith(""), "{v}", "is {v}", 1))
		w.pass(2 * time.Second)
		want(t, w.only().Snapshot.Items[0].Text, "is 7")
	})
}

func TestActorsFollowTheFiles(t *testing.T) {
	inWorld(t, func(w *world) {
		w.write("feeds/broken.json", "{\n\"id\": }")
		w.write("feeds/a copy.json", specWith(""))
		w.add(`,"enabled":false`)
		w.pass(time.Minute)
		want(t, fmt.Sprint(w.only().State, len(w.requests)), "off0")
		wantIn(t, w.Problems(), "broken.json: line 2", `a copy.json: a.json already has the id "a"`)

		w.must(os.Remove(w.path("a.json")))
		w.pass(2 * time.Second)
		want(t, w.only().State, "ok")
		w.must(os.Remove(w.path("a copy.json")))
		w.pass(2 * time.Second)
		infos, err := w.system.List("feed/")
		want(t, fmt.Sprint(infos, err), "[] <nil>")
	})
}

func TestAFileFromNotepadReadsLikeAnyOther(t *testing.T) {
	inWorld(t, func(w *world) {
		w.write("feeds/我的.JSON", "\uFEFF"+strings.ReplaceAll(specWith(`,"Surface":" Card "`), ",", ",\r\n"))
		w.pass(2 * time.Second)
		want(t, fmt.Sprint(w.only().ID, " ", w.only().Surface, " ", w.only().State), "a card ok")
	})
}

func TestPollingOutlastsManyCrashes(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("")
		for n := range 7 {
			w.serve(fmt.Sprint(n))
			w.restartOn(w.kernel.Memory.AfterPowerCut())
			want(t, w.only().Snapshot.Items[0].Text, fmt.Sprint(n))
		}
	})
}

func TestAnAlertComesOnlyWithAChange(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add(`,"surface":"alert"`)
		w.fail()
		w.pass(time.Minute)
		for _, value := range []string{"1", "2", "2", "1"} {
			w.serve(value)
			w.restartOn(persistence.NewMemory())
			w.pass(time.Minute)
		}
		w.write("feeds/a.json", strings.Replace(specWith(`,"surface":"alert"`), "{v}", "is {v}", 1))
		w.pass(time.Minute)
		w.wantAlerts("2", "1")
	})
}

func rssOf(items ...string) string {
	return "<rss><channel><item>" + strings.Join(items, "</item><item>") + "</item></channel></rss>"
}

func TestEachEntryIsReportedOnce(t *testing.T) {
	const rss = `{"id":"a","name":"A","everySec":5,"surface":"alert","format":"rss","request":{"url":"http://a.test/"}}`
	inWorld(t, func(w *world) {
		w.serve(rssOf("<title>Titled</title>", "<title>Linked</title><link>/1</link>"))
		w.write("feeds/a.json", rss)
		w.pass(time.Minute)
		w.restartOn(w.kernel.Memory.AfterPowerCut())
		w.serve(rssOf("<title>New</title><guid>g</guid>", "<title>Renamed</title><link>/1</link>"))
		w.pass(time.Minute)
		w.must(os.RemoveAll(w.path("state")))
		w.restartOn(persistence.NewMemory())
		w.serve(rssOf("<title>Edited</title><guid>g</guid>", "<title>Titled</title>"))
		w.pass(time.Minute)
		w.wantAlerts("Titled\nLinked http://a.test/1", "New")
	})
}

func TestANoteKeepsWhatTheUserWrote(t *testing.T) {
	const name = "knowledge/inbox/feed-a.md"
	inWorld(t, func(w *world) {
		w.add(`,"surface":"note"`)
		wantIn(t, w.file(name), "title: A\n", "_by: kalo\n_reviewed: false\n", "- 1\n")

		w.write(name, strings.ReplaceAll(w.file(name)+"My thoughts.\n", "\n", "\r\n"))
		w.serve("<b>2")
		w.pass(5 * time.Second)
		wantIn(t, w.file(name), "- \\<b\\>2\n<!-- /feed -->\r\nMy thoughts.")
		want(t, strings.Contains(w.file(name), "- 1"), "false")

		edited := strings.Replace(w.file(name), "2\n", "2, too high\n", 1)
		w.write(name, edited)
		w.serve("3")
		w.pass(5 * time.Second)
		wantIn(t, w.file(name), edited, "- 3\n")
		w.wantAlerts()
	})
}

func TestEntriesGatherInANoteOnce(t *testing.T) {
	first, second := FeedItem{Text: "first", Link: "http://a.test/(1)"}, FeedItem{Text: "second"}
	text := withItems(withItems("", []FeedItem{first}, true), []FeedItem{second, first}, true)
	wantIn(t, text, "-->\n- second\n- [first](http://a.test/%281%29)\n<!--")
}

func TestADeletedDefaultStaysDeleted(t *testing.T) {
	inWorld(t, func(w *world) {
		w.must(os.Remove(w.dir.Join("agent", "feeds-seeded")))
		w.restartOn(w.kernel.Memory)
		w.must(w.remove("cn-index"))
		want(t, w.only().ID, "usd-cny")
		w.must(os.RemoveAll(w.path()))
		w.restartOn(persistence.NewMemory())
		want(t, w.list().Feeds, "[]")
	})
}

func TestSavingOverwritesNothingUnseen(t *testing.T) {
	inWorld(t, func(w *world) {
		anything := func(string) bool { return true }
		w.write("feeds/a.json", "{ half")
		_, err := w.save([]byte(specWith("")), anything)
		wantIn(t, err, "nothing was saved", "a.json: line 1")
		want(t, w.file("feeds/a.json"), "{ half")

		w.add(`,"why.not":"mine","surface":"card"`)
		_, err = w.save([]byte(specWith("")), func(string) bool { return false })
		wantIn(t, err, "has changed")
		_, err = w.save([]byte(specWith("")), anything)
		w.must(err)
		wantIn(t, w.file("feeds/a.json"), `"why.not": "mine"`)
		want(t, w.only().Surface, ticker)
	})
}
