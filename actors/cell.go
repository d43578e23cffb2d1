package actors

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/asynkron/protoactor-go/actor"

	"kalo/persistence"
)

// errGone means that an actor was removed while it was handling a message.
var errGone = errors.New("the actor is gone")

// cell is the protoactor that hosts one Actor. The store is its mailbox: a
// protoactor message only tells it to look there.
type cell struct {
	sys  *System
	kind Kind
	path Path

	actor Actor  // nil until loaded
	life  uint64 // of the record that actor was loaded for
	saved []byte // its state, as last committed
}

// Receive takes one step for each wake-up, so that a stop can come between two.
func (c *cell) Receive(ctx actor.Context) {
	switch ctx.Message().(type) {
	case *actor.Started:
		// A panic in a lifecycle message would break the lifecycle.
		ctx.Send(ctx.Self(), wake(c.path))
	case wake:
		if more := c.step(); more {
			ctx.Send(ctx.Self(), wake(c.path))
		}
	}
}

// step handles the next message, if there is one, and reports whether others wait.
func (c *cell) step() (more bool) {
	s := c.next()
	if s == nil {
		return false
	}
	s.span = c.sys.tracer.take(s.record.Path, s.mail)
	if err := c.admit(s); err != nil {
		c.sys.tracer.end(s.span, failed, err.Error())
		return !errors.Is(err, persistence.ErrClosed)
	}
	var state []byte
	var status string
	err := protect(func() error {
		if err := c.handle(s); err != nil {
			return err
		}
		state, status = mustMarshal(c.actor), statusOf(c.actor)
		return nil
	})
	if err != nil {
		panic(c.fail(s, err))
	}

	var again bool
	save := c.sys.commit
	if c.kind.Eager {
		save = c.sys.stage
	}
	err = save(s.change(func(tx txn, record *persistence.Record) {
		// Finishing would drop mail that the step could not have known of.
		if again = s.finished && record.Owner == "" && record.Lanes != s.record.Lanes; again {
			return
		}
		tx.acknowledge(record, s.mail)
		record.Status, record.Streak = status, 0
		if !bytes.Equal(state, c.saved) {
			tx.SetState(record.Path, state)
		}
		// If there is none, the next mail brings a wake-up.
		_, more = nextLane(record)
		for _, change := range s.changes {
			change(tx, record)
		}
		if s.finished {
			tx.remove(record)
		}
	}))
	if again {
		c.actor = nil
		return true
	}
	c.saved = state
	if err != nil || s.stale() {
		c.sys.tracer.end(s.span, dropped, "")
	} else {
		c.sys.tracer.finish(s.span, s.mail.Name, s.now, nil)
	}
	return err == nil && more
}

// next returns a step for the message at the front, or nil.
func (c *cell) next() (s *Step) {
	_ = c.sys.store.Preview(func(v persistence.View) { // a closed store has no next message
		record := v.Actor(string(c.path))
		lane, ok := nextLane(record)
		if !ok {
			return
		}
		if c.actor == nil || c.life != record.Life {
			c.actor, c.life, c.saved = nil, record.Life, v.State(record.Path)
		}
		mail := v.Mail(record.Path, lane, record.Lanes[lane].Head)
		s = &Step{sys: c.sys, record: record, mail: mail, now: c.sys.Now()}
	})
	return s
}

func nextLane(record *persistence.Record) (lane persistence.Lane, ok bool) {
	switch {
	case record == nil || record.Suspended:
		return 0, false
	case record.Lanes[persistence.Control].Len() > 0:
		return persistence.Control, true
	default:
		return persistence.Work, record.Status == "" && record.Lanes[persistence.Work].Len() > 0
	}
}

func (c *cell) handle(s *Step) error {
	if c.actor == nil {
		if err := c.load(); err != nil {
			return err
		}
	}
	if s.stale() {
		return nil
	}
	msg, err := c.sys.decode(s.mail.Payload)
	if err != nil {
		return err
	}
	if _, ok := msg.(crash); ok {
		panic("crashed on request")
	}
	return c.actor.Handle(s, msg)
}

func (c *cell) load() error {
	loaded := c.kind.New(c.path.ID())
	if c.saved != nil {
		if err := json.Unmarshal(c.saved, loaded); err != nil {
			return fmt.Errorf("decode saved state: %w", err)
		}
	}
	if restorer, ok := loaded.(Restorer); ok {
		restorer.Restore()
	}
	c.actor = loaded
	return nil
}

// change applies to the step's actor, unless its owner has removed it meanwhile.
func (s *Step) change(apply func(txn, *persistence.Record)) func(txn) error {
	return func(tx txn) error {
		record := tx.Actor(s.record.Path)
		if record == nil || record.Life != s.record.Life {
			return errGone
		}
		tx.cause = s.span
		apply(tx, record)
		return nil
	}
}

func statusOf(a Actor) string {
	if worker, ok := a.(Worker); ok {
		return worker.Status()
	}
	return ""
}
