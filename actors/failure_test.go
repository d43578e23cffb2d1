package actors

import (
	"errors"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"kalo/internal/fault"
	"kalo/persistence"
)

func boom(*puppet, *Step) { panic("boom") }

func TestAPanickingActorBacksOffWhileOthersGoOn(t *testing.T) {
	tries := make(chan time.Time, 10)
	script := acts{"bad": func(*puppet, *Step) { tries <- time.Now(); panic("boom") }}
	inWorld(t, script, func(t *testing.T, w *world) {
		w.tell("bad", "next")
		if info := w.info("puppet/a"); info.Status != "restarting" || info.RetryAt.IsZero() || info.Failure != "panic: boom" {
			t.Errorf("info = %+v", info)
		}
		w.must(w.Queue("puppet/b", "", order{"hello"}))
		w.wantHeard("puppet/b", "hello")

		time.Sleep(time.Minute)
		w.wantHeard("puppet/a", "dead puppet.order at puppet/a: panic: boom", "next")
		if len(tries) != maxAttempts {
			t.Fatalf("it was tried %d times", len(tries))
		}
		last := <-tries
		for full := firstRestartDelay; len(tries) > 0; full *= 2 {
			try := <-tries
			if gap := try.Sub(last); gap > full || gap < full*4/5 {
				t.Errorf("waited %v, want a little under %v", gap, full)
			}
			last = try
		}
	})
}

func TestAFailedStepCommitsNothing(t *testing.T) {
	var failed atomic.Bool
	script := acts{"flaky": func(_ *puppet, s *Step) {
		s.Queue("puppet/b", order{"sent"})
		s.Start(repeatable{"started"})
		s.Emit("flaky", nil)
		s.Append("log", []byte("line"))
		if !failed.Swap(true) {
			panic("boom")
		}
	}}
	inWorld(t, script, func(t *testing.T, w *world) {
		w.tell("flaky")
		time.Sleep(time.Second)
		w.wantHeard("puppet/a", "flaky")
		w.wantHeard("puppet/b", "sent")
		events, _ := w.drain(w.subscribe(0, ""))
		log, _ := os.ReadFile(filepath.Join(w.dir, "log"))
		if len(events) != 2 || events[0].Type != EventFailed || len(w.runs()) != 1 || string(log) != "line\n" {
			t.Errorf("events = %v, effects = %v, file = %q", events, w.runs(), log)
		}
	})
}

func TestFailuresAreCountedAcrossRestarts(t *testing.T) {
	var tries atomic.Int32
	inWorld(t, acts{"bad": func(*puppet, *Step) { tries.Add(1); panic("boom") }}, func(t *testing.T, w *world) {
		w.tell("bad")
		w.crash()
		w.crash()
		time.Sleep(time.Minute)
		if letters, _ := w.DeadLetters(); len(letters) != 1 || tries.Load() != maxAttempts {
			t.Errorf("%d dead letters after %d tries", len(letters), tries.Load())
		}
	})
}

func TestAMessageThatKillsTheProcessIsSetAside(t *testing.T) {
	disks := make(chan *persistence.Memory, 1)
	script := acts{"deadly": func(p *puppet, _ *Step) { disks <- p.w.memory.AfterPowerCut() }}
	inWorld(t, script, func(t *testing.T, w *world) {
		w.tell("deadly")
		deaths := 0
		for ; len(disks) > 0 && deaths < 20; deaths++ {
			w.restartOn(<-disks)
		}
		w.wantHeard("puppet/a", "dead puppet.order at puppet/a: the process died each time that it handled this message")
		if deaths != maxAttempts+1 {
			t.Errorf("it killed the process %d times", deaths)
		}
	})
}

