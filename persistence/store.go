// Package persistence keeps the kernel's work in flight in a pebble store.
//
// All writes go through one committer, and a View sees only what it has
// synced. A storage failure is never returned, since no caller could mend it:
// it goes to Options.Fatal, which ends the process.
package persistence

import (
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/vfs"

	"kalo/internal/fault"
)

const (
	// Format numbers the layout of keys and values. A change to either needs a
	// new number and a migration.
	Format = 1

	// minFreeBytes is kept free so that work already accepted can finish.
	minFreeBytes = 16 << 20
	// roomCheck lets a burst of messages share one look at the disk.
	roomCheck = time.Millisecond
)

// ErrClosed is returned by a store that has been closed.
var ErrClosed = fault.Unavailable.Errorf("kalo is shutting down")

// Options say where a store lives and what happens when it fails.
type Options struct {
	Dir string
	// Memory, if set, holds the store in place of the disk.
	Memory *Memory
	// Fatal reports a storage failure and must not return.
	Fatal func(error)
	// Halt, if set, is asked after each batch whether to stop dead before
	// anyone hears of it. Crash tests use it.
	Halt func() bool
}

// Store is an open store.
type Store struct {
	opts Options
	fs   vfs.FS
	db   *pebble.DB

	hadRoom atomic.Int64 // when, in Unix nanoseconds
	health  health
	logSize logSize

	requests chan *request
	closing  chan struct{}
	stopped  chan struct{} // closed when the committer has returned

	mu      sync.Mutex
	durable *snapshot // nil once closed
	latest  *snapshot // the same, with the staged changes
	readers sync.WaitGroup
}

// Open opens the store, creating it if need be.
func Open(opts Options) (*Store, error) {
	s := &Store{
		opts:     opts,
		fs:       vfs.Default,
		requests: make(chan *request, maxGroup),
		closing:  make(chan struct{}),
		stopped:  make(chan struct{}),
	}
	if opts.Memory != nil {
		s.fs = opts.Memory.fs
	}
	if err := s.open(); err != nil {
		return nil, s.explain(err)
	}
	all := reader{s, s.db}
	tx := &Tx{seq: all.lastNumber(tableEvent), line: all.lastNumber(tableLine)}
	s.publish(tx.seq, true)
	go s.commitAll(tx)
	return s, nil
}

func (s *Store) open() (err error) {
	if err := s.fs.MkdirAll(s.opts.Dir, 0o700); err != nil {
		return err
	}
	s.db, err = pebble.Open(s.opts.Dir, &pebble.Options{
		// Pebble panics, beyond recovery, if the disk fills while it changes logs.
		FS: vfs.OnDiskFull(s.fs, func() { s.check(syscall.ENOSPC) }),
		// Memtables are charged to the cache, and would fill one of the default size.
		CacheSize: 16 << 20,
		// Most lookups are for a message id that is not there.
		Levels: [7]pebble.LevelOptions{{FilterPolicy: bloom.FilterPolicy(10)}},
		// Older formats open a damaged log in silence, dropping synced commits.
		FormatMajorVersion: pebble.FormatValueSeparation,
		Logger:             logger{s},
		EventListener: &pebble.EventListener{
			BackgroundError: s.check, // with no room to flush, pebble would stall commits for ever
			DataCorruption:  func(info pebble.DataCorruptionInfo) { s.check(info.Details) },
		},
	})
	if err != nil {
		return err
	}
	if err := s.checkFormat(); err != nil {
		return errors.Join(err, s.db.Close())
	}
	return nil
}

func (s *Store) checkFormat() error {
	var format int
	if !(reader{s, s.db}).get(keyFormat, &format) {
		return s.db.Set(keyFormat, encode(Format, nil), pebble.Sync)
	}
	if format != Format {
		return fmt.Errorf("it has format %d and this Kalo reads format %d, so run a newer Kalo", format, Format)
	}
	return nil
}

// Room returns an error when the disk is too full to accept new work.
func (s *Store) Room() error {
	now := time.Now().UnixNano()
	if since := now - s.hadRoom.Load(); since >= 0 && since < int64(roomCheck) {
		return nil
	}
	if usage, err := s.fs.GetDiskUsage(s.opts.Dir); err == nil && usage.AvailBytes < minFreeBytes {
		return fault.DiskFull.Errorf("the disk that holds %s is full (under %d MB free), so free some space and send this again",
			s.opts.Dir, minFreeBytes>>20)
	}
	s.hadRoom.Store(now)
	return nil
}

// Close finishes the commit in progress and refuses all others.
func (s *Store) Close() error {
	close(s.closing)
	<-s.stopped
	s.replace(&s.durable, nil)
	s.replace(&s.latest, nil)
	s.readers.Wait()
	// A flush now spares the next start from replaying the log.
	if s.opts.Memory == nil && s.Room() == nil {
		s.check(s.db.Flush())
	}
	return s.db.Close()
}

// check ends the process on a storage failure.
func (s *Store) check(err error) {
	if err != nil {
		s.opts.Fatal(s.explain(err))
	}
}

func (s *Store) explain(err error) error {
	if errors.Is(err, syscall.ENOSPC) {
		return fault.DiskFull.Errorf("the disk that holds %s is full, so free some space and start Kalo again; nothing accepted is lost", s.opts.Dir)
	}
	if pebble.IsCorruptionError(err) {
		return fmt.Errorf("the store in %s %w, so start Kalo again, which sets it aside: %w", s.opts.Dir, ErrDamaged, err)
	}
	return fmt.Errorf("cannot use the store in %s: %w", s.opts.Dir, err)
}

// logger matters for Fatalf: if that returned, a failed commit would report success.
type logger struct{ store *Store }

func (logger) Infof(string, ...any) {}

func (logger) Errorf(format string, args ...any) {
	slog.Error("store: " + fmt.Sprintf(format, args...))
}

func (l logger) Fatalf(format string, args ...any) {
	for _, arg := range args {
		if err, ok := arg.(error); ok {
			l.store.check(err)
		}
	}
	l.store.check(fmt.Errorf(format, args...))
}
