//go:build linux && amd64

package soak

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"kalo/actors"
	channels "kalo/actors/gateway/chat"
	"kalo/actors/gateway/feishu/feishutest"
	"kalo/actors/gateway/telegram/telegramtest"
	"kalo/actors/gateway/wechat/wechattest"
	"kalo/e2e/harness"
	"kalo/internal/llm/llmtest"
)

const (
	feedLength = 20
	poll       = 10 * time.Millisecond
)

// world is one running server, and a stand-in for all that it talks to.
type world struct {
	*harness.Kalo
	t      *testing.T
	clock  *clock
	phones []phone

	mu            sync.Mutex
	headlines     int      // in the news feed so far
	notifications []string // as the webhook got them
}

// phone is a person's end of a channel.
type phone struct {
	name  string
	say   func(text string)
	heard func(text string) bool
}

func newWorld(t *testing.T, program string) *world {
	w := &world{Kalo: harness.New(t), t: t}
	w.clock = installWithClock(t, w.Kalo, program)
	w.Script(reply)
	w.Setenv("KALO_REFLECT", "true")
	w.Setenv("KALO_NOTIFY_WEBHOOK", w.serve(w.takeNotification))
	if *profiles != "" {
		w.Setenv("GODEBUG", "memprofilerate=128")
	}
	w.writeFeeds()
	harness.WriteFile(t, w.InHome("agent/schedules.json"), `{"tasks": [
		{"id": "quiet", "kind": "watch", "schedule": "*/10 * * * *", "script": "true"},
		{"id": "alarm", "kind": "watch", "schedule": "0 * * * *", "script": "echo the disk is full"},
		{"id": "digest", "kind": "agent", "schedule": "0 */6 * * *", "prompt": "Sum up the news."}
	]}`)
	w.startWithPhones()
	return w
}

// request is how a message tells the model which tool to call.
var request = regexp.MustCompile(`Please (\w+) (\{.*\})`)

func please(tool string, arguments harness.Params) string {
	text, _ := json.Marshal(arguments) // they are all strings
	return fmt.Sprintf("Please %s %s", tool, text)
}

// reply calls the tool that it is asked to, and otherwise repeats the newest message at an answer's length.
func reply(r llmtest.Request) llmtest.Reply {
	for _, message := range slices.Backward(r.Messages) {
		if message.Role != "user" {
			break
		}
		if match := request.FindStringSubmatch(message.Text); match != nil && slices.Contains(r.Tools, match[1]) {
			return llmtest.Use(match[1], match[2])
		}
	}
	if strings.Contains(r.Messages[0].Text, "/work/n0") && r.Last().Role != "tool" { // a search's mutation
		return llmtest.Use("write_file", fmt.Sprintf(`{"path": "program.sh", "content": "echo %d\n"}`, len(r.Body)))
	}
	return llmtest.Say(fmt.Sprintf("Heard: %.200s\n\n%s", r.Last().Text, strings.Repeat("Here is what I make of it. ", 30)))
}

func (w *world) serve(handler http.HandlerFunc) (url string) {
	server := httptest.NewServer(handler)
	w.t.Cleanup(server.Close)
	return server.URL
}

func (w *world) takeNotification(_ http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // one that is cut short is missed by whoever waits for it
	w.mu.Lock()
	defer w.mu.Unlock()
	w.notifications = append(w.notifications, string(body))
}

// notified counts the notifications that hold text.
func (w *world) notified(text string) (n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, body := range w.notifications {
		if strings.Contains(body, text) {
			n++
		}
	}
	return n
}

// writeFeeds adds news, a ticker and a source that is down.
func (w *world) writeFeeds() {
	news := w.serve(func(to http.ResponseWriter, _ *http.Request) {
		w.mu.Lock()
		defer w.mu.Unlock()
		fmt.Fprint(to, "<rss>")
		for n := w.headlines; n >= max(0, w.headlines-feedLength); n-- {
			fmt.Fprintf(to, "<item><title>Headline %d.</title></item>", n)
		}
		fmt.Fprint(to, "</rss>")
	})
	price := w.serve(func(to http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(to, `{"price": %d}`, time.Now().UnixMilli())
	})
	harness.WriteFile(w.t, w.InHome("feeds/news.json"),
		fmt.Sprintf(`{"id": "news", "name": "News", "surface": "alert", "format": "rss", "request": {"url": %q}}`, news))
	for id, url := range map[string]string{"gold": price, "gone": w.serve(http.NotFound)} {
		harness.WriteFile(w.t, w.InHome("feeds/"+id+".json"),
			fmt.Sprintf(`{"id": %q, "name": "Price", "request": {"url": %q}, "fields": {"p": {"path": "price"}}, "template": "{p}"}`, id, url))
	}
}

