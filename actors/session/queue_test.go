package session

import (
	"fmt"
	"testing"

	"kalo/actors"
	"kalo/actors/tool"
)

// holdAt pauses the session as it takes up a prompt, until the result is called.
func (r *rig) holdAt(p Prompt) (goOn func()) {
	held, released := make(chan struct{}), make(chan struct{})
	r.sabotage.Store(new(func(msg actors.Message) {
		if got, ok := msg.(Prompt); ok && got.ID == p.ID {
			close(held)
			<-released
		}
	}))
	r.must(r.Send("s", p, Delivery{}))
	<-held
	return func() { close(released) }
}

func TestAStopThatComesEarlyOrLateEndsOnlyItsOwnMessage(t *testing.T) {
	r := newRig(t, obey)
	r.must(r.System.Interject(PathOf("s"), "", Stop{"early"}))
	r.must(r.Send("s", Prompt{ID: "early", Text: "hello"}, Delivery{}))
	wantEnd(t, r.outcome("early"), Stopped, "")

	next := r.send(`!bash {"command":"make"}`)
	approval := r.approval()
	r.must(r.System.Send(PathOf("s"), Stop{"early"}))
	r.must(r.Approve("s", tool.Decision{Approval: approval.ID, Allow: true}))
	wantEnd(t, r.outcome(next), Answered, "ran make")
}

func TestNewsForAMissingSessionTakesNoOtherMessageWithIt(t *testing.T) {
	r := newRig(t, obey)
	goOn := r.holdAt(Prompt{ID: "news", Text: "a job has ended", News: "job"})
	id := r.send("hello")
	goOn()
	wantEnd(t, r.outcome(id), Answered, "heard: hello")
	r.wantLines("user: hello", "assistant: heard: hello")
}

func TestSteeringPastItsLimitIsQueued(t *testing.T) {
	r := newRig(t, obey)
	r.send(`!bash {"command":"make"}`)
	r.approval()
	for i := range maxSteering + 2 {
		r.must(r.Send("s", Prompt{ID: fmt.Sprint(i), Text: "more"}, Delivery{Steer: true}))
	}
	if n := len(r.glance("s").Work); n != 2 {
		t.Errorf("%d messages are in the work lane, want 2", n)
	}
}
