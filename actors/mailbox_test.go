package actors

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"kalo/internal/fault"
)

var busyAndFree = acts{
	"busy": func(p *puppet, _ *Step) { p.Busy = "running" },
	"free": func(p *puppet, _ *Step) { p.Busy = "" },
}

func TestWorkWaitsForABusyActorAndControlDoesNot(t *testing.T) {
	inWorld(t, busyAndFree, func(t *testing.T, w *world) {
		w.tell("busy", "one", "two")
		w.must(w.Send("puppet/a", order{"urgent"}))
		w.wantHeard("puppet/a", "busy", "urgent")
		if info := w.info("puppet/a"); info.Status != "running" || info.Mailbox != 2 {
			t.Errorf("info = %+v, want running with 2 waiting", info)
		}

		w.crash()
		w.must(w.Send("puppet/a", order{"free"}))
		w.wantHeard("puppet/a", "busy", "urgent", "free", "one", "two")
	})
}

func TestAFullWorkLaneRefusesOnlyOutsideWork(t *testing.T) {
	script := acts{"busy": busyAndFree["busy"], "free": busyAndFree["free"], "more": func(_ *puppet, s *Step) { s.Queue(s.Self(), order{"own"}) }}
	inWorld(t, script, func(t *testing.T, w *world) {
		w.tell("busy", "1", "2", "3")
		if err := w.Queue("puppet/a", "id", order{"4"}); !errors.Is(err, fault.MailboxFull) {
			t.Fatalf("got %v, want mailbox_full", err)
		}
		w.must(w.Interject("puppet/a", "", order{"more"}))
		w.must(w.Interject("puppet/a", "", order{"free"}))
		w.wantHeard("puppet/a", "busy", "more", "free", "1", "2", "3", "own")

		// A refused message was not seen, so its sender may try again.
		w.must(w.Queue("puppet/a", "id", order{"4"}))
		w.wantHeard("puppet/a", "busy", "more", "free", "1", "2", "3", "own", "4")
	})
}

func TestARepeatedIDIsDroppedForSevenDays(t *testing.T) {
	inWorld(t, nil, func(_ *testing.T, w *world) {
		w.must(w.Queue("puppet/a", "id", order{"first"}))
		w.must(w.Queue("puppet/b", "id", order{"elsewhere"}))
		w.crash()
		w.skew.Store(int64(retention - time.Hour))
		time.Sleep(trimEvery + time.Second)
		w.must(w.Queue("puppet/a", "id", order{"repeat"}))

		w.skew.Store(int64(retention))
		time.Sleep(trimEvery)
		w.must(w.Queue("puppet/a", "id", order{"a week on"}))
		w.wantHeard("puppet/a", "first", "a week on")
		w.wantHeard("puppet/b", "elsewhere")
	})
}

func TestRepeatsThatArriveTogetherAreOneMessage(t *testing.T) {
	inWorld(t, nil, func(t *testing.T, w *world) {
		var senders sync.WaitGroup
		for range 32 {
			senders.Go(func() {
				if err := w.Interject("puppet/a", "id", order{"once"}); err != nil {
					t.Error(err)
				}
			})
		}
		senders.Wait()
		w.wantHeard("puppet/a", "once")
	})
}

func TestAnIdleActorLeavesMemoryAndWakesWithItsState(t *testing.T) {
	inWorld(t, nil, func(t *testing.T, w *world) {
		w.tell("one")
		if got := w.info("puppet/a").Status; got != "idle" {
			t.Errorf("status = %s, want idle", got)
		}
		time.Sleep(defaultIdle + time.Second)
		if got := w.info("puppet/a").Status; got != "sleeping" {
			t.Errorf("status = %s, want sleeping", got)
		}
		w.tell("two")
		w.wantHeard("puppet/a", "one", "two")
	})
}

func TestMailThatArrivesAsAnActorFallsAsleepIsHandled(t *testing.T) {
	inWorld(t, nil, func(_ *testing.T, w *world) {
		var want []string
		for i := range 200 {
			want = append(want, fmt.Sprint(i))
			w.must(w.Queue("puppet/a", "", order{want[i]}))
			w.wantHeard("puppet/a", want...)
			time.Sleep(defaultIdle)
		}
	})
}

