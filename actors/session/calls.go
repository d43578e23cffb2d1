package session

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"

	"kalo/actors"
	"kalo/actors/tool"
	"kalo/internal/toolspec"
	"kalo/internal/transcript"
)

// maxParallelCalls bounds the reads of one reply that run together.
const maxParallelCalls = 16

// pendingCall is a call of the latest reply that has no result yet.
type pendingCall struct {
	Actor     actors.Path     `json:"actor"`
	ID        string          `json:"id"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments,omitempty"` // until it is started
	Reads     bool            `json:"reads,omitempty"`
	Started   bool            `json:"started,omitempty"`
	Repeats   int             `json:"repeats,omitempty"`
}

// call takes up the calls of a reply.
func (c *session) call(s *actors.Step, blocks []transcript.Block) {
	t := c.Turn
	for i, block := range blocks {
		call := pendingCall{
			Actor:     actors.Path(fmt.Sprintf("call/%s.%s.%d", c.id, c.Leaf, i)),
			ID:        block.ID,
			Tool:      block.Name,
			Arguments: block.Arguments,
			Repeats:   t.Repeat.count(block),
		}
		// A call that cannot be assessed is refused by its actor, and changes nothing.
		risk, err := c.svc.Tools.Assess(c.requestFor(call))
		call.Reads = err != nil || risk.Class == toolspec.Read
		t.Calls = append(t.Calls, call)
	}
	c.startCalls(s)
}

// startCalls keeps the reply's order: reads run together, anything else alone.
func (c *session) startCalls(s *actors.Step) {
	t := c.Turn
	for i := range t.Calls[:min(len(t.Calls), maxParallelCalls)] {
		call := &t.Calls[i]
		if i > 0 && (!call.Reads || !t.Calls[0].Reads) {
			return
		}
		if call.Started {
			continue
		}
		if call.Repeats >= stopRepeats {
			if i == 0 {
				c.abort(s, Failed, fmt.Sprintf("The model asked for the same %s call %d times in a row, so Kalo ended the turn.", call.Tool, stopRepeats))
			}
			return
		}
		s.Spawn(call.Actor, c.requestFor(*call))
		call.Started, call.Arguments = true, nil
		if !call.Reads {
			t.Touched, t.Untested = true, true
		}
		if tool.SubagentID(call.Tool, call.Actor) != "" {
			c.announce(s)
		}
	}
}

func (c *session) requestFor(call pendingCall) tool.Request {
	return tool.Request{
		Tool: call.Tool, Arguments: call.Arguments,
		Rights: c.rights(), Scope: c.Turn.Scope, Parent: c.asParent(),
	}
}

func (c *session) asParent() tool.Parent { return tool.Parent{ID: c.id, File: c.File, Model: c.Model} }

func (c *session) finished(s *actors.Step, m tool.Finished) {
	t := c.Turn
	if t.Judging != "" && m.From == PathOf(t.Judging) {
		c.judged(s, m)
		return
	}
	i := slices.IndexFunc(t.Calls, func(call pendingCall) bool { return call.Actor == m.From })
	if i < 0 {
		return
	}
	call := t.Calls[i]
	t.Calls = slices.Delete(t.Calls, i, i+1)
	t.Approvals = slices.DeleteFunc(t.Approvals, func(a tool.Asked) bool { return a.Via == m.From })
	t.Ledger.add(call.Tool, m)
	m.Result.Details.Denied = m.Denied
	t.Spent.Add(m.Spent)
	t.Delegated.Add(m.Spent)

	if call.Repeats >= warnRepeats {
		m.Result.Text += fmt.Sprintf("\n\n[Warning from Kalo: you have made this same call %d times in a row. "+
			"Change your approach; at %d the turn ends.]", call.Repeats, stopRepeats)
	}
	c.recordResult(s, call, m.Result)
	c.noticeSpending(s, m.Spent)
	if len(t.Calls) > 0 {
		c.startCalls(s)
	} else {
		c.ask(s)
	}
}

func (c *session) recordResult(s *actors.Step, call pendingCall, result toolspec.Result) {
	m := transcript.Message{
		Role: transcript.RoleToolResult, ToolCallID: call.ID, ToolName: call.Tool,
		Content: transcript.Text(result.Text), IsError: result.Failed,
	}
	for _, image := range result.Images {
		data := base64.StdEncoding.EncodeToString(image.Data)
		m.Content = append(m.Content, transcript.Block{Type: transcript.BlockImage, MimeType: image.MimeType, Data: data})
	}
	if details, _ := json.Marshal(result.Details); string(details) != "{}" { // plain fields
		m.Details = details
	}
	c.recordMessage(s, m)
}

// abandonCalls gives each open call a result: one left without would spoil every later request.
func (c *session) abandonCalls(s *actors.Step) {
	for _, call := range c.Turn.Calls {
		result := toolspec.Result{Text: "This call was interrupted before it ran.", Failed: true}
		waiting := slices.ContainsFunc(c.Turn.Approvals, func(a tool.Asked) bool { return a.Approval.ID == call.Actor.ID() })
		if call.Started && !waiting {
			result.Text = "This call was interrupted, and its outcome is unknown."
			result.Details.Session = tool.SubagentID(call.Tool, call.Actor)
		}
		c.recordResult(s, call, result)
	}
	c.Turn.Calls, c.Turn.Approvals = nil, nil
}
