package actors

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"golang.org/x/sync/singleflight"

	"kalo/persistence"
)

const (
	defaultIdle = time.Minute

	// Events, message ids and dead letters are kept for a week, events only up to maxEventBytes.
	retention     = 7 * 24 * time.Hour
	maxEventBytes = 32 << 20
	trimEvery     = 10 * time.Minute
)

// Options configure a System. All but Dir have defaults.
type Options struct {
	// Dir holds the files that actors append to.
	Dir string
	Log *slog.Logger
	// Clock reads the wall clock.
	Clock func() time.Time
	// Idle is how long an actor stays in memory with no mail.
	Idle time.Duration
	// RestartDelay is the wait after an actor's first failure.
	RestartDelay time.Duration
	// Secrets returns what must be masked in failures, and in all that the console is shown.
	Secrets func() []string
}

// System runs actors on a store.
type System struct {
	catalog
	opts  Options
	store *persistence.Store
	run   uint64 // counts the starts of the process

	proto       *actor.ActorSystem
	root        *actor.PID
	supervisors map[string]*actor.PID
	awake       sync.Map // the paths of the actors in memory

	accepting singleflight.Group

	tasks    tasks
	appender appender
	watchers watchers
	tracer   tracer

	stopChores context.CancelFunc
	chores     sync.WaitGroup
}

// New returns a System that has not started, so that kinds can be built around it.
func New(store *persistence.Store, opts Options) *System {
	opts.Log = cmp.Or(opts.Log, slog.Default())
	opts.Idle = cmp.Or(opts.Idle, defaultIdle)
	opts.RestartDelay = cmp.Or(opts.RestartDelay, firstRestartDelay)
	if opts.Clock == nil {
		opts.Clock = time.Now
	}
	s := &System{opts: opts, store: store, supervisors: map[string]*actor.PID{}}
	s.tracer = tracer{clock: opts.Clock, tallies: map[string]*Tally{}}
	s.tasks.running = map[uint64]runningTask{}
	s.watchers = watchers{store: store, byPrefix: map[string][]*Watcher{}}
	s.appender = appender{sys: s, backlog: backlog{store: store, byFile: linesByFile{}}, nudged: newSignal(), written: map[string]bool{}}
	return s
}

// Now returns the time on the wall clock.
func (s *System) Now() time.Time { return s.opts.Clock().Round(0) }

// Start takes up whatever the last run left unfinished. Its cost follows that
// work, not the number of actors.
func (s *System) Start(kinds ...Kind) error {
	s.catalog = newCatalog(kinds)
	s.proto = newProtoSystem()
	s.plant()

	ctx, cancel := context.WithCancel(context.Background())
	s.stopChores = cancel
	s.chores.Go(func() { s.appender.run(ctx) })
	s.chores.Go(func() { s.trim(ctx) })

	return s.commit(func(tx txn) error {
		last := tx.LastRun()
		s.run = last.Number + 1
		tx.SetRun(persistence.Run{Number: s.run})
		s.tracer.begin(s.run)
		for _, task := range tx.Tasks() {
			if _, known := s.kinds[Path(task.Actor).Kind()]; known {
				tx.resume(task, last)
			}
		}
		for _, path := range tx.WithMail() {
			tx.Then(func() { tell(s, wake(path)) })
		}
		tx.Then(s.appender.nudge)
		return nil
	})
}

// Stop ends the run in order, and leaves the store open. What was in progress
// goes on at the next Start, and loses no attempt.
func (s *System) Stop() error {
	err := s.proto.Root.StopFuture(s.root).Wait()
	s.proto.Shutdown()
	s.tasks.stop()
	s.stopChores()
	s.chores.Wait()
	return errors.Join(err, s.Flush(), s.commit(func(tx txn) error {
		tx.SetRun(persistence.Run{Number: s.run, Clean: true})
		return nil
	}))
}

func (s *System) trim(ctx context.Context) {
	for {
		select {
		case <-time.After(trimEvery):
			since := s.Now().Add(-retention)
			// They fail only on a closed store, or on a file that the appender reports.
			_ = s.store.Trim(persistence.Retention{Since: since, EventBytes: maxEventBytes})
			_ = s.forgetUnused(since)
		case <-ctx.Done():
			return
		}
	}
}

// signal wakes one waiter, now or when it next waits.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
