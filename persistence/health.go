package persistence

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// probeLife is how long one test of the store answers for it, so that asking
// often costs no more syncs than asking once a second.
const probeLife = time.Second

type health struct {
	changes, syncs, syncTime atomic.Int64

	mu    sync.Mutex
	probe *probe
}

type probe struct {
	done chan struct{}
	at   time.Time // when it was done
	err  error
}

// Stats counts a store's work since it was opened.
type Stats struct {
	Changes, Syncs int64
	SyncTime       time.Duration
	DiskBytes      uint64
}

func (h *health) count(changes int, synced bool, took time.Duration) {
	h.changes.Add(int64(changes))
	if synced {
		h.syncs.Add(1)
		h.syncTime.Add(int64(took))
	}
}

// Stats returns the counts so far.
func (s *Store) Stats() (stats Stats, err error) {
	err = s.View(func(View) { // a view keeps the store from closing
		stats = Stats{s.health.changes.Load(), s.health.syncs.Load(), time.Duration(s.health.syncTime.Load()), s.db.Metrics().DiskSpaceUsage()}
	})
	return stats, err
}

// Healthy returns an error unless the disk has room, and a write is synced before ctx ends.
func (s *Store) Healthy(ctx context.Context) error {
	p := s.currentProbe()
	select {
	case <-p.done:
		return p.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// currentProbe starts no second probe while one hangs.
func (s *Store) currentProbe() *probe {
	s.health.mu.Lock()
	defer s.health.mu.Unlock()
	if p := s.health.probe; p != nil && !p.expired() {
		return p
	}
	p := &probe{done: make(chan struct{})}
	s.health.probe = p
	go func() {
		defer close(p.done)
		if p.err = s.Room(); p.err == nil {
			p.err = s.Commit(func(tx *Tx) error {
				tx.set(keyFormat, Format, nil) // an empty batch would not reach the disk
				return nil
			})
		}
		p.at = time.Now()
	}()
	return p
}

func (p *probe) expired() bool {
	select {
	case <-p.done:
		return time.Since(p.at) >= probeLife
	default:
		return false
	}
}
