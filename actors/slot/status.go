package slot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"kalo/actors/session"
	"kalo/internal/command"
	"kalo/internal/fault"
)

func (c *Core) status(ctx context.Context, in command.Invocation) (command.Reply, error) {
	view, err := c.Sessions.Get(in.Session, 0)
	text := "There is no conversation here yet."
	if err == nil {
		text = describe(view)
	} else if !errors.Is(err, fault.NotFound) {
		return command.Reply{}, err
	}
	return command.Reply{Text: text + "\n\n" + cmp.Or(c.otherWork(ctx, in.Session), "Nothing else is running.")}, nil
}

func describe(view session.View) string {
	lines := []string{fmt.Sprintf("Session %s is %s.\n", command.Code(view.ID), view.Status)}
	add := func(name, value string) {
		if value != "" {
			lines = append(lines, "- "+name+": "+excerpt(value))
		}
	}
	add("Title", view.Title)
	add("Workspace", view.Workspace)
	add("Model", view.Model)
	add("Mode", view.Mode)
	add("Goal", view.Goal)
	for _, todo := range view.Todos {
		if todo.Status == "doing" {
			add("Doing", todo.Text)
		}
	}
	if a := view.Approval; a != nil {
		add("Waiting for you", cmp.Or(a.Question, a.Tool+" "+string(a.Arguments)))
	}
	if view.Retry != nil {
		add("Trying again after", view.Retry.Reason)
	}
	if view.Error != nil {
		add("Last failure", *view.Error)
	}
	if n := len(view.Queued); n > 0 {
		lines = append(lines, fmt.Sprintf("- Queued messages: %d", n))
	}
	return strings.Join(lines, "\n")
}
