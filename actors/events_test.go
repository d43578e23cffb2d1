package actors

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"kalo/internal/fault"
	"kalo/internal/rpc"
)

var emitting = acts{"emit": func(p *puppet, s *Step) { s.Emit("said", len(p.Heard)) }}

func summarise(events []rpc.Event) (text string) {
	for _, e := range events {
		text += fmt.Sprintf("%d:%s ", e.Seq, e.Type)
	}
	return text
}

func TestEventsHaveOneSequenceAcrossActorsAndRestarts(t *testing.T) {
	inWorld(t, emitting, func(t *testing.T, w *world) {
		w.tell("emit")
		w.must(w.Queue("puppet/b", "", order{"emit"}))
		w.crash()
		fromNow, err := w.Subscribe(rpc.Subscription{})
		w.must(err)
		w.tell("emit")

		for want, stream := range map[string]rpc.Stream{
			"1:said 2:said 3:said ": w.subscribe(0, ""),
			"2:said 3:said ":        w.subscribe(1, ""),
			"1:said 3:said ":        w.subscribe(0, "puppet/a"),
			"3:said ":               fromNow,
		} {
			if events, err := w.drain(stream); summarise(events) != want || err != nil {
				t.Errorf("got %s(%v), want %s", summarise(events), err, want)
			}
		}
	})
}

func TestLiveEventsKeepTheirPlaceAndAreNotStored(t *testing.T) {
	inWorld(t, emitting, func(t *testing.T, w *world) {
		connected := w.subscribe(0, "")
		w.tell("emit")
		w.Publish("puppet/a", "live", nil)
		w.tell("emit")
		if events, _ := w.drain(connected); summarise(events) != "1:said 0:live 2:said " {
			t.Errorf("a connected client got %s", summarise(events))
		}
		if events, _ := w.drain(w.subscribe(0, "")); summarise(events) != "1:said 2:said " {
			t.Errorf("a later client got %s", summarise(events))
		}
	})
}

func TestASlowClientIsToldOfLiveEventsThatItMissed(t *testing.T) {
	inWorld(t, emitting, func(t *testing.T, w *world) {
		slow := w.subscribe(0, "")
		w.tell("emit")
		for range maxLiveBacklog + 1 {
			w.Publish("puppet/a", "live", nil)
		}
		if events, _ := w.drain(slow); summarise(events) != "1:said 0:events.gap 0:live " {
			t.Errorf("got %d events, starting %.60s", len(events), summarise(events))
		}
	})
}

func TestACursorOutsideTheLogIsTooOld(t *testing.T) {
	inWorld(t, emitting, func(t *testing.T, w *world) {
		stalled := w.subscribe(0, "")
		w.tell("emit", "emit", "emit")
		w.skew.Store(int64(retention))
		time.Sleep(trimEvery + time.Second)

		if _, err := w.drain(stalled); !errors.Is(err, fault.TooOld) {
			t.Errorf("a stalled client got %v", err)
		}
		for _, after := range []uint64{1, 99} {
			if _, err := w.Subscribe(rpc.Subscription{After: &after}); !errors.Is(err, fault.TooOld) {
				t.Errorf("subscribing after %d gave %v", after, err)
			}
		}
		w.crash()
		w.tell("emit")
		if events, _ := w.drain(w.subscribe(3, "")); summarise(events) != "4:said " {
			t.Errorf("after the trim: %s", summarise(events))
		}
	})
}