func TestEachSendersMessagesKeepTheirOrder(t *testing.T) {
	inWorld(t, nil, func(t *testing.T, w *world) {
		var senders sync.WaitGroup
		for sender := range 8 {
			senders.Go(func() {
				for n := range 25 {
					if err := w.Interject("puppet/a", "", order{fmt.Sprintf("%d-%d", sender, n)}); err != nil {
						t.Error(err)
					}
				}
			})
		}
		senders.Wait()
		w.crash()

		var p puppet
		_, err := w.Inspect("puppet/a", &p)
		w.must(err)
		var next [8]int
		for _, heard := range p.Heard {
			sender := heard[0] - '0'
			if want := fmt.Sprintf("%d-%d", sender, next[sender]); heard != want {
				t.Fatalf("heard %s, want %s", heard, want)
			}
			next[sender]++
		}
		if len(p.Heard) != 200 {
			t.Errorf("heard %d messages, want 200", len(p.Heard))
		}
	})
}

func TestFinishingRemovesAllThatAnActorOwns(t *testing.T) {
	script := acts{
		"parent": func(_ *puppet, s *Step) { s.Spawn("puppet/child", order{"child"}) },
		"child":  func(_ *puppet, s *Step) { s.Spawn("puppet/grandchild", order{"work"}) },
		"work":   func(_ *puppet, s *Step) { s.Start(repeatable{"slow"}); s.After(time.Hour, alarm{}) },
		"finish": func(_ *puppet, s *Step) { s.Finish() },
		"late":   func(_ *puppet, s *Step) { s.Send("puppet/child", order{"hello"}) },
	}
	inWorld(t, script, func(t *testing.T, w *world) {
		w.tell("parent")
		w.crash()
		if got := w.OwnerOf("puppet/grandchild"); got != "puppet/child" {
			t.Errorf("the grandchild's owner is %q", got)
		}
		w.tell("finish")
		if n := len(w.tasks.running); n != 0 {
			t.Errorf("%d tasks still run", n)
		}
		if _, awake := w.awake.Load(Path("puppet/a")); awake {
			t.Error("the finished actor is still in memory")
		}
		if err := w.Send("puppet/a", order{"late"}); !errors.Is(err, fault.NotFound) {
			t.Errorf("sending to a finished actor gave %v", err)
		}

		w.tell("late")
		w.crash()
		w.wantHeard("puppet/a", "late")
		if infos, _ := w.List(""); len(infos) != 1 || len(w.runs()) != 2 {
			t.Errorf("actors = %+v, effects run = %v; want only the new puppet/a, and no third run", infos, w.runs())
		}
	})
}

func TestAStepOfADismissedActorCommitsNothing(t *testing.T) {
	midStep := make(chan chan struct{}, 1)
	script := acts{
		"parent":  func(_ *puppet, s *Step) { s.Spawn("puppet/child", order{"slow"}) },
		"dismiss": func(_ *puppet, s *Step) { s.Dismiss() },
		"slow": func(_ *puppet, s *Step) {
			goOn := make(chan struct{})
			midStep <- goOn
			<-goOn
			s.Send(s.Owner(), order{"from beyond"})
		},
	}
	inWorld(t, script, func(t *testing.T, w *world) {
		w.tell("parent", "dismiss")
		close(<-midStep)
		w.wantHeard("puppet/a", "parent", "dismiss")
		if info := w.info("puppet/child"); info.Path != "" {
			t.Errorf("the child came back: %+v", info)
		}

		// Nor does it commit into a new actor at the same path.
		w.tell("parent", "dismiss")
		w.must(w.Queue("puppet/child", "", order{"reborn"}))
		close(<-midStep)
		w.wantHeard("puppet/child", "reborn")
	})
}

func TestMailThatArrivesAsAnActorFinishesGivesItASecondLook(t *testing.T) {
	looks := 0
	script := acts{"finish": func(p *puppet, s *Step) {
		if looks++; looks == 1 {
			p.w.must(p.w.Queue("puppet/a", "", order{"just in time"}))
			s.Finish()
		}
	}}
	inWorld(t, script, func(_ *testing.T, w *world) {
		w.tell("finish")
		w.wantHeard("puppet/a", "finish", "just in time")
	})
}
