package actors

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"kalo/internal/rpc"
	"kalo/persistence"
)

// puppet does what the test tells it, and remembers every message.
type puppet struct {
	w     *world
	Heard []string
	Busy  string
}

type (
	order  struct{ Name string }
	result struct{ Text string }
	alarm  struct{ Text string }

	repeatable struct{ Text string }
	keyed      struct{}
	once       struct{}
)

func (p *puppet) Status() string { return p.Busy }

func (p *puppet) Handle(s *Step, msg Message) error {
	heard := strings.TrimPrefix(fmt.Sprintf("%T%v", msg, msg), "actors.")
	switch m := msg.(type) {
	case order:
		heard = m.Name
	case DeadLetter:
		heard = fmt.Sprintf("dead %s at %s: %s", m.Message, m.Actor, m.Reason)
	}
	p.Heard = append(p.Heard, heard)
	name, _, _ := strings.Cut(heard, " ")
	if act := p.w.acts[name]; act != nil {
		act(p, s)
	}
	return nil
}

// world is a System on a disk whose power can be cut, in a synctest bubble.
type world struct {
	*System
	t      *testing.T
	acts   map[string]func(*puppet, *Step)
	dir    string
	memory *persistence.Memory
	store  *persistence.Store
	dead   atomic.Bool
	skew   atomic.Int64 // of the wall clock

	release chan struct{} // lets an effect finish
	mu      sync.Mutex
	ran     []string
}

func inWorld(t *testing.T, acts map[string]func(*puppet, *Step), test func(*testing.T, *world)) {
	t.Helper()
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, acts: acts, dir: dir, memory: persistence.NewMemory(), release: make(chan struct{})}
		w.start()
		defer time.Sleep(time.Minute) // protoactor throttles its log on a timer
		defer w.stop()
		test(t, w)
	})
}

func (w *world) start() {
	var err error
	w.dead.Store(false)
	w.store, err = persistence.Open(persistence.Options{Dir: "state", Memory: w.memory, Halt: w.dead.Load, Fatal: func(err error) { panic(err) }})
	w.must(err)
	w.System = New(w.store, Options{
		Dir:   w.dir,
		Log:   slog.New(slog.DiscardHandler),
		Clock: func() time.Time { return time.Now().Add(time.Duration(w.skew.Load())) },
	})
	w.must(w.Start(Kind{Name: "eager", New: func(string) Actor { return &puppet{w: w} }, Eager: true}, Kind{
		Name:     "puppet",
		New:      func(string) Actor { return &puppet{w: w} },
		Messages: Names{"order": order{}, "result": result{}, "alarm": alarm{}},
		Capacity: 3,
		Effects: []Effect{
			Repeatable("repeatable", func(ctx context.Context, _ Run, e repeatable) (Message, error) { return w.effect(ctx, e.Text) }),
			Keyed("keyed", func(ctx context.Context, key string, _ keyed) (Message, error) { return w.effect(ctx, key) }),
			Once("once", func(ctx context.Context, _ Run, _ once) (Message, error) { return w.effect(ctx, "once") }),
		},
	}))
	synctest.Wait()
}

func (w *world) effect(ctx context.Context, text string) (Message, error) {
	w.mu.Lock()
	w.ran = append(w.ran, text)
	w.mu.Unlock()
	switch text {
	case "panic":
		panic("boom")
	case "deaf":
		<-w.release
	case "error":
		return nil, errors.New("no luck")
	}
	select {
	case <-w.release:
		return result{text}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (w *world) runs() []string {
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	return append([]string(nil), w.ran...)
}

func (w *world) stop() {
	_ = w.Stop() // it reports a halted store, or a file that the test has blocked
	w.must(w.store.Close())
}

// crash cuts the power, and starts again on what was synced.
func (w *world) crash() {
	synctest.Wait()
	w.restartOn(w.memory.AfterPowerCut())
}

func (w *world) restartOn(survived *persistence.Memory) {
	w.dead.Store(true)
	w.stop()
	w.memory = survived
	w.start()
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// tell queues orders for puppet/a.
func (w *world) tell(names ...string) {
	w.t.Helper()
	for _, name := range names {
		w.must(w.Queue("puppet/a", "", order{name}))
		synctest.Wait()
	}
}

func (w *world) wantHeard(path Path, want ...string) {
	w.t.Helper()
	synctest.Wait()
	var p puppet
	_, err := w.Inspect(path, &p)
	w.must(err)
	if got := strings.Join(p.Heard, " | "); got != strings.Join(want, " | ") {
		w.t.Errorf("%s heard\n got %s\nwant %s", path, got, strings.Join(want, " | "))
	}
}

func (w *world) info(path Path) Info {
	w.t.Helper()
	synctest.Wait()
	infos, err := w.List(string(path))
	w.must(err)
	if len(infos) == 0 {
		return Info{}
	}
	return infos[0]
}

// drain returns the events that a stream has ready.
func (w *world) drain(stream rpc.Stream) (events []rpc.Event, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
	defer cancel()
	for {
		event, err := stream.Next(ctx)
		if errors.Is(err, context.DeadlineExceeded) {
			return events, nil
		}
		if err != nil {
			return events, err
		}
		events = append(events, event)
	}
}

func (w *world) subscribe(after uint64, prefix string) rpc.Stream {
	w.t.Helper()
	stream, err := w.Subscribe(rpc.Subscription{After: &after, Prefix: prefix})
	w.must(err)
	return stream
}

type acts = map[string]func(*puppet, *Step)
