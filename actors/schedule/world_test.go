package schedule

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"kalo/actors"
	"kalo/actors/session"
	"kalo/actors/tool/shell"
	"kalo/config"
	"kalo/internal/atomicfile"
	"kalo/internal/jsonfile"
	"kalo/internal/sandbox"
	"kalo/persistence"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	m.Run()
}

// world is a Service on a fake clock, which starts at midnight UTC on 1 January
// 2000. Scripts are real; the test plays the sessions and the outbox.
type world struct {
	*Service
	t      *testing.T
	home   string
	memory *persistence.Memory
	skew   atomic.Int64 // of the wall clock
	stop   func()

	mu       sync.Mutex
	notified []actors.Notification
	prompts  []session.Prompt
	stops    int
	views    map[string]session.View
	// reply, if set, ends each turn as soon as it is asked for.
	reply *session.TurnEnded
}

func inWorld(t *testing.T, tasks string, test func(*testing.T, *world)) {
	t.Helper()
	home := t.TempDir()
	t.Setenv("KALO_TIMEZONE", "UTC")
	t.Setenv("KALO_WORKSPACE", t.TempDir())
	t.Setenv("KALO_MODE", "default")
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, home: home, memory: persistence.NewMemory(), views: map[string]session.View{}}
		w.write(`{"tasks": [` + tasks + `]}`)
		w.start()
		defer time.Sleep(time.Minute) // protoactor throttles its log on a timer
		defer func() { w.stop() }()
		test(t, w)
	})
}

func (w *world) start() {
	store, err := persistence.Open(persistence.Options{Dir: "state", Memory: w.memory, Fatal: func(err error) { panic(err) }})
	w.must(err)
	system := actors.New(store, actors.Options{
		Dir: w.home, Log: slog.New(slog.DiscardHandler),
		Clock: func() time.Time { return time.Now().Add(time.Duration(w.skew.Load())) },
	})
	w.Service = New(Options{
		System: system, Config: config.NewSource(config.Home(w.home), nil), Sessions: w, Serving: true,
		Runner: shell.New(shell.Options{Home: w.home}), Mask: strings.NewReplacer("hunter2", "***").Replace,
	})
	listen := func(string) actors.Actor { return &listener{w} }
	w.must(system.Start(w.Kind(), actors.Kind{Name: "outbox", New: listen},
		actors.Kind{Name: "session", New: listen, Messages: actors.Names{"prompt": session.Prompt{}, "stop": session.Stop{}, "ended": session.TurnEnded{}}}))
	unwatch := w.Watch()
	w.stop = func() {
		unwatch()
		w.must(system.Stop())
		w.must(store.Close())
	}
	synctest.Wait()
}

type listener struct{ w *world }

func (l *listener) Handle(s *actors.Step, msg actors.Message) error {
	w := l.w
	w.mu.Lock()
	defer w.mu.Unlock()
	switch m := msg.(type) {
	case actors.Notification:
		w.notified = append(w.notified, m)
	case session.Stop:
		w.stops++
	case session.Prompt:
		w.prompts, w.views[s.Self().ID()] = append(w.prompts, m), session.View{Summary: session.Summary{Status: session.StatusIdle}}
		if w.reply != nil {
			s.Send(m.ReplyTo, session.TurnEnded{ID: m.ID, Text: w.reply.Text, Report: w.reply.Report})
		}
	}
	return nil
}

func (w *world) Send(id string, p session.Prompt, _ session.Delivery) error {
	return w.System.Queue(session.PathOf(id), p.ID, p)
}

func (w *world) Get(id string, _ int) (session.View, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.views[id], nil
}

func (w *world) Erase(_ context.Context, id string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.views, id)
	return nil
}

// with runs f once all else has come to rest, holding the lock.
func (w *world) with(f func()) {
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

func (w *world) answer(outcome, text string) {
	w.with(func() {
		w.reply = &session.TurnEnded{Text: text, Report: session.Report{Outcome: outcome, Error: text}}
	})
}

func (w *world) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// down stops the server while the wall clock goes on.
func (w *world) down(d time.Duration, meanwhile func()) {
	w.stop()
	w.skew.Add(int64(d))
	meanwhile()
	w.start()
}

func (w *world) path() string { return filepath.Join(w.home, "agent", "schedules.json") }

func (w *world) write(text string) { w.must(atomicfile.Write(w.path(), []byte(text), 0o600)) }

func (w *world) read() string {
	text, err := os.ReadFile(w.path())
	w.must(err)
	return string(text)
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// wantRuns checks a history, oldest first, each run written as "15:04 cause result".
func (w *world) wantRuns(id string, want ...string) {
	w.t.Helper()
	synctest.Wait()
	runs, _, err := w.readHistory(id)
	w.must(err)
	var got []string
	for _, f := range runs {
		got = append(got, f.Started.UTC().Format("15:04 ")+f.Cause+" "+f.Result)
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("the runs of %s are %q, want %q", id, got, want)
	}
}

// wantNotified checks the notifications so far, each written as "title: text".
func (w *world) wantNotified(want ...string) {
	w.t.Helper()
	var got []string
	w.with(func() {
		for _, n := range w.notified {
			got = append(got, n.Title+": "+n.Text)
		}
	})
	if !slices.Equal(got, want) {
		w.t.Errorf("the notifications are %q, want %q", got, want)
	}
}

func watchTask(id, cron, script string, more ...string) string {
	fields := append([]string{`"id":"` + id + `","kind":"watch","schedule":"` + cron + `","script":` + jsonfile.Encode(script)}, more...)
	return "{" + strings.Join(fields, ",") + "}"
}

func agentTask(id, cron string, more ...string) string {
	fields := append([]string{`"id":"` + id + `","kind":"agent","schedule":"` + cron + `","prompt":"Look around."`}, more...)
	return "{" + strings.Join(fields, ",") + "}"
}
