package actors

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"kalo/persistence"
)

func starts(effect any) func(*puppet, *Step) { return func(_ *puppet, s *Step) { s.Start(effect) } }

func TestWhatACrashDoesToAnEffect(t *testing.T) {
	t.Run("a repeatable one starts again", func(t *testing.T) {
		inWorld(t, acts{"go": starts(repeatable{"read"})}, func(_ *testing.T, w *world) {
			w.tell("go")
			w.crash()
			close(w.release)
			w.wantHeard("puppet/a", "go", "result{read}")
		})
	})
	t.Run("a keyed one starts again with the same key, and the next has another", func(t *testing.T) {
		inWorld(t, acts{"go": starts(keyed{})}, func(t *testing.T, w *world) {
			w.tell("go")
			w.crash()
			w.tell("go")
			if keys := w.runs(); len(keys) != 3 || keys[0] != keys[1] || keys[1] == keys[2] {
				t.Errorf("keys = %v", keys)
			}
		})
	})
	t.Run("a once effect is reported as interrupted", func(t *testing.T) {
		inWorld(t, acts{"go": starts(once{})}, func(t *testing.T, w *world) {
			w.tell("go")
			w.crash()
			w.crash()
			w.wantHeard("puppet/a", "go", "EffectFailed{puppet.once interrupted by a restart of Kalo true}")
			if runs := w.runs(); len(runs) != 1 {
				t.Errorf("it ran %d times", len(runs))
			}
		})
	})
	t.Run("one that has finished does not start again", func(t *testing.T) {
		inWorld(t, acts{"go": starts(repeatable{"read"})}, func(t *testing.T, w *world) {
			close(w.release)
			w.tell("go")
			w.crash()
			if runs := w.runs(); len(runs) != 1 {
				t.Errorf("it ran %d times", len(runs))
			}
		})
	})
	t.Run("one that is running at five crashes is given up", func(t *testing.T) {
		inWorld(t, acts{"go": starts(repeatable{"deadly"})}, func(t *testing.T, w *world) {
			w.tell("go")
			for range 7 {
				w.crash()
			}
			w.wantHeard("puppet/a", "go", "EffectFailed{puppet.repeatable Kalo died each time that it tried this true}")
			if runs := w.runs(); len(runs) != maxAttempts {
				t.Errorf("it ran %d times", len(runs))
			}
		})
	})
}

func TestAnOrderlyShutdownCostsNoAttempt(t *testing.T) {
	inWorld(t, acts{"go": starts(repeatable{"long"})}, func(_ *testing.T, w *world) {
		w.tell("go")
		for range 2 * maxAttempts {
			w.stop()
			w.start()
		}
		close(w.release)
		w.wantHeard("puppet/a", "go", "result{long}")
	})
}

func TestAShutdownLetsAShortOnceEffectFinish(t *testing.T) {
	inWorld(t, acts{"go": starts(once{})}, func(_ *testing.T, w *world) {
		w.tell("go")
		time.AfterFunc(shutdownGrace/2, func() { close(w.release) })
		w.stop()
		w.start()
		w.wantHeard("puppet/a", "go", "result{once}")
	})
}

func TestAnEffectThatIgnoresItsContextDoesNotHoldUpAShutdown(t *testing.T) {
	inWorld(t, acts{"go": starts(repeatable{"deaf"})}, func(_ *testing.T, w *world) {
		w.tell("go")
		w.stop()
		close(w.release)
		synctest.Wait()
		w.start()
		w.wantHeard("puppet/a", "go", "result{deaf}")
	})
}

func TestAnEffectThatItsOwnStepCancelsNeverBegins(t *testing.T) {
	script := acts{
		"cancel": func(_ *puppet, s *Step) { s.Start(once{}); s.Cancel(once{}) },
		"finish": func(_ *puppet, s *Step) { s.Start(once{}); s.Finish() },
	}
	inWorld(t, script, func(t *testing.T, w *world) {
		w.tell("cancel", "finish")
		if runs := w.runs(); len(runs) != 0 {
			t.Errorf("effects run = %v", runs)
		}
	})
}

