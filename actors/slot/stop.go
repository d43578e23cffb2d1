package slot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"kalo/actors/session"
	"kalo/internal/command"
	"kalo/internal/fault"
)

func (c *Core) stop(ctx context.Context, in command.Invocation) (command.Reply, error) {
	if in.Args == "" {
		return c.stopOwn(ctx, in.Session)
	}
	all, unlisted := c.running(ctx)
	if !strings.EqualFold(in.Args, "all") && in.Args != "全部" {
		one, err := pick(all, strings.Trim(in.Args, "`#"))
		if err != nil {
			return command.Reply{}, errors.Join(err, unlisted)
		}
		all, unlisted = []Work{one}, nil
	}
	lines := make([]string, len(all))
	var stopping sync.WaitGroup // each may take seconds to end
	for i, work := range all {
		stopping.Go(func() {
			lines[i] = fmt.Sprintf("Stopped %v.", work)
			if err := work.stop(ctx, work.ID); err != nil {
				lines[i] = fmt.Sprintf("Could not stop %v: %v", work, err)
			}
		})
	}
	stopping.Wait()
	if unlisted != nil {
		lines = append(lines, fmt.Sprintf("Not everything could be listed: %v", unlisted))
	}
	return command.Reply{Text: cmp.Or(strings.Join(lines, "\n\n"), "Nothing is running.")}, nil
}

// stopOwn only names the other work, which was started to outlive the turn.
func (c *Core) stopOwn(ctx context.Context, id string) (command.Reply, error) {
	text := "Stopped."
	if view, err := c.Sessions.Get(id, 0); errors.Is(err, fault.NotFound) || view.Status == session.StatusIdle {
		text = "Nothing is running in this session."
	} else if err := c.Sessions.Stop(id); err != nil {
		return command.Reply{}, err
	}
	return command.Reply{Text: strings.TrimSpace(text + "\n\n" + c.otherWork(ctx, id))}, nil
}

// pick returns the one work whose id is, or else starts with, what was typed.
// Its kind may come first, as two kinds can share an id.
func pick(all []Work, typed string) (Work, error) {
	var exact, begun []Work
	for _, w := range all {
		switch id := strings.TrimPrefix(typed, w.Kind+" "); {
		case w.ID == id:
			exact = append(exact, w)
		case id != "" && strings.HasPrefix(w.ID, id):
			begun = append(begun, w)
		}
	}
	if len(exact) == 0 {
		exact = begun
	}
	switch len(exact) {
	case 0:
		return Work{}, fault.NotFound.Errorf("nothing called %.80q is running; /status lists what is", typed)
	case 1:
		return exact[0], nil
	default:
		return Work{}, fault.Invalid.Errorf("%d things match %q; name one in full, as in /stop %s %s", len(exact), typed, exact[0].Kind, exact[0].ID)
	}
}