// publish adds a headline to the news, and returns it.
func (w *world) publish() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.headlines++
	return fmt.Sprintf("Headline %d.", w.headlines)
}

func holds[M any](messages func() []M, textOf func(M) string) func(string) bool {
	return func(text string) bool {
		return slices.ContainsFunc(messages(), func(m M) bool { return strings.Contains(textOf(m), text) })
	}
}

func (w *world) startWithPhones() {
	const owner = 7
	f, tg, wx := feishutest.New(w.t), telegramtest.Serve(w.t), wechattest.New(w.t)
	w.Setenv("KALO_FEISHU_BASE_URL", f.URL)
	w.Setenv("KALO_TELEGRAM_BASE_URL", tg.URL)
	w.Setenv("KALO_WECHAT_BASE_URL", wx.URL)
	harness.WriteFile(w.t, w.InHome("agent/channels.json"),
		fmt.Sprintf(`{"telegram": {"owner": %d, "secrets": {"token": %q}}}`, owner, telegramtest.Token))
	w.phones = []phone{
		{"feishu", func(text string) { f.Say(text) }, holds(f.Messages, func(m feishutest.Message) string { return m.Text })},
		{"telegram", func(text string) { tg.Say(owner, text) }, holds(tg.Messages, func(m telegramtest.Message) string { return m.Text })},
		{"wechat", func(text string) { wx.Say(text) }, holds(wx.Messages, func(m wechattest.Message) string { return m.Text })},
	}
	w.Start()
	f.Scan("feishu")
	w.Call("channels.scan", harness.Params{"name": "feishu"}, nil)
	w.Call("channels.scan", harness.Params{"name": "wechat"}, nil)
	wx.Scan("confirmed")
	w.await("the channels to connect", w.isConnected)
	for _, p := range w.phones { // at a service's pace, notifications would crowd out the replies
		w.Call("channels.configure", harness.Params{"name": p.name, "topics": []string{}}, nil)
	}
}

func (w *world) isConnected() bool {
	var list channels.ChannelList
	w.Call("channels.list", nil, &list)
	up := slices.DeleteFunc(list.Channels, func(info channels.ChannelInfo) bool { return info.State != "connected" })
	return len(up) == len(w.phones)
}

// isQuiet reports whether no actor has work that a jump of the clock would time out.
func (w *world) isQuiet() bool {
	var list actors.ActorList
	w.Call("actors.list", nil, &list)
	return !slices.ContainsFunc(list.Actors, func(a actors.Info) bool {
		return a.Mailbox > 0 || a.Status == "running" || a.Status == "reflecting"
	})
}

// await returns once ok does. To spare the waits for a reconnection or a
// service's pace, it lets a second pass each time that it finds the server quiet.
func (w *world) await(what string, ok func() bool) {
	w.t.Helper()
	for end := time.Now().Add(w.Patience); !ok(); time.Sleep(poll) {
		if time.Now().After(end) {
			w.t.Fatalf("gave up waiting for %s, with these actors:\n%s", what, w.Run("actors").Stdout)
		}
		if w.isQuiet() {
			w.clock.pass(time.Second)
		}
	}
}

// pass lets the server finish its work, and then some time go by.
func (w *world) pass(d time.Duration) {
	w.t.Helper()
	w.await("the server to finish its work", w.isQuiet)
	w.clock.redate(w.Home)
	w.clock.pass(d)
	if told, want := w.serverTime(), w.clock.now(); want.Sub(told).Abs() > w.Patience {
		w.t.Fatalf("the server's clock says %v, not %v", told, want)
	}
}

// serverTime also wakes the server, which then finds its timers due.
func (w *world) serverTime() time.Time {
	header, _ := w.get("/healthz")
	told, err := http.ParseTime(header.Get("Date"))
	check(w.t, err)
	return told
}

func (w *world) get(path string) (http.Header, string) {
	req, err := http.NewRequestWithContext(w.t.Context(), http.MethodGet, w.Server.URL+path, http.NoBody)
	check(w.t, err)
	req.Header.Set("Authorization", "Bearer "+w.Server.Token)
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	check(w.t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	check(w.t, err)
	return resp.Header, string(body)
}
