package persistence

import (
	"runtime"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

const (
	// maxGroup is the most changes that share one sync.
	maxGroup = 512
	// syncDelay is how long a staged change waits for a commit whose sync it can share.
	syncDelay = 10 * time.Millisecond
)

type request struct {
	change func(*Tx) error
	done   chan error
}

// Commit applies a change atomically, and returns once it is durable.
//
// Changes run one at a time on the committer, each seeing all before it, so
// they must be quick. One that refuses must do so before it writes.
func (s *Store) Commit(change func(*Tx) error) error {
	return s.Stage(func(tx *Tx) error {
		tx.Sync()
		return change(tx)
	})
}

// Stage is Commit for a change that can be made again. Unless it calls Sync or
// Then, it does not wait for the disk, and a crash may undo it. The log
// keeps its order, so no change outlives one that came before it.
func (s *Store) Stage(change func(*Tx) error) error {
	r := &request{change, make(chan error, 1)}
	select {
	case s.requests <- r:
	case <-s.stopped:
		return ErrClosed
	}
	select {
	case err := <-r.done:
		return err
	case <-s.stopped:
	}
	// Both may have been ready, and a durable change must not be called refused.
	select {
	case err := <-r.done:
		return err
	default:
		return ErrClosed
	}
}

// commitAll is the committer. Whatever arrives during one sync shares the next.
func (s *Store) commitAll(tx *Tx) {
	defer close(s.stopped)
	overdue := time.NewTimer(syncDelay)
	overdue.Stop()
	for {
		var first *request
		select {
		case first = <-s.requests:
		case <-overdue.C:
			first = &request{func(tx *Tx) error { tx.Sync(); return nil }, make(chan error, 1)}
		case <-s.closing:
			return
		}
		wasStaged := tx.staged
		if !s.commitGroup(tx, first) {
			return
		}
		if !tx.staged {
			overdue.Stop()
		} else if !wasStaged {
			overdue.Reset(syncDelay) // from the oldest staged change, so that later ones cannot put it off
		}
	}
}

func (s *Store) commitGroup(tx *Tx, first *request) (goOn bool) {
	// Those woken by the last group are about to ask again. Letting them run
	// first saves them a sync of their own.
	runtime.Gosched()
	tx.begin(s)
	group, results := []*request{first}, []error{first.change(tx)}
	for len(s.requests) > 0 && len(group) < maxGroup {
		r := <-s.requests
		group, results = append(group, r), append(results, r.change(tx))
	}
	tx.saveRecords()

	began := time.Now()
	if tx.urgent && tx.staged && tx.batch.Empty() {
		s.check(tx.batch.LogData(nil, nil)) // an empty batch would not reach the disk
	}
	s.check(tx.batch.Commit(&pebble.WriteOptions{Sync: tx.urgent}))
	tx.staged = !tx.urgent
	s.health.count(len(group), tx.urgent, time.Since(began))
	s.check(tx.batch.Close())
	if s.opts.Halt != nil && s.opts.Halt() {
		return false
	}

	s.publish(tx.seq, tx.urgent)
	for _, then := range tx.then {
		then()
	}
	for i, r := range group {
		r.done <- results[i]
	}
	return true
}
