// Package reminder delivers the reminders in reminders/*.json, one actor each.
//
// It never calls a model. A reminder that came due while Kalo was away is
// delivered once, marked late. The notification is committed together with the
// note that it was sent, and the file follows, so a crash neither loses nor doubles one.
package reminder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"kalo/actors"
	"kalo/internal/fault"
	"kalo/internal/stamp"
	"kalo/internal/watch"
	"kalo/internal/when"
)

const (
	kindName = "reminder"

	lateAfter  = time.Minute
	retryDelay = time.Minute // after a file could not be read or written

	// EventChanged says that the list of reminders may have changed. It is live only, with no data.
	EventChanged = "reminder.changed"
)

// Service keeps the reminders.
type Service struct {
	System *actors.System
	Dir    string
	Zone   func() string // the name of the user's zone; empty is the system's
	// Serving is false in a command, which leaves its reminders to the next server.
	Serving bool

	mu sync.Mutex // held while a file is changed
}

// Kind returns the kind of actor that waits for a reminder.
func (v *Service) Kind() actors.Kind {
	return actors.Kind{
		Name:     kindName,
		New:      func(string) actors.Actor { return &alarm{} },
		Messages: actors.Names{"review": review{}, "checked": checked{}},
		Effects:  []actors.Effect{actors.Repeatable("check", v.check)},
	}
}

type (
	review struct{}
	// check moves the file past the time that was Sent, and reads it.
	check   struct{ Sent time.Time }
	checked struct {
		Gone         bool
		Due          time.Time // in the reminder's zone
		Text, Origin string
	}
)

// alarm reads its file before each decision, so it never acts on what the user has since changed.
type alarm struct {
	Sent time.Time `json:"sent,omitzero"` // the due time of the last notification
}

// Handle implements actors.Actor.
func (a *alarm) Handle(s *actors.Step, msg actors.Message) error {
	switch m := msg.(type) {
	case review:
		s.Start(check{a.Sent})
	case checked:
		switch {
		case m.Gone:
			s.Finish()
		case m.Due.After(s.Now()):
			s.At(m.Due, review{})
		default:
			a.Sent = m.Due
			s.Notify(m.notification(s.Now()))
			s.Start(check{a.Sent})
		}
	case actors.EffectFailed, actors.DeadLetter:
		s.After(retryDelay, review{})
	default:
		return fmt.Errorf("unexpected message %T", msg)
	}
	return nil
}

func (c checked) notification(now time.Time) actors.Notification {
	say := speaker(when.IsChinese(c.Text))
	n := actors.Notification{Title: say.of("Reminder", "提醒"), Text: c.Text, Session: c.Origin}
	if now.Sub(c.Due) > lateAfter {
		n.Title = say.of("Reminder (late)", "提醒（已延迟）")
		n.Text += fmt.Sprintf(say.of("\n(Late: this was due at %s.)", "\n（已延迟，原定 %s）"), c.Due.Format(wallLayout))
	}
	return n
}

func (v *Service) check(_ context.Context, run actors.Run, c check) (actors.Message, error) {
	defer v.changed()
	r, err := v.advance(run.Actor.ID(), c.Sent)
	if errors.Is(err, fault.NotFound) {
		return checked{Gone: true}, nil
	}
	return checked{Due: r.due, Text: r.Text, Origin: r.Session}, err
}

func (v *Service) changed() { v.System.Publish(kindName+"/", EventChanged, struct{}{}) }

// review has a reminder's actor look at its file.
func (v *Service) review(id string) error {
	if !v.Serving {
		return nil
	}
	return v.System.Interject(actors.Path(kindName+"/"+id), "", review{})
}

// Watch keeps the actors in line with the files, until stop is called.
func (v *Service) Watch() (stop func()) {
	var seen map[string]fs.FileInfo
	return watch.Files(func() {
		// A folder that cannot be read is among the Problems, and a store that fails ends the process.
		current, _ := v.versions()
		for id, now := range current {
			if !stamp.Same(seen[id], now) {
				_ = v.review(id)
			}
		}
		for id := range seen {
			if _, ok := current[id]; !ok {
				_ = v.review(id)
			}
		}
		seen = current
	}, v.Dir)
}
