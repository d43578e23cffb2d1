package actors

import (
	"math/rand/v2"
	"time"

	"kalo/persistence"
)

// Step collects what an actor decides while it handles one message. Nothing
// happens until Handle has returned and the whole step is durable, but for
// what an Eager kind lets go ahead.
type Step struct {
	sys    *System
	record *persistence.Record
	mail   persistence.Mail
	now    time.Time
	span   spanID

	changes  []func(txn, *persistence.Record)
	finished bool
}

// Self returns the actor's own path.
func (s *Step) Self() Path { return Path(s.record.Path) }

// Owner returns the actor that spawned this one, or "".
func (s *Step) Owner() Path { return Path(s.record.Owner) }

// Now returns the time of the step.
func (s *Step) Now() time.Time { return s.now }

// MessageID returns the id that the message was sent with, or "".
func (s *Step) MessageID() string { return s.mail.ID }

// Send puts msg in an actor's control lane. If that actor has finished, the
// message is dropped.
func (s *Step) Send(to Path, msg Message) {
	mail := persistence.Mail{Payload: s.sys.encode(msg)}
	s.later(func(tx txn, _ *persistence.Record) {
		if record := tx.Actor(string(to)); record != nil {
			tx.deliver(record, mail)
		}
	})
}

// Queue puts msg in an actor's work lane, creating the actor if need be. Only
// senders from outside are refused by a full lane.
func (s *Step) Queue(to Path, msg Message) { s.queue(to, "", msg) }

// Spawn is Queue for a child: an actor that this one owns, and outlives.
func (s *Step) Spawn(child Path, msg Message) { s.queue(child, s.Self(), msg) }

func (s *Step) queue(to, owner Path, msg Message) {
	mail := persistence.Mail{Payload: s.sys.encode(msg), Lane: persistence.Work}
	s.later(func(tx txn, _ *persistence.Record) { tx.deliver(tx.ensure(to, owner), mail) })
}

// Dismiss removes every actor that this one owns, and all that they own,
// cancelling their effects and timers.
func (s *Step) Dismiss() {
	s.later(func(tx txn, self *persistence.Record) { tx.removeOwned(self) })
}

// Finish removes this actor and all that it owns, once the rest of the step is
// done. Its waiting mail goes with it; if more comes meanwhile to an actor with
// no owner, the step is taken again.
func (s *Step) Finish() { s.finished = true }

// Start runs an effect. An actor has one effect of each type at a time:
// starting another cancels the first and drops its result.
func (s *Step) Start(effect any) { s.await(effect, time.Time{}, 0) }

// After sends msg to this actor when d has passed. An actor has one timer for
// each type of message: setting another replaces the first.
func (s *Step) After(d time.Duration, msg Message) { s.await(msg, s.now.Add(d), d) }

// At is After for a time on the wall clock, so setting that back delays it.
func (s *Step) At(due time.Time, msg Message) { s.await(msg, due.Round(0), 0) }

func (s *Step) await(value any, due time.Time, wait time.Duration) {
	// The token is odd so that it is never zero, which means "no task".
	task := persistence.Task{Payload: s.sys.encode(value), Actor: s.record.Path, Token: rand.Uint64() | 1, Due: due, Wait: wait}
	s.later(func(tx txn, self *persistence.Record) { tx.start(self, task) })
}

// Cancel stops the effects and timers that have the types of the examples.
// Their results are dropped, even if they are already in the mailbox.
func (s *Step) Cancel(examples ...any) {
	for _, example := range examples {
		name := s.sys.nameOf(example)
		s.later(func(tx txn, self *persistence.Record) { tx.cancel(self, name) })
	}
}

// Emit adds an event to the log that clients follow.
func (s *Step) Emit(eventType string, data any) {
	body := mustMarshal(data)
	s.later(func(tx txn, self *persistence.Record) { tx.emit(self.Path, eventType, body) })
}

// Append adds a line to a file, exactly once. A relative name starts at
// Options.Dir. The line must hold an id that no other line of the file has.
// Until it is written, readers find it through System.Unwritten.
func (s *Step) Append(file string, line []byte) {
	s.later(func(tx txn, _ *persistence.Record) {
		tx.AddLine(file, line)
		tx.Then(s.sys.appender.nudge)
	})
}

// stale reports whether the message is the result of a task that was cancelled or replaced.
func (s *Step) stale() bool {
	return s.mail.Token != 0 && s.record.Awaits[s.mail.Task] != s.mail.Token
}

func (s *Step) later(change func(txn, *persistence.Record)) {
	s.changes = append(s.changes, change)
}
