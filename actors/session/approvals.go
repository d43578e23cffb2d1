package session

import (
	"cmp"
	"slices"

	"kalo/actors"
	"kalo/actors/tool"
	"kalo/internal/toolspec"
)

func (c *session) asked(s *actors.Step, m tool.Asked) {
	if !slices.ContainsFunc(c.Turn.Calls, func(call pendingCall) bool { return call.Actor == m.Via }) {
		return // from a call of a turn that was stopped
	}
	c.Turn.Approvals = append(c.Turn.Approvals, m)
	if c.Task != nil {
		s.Send(s.Owner(), m)
	} else if a := m.Approval; c.Turn.Unwatched {
		text := cmp.Or(a.Question, toolspec.Clip(a.Tool+" "+string(a.Arguments), 1000))
		s.Notify(actors.Notification{Title: "Waiting for you: " + c.Title, Text: c.svc.Tools.Mask(text), Session: c.id, Approval: a.ID})
	}
}

func (c *session) withdrawn(s *actors.Step, m tool.Withdrawn) {
	if _, ok := c.takeApproval(s, m.Approval); ok && c.Task != nil {
		s.Send(s.Owner(), m)
	}
}

func (c *session) decided(s *actors.Step, d tool.Decision) {
	asked, ok := c.takeApproval(s, d.Approval)
	if !ok {
		return
	}
	s.Send(asked.Via, d)
	if c.Task == nil && d.Allow && d.Remember && asked.Approval.Grantable {
		c.record(s, custom(typeGrant, asked.Approval.Grant()))
		c.shareRights(s)
	}
}

func (c *session) takeApproval(s *actors.Step, id string) (asked tool.Asked, ok bool) {
	t := c.Turn
	i := slices.IndexFunc(t.Approvals, func(a tool.Asked) bool { return a.Approval.ID == id })
	if i < 0 {
		return asked, false
	}
	asked = t.Approvals[i]
	if t.Approvals = slices.Delete(t.Approvals, i, i+1); len(t.Approvals) > 0 {
		c.announce(s) // still waiting, but for another
	}
	return asked, true
}

// shareRights brings the calls under way in line, so that a subagent never
// keeps a right that its parent has lost.
func (c *session) shareRights(s *actors.Step) {
	for _, call := range c.Turn.Calls {
		if call.Started {
			s.Send(call.Actor, c.rights())
		}
	}
}
