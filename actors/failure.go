package actors

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"time"

	"kalo/persistence"
)

const (
	// maxAttempts is how often a message or an effect may fail, or be cut off by a crash.
	maxAttempts = 5

	firstRestartDelay = 100 * time.Millisecond
	maxRestartDelay   = 30 * time.Second
)

// EventFailed is emitted, with a Failure, when a step fails.
const EventFailed = "actor.failed"

// Failure is the report of one failed step.
type Failure struct {
	Message string `json:"message"`
	Reason  string `json:"reason"`
	DelayMS int64  `json:"delay_ms"` // until the restart
}

var errDeadly = errors.New("the process died each time that it handled this message")

// crash makes an actor panic, once.
type crash struct{}

// restartAfter is what a cell panics with once it has recorded its failure.
type restartAfter time.Duration

// Backoff returns the wait after the nth failure in a row. It starts at first
// and doubles up to limit, less a random fifth at most, so that actors that
// fail together do not return together.
func Backoff(first, limit time.Duration, n int) time.Duration {
	delay := first
	for ; n > 1 && delay < limit; n-- {
		delay *= 2
	}
	delay = min(delay, limit)
	return delay - rand.N(delay/5+1)
}

// admit returns an error if the message of a step must not be tried.
//
// A message that kills the whole process cannot count its own failure. So one
// left over from an earlier run is counted before it is tried; the others are
// spared that extra commit.
func (c *cell) admit(s *Step) error {
	if s.mail.Run == c.sys.run {
		return nil
	}
	spent := s.mail.Attempts >= maxAttempts
	err := c.sys.commit(s.change(func(tx txn, record *persistence.Record) {
		if spent {
			tx.bury(record, s.mail, errDeadly.Error())
			return
		}
		counted := s.mail
		counted.Attempts++
		tx.SetHead(record, counted)
	}))
	if err == nil && spent {
		return errDeadly
	}
	return err
}

// fail records a failed step.
func (c *cell) fail(s *Step, cause error) restartAfter {
	delay := Backoff(c.sys.opts.RestartDelay, maxRestartDelay, s.record.Streak+1)
	now := c.sys.Now()
	failure := &persistence.Failure{Message: s.mail.Name, Reason: c.sys.masker().text(cause.Error()), Time: now, RetryAt: now.Add(delay)}
	c.sys.tracer.finish(s.span, s.mail.Name, s.now, cause)
	if p, ok := errors.AsType[panicError](cause); ok {
		failure.Stack = p.stack
	}
	c.sys.opts.Log.Error("actor failed", "actor", c.path, "message", failure.Message, "reason", failure.Reason, "restart", delay)

	// If this cannot be committed, the actor or the store is gone, and the report with it.
	_ = c.sys.commit(s.change(func(tx txn, record *persistence.Record) {
		record.Restarts++
		record.Streak++
		record.Failure = failure
		tx.emit(record.Path, EventFailed, mustMarshal(Failure{failure.Message, failure.Reason, delay.Milliseconds()}))

		mail := s.mail
		mail.Attempts++
		mail.Span = uint64(s.span)
		switch {
		case mail.Name == c.sys.nameOf(crash{}):
			tx.acknowledge(record, mail)
		case mail.Attempts >= maxAttempts:
			tx.bury(record, mail, failure.Reason)
		default:
			tx.SetHead(record, mail)
		}
	}))
	return restartAfter(delay)
}

type panicError struct {
	value any
	stack string
}

func (p panicError) Error() string { return fmt.Sprint("panic: ", p.value) }

// protect turns a panic in f into an error.
func protect(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = panicError{value, string(debug.Stack())}
		}
	}()
	return f()
}
