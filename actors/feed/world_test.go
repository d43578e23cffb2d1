package feed

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"kalo/actors/internal/actortest"
	"kalo/config"
	"kalo/persistence"
)

// world is a home with a server and a network of one handler, on a fake clock.
type world struct {
	*Service
	t      *testing.T
	dir    config.Home
	kernel *actortest.Kernel

	lock     sync.Mutex
	handler  http.HandlerFunc
	requests []*http.Request
	times    []time.Time
}

func inWorld(t *testing.T, test func(*world)) {
	dir := t.TempDir()
	actortest.Run(t, func(t *testing.T, kernel *actortest.Kernel) {
		w := &world{t: t, dir: config.Home(dir), kernel: kernel}
		w.write("agent/feeds-seeded", "")
		w.serve("1")
		w.start()
		defer w.shutDown()
		test(w)
	})
}

func (w *world) start() {
	system := w.kernel.Open(string(w.dir))
	w.Service = New(system, w.dir, w)
	w.kernel.Start(w.Kind())
	w.must(w.Start())
	synctest.Wait()
}

func (w *world) shutDown() { w.kernel.Stop(w.Close) }

// restartOn starts again with this as state/.
func (w *world) restartOn(memory *persistence.Memory) {
	w.shutDown()
	w.kernel.Memory = memory
	w.start()
}

func (w *world) RoundTrip(r *http.Request) (*http.Response, error) {
	w.lock.Lock()
	handler := w.handler
	w.requests, w.times = append(w.requests, r), append(w.times, time.Now())
	w.lock.Unlock()
	recorder := httptest.NewRecorder()
	handler(recorder, r)
	return recorder.Result(), context.Cause(r.Context())
}

func (w *world) handle(handler http.HandlerFunc) {
	w.lock.Lock()
	defer w.lock.Unlock()
	w.handler = handler
}

func (w *world) serve(body string) {
	w.handle(func(out http.ResponseWriter, _ *http.Request) { fmt.Fprint(out, body) })
}

func (w *world) fail() {
	w.handle(func(out http.ResponseWriter, _ *http.Request) { out.WriteHeader(http.StatusForbidden) })
}

func (w *world) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// gaps returns the seconds between the requests so far.
func (w *world) gaps() (seconds []int) {
	w.lock.Lock()
	defer w.lock.Unlock()
	for i := 1; i < len(w.times); i++ {
		seconds = append(seconds, int(w.times[i].Sub(w.times[i-1]).Seconds()))
	}
	return seconds
}

// specWith returns the spec of a feed called a, with more keys.
func specWith(more string) string {
	return `{"id":"a","name":"A","everySec":5,"request":{"url":"http://a.test/"},"fields":{"v":{"index":0}},"template":"{v}"` + more + `}`
}

// add writes that spec by hand, and lets it take effect.
func (w *world) add(more string) {
	w.write("feeds/a.json", specWith(more))
	w.pass(2 * time.Second)
}

func (w *world) write(name, text string) {
	path := w.dir.Join(name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(text), 0o600))
}

func (w *world) file(name string) string {
	text, err := os.ReadFile(w.dir.Join(name))
	w.must(err)
	return string(text)
}

func (w *world) only() FeedView {
	w.t.Helper()
	feeds := w.list().Feeds
	if len(feeds) != 1 {
		w.t.Fatalf("the feeds are %+v, want one", feeds)
	}
	return feeds[0]
}

func (w *world) wantAlerts(want ...string) {
	w.t.Helper()
	if got := w.kernel.Notified(); !slices.Equal(got, want) {
		w.t.Errorf("the alerts are %q, want %q", got, want)
	}
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func want(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func wantIn(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("%v lacks %q", got, part)
		}
	}
}
