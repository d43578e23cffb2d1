package slot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kalo/actors/session"
	"kalo/internal/clip"
	"kalo/internal/command"
)

const (
	maxWorkRows   = 30
	maxLabelRunes = 80
)

// Worker is a feature that runs things outside any turn.
type Worker struct {
	// Running lists what has not ended.
	Running func(context.Context) ([]Work, error)
	Stop    func(ctx context.Context, id string) error
}

// Work is one thing that is under way.
type Work struct {
	Kind, ID, Label, Status string

	stop func(ctx context.Context, id string) error
}

func (w Work) String() string {
	text := w.Kind + " " + command.Code(w.ID)
	if w.Label != "" {
		text += " " + excerpt(w.Label)
	}
	return text
}

func excerpt(text string) string { return command.Code(clip.Runes(text, maxLabelRunes)) }

// running lists all the work that it can; one feature's failure hides no other's.
func (c *Core) running(ctx context.Context) (all []Work, err error) {
	sessions, err := c.Sessions.List()
	stopTurn := func(_ context.Context, id string) error { return c.Sessions.Stop(id) }
	for _, s := range sessions {
		if s.Status != session.StatusIdle {
			all = append(all, Work{"session", s.ID, s.Title, s.Status, stopTurn})
		}
	}
	for _, worker := range c.Workers {
		list, failure := worker.Running(ctx)
		err = errors.Join(err, failure)
		for _, work := range list {
			work.stop = worker.Stop
			all = append(all, work)
		}
	}
	return all, err
}

// otherWork lists all that is running but one session's turn, or is empty.
func (c *Core) otherWork(ctx context.Context, own string) (text string) {
	all, err := c.running(ctx)
	all = slices.DeleteFunc(all, func(w Work) bool { return w.Kind == "session" && w.ID == own })
	if len(all) > 0 {
		text = "Running elsewhere; `/stop ID` ends one, and `/stop all` every one:\n"
	}
	for i, work := range all {
		if i == maxWorkRows {
			text += fmt.Sprintf("\n- and %d more", len(all)-i)
			break
		}
		text += fmt.Sprintf("\n- %v: %s", work, work.Status)
	}
	if err != nil {
		text += fmt.Sprintf("\n\nNot everything could be listed: %v", err)
	}
	return strings.TrimSpace(text)
}
