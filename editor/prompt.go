package editor

import (
	"context"
	"errors"

	"github.com/coder/acp-go-sdk"

	"kalo/actors/session"
	"kalo/actors/slot"
	"kalo/actors/slot/follow"
)

// Prompt implements acp.Agent.
func (a *agent) Prompt(ctx context.Context, p acp.PromptRequest) (acp.PromptResponse, error) {
	a.prompts.RLock()
	defer a.prompts.RUnlock()
	t, err := a.thread(p.SessionId)
	if err != nil {
		return acp.PromptResponse{}, requestError(err)
	}
	params, err := messageOf(p.Prompt)
	if err != nil {
		return acp.PromptResponse{}, requestError(err)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(a.life, cancel)()
	reason, err := t.prompt(ctx, params)
	if ctx.Err() != nil {
		// The protocol wants this reason after a cancel, whatever else happened.
		reason, err = acp.StopReasonCancelled, nil
	}
	return acp.PromptResponse{StopReason: reason}, requestError(err)
}

// Cancel implements acp.Agent. The SDK has already cancelled the prompt's
// context, and that is what stops the turn.
func (*agent) Cancel(context.Context, acp.CancelNotification) error { return nil }

func (t *thread) prompt(ctx context.Context, params slot.SendParams) (acp.StopReason, error) {
	t.turn.Lock()
	defer t.turn.Unlock()
	if err := t.agent.life.Err(); err != nil {
		return "", err
	}
	t.address(&params)
	display := newDisplay(t.send, params.Workspace)
	display.remark(t.warning)
	t.warning = ""
	if c, _, ok := t.commands.Match(params.Text); ok && leavesThread(c) {
		display.remark("/" + c.Name + " does not work here; use the editor's own list of threads.")
		return acp.StopReasonEndTurn, nil
	}

	display.remark(t.lendServers(ctx, params.Workspace))

	asker := &asker{thread: t, display: display}
	defer asker.withdraw()
	heard := false
	result, err := follow.Turn(ctx, t.agent.client, params, follow.Hooks{
		Delta: func(delta session.Draft) {
			if ctx.Err() == nil { // after a stop, a late delta may repeat the line
				display.delta(delta)
			}
		},
		Line: func(line session.Line) {
			heard = true
			if line.Role != "user" { // the editor shows its own
				display.line(line)
			}
		},
		Note: display.note,
		Changed: func(view session.View) {
			t.reconcile(view)
			display.retry(view.Retry)
			asker.attend(ctx, view.Approval)
		},
		Lost: func() { display.remark("Kalo's server has gone; waiting for it to return.") },
	})
	if err != nil {
		return "", err
	}
	// What a command such as /mode changed is announced only after its turn's end.
	var view session.View
	if t.agent.client.Call(ctx, "session.get", session.GetParams{Ref: t.ref(), Limit: new(0)}, &view) == nil {
		t.reconcile(view)
	}
	if !heard {
		display.line(session.Line{Role: "assistant", Text: result.Text}) // a command that acts at once
	}
	reason, err := stopReason(result.Report)
	if err == nil {
		display.remark(result.Error)
	}
	return reason, err
}

// address says where a message goes and, in the first one, what the session starts with.
func (t *thread) address(p *slot.SendParams) {
	t.mu.Lock()
	defer t.mu.Unlock()
	options := t.agent.options
	p.Interface, p.Session, p.Workspace, p.Env = "editor", string(t.id), t.workspace, options.Env
	if t.picked = false; !t.exists {
		p.Model = options.Model
		p.Mode, p.Style = settingsOf(t.mode)
	}
}

func stopReason(report session.Report) (acp.StopReason, error) {
	switch {
	case report.Outcome == session.Answered:
		return acp.StopReasonEndTurn, nil
	case report.Outcome == session.Stopped:
		return acp.StopReasonCancelled, nil
	case report.Cause == session.CauseOutputLimit:
		return acp.StopReasonMaxTokens, nil
	case report.Cause == session.CauseStepLimit:
		return acp.StopReasonMaxTurnRequests, nil
	case report.Cause == session.CauseModeration:
		return acp.StopReasonRefusal, nil
	default:
		return "", errors.New(report.Error)
	}
}
