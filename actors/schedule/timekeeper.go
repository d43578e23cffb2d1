package schedule

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"kalo/actors"
	"kalo/actors/session"
	"kalo/internal/fault"
)

const (
	// lateAfter is beyond any delay of a timer on a machine that is awake.
	lateAfter = 30 * time.Second

	maxScriptBackoff = time.Hour
	maxAgentBackoff  = 6 * time.Hour
)

type (
	// revised says that the file may have changed.
	revised struct{}
	due     struct{}
	// trigger asks for a run outside the timetable.
	trigger struct {
		Cause string `json:"cause"`
		Body  []byte `json:"body,omitempty"`
	}
	// halt stops the run called ID.
	halt struct {
		ID string `json:"id"`
	}
)

// timekeeper is the actor of one task. It keeps no copy of the task, so an
// edit made while Kalo was down counts before an overdue timer does.
type timekeeper struct {
	svc *Service
	id  string

	// Timing is the cron expression and zone that Since belongs to.
	Timing string `json:"timing"`
	// Since is the time up to which every firing has been run or skipped.
	Since time.Time `json:"since"`
	// CatchUp is the turn that a late run has been given.
	CatchUp time.Time `json:"catchUp,omitzero"`
	// Blocked holds triggers back until the file is mended.
	Blocked  bool   `json:"blocked,omitempty"`
	Revision string `json:"revision"`

	Current *run    `json:"current,omitempty"`
	Last    *Firing `json:"last,omitempty"`
	// Noisy is when the latest run that alerted or failed began.
	Noisy    time.Time `json:"noisy,omitzero"`
	Failures int       `json:"failures,omitempty"` // in a row
}

// Status implements actors.Worker.
func (k *timekeeper) Status() string {
	switch {
	case k.Current != nil && k.Current.Waiting:
		return "waiting"
	case k.Current != nil:
		return "running"
	case k.Blocked:
		return "blocked"
	default:
		return ""
	}
}

// Handle implements actors.Actor.
func (k *timekeeper) Handle(s *actors.Step, msg actors.Message) error {
	switch m := msg.(type) {
	case revised, due:
		k.review(s)
	case trigger:
		k.triggered(s, m)
	case halt:
		if k.running(m.ID) {
			k.abort(s, outcome{Result: resultStopped})
		}
	case outcome:
		k.end(s, m)
	case prompted:
		k.wind(s)
	case tick:
		k.tick(s)
	case session.TurnEnded:
		if k.running(m.ID) {
			k.end(s, outcomeOf(m))
		}
	case recorded:
		k.Current = nil
		s.Emit(EventEnded, k.Last)
		k.review(s)
	case actors.EffectFailed:
		if m.Interrupted {
			k.trouble(s, outcome{resultInterrupted, "Kalo stopped while the script ran, so its outcome is unknown. It was not run again."})
		} else {
			k.trouble(s, outcome{resultError, m.Reason})
		}
	case actors.DeadLetter:
		k.trouble(s, outcome{resultError, "Kalo failed while handling this run: " + m.Reason})
		s.After(time.Hour, due{}) // the letter may have been the timer's
	default:
		return fmt.Errorf("unexpected message %T", msg)
	}
	return nil
}

// trouble gives the run its outcome or, if it has one already, gives up recording it.
func (k *timekeeper) trouble(s *actors.Step, o outcome) {
	if k.Current != nil && k.Current.Result == "" {
		k.abort(s, o)
		return
	}
	slog.Error("record a scheduled run", "schedule", k.id, "reason", o.Output)
	if k.Current != nil {
		s.Send(s.Self(), recorded{})
	}
}

