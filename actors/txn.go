package actors

import "kalo/persistence"

// txn pairs each write to the store with what must follow it.
type txn struct {
	*persistence.Tx
	sys   *System
	cause spanID // of the messages and tasks that it adds
	// staged lets repeatable effects begin before it is durable.
	staged bool
}

func (s *System) commit(change func(txn) error) error {
	return s.store.Commit(func(tx *persistence.Tx) error { return change(txn{Tx: tx, sys: s}) })
}

// stage is commit for a change that a crash may undo, since it would be made again.
// One that shows outside, by an event, a line or an effect that is not
// repeatable, still waits for the disk.
func (s *System) stage(change func(txn) error) error {
	return s.store.Stage(func(tx *persistence.Tx) error { return change(txn{Tx: tx, sys: s, staged: true}) })
}

func (tx txn) ensure(path, owner Path) *persistence.Record {
	if record := tx.Actor(string(path)); record != nil {
		return record
	}
	return tx.Create(string(path), string(owner))
}

// deliver wakes an actor only if it had nothing to do: one that has goes on
// until it finds no more.
func (tx txn) deliver(to *persistence.Record, mail persistence.Mail) {
	_, had := nextLane(to)
	mail.Run = tx.sys.run
	mail.Span = uint64(tx.sys.tracer.queue(tx.cause, to.Path, mail))
	to.LastMail = tx.sys.Now().Unix()
	tx.Push(to, mail)
	if _, has := nextLane(to); has && !had {
		tx.Soon(func() { tell(tx.sys, wake(to.Path)) })
	}
}

// acknowledge takes mail from the front of its lane.
func (tx txn) acknowledge(record *persistence.Record, mail persistence.Mail) {
	tx.Pop(record, mail.Lane)
	if mail.Token != 0 && record.Awaits[mail.Task] == mail.Token {
		delete(record.Awaits, mail.Task)
	}
}

func (tx txn) emit(path, eventType string, data []byte) {
	tx.AddEvent(persistence.Event{
		Payload: persistence.Payload{Name: eventType, Body: data},
		Actor:   path,
		Time:    tx.sys.Now(),
	})
	tx.Then(tx.sys.watchers.nudge)
}

func (tx txn) start(record *persistence.Record, task persistence.Task) {
	tx.cancel(record, task.Name)
	if record.Awaits == nil {
		record.Awaits = map[string]uint64{}
	}
	record.Awaits[task.Name] = task.Token
	tx.SetTask(task)
	when := tx.Then
	if tx.staged && tx.sys.effects[task.Name].class == classRepeatable {
		when = tx.Soon
	}
	when(func() {
		// The same batch may have cancelled it, and then it must not begin.
		if record.Awaits[task.Name] == task.Token {
			tx.sys.launch(task, tx.cause)
		}
	})
}

func (tx txn) cancel(record *persistence.Record, name string) {
	if token, ok := record.Awaits[name]; ok {
		delete(record.Awaits, name)
		tx.DeleteTask(record.Path, name)
		tx.Then(func() { tx.sys.tasks.cancel(token) })
	}
}

// settle replaces a task by its result, unless nobody wants that any more.
func (tx txn) settle(task persistence.Task, result persistence.Payload) {
	if record := tx.Actor(task.Actor); record != nil && record.Awaits[task.Name] == task.Token {
		if _, behind := nextLane(record); behind || record.Suspended {
			tx.Sync() // no step is about to take it
		}
		tx.DeleteTask(task.Actor, task.Name)
		tx.deliver(record, persistence.Mail{Payload: result, Task: task.Name, Token: task.Token})
	}
}

func (tx txn) remove(record *persistence.Record) {
	tx.removeOwned(record)
	for name := range record.Awaits {
		tx.cancel(record, name)
	}
	for lane, queue := range record.Lanes {
		for at := queue.Head; at < queue.Tail; at++ {
			tx.sys.tracer.end(spanID(tx.Mail(record.Path, persistence.Lane(lane), at).Span), dropped, "")
		}
	}
	tx.Remove(record)
	tx.Soon(func() { tell(tx.sys, retire(record.Path)) })
}

func (tx txn) removeOwned(record *persistence.Record) {
	for _, child := range tx.Owned(record.Path) {
		tx.remove(tx.Actor(child))
	}
}
