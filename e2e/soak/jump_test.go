//go:build linux && amd64

package soak

import (
	"fmt"
	"testing"
	"time"

	"kalo/actors/session"
	"kalo/e2e/harness"
)

func TestJumpsOfTheWallClockLoseAndRepeatNothing(t *testing.T) {
	program, err := shiftable()
	check(t, err)
	w := newWorld(t, program)
	w.clock.set(time.Until(time.Now().Truncate(day).Add(day + 12*time.Hour))) // far from a firing
	w.Call("schedule.save", harness.Params{"task": harness.Params{
		"id": "daily", "kind": "watch", "schedule": "@daily", "timezone": "UTC", "script": "echo water the plants",
	}}, nil)
	w.Call("reminder.add", harness.Params{"text": "in 30 hours call the bank"}, nil)
	command := harness.Params{"session": "asks", "id": "once", "text": please("bash", harness.Params{"command": "echo ran >> effects.txt"})}
	w.Call("session.send", command, nil)
	if view := w.Settle("asks"); view.Status != session.StatusWaiting {
		t.Fatalf("the command needs no approval: %+v", view)
	}
	w.pass(time.Minute)

	// The last jump comes to where the first did, so all that was due falls due again.
	for n, jump := range []time.Duration{3 * day, -5 * day, 5 * day} {
		w.clock.set(jump)
		w.await("what was due", func() bool { return w.notified("call the bank") > 0 && w.notified("water the plants") > 0 })
		w.Call("session.send", command, nil)
		w.chat("old", "Are you there?")
		for _, p := range w.phones {
			w.text(p, fmt.Sprint("Jump", n))
		}
		headline, errand := w.publish(), fmt.Sprintf("Errand %d.", n)
		w.Call("reminder.add", harness.Params{"text": "in 1 minute " + errand}, nil)
		w.pass(time.Minute)
		w.await("a new headline and a new reminder", func() bool { return w.notified(headline) > 0 && w.notified(errand) > 0 })
	}

	if view := w.Approve("asks"); view.Status != session.StatusIdle {
		t.Errorf("the repeated message began another turn: %+v", view)
	}
	w.pass(time.Minute)
	if effects := harness.ReadFile(t, w.InProject("effects.txt")); effects != "ran\n" {
		t.Errorf("the command left %q", effects)
	}
	if reminded, fired := w.notified("call the bank"), w.notified("water the plants"); reminded != 1 || fired != 1 {
		t.Errorf("the reminder came %d times and the schedule %d; want each once", reminded, fired)
	}
}