func TestAFailedEffectIsAMessageNotARestart(t *testing.T) {
	inWorld(t, acts{"p": starts(repeatable{"panic"}), "e": starts(repeatable{"error"})}, func(t *testing.T, w *world) {
		w.tell("p", "e")
		w.wantHeard("puppet/a", "p", "EffectFailed{puppet.repeatable panic: boom false}", "e", "EffectFailed{puppet.repeatable no luck false}")
		if n := w.info("puppet/a").Restarts; n != 0 {
			t.Errorf("restarts = %d", n)
		}
	})
}

func TestTheResultOfAnOldAttemptIsDropped(t *testing.T) {
	t.Run("when it was replaced", func(t *testing.T) {
		inWorld(t, acts{"old": starts(repeatable{"old"}), "new": starts(repeatable{"new"})}, func(_ *testing.T, w *world) {
			w.tell("old", "new")
			close(w.release)
			w.wantHeard("puppet/a", "old", "new", "result{new}")
		})
	})
	t.Run("when it was replaced with its result on the way to the store", func(t *testing.T) {
		inWorld(t, acts{"old": starts(repeatable{"old"}), "new": starts(repeatable{"new"})}, func(_ *testing.T, w *world) {
			w.tell("old")
			var old persistence.Task
			w.must(w.store.View(func(v persistence.View) { old = v.Tasks()[0] }))
			w.tell("new")
			w.must(w.commit(func(tx txn) error { tx.settle(old, w.encode(result{"old"})); return nil }))
			w.crash()
			close(w.release)
			w.wantHeard("puppet/a", "old", "new", "result{new}")
		})
	})
	t.Run("when it was cancelled with its result in the mailbox", func(t *testing.T) {
		script := acts{"go": starts(repeatable{"done"}), "cancel": func(p *puppet, s *Step) {
			close(p.w.release)
			time.Sleep(time.Second)
			s.Cancel(repeatable{})
		}}
		inWorld(t, script, func(t *testing.T, w *world) {
			w.tell("go", "cancel")
			if n := w.info("puppet/a").Mailbox; n != 2 {
				t.Fatalf("%d messages wait, want the order and the result", n)
			}
			time.Sleep(2 * time.Second)
			w.wantHeard("puppet/a", "go", "cancel")
		})
	})
}

func TestTimers(t *testing.T) {
	script := acts{
		"hour":   func(_ *puppet, s *Step) { s.After(time.Hour, alarm{"hour"}) },
		"day":    func(_ *puppet, s *Step) { s.After(24*time.Hour, alarm{"day"}) },
		"cancel": func(_ *puppet, s *Step) { s.Cancel(alarm{}) },
	}
	tests := []struct {
		name   string
		orders []string
		pass   func(*world)
		want   []string
	}{
		{"one does not fire early", []string{"hour"}, func(*world) { time.Sleep(59 * time.Minute) }, nil},
		{"one survives many crashes, and fires once", []string{"hour"}, func(w *world) {
			for range 8 {
				time.Sleep(10 * time.Minute)
				w.crash()
			}
		}, []string{"alarm{hour}"}},
		{"one that fell due under a closed lid fires soon after", []string{"day"}, func(w *world) {
			w.skew.Store(int64(25 * time.Hour))
			time.Sleep(clockCheck + time.Second)
		}, []string{"alarm{day}"}},
		{"a new one replaces the old", []string{"day", "hour"}, func(*world) { time.Sleep(25 * time.Hour) }, []string{"alarm{hour}"}},
		{"a cancelled one stays cancelled", []string{"hour", "cancel"}, func(w *world) { w.crash(); time.Sleep(2 * time.Hour) }, nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			inWorld(t, script, func(_ *testing.T, w *world) {
				w.tell(tt.orders...)
				tt.pass(w)
				w.wantHeard("puppet/a", slices.Concat(tt.orders, tt.want)...)
			})
		})
	}
}
