package session

import (
	"context"
	"fmt"
	"time"

	"kalo/actors"
	"kalo/actors/tool"
	"kalo/internal/toolspec"
)

const (
	testTimeout = 10 * time.Minute
	// maxTestFailures is how often a turn is sent back to mend the tests.
	maxTestFailures = 3
	maxTestOutput   = 4000
)

// runTests runs the auto_test command of the user's settings, and answers with tested.
type runTests struct {
	Command    string     `json:"command"`
	Scope      tool.Scope `json:"scope"`
	Unconfined bool       `json:"unconfined,omitempty"`
}

type tested struct {
	Skipped bool   `json:"skipped,omitempty"` // no file had changed
	Failure string `json:"failure,omitempty"`
}

func (v *Service) runTests(ctx context.Context, _ actors.Run, e runTests) (actors.Message, error) {
	if changes, err := v.Tools.Trash.Changes(ctx, e.Scope.Turn); err != nil || len(changes) == 0 {
		return tested{Skipped: true}, err
	}
	// The tests run code that the model wrote, so they get the sandbox and the trash like any command.
	call := toolspec.Call{Session: e.Scope.Session, Workspace: e.Scope.Workspace, Env: v.Env(e.Scope), Unconfined: e.Unconfined}
	var result toolspec.Result
	var runErr error
	if err := v.Tools.Trash.Guard(ctx, e.Scope.Turn, nil, func() { result, runErr = v.Shell(ctx, call, e.Command, testTimeout) }); err != nil {
		return nil, err
	}
	if !result.Failed {
		return tested{}, runErr
	}
	output := toolspec.Clip(v.Tools.Mask(result.Text), maxTestOutput)
	return tested{Failure: fmt.Sprintf("`%s` failed:\n%s", e.Command, output)}, runErr
}

func (c *session) tested(s *actors.Step, m tested) {
	t := c.Turn
	if m.Failure == "" {
		if t.Untested = false; !m.Skipped {
			c.note(s, "check", "The tests pass.")
		}
		c.conclude(s)
		return
	}
	c.note(s, "check", "%s", m.Failure)
	if t.TestFailures++; t.TestFailures > maxTestFailures {
		c.abort(s, Failed, fmt.Sprintf("The tests still fail after %d attempts to mend them.", maxTestFailures))
		return
	}
	c.nudge(s, "[From Kalo: the user's tests ran on your changes. Mend the cause, not the tests.]\n"+m.Failure)
	c.ask(s)
}
