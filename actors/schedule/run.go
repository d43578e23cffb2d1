package schedule

import (
	"fmt"
	"time"

	"kalo/actors"
	"kalo/actors/session"
	"kalo/internal/clip"
	"kalo/internal/toolspec"
)

// Why a task ran.
const (
	causeTime    = "time"
	causeMissed  = "missed"
	causeManual  = "manual"
	causeWebhook = "webhook"
)

// How a run ended.
const (
	resultOK          = "ok"
	resultAlerted     = "alerted"
	resultError       = "error"
	resultInterrupted = "interrupted"
	resultStopped     = "stopped"
)

const (
	maxAnswerBytes = 16_000 // in a notification
	maxOutputRunes = 1500   // of a script's alert, and of any run in the history
)

// Firing is one run of a task.
type Firing struct {
	ID      string    `json:"id"`
	Cause   string    `json:"cause"` // time, missed, manual or webhook
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	Result  string    `json:"result,omitempty"` // ok, alerted, error, interrupted or stopped; empty while it runs
	Output  string    `json:"output,omitempty"`
	Session string    `json:"session,omitempty"` // of an agent task, while that is kept
}

// run is the firing in hand, until it is in the history.
type run struct {
	Firing
	Title string `json:"title"`
	// An agent task may work for Timeout, has Left of it, and was last looked at Tick ago.
	Timeout time.Duration `json:"timeout,omitempty"`
	Left    time.Duration `json:"left,omitempty"`
	Tick    time.Duration `json:"tick,omitempty"`
	Waiting bool          `json:"waiting,omitempty"` // for the user
}

type outcome struct {
	Result string `json:"result"`
	Output string `json:"output,omitempty"`
}

func (k *timekeeper) running(id string) bool {
	return k.Current != nil && k.Current.ID == id && k.Current.Result == ""
}

func (k *timekeeper) begin(s *actors.Step, t Schedule, why trigger) {
	k.Current = &run{Firing: Firing{ID: session.NewID(), Cause: why.Cause, Started: s.Now().Round(0)}, Title: t.title()}
	t.Cwd = k.svc.folderOf(t)
	if t.Kind == kindWatch {
		s.Start(runScript{t, why})
	} else {
		k.startAgent(s, t, why)
	}
	s.Emit(EventStarted, k.Current.Firing)
}

// cancel ends whatever works for the current run.
func (k *timekeeper) cancel(s *actors.Step) {
	s.Cancel(runScript{}, promptSession{}, tick{})
	if r := k.Current; r != nil && r.Session != "" && r.Result == "" {
		s.Send(session.PathOf(r.Session), session.Stop{ID: r.ID})
	}
}

func (k *timekeeper) abort(s *actors.Step, o outcome) {
	k.cancel(s)
	k.end(s, o)
}

// end fixes the run's outcome, and tells the user in the same commit.
func (k *timekeeper) end(s *actors.Step, o outcome) {
	s.Cancel(promptSession{}, tick{})
	r, text := k.Current, k.svc.Mask(o.Output)
	r.Ended, r.Result, r.Output, r.Waiting = s.Now().Round(0), o.Result, shorten(text), false
	k.remember(r.Firing)
	if title, ok := k.headline(); ok {
		s.Notify(actors.Notification{Title: title, Text: toolspec.Clip(text, maxAnswerBytes), Session: r.Session})
	}
	s.Start(recordRun{k.id, r.Firing})
}

// headline returns the title of the notification that the ended run deserves, if any.
func (k *timekeeper) headline() (string, bool) {
	switch r := k.Current; {
	case r.Result == resultAlerted:
		return r.Title, true
	case r.Result == resultInterrupted:
		return r.Title + " was interrupted", true
	case r.Result != resultError:
		return "", false
	case k.Failures == 1:
		return r.Title + " failed", true
	default:
		worthTelling := 4 // then 16, 64 and so on
		for worthTelling < k.Failures {
			worthTelling *= 4
		}
		return fmt.Sprintf("%s failed %d times in a row", r.Title, k.Failures), k.Failures == worthTelling
	}
}

func shorten(text string) string { return clip.Runes(text, maxOutputRunes-1) }
