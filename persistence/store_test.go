package persistence

import (
	"errors"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"kalo/internal/fault"
)

func open(t *testing.T, opts Options) *Store {
	t.Helper()
	if opts.Fatal == nil {
		opts.Fatal = func(err error) { panic(err) }
	}
	s, err := Open(opts)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// beforeLogSync returns a Memory that calls f before each sync of the log.
func beforeLogSync(f func() error) *Memory {
	m := NewMemory()
	m.fs = errorfs.Wrap(m.fs, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if strings.HasSuffix(op.Path, ".log") && (op.Kind == errorfs.OpFileSync || op.Kind == errorfs.OpFileSyncData) {
			return f()
		}
		return nil
	}))
	return m
}

func create(path string) func(*Tx) error {
	return func(tx *Tx) error {
		tx.Create(path, "")
		tx.AddEvent(Event{Actor: path, Time: time.Now()})
		return nil
	}
}

func has(s *Store, path string) (found bool) {
	_ = s.View(func(v View) { found = v.Actor(path) != nil })
	return found
}

func TestACommitIsHiddenUntilItIsSynced(t *testing.T) {
	var hold atomic.Bool
	syncing, goOn := make(chan struct{}), make(chan struct{})
	s := open(t, Options{Dir: "state", Memory: beforeLogSync(func() error {
		if hold.Swap(false) {
			close(syncing)
			<-goOn
		}
		return nil
	})})
	defer s.Close()

	hold.Store(true)
	done := make(chan error)
	go func() { done <- s.Commit(create("a")) }()
	<-syncing
	for (reader{s, s.db}).Actor("a") == nil {
		runtime.Gosched() // until pebble itself shows it
	}
	if has(s, "a") {
		t.Error("a view showed the commit before its sync")
	}
	close(goOn)
	if err := <-done; err != nil || !has(s, "a") {
		t.Errorf("after the sync: error %v, visible %t", err, has(s, "a"))
	}
}

func TestAcknowledgedCommitsSurviveAPowerCutWithNoGapInTheEvents(t *testing.T) {
	memory := NewMemory()
	s := open(t, Options{Dir: "state", Memory: memory})
	defer s.Close()
	var writers sync.WaitGroup
	for i := range 64 {
		writers.Go(func() { _ = s.Commit(create(strings.Repeat("a", i+1))) })
	}
	writers.Wait()

	after := open(t, Options{Dir: "state", Memory: memory.AfterPowerCut()})
	defer after.Close()
	_ = after.View(func(v View) {
		if actors, events := len(v.Actors("")), len(v.Events(1, 64)); actors != 64 || events != 64 || v.Seq != 64 {
			t.Errorf("%d actors, %d events, sequence %d; want 64 of each", actors, events, v.Seq)
		}
	})
}

func TestAFailedSyncIsFatalAndNeverAcknowledged(t *testing.T) {
	var full atomic.Bool
	fatal := make(chan error, 1)
	s := open(t, Options{
		Dir: "state",
		Memory: beforeLogSync(func() error {
			if full.Load() {
				return syscall.ENOSPC
			}
			return nil
		}),
		Fatal: func(err error) { fatal <- err; runtime.Goexit() },
	})
	full.Store(true)
	if err := s.Commit(create("a")); err == nil {
		t.Error("the commit was acknowledged")
	}
	if err := <-fatal; !errors.Is(err, fault.DiskFull) || !strings.Contains(err.Error(), "free some space") {
		t.Errorf("fatal error = %v", err)
	}
}

type nearlyFull struct{ vfs.FS }

func (nearlyFull) GetDiskUsage(string) (vfs.DiskUsage, error) {
	return vfs.DiskUsage{AvailBytes: minFreeBytes - 1, TotalBytes: 1 << 30}, nil
}

func TestANearlyFullDiskHasNoRoomButStillCommits(t *testing.T) {
	s := open(t, Options{Dir: "state", Memory: &Memory{fs: nearlyFull{vfs.NewMem()}}})
	defer s.Close()
	if room, commit := s.Room(), s.Commit(create("a")); !errors.Is(room, fault.DiskFull) || commit != nil {
		t.Errorf("Room = %v, Commit = %v", room, commit)
	}
}

func TestAStoreOfAnotherFormatIsRefusedAndLeftAlone(t *testing.T) {
	dir := t.TempDir()
	s := open(t, Options{Dir: dir})
	_ = s.Commit(func(tx *Tx) error { tx.set(keyFormat, Format+1, nil); return nil })
	_ = s.Close()
	for range 2 {
		if _, err := Open(Options{Dir: dir}); err == nil || !strings.Contains(err.Error(), "newer Kalo") {
			t.Errorf("Open = %v", err)
		}
	}
}

func TestTrimKeepsTheNewestEventsThatFit(t *testing.T) {
	s := open(t, Options{Dir: "state", Memory: NewMemory()})
	defer s.Close()
	_ = s.Commit(func(tx *Tx) error {
		for range 10 {
			tx.AddEvent(Event{Payload: Payload{Body: make([]byte, 10_000)}, Time: time.Now()})
		}
		return nil
	})
	if err := s.Trim(Retention{EventBytes: 35_000}); err != nil {
		t.Fatal(err)
	}
	_ = s.View(func(v View) {
		if events := v.Events(1, 10); len(events) != 4 || events[0].Seq != 7 {
			t.Errorf("%d events are left, want the newest and the three before it", len(events))
		}
	})
}

func TestARemovedActorLeavesNoKeyBehind(t *testing.T) {
	s := open(t, Options{Dir: "state", Memory: NewMemory()})
	defer s.Close()
	_ = s.Commit(func(tx *Tx) error {
		child := tx.Create("child", "owner")
		child.Awaits = map[string]uint64{"timer": 1}
		tx.SetTask(Task{Payload: Payload{Name: "timer"}, Actor: "child"})
		tx.SetState("child", []byte("{}"))
		tx.Push(child, Mail{Lane: Control})
		tx.Push(child, Mail{Lane: Work})
		return nil
	})
	_ = s.Commit(func(tx *Tx) error { tx.Remove(tx.Actor("child")); return nil })
	_ = s.View(func(v View) {
		for key := range scan[any](v.reader, []byte("a"), []byte("z")) {
			t.Errorf("%q is left", key)
		}
	})
}

func TestPendingLinesKeepTheirOrderAcrossARestart(t *testing.T) {
	memory := NewMemory()
	var texts string
	for _, text := range []string{"a", "b"} {
		s := open(t, Options{Dir: "state", Memory: memory})
		_ = s.Commit(func(tx *Tx) error { tx.AddLine("log", []byte(text)); return nil })
		_ = s.View(func(v View) {
			for _, line := range v.Lines(0) {
				texts += string(line.Body)
			}
		})
		_ = s.Close()
	}
	if texts != "a"+"ab" {
		t.Errorf("the two runs saw %q", texts)
	}
}

func TestAClosedStoreRefuses(t *testing.T) {
	s := open(t, Options{Dir: "state", Memory: NewMemory()})
	_ = s.Close()
	if commit, view := s.Commit(create("a")), s.View(func(View) {}); !errors.Is(commit, ErrClosed) || !errors.Is(view, ErrClosed) {
		t.Errorf("Commit = %v, View = %v", commit, view)
	}
}
