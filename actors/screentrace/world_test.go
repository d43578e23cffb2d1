package screentrace

import (
	"context"
	"fmt"
	"image"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"kalo/actors/internal/actortest"
	"kalo/actors/session"
	"kalo/actors/tool"
	"kalo/config"
	"kalo/internal/atomicfile"
	"kalo/internal/desktop"
	"kalo/internal/llm"
	"kalo/internal/notes"
	"kalo/internal/transcript"
	"kalo/internal/usage"
)

const (
	settingsName = "screentrace/settings.json"
	modelsJSON   = `{"providers": {"mock": {"baseUrl": "http://127.0.0.1/v1", "api": "openai-completions", "apiKey": "x",
		"models": [{"id": "eye", "input": ["text", "image"]}, {"id": "blind"}]}}}`
)

// world is a home with a server, a screen and a model, on a fake clock that starts at midnight.
type world struct {
	*Service
	t      *testing.T
	home   config.Home
	kernel *actortest.Kernel

	lock     sync.Mutex
	scene    uint64
	restless bool // every capture shows another scene
	windows  []desktop.Window
	blind    error         // why the windows cannot be listed
	answer   string        // the model's
	delay    time.Duration // before it
	requests []string
	times    []time.Time
}

func inWorld(t *testing.T, test func(*world)) {
	home := config.Home(t.TempDir())
	actortest.Run(t, func(t *testing.T, kernel *actortest.Kernel) {
		w := &world{t: t, home: home, kernel: kernel, answer: `{"summary": "Writing a report", "sensitive": "low"}`}
		w.windows = []desktop.Window{{App: "Editor", Title: "report.md", Focused: true}}
		w.write("agent/models.json", modelsJSON)
		w.write("config.yaml", "timezone: Asia/Shanghai")
		w.start()
		defer w.shutDown()
		test(w)
	})
}

func (w *world) start() {
	system := w.kernel.Open(string(w.home))
	sessions := &session.Service{
		System: system, Config: config.NewSource(w.home, nil), LLM: llm.New(&http.Client{Transport: w}),
		Ledger: &usage.Ledger{Home: string(w.home)}, Transcripts: transcript.NewLibrary(w.home.Sessions()),
		Tools: &tool.Box{Mask: strings.NewReplacer("sk-secret", "***").Replace},
	}
	w.Service = New(sessions, notes.Open(w.home.Join("knowledge"), notes.Options{}), true)
	w.desktop, w.absent = screen{w}, nil
	w.kernel.Start(w.Kind())
	w.must(w.tell(reload{}))
	synctest.Wait()
}

func (w *world) shutDown() { w.kernel.Stop(w.notes.Close) }

type screen struct{ w *world }

func (s screen) Capture(context.Context) (*image.RGBA, error) {
	s.w.lock.Lock()
	defer s.w.lock.Unlock()
	if s.w.restless {
		s.w.scene++
	}
	picture, random := image.NewRGBA(image.Rect(0, 0, 18, 16)), rand.New(rand.NewPCG(s.w.scene, 0))
	for i := range picture.Pix {
		picture.Pix[i] = uint8(random.Uint32())
	}
	return picture, nil
}

func (s screen) Windows(context.Context) ([]desktop.Window, error) {
	s.w.lock.Lock()
	defer s.w.lock.Unlock()
	return slices.Clone(s.w.windows), s.w.blind
}

func (screen) Focus(context.Context, desktop.Window) error { return nil }
func (screen) Apps() []desktop.App                         { return nil }

func (w *world) RoundTrip(r *http.Request) (*http.Response, error) {
	body, _ := io.ReadAll(r.Body)
	w.lock.Lock()
	answer, delay := w.answer, w.delay
	w.requests, w.times = append(w.requests, string(body)), append(w.times, time.Now())
	w.lock.Unlock()
	select {
	case <-time.After(delay):
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
	out := httptest.NewRecorder()
	out.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(out, `data: {"choices": [{"delta": {"content": %q}, "finish_reason": "stop"}], "usage": {"prompt_tokens": 90, "completion_tokens": 10}}`+"\n\ndata: [DONE]\n\n", answer)
	return out.Result(), nil
}

func (w *world) change(do func()) {
	w.lock.Lock()
	defer w.lock.Unlock()
	do()
}

// asked returns the requests to the model that hold a text.
func (w *world) asked(text string) (found []string) {
	w.change(func() {
		found = slices.DeleteFunc(slices.Clone(w.requests), func(body string) bool { return !strings.Contains(body, text) })
	})
	return found
}

// turnOn writes the settings by hand.
func (w *world) turnOn(more string) {
	w.write(settingsName, `{"enabled": true, "model": "mock/eye"`+more+`}`)
	w.must(w.tell(reload{}))
	w.pass(time.Second)
}

func (w *world) set(change TraceChange) {
	w.t.Helper()
	_, err := w.configure(w.t.Context(), change)
	w.must(err)
	synctest.Wait()
}

func (w *world) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (w *world) now() TraceStatus {
	status, err := w.status()
	w.must(err)
	return status
}

func (w *world) frames() []TraceFrame   { return w.archive.frames(time.Time{}, endOfTime(), 0) }
func (w *world) digests() []TraceDigest { return w.archive.digests(time.Time{}, endOfTime()) }

func (w *world) write(name, text string) {
	w.must(atomicfile.Write(w.home.Join(name), []byte(text), 0o600))
}

func (w *world) read(name string) string {
	text, _ := os.ReadFile(w.home.Join(name))
	return string(text)
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func want[T comparable](w *world, what string, got, wanted T) {
	w.t.Helper()
	if got != wanted {
		w.t.Errorf("%s: got %v, want %v", what, got, wanted)
	}
}

func (w *world) wantIn(text, part string) {
	w.t.Helper()
	if !strings.Contains(text, part) {
		w.t.Errorf("want %q in %q", part, text)
	}
}
