package memory

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"kalo/actors"
	"kalo/actors/session"
	"kalo/internal/clip"
	"kalo/internal/fold"
	"kalo/internal/usage"
)

const (
	// complexCalls is how many tool calls, since a session's last reflection, bring on the next.
	complexCalls = 5
	maxTallies   = 200
	maxWait      = time.Minute
)

// task asks for a reflection, or tells of a turn that may add up to one.
type task struct {
	Session string `json:"session"`
	Leaf    string `json:"leaf,omitempty"` // the last entry to look at
	Model   string `json:"model,omitempty"`
	Calls   int    `json:"calls,omitempty"`
	// Corrected is set if the user said that the model was wrong.
	Corrected bool `json:"corrected,omitempty"`
	// Asked is the id of the command that waits for the outcome.
	Asked       string `json:"asked,omitempty"`
	Consolidate bool   `json:"consolidate,omitempty"`
}

// again is the timer after a provider's passing failure.
type again struct{}

// Reflection is the outcome of one reflection or consolidation.
type Reflection struct {
	Session string `json:"session"`
	Asked   string `json:"asked,omitempty"` // the id of the command that asked for it
	Text    string `json:"text"`
	Failed  bool   `json:"failed,omitempty"`
}

// tally is a session's progress towards its next reflection.
type tally struct {
	Calls int       `json:"calls,omitempty"`
	After string    `json:"after,omitempty"` // the last entry that has been reflected on
	Seen  time.Time `json:"seen"`
}

// reflector is the actor. It takes one task at a time, so that each sees what the last has saved.
type reflector struct {
	svc *Service

	Tallies  map[string]tally `json:"tallies,omitempty"`
	Task     *task            `json:"task,omitempty"`
	Attempts int              `json:"attempts,omitempty"`
}

// Observe tells the actor of a turn that brings a reflection nearer. Scripts and
// schedules do not count: nobody is there, and they say the same each time.
func (v *Service) Observe(s *actors.Step, past session.Retrospect) {
	t := task{Session: past.Session, Leaf: past.Leaf, Model: past.Model, Calls: past.Calls, Corrected: corrects(past.Text)}
	if (t.Calls > 0 || t.Corrected) && !past.Unattended && past.ReplyTo.Kind() != "schedule" && v.reflects() {
		s.Queue(self, t)
	}
}

func (v *Service) reflects() bool {
	settings, err := v.sessions.Config.Settings()
	return err == nil && settings.Reflect
}

// corrects looks only at the start of a message; further down, the words are those of what was pasted.
func corrects(text string) bool {
	text = fold.String(clip.Head(text, 2000))
	return slices.ContainsFunc([]string{
		"不对", "错了", "搞错", "不是这样", "不应该", "不该", "重来", "别这样", "不是这个", "写错",
		"wrong", "incorrect", "not what", "should have", "instead",
	}, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// Status implements actors.Worker.
func (r *reflector) Status() string {
	if r.Task != nil {
		return "reflecting"
	}
	return ""
}

// Handle implements actors.Actor.
func (r *reflector) Handle(s *actors.Step, msg actors.Message) error {
	switch m := msg.(type) {
	case task:
		r.consider(s, m)
	case again:
		r.study(s)
	case studied:
		r.studied(s, m)
	case kept:
		if !r.Task.Consolidate {
			r.Tallies[r.Task.Session] = tally{After: r.Task.Leaf, Seen: s.Now()}
		}
		r.end(s, m.Text, false)
	case actors.EffectFailed:
		r.end(s, m.Reason, true)
	case actors.DeadLetter:
		r.end(s, m.Reason, true)
	default:
		return fmt.Errorf("unexpected message %T", msg)
	}
	return nil
}

func (r *reflector) consider(s *actors.Step, t task) {
	if r.Tallies == nil {
		r.Tallies = map[string]tally{}
	}
	count := r.Tallies[t.Session]
	count.Calls, count.Seen = count.Calls+t.Calls, s.Now()
	if r.Tallies[t.Session] = count; len(r.Tallies) > maxTallies {
		delete(r.Tallies, slices.MinFunc(slices.Collect(maps.Keys(r.Tallies)), func(a, b string) int { return r.Tallies[a].Seen.Compare(r.Tallies[b].Seen) }))
	}
	if t.Asked != "" || t.Corrected || count.Calls >= complexCalls {
		r.Task, r.Attempts = &t, 0
		r.study(s)
	}
}

func (r *reflector) study(s *actors.Step) {
	r.Attempts++
	e := study{task: *r.Task}
	if e.Asked == "" { // one who asks wants it all looked at again
		e.After = r.Tallies[e.Session].After
	}
	s.Start(e)
}

func (r *reflector) studied(s *actors.Step, m studied) {
	if m.Spent.Calls > 0 {
		record := usage.Record{ID: session.NewID(), Time: s.Now(), Session: r.Task.Session, Model: m.Model, Source: "reflection", Spent: m.Spent}
		s.Append(usage.File(r.svc.sessions.Today()), record.Line())
	}
	settings, _ := r.svc.sessions.Config.Settings() // the next attempt reports a broken file
	switch {
	case m.Failure == "":
		s.Start(keep{m.Proposals, m.Refused})
	case m.Transient && r.Attempts < settings.Retry.Attempts && m.RetryAfter <= maxWait:
		s.After(max(m.RetryAfter, actors.Backoff(settings.Retry.Delay, maxWait, r.Attempts)), again{})
	default:
		r.end(s, m.Failure, true)
	}
}

// end reports the outcome. After a failure the tally stands, so the session's next task tries again.
func (r *reflector) end(s *actors.Step, text string, failed bool) {
	t := r.Task
	if t == nil {
		return
	}
	what := "Reflection"
	if t.Consolidate {
		what = "Consolidation"
	}
	if failed {
		what += " failed"
	}
	text = r.svc.sessions.Tools.Mask(what + ": " + text)
	s.Cancel(study{}, keep{}, again{})
	s.Emit(EventReflected, Reflection{t.Session, t.Asked, text, failed})
	if t.Asked == "" {
		s.Send(session.PathOf(t.Session), session.Remark{Text: text})
	}
	r.Task = nil
}