// review starts the task if it is due, and sets the timer for its next firing.
func (k *timekeeper) review(s *actors.Step) {
	e, err := k.svc.file.runnable(k.id)
	if errors.Is(err, fault.NotFound) {
		k.cancel(s)
		s.Finish()
		return
	}
	if k.Blocked = err != nil; k.Blocked {
		s.After(time.Minute, due{}) // it may be mended before the watch has seen it broken
		return
	}
	now := s.Now().Round(0) // the monotonic clock stands still during sleep
	k.adopt(e, now)
	next := k.next(e.Schedule)
	switch {
	case next.IsZero() || next.After(now):
		k.CatchUp = time.Time{}
	case now.Sub(next) < lateAfter && k.CatchUp.IsZero():
		if k.Since = now; k.Current == nil {
			k.begin(s, e.Schedule, trigger{Cause: causeTime})
		}
	case k.Current != nil:
		return // it is made up for when this run ends
	case k.awaitTurn(now):
		s.At(k.CatchUp, due{})
		return
	default:
		k.Since, k.CatchUp = now, time.Time{}
		k.begin(s, e.Schedule, trigger{Cause: causeMissed})
	}
	if next = k.next(e.Schedule); next.IsZero() {
		s.Cancel(due{})
	} else {
		s.At(next, due{})
	}
}

// awaitTurn reports whether a late run must wait for others that were late before it.
func (k *timekeeper) awaitTurn(now time.Time) bool {
	if now.Sub(k.CatchUp) > lateAfter {
		k.CatchUp = now.Add(k.svc.catchUps.ReserveN(now, 1).DelayFrom(now))
	}
	return k.CatchUp.After(now)
}

// adopt brings the state in line with the task as it now reads.
func (k *timekeeper) adopt(e entry, now time.Time) {
	timing := fmt.Sprint(e.Cron, " ", k.svc.zoneOf(e.Schedule), " ", e.enabled())
	switch {
	case k.Timing == "":
		k.Since = now
		for _, f := range k.svc.historyOf(e) {
			k.remember(f)
		}
		if k.Last != nil && k.Last.Started.Before(now) {
			k.Since = k.Last.Started
		}
	case k.Timing != timing:
		k.Since, k.Failures = now, 0
	case k.Revision != e.revision && k.Failures > 0:
		k.Since, k.Failures = now, 0 // the edit may be the cure, so the backoff ends
	}
	k.Timing, k.Revision = timing, e.revision
}

// remember takes account of a run that has ended.
func (k *timekeeper) remember(f Firing) {
	k.Last = &f
	switch f.Result {
	case resultOK:
		k.Failures = 0
	case resultAlerted:
		k.Noisy, k.Failures = f.Started, 0
	case resultError:
		k.Noisy = f.Started
		k.Failures++
	}
}

// next returns the first firing that is not yet accounted for, or the zero time.
func (k *timekeeper) next(t Schedule) time.Time {
	cron, err := parseCron(t.Cron, k.svc.zoneOf(t))
	if err != nil || !t.enabled() {
		return time.Time{} // in a checked task, only manual does not parse
	}
	// Counting from the minute lets a daily task with a day's cooldown run daily.
	rested := k.Noisy.Truncate(time.Minute).Add(k.rest(t) - time.Nanosecond)
	if rested.After(k.Since) {
		return cron.Next(rested)
	}
	return cron.Next(k.Since)
}

// rest is how long after an alert or a failure the task's firings are skipped.
func (k *timekeeper) rest(t Schedule) time.Duration {
	cooldown := time.Duration(t.CooldownMin * float64(time.Minute))
	limit := maxScriptBackoff
	if t.Kind == kindAgent {
		limit = maxAgentBackoff
	}
	// No jitter: the timetable already spreads tasks, and the page shows this time.
	backoff := time.Minute << min(k.Failures, 16) / 2
	return max(cooldown, min(backoff, limit))
}

func (k *timekeeper) triggered(s *actors.Step, m trigger) {
	e, err := k.svc.file.runnable(k.id)
	switch {
	case errors.Is(err, fault.NotFound):
		s.Finish()
	case err != nil:
		s.Queue(s.Self(), m)
		k.review(s)
	case m.Cause == causeWebhook && !e.enabled():
		// Pausing a task must end its backlog too.
	default:
		k.adopt(e, s.Now().Round(0))
		k.begin(s, e.Schedule, m)
	}
}
