package eval

import (
	"context"
	"errors"
	"fmt"
	"os"

	"kalo/actors/session"
	"kalo/actors/slot/follow"
	"kalo/actors/tool"
	"kalo/internal/toolspec"
)

func (c Case) validateTask() error {
	if len(c.Expect)+len(c.Judge) > 0 {
		return errors.New("a task has expect and judge inside each of its checks")
	}
	if len(c.Checks) == 0 {
		return errors.New("the task has no checks, so doing nothing would pass")
	}
	for _, name := range c.Unchanged {
		if _, ok := c.Files[name]; !ok {
			return fmt.Errorf("unchanged names %q, which is not in files", name)
		}
	}
	for i, check := range c.Checks {
		if err := check.validate(); err != nil {
			return fmt.Errorf("check %d: %w", i+1, err)
		}
	}
	return nil
}

func (r *Runner) task(ctx context.Context, c Case, workspace *os.Root, result *Result) error {
	if r.Unconfined != nil {
		return r.Unconfined
	}
	err := r.turn(ctx, c, workspace.Name(), result, follow.Hooks{Changed: func(view session.View) {
		if view.Approval != nil {
			params := session.ApproveParams{Ref: session.Ref{Session: view.ID}, Decision: decide(*view.Approval)}
			_ = r.Client.Call(ctx, "session.approve", params, nil) // it fails only if the turn has moved on
		}
	}})
	if err != nil {
		return err
	}
	fields := result.Verdict.Fields
	for _, name := range c.Unchanged {
		verdict := passed
		if content, err := readFile(workspace, name); err != nil {
			verdict = err.Error()
		} else if content != c.Files[name] {
			verdict = "it was changed"
		}
		fields["unchanged "+name] = verdict
	}
	if err := writeFiles(workspace, c.Hidden); err != nil {
		return err
	}
	for i, check := range c.Checks {
		fields[fmt.Sprintf("check %d: %v", i+1, check)] = r.check(ctx, check, workspace)
	}
	return context.Cause(ctx)
}

// decide allows only what the sandbox holds in. An MCP server, for one, runs outside it.
func decide(a tool.Approval) tool.Decision {
	decision := tool.Decision{Approval: a.ID}
	switch {
	case a.Question != "":
		decision.Reason = "Nobody can answer; decide for yourself."
	case a.Risk.Network:
		decision.Reason = "This task must be done without the network."
	case a.Risk.Extends, a.Risk.Class != toolspec.Edit && a.Tool != "bash":
		decision.Reason = "This task must be done with the file tools and bash."
	default:
		decision.Allow = true
	}
	return decision
}
