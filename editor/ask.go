package editor

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/coder/acp-go-sdk"

	"kalo/actors/session"
	"kalo/actors/tool"
	"kalo/internal/fault"
)

// The options of a permission request.
const (
	optionOnce   = "allow"
	optionAlways = "always"
	optionReject = "reject"
)

// answerInChat is what the model hears when a question needs words that the editor cannot collect.
const answerInChat = "I cannot type an answer here. End your turn with the question, and I will answer in my next message."

// asker puts a turn's approvals to the person. It asks beside the turn's
// events, because an approval may be settled elsewhere in the meantime.
type asker struct {
	thread  *thread
	display *display

	approval string // the one being asked
	cancel   func() // ends the asking, and waits for that
}

func (a *asker) attend(ctx context.Context, approval *tool.Approval) {
	if approval != nil && approval.ID == a.approval {
		return
	}
	if a.withdraw(); approval == nil {
		return
	}
	c, shown := a.callOf(*approval)
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	a.approval, a.cancel = approval.ID, func() { cancel(); <-done }
	go func() {
		defer close(done)
		decision := a.decide(ctx, c, *approval)
		if ctx.Err() != nil {
			return
		}
		switch {
		case shown && decision.Allow:
			a.thread.send(acp.UpdateToolCall(c.id, acp.WithUpdateStatus(acp.ToolCallStatusInProgress)))
		case decision.Allow:
			// No result will come for this entry: the subagent's own call shows the outcome.
			a.thread.send(acp.UpdateToolCall(c.id, acp.WithUpdateStatus(acp.ToolCallStatusCompleted)))
		case !shown:
			a.thread.send(acp.UpdateToolCall(c.id, acp.WithUpdateStatus(acp.ToolCallStatusFailed)))
		}
		decision.Approval = approval.ID
		a.thread.approve(ctx, decision)
	}()
}

func (a *asker) withdraw() {
	if a.cancel != nil {
		a.cancel()
	}
	a.approval, a.cancel = "", nil
}

// callOf finds the call that waits. One of a subagent or an earlier turn gets an entry of its own.
func (a *asker) callOf(approval tool.Approval) (c *call, shown bool) {
	open := a.display.open
	if i := slices.IndexFunc(open, func(c *call) bool {
		return c.Tool == approval.Tool && bytes.Equal(c.Arguments, approval.Arguments)
	}); i >= 0 {
		return open[i], true
	}
	c = &call{
		Call: session.Call{Tool: approval.Tool, Arguments: approval.Arguments},
		id:   acp.ToolCallId(approval.ID), workspace: a.display.workspace,
	}
	a.thread.send(c.announce())
	return c, false
}

func (a *asker) decide(ctx context.Context, c *call, approval tool.Approval) tool.Decision {
	switch {
	case approval.Question == "":
		return a.permit(ctx, c, approval)
	case a.thread.agent.showsForms():
		return a.fillForm(ctx, c, approval)
	case len(approval.Options) > 0:
		return a.pickAnswer(ctx, c, approval)
	default:
		return tool.Decision{Reason: answerInChat}
	}
}

func (a *asker) permit(ctx context.Context, c *call, approval tool.Approval) tool.Decision {
	title := c.title()
	if approval.Risk.Network {
		title += " (uses the network)"
	}
	if approval.Risk.Deletes {
		title += " (deletes files)"
	}
	options := []acp.PermissionOption{{OptionId: optionOnce, Kind: acp.PermissionOptionKindAllowOnce, Name: "Allow"}}
	if approval.Grantable {
		options = append(options, acp.PermissionOption{
			OptionId: optionAlways, Kind: acp.PermissionOptionKindAllowAlways, Name: "Allow " + approval.Tool + " for this session",
		})
	}
	options = append(options, acp.PermissionOption{OptionId: optionReject, Kind: acp.PermissionOptionKindRejectOnce, Name: "Reject"})
	chosen := a.choose(ctx, c, title, c.preview(), options)
	return tool.Decision{Allow: chosen == optionOnce || chosen == optionAlways, Remember: chosen == optionAlways}
}

func (a *asker) pickAnswer(ctx context.Context, c *call, approval tool.Approval) tool.Decision {
	var options []acp.PermissionOption
	for i, answer := range approval.Options {
		options = append(options, acp.PermissionOption{
			OptionId: acp.PermissionOptionId(strconv.Itoa(i)), Kind: acp.PermissionOptionKindAllowOnce, Name: answer,
		})
	}
	options = append(options, acp.PermissionOption{OptionId: optionReject, Kind: acp.PermissionOptionKindRejectOnce, Name: "Answer in the chat"})
	chosen := a.choose(ctx, c, approval.Question, acp.ToolContent(acp.TextBlock(approval.Question)), options)
	for i, answer := range approval.Options {
		if options[i].OptionId == chosen {
			return tool.Decision{Allow: true, Reason: answer}
		}
	}
	return tool.Decision{Reason: answerInChat}
}

// choose counts a failed or cancelled request as a rejection.
func (a *asker) choose(ctx context.Context, c *call, title string, content acp.ToolCallContent, options []acp.PermissionOption) acp.PermissionOptionId {
	kind, _ := c.describe()
	response, err := a.thread.agent.conn().RequestPermission(ctx, acp.RequestPermissionRequest{
		SessionId: a.thread.id, Options: options,
		ToolCall: acp.ToolCallUpdate{
			ToolCallId: c.id, Title: acp.PatchSet(title), Kind: acp.PatchSet(kind), Status: acp.PatchSet(acp.ToolCallStatusPending),
			RawInput: acp.PatchSet(c.Arguments), Content: acp.PatchSet([]acp.ToolCallContent{content}),
		},
	})
	if err != nil || response.Outcome.Selected == nil {
		return optionReject
	}
	return response.Outcome.Selected.OptionId
}

func (a *asker) fillForm(ctx context.Context, c *call, approval tool.Approval) tool.Decision {
	const field = "answer"
	response, err := a.thread.agent.conn().CreateElicitation(ctx, acp.CreateElicitationRequest{Form: &acp.CreateElicitationForm{
		Mode:    "form",
		Message: strings.Join(append([]string{approval.Question}, approval.Options...), "\n- "),
		Session: &acp.ElicitationSessionScope{SessionId: a.thread.id, ToolCallId: &c.id},
		RequestedSchema: acp.ElicitationSchema{
			Type: acp.ElicitationSchemaTypeObject, Required: []string{field},
			Properties: map[string]acp.ElicitationPropertySchema{field: {String: &acp.ElicitationPropertySchemaString{Title: new("Answer")}}},
		},
	}})
	switch {
	case err != nil:
		return tool.Decision{Reason: answerInChat}
	case response.Accept == nil || response.Accept.Content[field].String == nil:
		return tool.Decision{}
	default:
		return tool.Decision{Allow: true, Reason: string(*response.Accept.Content[field].String)}
	}
}

// approve keeps trying while the server is away: the approval outlives a restart, and is not asked twice.
func (t *thread) approve(ctx context.Context, decision tool.Decision) {
	params := session.ApproveParams{Ref: t.ref(), Decision: decision}
	for errors.Is(t.agent.client.Call(ctx, "session.approve", params, nil), fault.Unavailable) && ctx.Err() == nil {
		time.Sleep(250 * time.Millisecond)
	}
}