func TestDeadLettersCanBeRetriedOrDropped(t *testing.T) {
	var mended atomic.Bool
	script := acts{"bad": func(*puppet, *Step) {
		if !mended.Load() {
			panic("boom")
		}
	}}
	inWorld(t, script, func(t *testing.T, w *world) {
		w.tell("bad", "bad")
		time.Sleep(time.Minute)
		w.crash()
		letters, _ := w.DeadLetters()
		if len(letters) != 2 {
			t.Fatalf("dead letters = %+v", letters)
		}
		mended.Store(true)
		w.must(w.Retry(letters[0].ID))
		w.must(w.Drop(letters[1].ID))

		const told = "dead puppet.order at puppet/a: panic: boom"
		w.wantHeard("puppet/a", told, told, "bad")
		if left, _ := w.DeadLetters(); len(left) != 0 || !errors.Is(w.Retry(letters[0].ID), fault.NotFound) {
			t.Errorf("dead letters = %+v", left)
		}
	})
}

func TestADeadResultIsNotRetriedIntoOtherWork(t *testing.T) {
	script := acts{"go": starts(repeatable{"old"}), "result{old}": boom, "busy": busyAndFree["busy"]}
	inWorld(t, script, func(t *testing.T, w *world) {
		close(w.release)
		w.tell("go")
		time.Sleep(time.Minute)
		w.tell("busy")
		letters, _ := w.DeadLetters()
		if err := w.Retry(letters[0].ID); !errors.Is(err, fault.Conflict) {
			t.Errorf("Retry = %v, want a conflict", err)
		}
	})
}

func TestADeadLetterIsKeptForSevenDays(t *testing.T) {
	inWorld(t, acts{"bad": boom}, func(t *testing.T, w *world) {
		w.tell("bad")
		for _, tt := range []struct {
			age  time.Duration
			want int
		}{{retention - time.Hour, 1}, {retention + time.Hour, 0}} {
			time.Sleep(time.Minute)
			w.skew.Store(int64(tt.age))
			time.Sleep(trimEvery)
			if letters, _ := w.DeadLetters(); len(letters) != tt.want {
				t.Errorf("%d dead letters after %v", len(letters), tt.age)
			}
		}
	})
}

func TestAChildThatCannotHandleItsDeadLetterIsRemovedAndItsOwnerTold(t *testing.T) {
	script := acts{
		"parent": func(_ *puppet, s *Step) { s.Spawn("puppet/child", order{"bad"}) },
		"bad":    boom,
		"dead": func(_ *puppet, s *Step) {
			if s.Owner() != "" {
				panic("again")
			}
		},
	}
	inWorld(t, script, func(t *testing.T, w *world) {
		w.tell("parent")
		time.Sleep(5 * time.Minute)
		w.wantHeard("puppet/a", "parent", "dead kernel.dead_letter at puppet/child: panic: again")
		if info := w.info("puppet/child"); info.Path != "" {
			t.Errorf("the child is still there: %+v", info)
		}
	})
}

func TestCrashWakesAnActorAndRestartsItOnce(t *testing.T) {
	inWorld(t, nil, func(t *testing.T, w *world) {
		w.tell("one")
		time.Sleep(2 * defaultIdle)
		w.must(w.Crash("puppet/a"))
		w.tell("two")
		time.Sleep(time.Second)
		w.wantHeard("puppet/a", "one", "two")
		if n := w.info("puppet/a").Restarts; n != 1 {
			t.Errorf("restarts = %d, want 1", n)
		}
		if err := w.Crash("puppet/nobody"); !errors.Is(err, fault.NotFound) {
			t.Errorf("crashing nobody gave %v", err)
		}
	})
}

func TestAGoodStepResetsTheBackoff(t *testing.T) {
	inWorld(t, acts{"bad": boom}, func(t *testing.T, w *world) {
		w.tell("bad", "good")
		time.Sleep(time.Minute)
		w.tell("bad")
		if wait := w.info("puppet/a").RetryAt.Sub(w.Now()); wait <= 0 || wait > firstRestartDelay {
			t.Errorf("the restart is due in %v", wait)
		}
	})
}

func TestBackoffIsCappedAndJittered(t *testing.T) {
	seen := map[time.Duration]bool{}
	for range 100 {
		got := Backoff(time.Second, time.Minute, 5000)
		if seen[got] = true; got > time.Minute || got < 48*time.Second {
			t.Fatalf("Backoff = %v, want 48s to 1m", got)
		}
	}
	if len(seen) < 50 {
		t.Errorf("only %d distinct delays in 100", len(seen))
	}
}
