package persistence

import (
	"bytes"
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
		lastStale = v.lastStaleEvent(keep)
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

// lastStaleEvent never names the newest event, whose key carries the sequence
// across a restart.
func (v View) lastStaleEvent(keep Retention) (seq uint64) {
	v.iterate(tableEvent.key(), tableEvent.numbered(v.Seq), func(it *pebble.Iterator) {
		size := 0
		for it.Last(); it.Valid(); it.Prev() {
			var event struct{ Time time.Time }
			v.store.check(decode(it.Value(), &event))
			if size += len(it.Value()); size > keep.EventBytes || event.Time.Before(keep.Since) {
				seq = numberIn(it.Key())
				return
			}
		}
	})
	return seq
}
