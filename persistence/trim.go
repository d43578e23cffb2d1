package persistence

import (
	"bytes"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// Retention says how much of the past to keep.
type Retention struct {
	Since      time.Time // older events, message ids and dead letters go
	EventBytes int
}

// Trim deletes what is past retention. It searches a view, so the committer
// is held up only for the deletions.
func (s *Store) Trim(keep Retention) error {
	s.logSize.Lock()
	defer s.logSize.Unlock()
	var stale [][]byte
	var lastStale uint64
	err := s.View(func(v View) {
		for key, mark := range scan[seen](v.reader, tableSeen.key(), after(tableSeen.key())) {
			if mark.unix < keep.Since.Unix() {
				stale = append(stale, bytes.Clone(key))
			}
		}
		for key, letter := range scan[DeadLetter](v.reader, tableLetter.key(), after(tableLetter.key())) {
			if letter.Time.Before(keep.Since) {
				stale = append(stale, bytes.Clone(key))
			}
		}
		lastStale = s.logSize.dropStale(v, keep)
	})
	if err != nil || (len(stale) == 0 && lastStale == 0) {
		return err
	}
	return s.Commit(func(tx *Tx) error {
		for _, key := range stale {
			tx.delete(key)
		}
		if lastStale > 0 {
			s.check(tx.batch.DeleteRange(tableEvent.key(), tableEvent.numbered(lastStale+1), nil))
		}
		return nil
	})
}

// logSize is the running size of the event log. With it a trim reads only the
// events that are new or stale, and does not pull a week of them into the cache.
type logSize struct {
	sync.Mutex
	bytes int
	// The events before first are trimmed, and those from next on are not counted yet.
	first, next uint64
}

// dropStale takes the stale events off the count, and returns the last of them.
// That is never the newest event, whose key carries the sequence across a restart.
func (l *logSize) dropStale(v View, keep Retention) (seq uint64) {
	newest := tableEvent.numbered(v.Seq)
	v.iterate(tableEvent.numbered(l.next), newest, func(it *pebble.Iterator) {
		for it.First(); it.Valid(); it.Next() {
			l.bytes += len(it.Value())
		}
	})
	l.next = v.Seq
	v.iterate(tableEvent.numbered(l.first), after(newest), func(it *pebble.Iterator) {
		written := func() time.Time {
			var event struct{ Time time.Time }
			v.store.check(decode(it.Value(), &event))
			return event.Time
		}
		if !it.Last() {
			return
		}
		latest, left := written(), l.bytes
		for it.First(); it.Valid() && numberIn(it.Key()) < v.Seq; it.Next() {
			at, fits := written(), left <= keep.EventBytes
			left -= len(it.Value())
			switch {
			case !fits || at.Before(keep.Since):
				seq = numberIn(it.Key())
				l.bytes, l.first = left, seq+1
			case !at.After(latest): // or else the clock was ahead, and stale events may follow
				return
			}
		}
	})
	return seq
}
