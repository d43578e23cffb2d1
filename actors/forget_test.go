package actors

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAForgettableActorGoesAfterAWeekAtRest(t *testing.T) {
	const day = 24 * time.Hour
	tests := []struct {
		name        string
		forgettable bool
		act         func(*puppet, *Step)
		quiet       time.Duration
		left        int
	}{
		{"one at rest goes", true, nil, 8 * day, 0},
		{"one that had mail this week stays", true, nil, 6 * day, 1},
		{"one of another kind stays", false, nil, 8 * day, 1},
		{"one that waits for a person stays", true, func(p *puppet, _ *Step) { p.Busy = "waiting" }, 8 * day, 1},
		{"one with a timer stays", true, func(_ *puppet, s *Step) { s.After(30*day, alarm{}) }, 8 * day, 1},
		{"an owner and what it owns stay", true, func(_ *puppet, s *Step) { s.Spawn("puppet/b", result{}) }, 8 * day, 2},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			inWorld(t, map[string]func(*puppet, *Step){"go": tt.act}, func(t *testing.T, w *world) {
				if tt.forgettable {
					w.makeForgettable()
				}
				w.tell("go")
				w.trimAt(tt.quiet)
				if infos, err := w.List(""); err != nil || len(infos) != tt.left {
					t.Errorf("these are left: %+v, %v", infos, err)
				}
			})
		})
	}
}

func TestAnActorFromAnOlderStoreGetsItsWeek(t *testing.T) {
	inWorld(t, nil, func(t *testing.T, w *world) {
		w.makeForgettable()
		w.must(w.commit(func(tx txn) error { tx.Create("puppet/a", ""); return nil })) // with no LastMail
		for _, later := range []time.Duration{0, retention - time.Hour} {
			if w.trimAt(later); w.info("puppet/a").Path == "" {
				t.Fatalf("it was forgotten after %s, and its dead letters could not be retried", later)
			}
		}
		if w.trimAt(retention + time.Hour); w.info("puppet/a").Path != "" {
			t.Error("it is never forgotten")
		}
	})
}

func TestNoActorIsForgottenWhileAFileCannotBeWritten(t *testing.T) {
	inWorld(t, acts{"go": func(_ *puppet, s *Step) { s.Append("folder/log", []byte("one")) }}, func(t *testing.T, w *world) {
		w.makeForgettable()
		obstacle := filepath.Join(w.dir, "folder")
		w.must(os.WriteFile(obstacle, nil, 0o600))
		w.tell("go")
		if w.trimAt(2 * retention); w.info("puppet/a").Path == "" {
			t.Fatal("it was forgotten, with no file to be built from")
		}
		w.must(os.Remove(obstacle))
		if w.trimAt(2 * retention); w.info("puppet/a").Path != "" {
			t.Error("it stays though its file is written")
		}
	})
}

func (w *world) makeForgettable() {
	kind := w.kinds["puppet"]
	kind.Forgettable = true
	w.kinds["puppet"] = kind
}

// trimAt sets the clock ahead, and waits for the next trim.
func (w *world) trimAt(later time.Duration) {
	w.skew.Store(int64(later))
	time.Sleep(trimEvery + time.Second)
}
