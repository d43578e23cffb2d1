package actors

import (
	"context"
	"sync"
	"time"

	"kalo/persistence"
)

const (
	// clockCheck is how often a timer looks at the wall clock. Go's own timers
	// stand still while a laptop sleeps.
	clockCheck = 10 * time.Second

	// shutdownGrace lets a short command or a write finish, so that it need not
	// be reported as interrupted.
	shutdownGrace = 3 * time.Second
	// shutdownLimit is when a shutdown leaves behind an effect that ignores its
	// context, such as a read from a dead network disk.
	shutdownLimit = 2 * shutdownGrace
)

// tasks tracks the goroutines of effects and timers, by token.
type tasks struct {
	mu      sync.Mutex
	running map[uint64]runningTask
	done    sync.WaitGroup
}

type runningTask struct {
	cancel context.CancelFunc
	once   bool
	span   spanID
	since  time.Time
}

// launch runs a committed task beside its actor.
func (s *System) launch(task persistence.Task, cause spanID) {
	id, since, class := s.tracer.launch(cause, task), s.Now(), s.effects[task.Name].class
	ctx, cancel := context.WithCancel(context.Background())
	s.tasks.mu.Lock()
	defer s.tasks.mu.Unlock()
	s.tasks.running[task.Token] = runningTask{cancel, class == classOnce, id, since}
	s.tasks.done.Go(func() {
		defer s.tasks.cancel(task.Token)
		result := task.Payload
		var err error
		if task.Due.IsZero() {
			result, err = s.perform(ctx, task)
		} else {
			s.sleep(ctx, task)
		}
		// A task that a shutdown cancelled, or whose result misses the store, is
		// still there for the next run to resume.
		switch {
		case ctx.Err() != nil:
			s.tracer.end(id, cancelled, "")
			return
		case task.Due.IsZero():
			s.tracer.finish(id, task.Name, since, err)
		default:
			s.tracer.end(id, done, "")
		}
		save := s.commit
		if class == classRepeatable {
			save = s.stage // the step that takes the result will sync it
		}
		_ = save(func(tx txn) error {
			tx.cause = id
			tx.settle(task, result)
			return nil
		})
	})
}

func (s *System) sleep(ctx context.Context, timer persistence.Task) {
	if timer.Wait > 0 {
		// Or else a clock that is set back by hours would put off a retry for as long.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timer.Wait)
		defer cancel()
	}
	for ctx.Err() == nil && s.Now().Before(timer.Due) {
		select {
		case <-time.After(min(timer.Due.Sub(s.Now()), clockCheck)):
		case <-ctx.Done():
		}
	}
}

// resume decides what becomes of a task that the last run left unfinished.
func (tx txn) resume(task persistence.Task, last persistence.Run) {
	if !last.Clean && task.Due.IsZero() {
		task.Crashes++
		tx.SetTask(task)
	}
	switch {
	case tx.sys.effects[task.Name].class == classOnce:
		tx.settle(task, tx.sys.encode(EffectFailed{task.Name, "interrupted by a restart of Kalo", true}))
	case task.Crashes >= maxAttempts:
		tx.settle(task, tx.sys.encode(EffectFailed{task.Name, "Kalo died each time that it tried this", true}))
	default:
		tx.Then(func() { tx.sys.launch(task, 0) })
	}
}

func (t *tasks) find(token uint64) runningTask {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.running[token]
}

func (t *tasks) cancel(token uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if task, ok := t.running[token]; ok {
		task.cancel()
		delete(t.running, token)
	}
}

// stop ends every task, and waits for them until shutdownLimit.
func (t *tasks) stop() {
	t.cancelIf(func(task runningTask) bool { return !task.once })
	grace := time.AfterFunc(shutdownGrace, func() { t.cancelIf(func(runningTask) bool { return true }) })
	defer grace.Stop()
	ended := newSignal()
	go func() {
		t.done.Wait()
		ended.raise()
	}()
	select {
	case <-ended:
	case <-time.After(shutdownLimit):
	}
}

func (t *tasks) cancelIf(chosen func(runningTask) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, task := range t.running {
		if chosen(task) {
			task.cancel()
		}
	}
}
