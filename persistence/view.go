package persistence

import (
	"errors"
	"iter"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
)

// View is the store as of one commit.
type View struct {
	reader
	// Seq is the number of the newest event.
	Seq uint64
}

// snapshot hides a commit until it is durable: pebble itself shows a batch
// to readers before the sync has returned.
type snapshot struct {
	*pebble.Snapshot
	seq   uint64
	users atomic.Int32
}

// View lends read the latest durable state.
func (s *Store) View(read func(View)) error { return s.lend(&s.durable, read) }

// Preview is View with the staged changes too. A crash may undo those, so what
// it shows may lead to another change, but must not leave the process.
func (s *Store) Preview(read func(View)) error { return s.lend(&s.latest, read) }

func (s *Store) lend(current **snapshot, read func(View)) error {
	s.mu.Lock()
	snap := *current
	if snap == nil {
		s.mu.Unlock()
		return ErrClosed
	}
	snap.users.Add(1)
	s.readers.Add(1)
	s.mu.Unlock()

	defer s.readers.Done()
	defer s.release(snap)
	read(View{reader{s, snap}, snap.seq})
	return nil
}

func (s *Store) publish(seq uint64, synced bool) {
	snap := &snapshot{Snapshot: s.db.NewSnapshot(), seq: seq}
	if synced {
		snap.users.Add(1)
		s.replace(&s.durable, snap)
	}
	snap.users.Add(1)
	s.replace(&s.latest, snap)
}

func (s *Store) replace(current **snapshot, snap *snapshot) {
	s.mu.Lock()
	old := *current
	*current = snap
	s.mu.Unlock()
	if old != nil {
		s.release(old)
	}
}

func (s *Store) release(snap *snapshot) {
	if snap.users.Add(-1) == 0 {
		s.check(snap.Close())
	}
}

// reader holds the queries that a View and a Tx share.
type reader struct {
	store *Store
	from  pebble.Reader
}

func (r reader) get(key []byte, into any) bool {
	value, closer, err := r.from.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return false
	}
	r.store.check(err)
	r.store.check(errors.Join(decode(value, into), closer.Close()))
	return true
}

// iterate lends use an iterator over the keys from lower up to upper.
func (r reader) iterate(lower, upper []byte, use func(*pebble.Iterator)) {
	it, err := r.from.NewIter(&pebble.IterOptions{LowerBound: lower, UpperBound: upper})
	r.store.check(err)
	defer func() { r.store.check(it.Close()) }()
	use(it)
}

// scan yields each key from lower up to upper, with its decoded value.
func scan[T any](r reader, lower, upper []byte) iter.Seq2[[]byte, T] {
	return func(yield func([]byte, T) bool) {
		r.iterate(lower, upper, func(it *pebble.Iterator) {
			for it.First(); it.Valid(); it.Next() {
				var value T
				r.store.check(decode(it.Value(), &value))
				if !yield(it.Key(), value) {
					return
				}
			}
		})
	}
}

func all[T any](r reader, prefix []byte) (values []T) {
	for _, value := range scan[T](r, prefix, after(prefix)) {
		values = append(values, value)
	}
	return values
}

// names returns the distinct names that follow prefix.
func (r reader) names(prefix []byte) (names []string) {
	r.iterate(prefix, after(prefix), func(it *pebble.Iterator) {
		for ok := it.First(); ok; {
			name := nameIn(it.Key(), prefix)
			names = append(names, name)
			ok = it.SeekGE(after(it.Key()[:len(prefix)+len(name)+1]))
		}
	})
	return names
}

func (r reader) lastNumber(t table) (n uint64) {
	r.iterate(t.key(), after(t.key()), func(it *pebble.Iterator) {
		if it.Last() {
			n = numberIn(it.Key())
		}
	})
	return n
}
