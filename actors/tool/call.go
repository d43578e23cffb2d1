// Package tool runs each tool call as an actor, behind the permission gate.
//
// A call that waits for approval still waits after a restart. One that only
// reads is run again after a crash; any other is reported as interrupted, and
// never run twice.
package tool

import (
	"cmp"
	"encoding/json"
	"fmt"

	"kalo/actors"
	"kalo/internal/toolspec"
	"kalo/internal/trash"
	"kalo/internal/usage"
)

// Scope is the turn, of a session that a person sees, that a call works for.
type Scope struct {
	trash.Turn
	Message string `json:"message"` // the id of the message being answered
}

// Request is a call's first message.
type Request struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Rights    Rights          `json:"rights"`
	Scope     Scope           `json:"scope"`
	Parent    Parent          `json:"parent"`
}

// Finished is the last that an owner hears from a call or a subagent.
type Finished struct {
	From   actors.Path     `json:"from"`
	Result toolspec.Result `json:"result"`
	Denied bool            `json:"denied,omitempty"`
	Spent  usage.Spent     `json:"spent,omitzero"` // by a subagent
}

// Kind returns the kind of actor that makes calls.
func (b *Box) Kind() actors.Kind {
	return actors.Kind{
		Name: "call",
		New:  func(string) actors.Actor { return &call{box: b} },
		Messages: actors.Names{
			"request": Request{}, "finished": Finished{}, "task": Task{}, "rights": Rights{},
			"asked": Asked{}, "withdrawn": Withdrawn{}, "decision": Decision{},
		},
		Effects: []actors.Effect{actors.Repeatable("read", b.read), actors.Once("change", b.change)},
		Eager:   true,
	}
}

type call struct {
	box *Box

	Request  Request       `json:"request"`
	Risk     toolspec.Risk `json:"risk"`
	Waiting  bool          `json:"waiting,omitempty"`
	Subagent actors.Path   `json:"subagent,omitempty"`
}

// Status implements actors.Worker.
func (c *call) Status() string {
	if c.Waiting {
		return "waiting"
	}
	return "running"
}

// Handle implements actors.Actor.
func (c *call) Handle(s *actors.Step, msg actors.Message) error {
	switch m := msg.(type) {
	case Request:
		c.Request = m
		c.begin(s)
	case Decision:
		c.decided(s, m)
	case Rights:
		c.reconsider(s, m)
	case Asked:
		s.Send(s.Owner(), Asked{m.Approval, s.Self()})
	case Withdrawn:
		s.Send(s.Owner(), m)
	case Finished:
		c.finish(s, m)
	case actors.EffectFailed:
		if m.Interrupted {
			c.fail(s, "This call was %s, and its outcome is unknown. Check what it did before you repeat it.", m.Reason)
		} else {
			c.fail(s, "%s", m.Reason)
		}
	case actors.DeadLetter:
		c.fail(s, "Kalo failed while handling this call, and its outcome is unknown: %s", m.Reason)
	default:
		return fmt.Errorf("unexpected message %T", msg)
	}
	return nil
}

// begin checks the call before anyone is asked, so that no approval is spent on a malformed one.
func (c *call) begin(s *actors.Step) {
	var err error
	if c.Risk, err = c.box.Assess(c.Request); err != nil {
		c.fail(s, "%v", err)
		return
	}
	switch c.Request.Tool {
	case questionTool:
		c.askQuestion(s)
	case subagentTool:
		c.delegate(s)
	default:
		c.pass(s)
	}
}

func (c *call) pass(s *actors.Step) {
	switch c.Request.Rights.decide(c.Request.Tool, c.Risk) {
	case allow:
		c.run(s)
	case ask:
		c.ask(s, Approval{Risk: c.Risk, Grantable: grantable(c.Risk)})
	case deny:
		c.deny(s, "Denied: plan mode allows only reading. Describe what you would do; the user can change the mode.")
	}
}

func (c *call) ask(s *actors.Step, approval Approval) {
	if c.Request.Rights.Unattended {
		c.deny(s, "Denied: this needs a person's answer, and nobody is there. Go on without it, or say what you need.")
		return
	}
	approval.ID, approval.Tool, approval.Arguments = s.Self().ID(), cmp.Or(c.Risk.Tool, c.Request.Tool), c.Request.Arguments
	c.Waiting = true
	s.Send(s.Owner(), Asked{approval, s.Self()})
}

func (c *call) decided(s *actors.Step, d Decision) {
	switch {
	case c.Subagent != "":
		s.Send(c.Subagent, d)
	case !c.Waiting:
		// New rights settled it first.
	case !d.Allow && d.Reason != "":
		c.deny(s, "Denied by the user, who said: "+d.Reason)
	case !d.Allow:
		c.deny(s, "Denied by the user. Do not try the same thing another way; go on without it, or ask what they want.")
	case c.Request.Tool == questionTool:
		c.finish(s, Finished{Result: toolspec.Result{Text: "The user answered: " + d.Reason}})
	default:
		c.run(s)
	}
}

func (c *call) reconsider(s *actors.Step, rights Rights) {
	c.Request.Rights = rights
	switch {
	case c.Subagent != "":
		s.Send(c.Subagent, rights.below())
	case c.Waiting && c.Request.Tool != questionTool && rights.decide(c.Request.Tool, c.Risk) != ask:
		s.Send(s.Owner(), Withdrawn{s.Self().ID()})
		c.pass(s)
	}
}

func (c *call) run(s *actors.Step) {
	c.Waiting = false
	if c.Risk.Class == toolspec.Read {
		s.Start(read{c.Request, c.Risk})
	} else {
		s.Start(change{c.Request, c.Risk})
	}
}

func (c *call) deny(s *actors.Step, text string) {
	c.finish(s, Finished{Result: toolspec.Result{Text: text, Failed: true}, Denied: true})
}

func (c *call) fail(s *actors.Step, format string, args ...any) {
	c.finish(s, Finished{Result: toolspec.Result{Text: fmt.Sprintf(format, args...), Failed: true}})
}

func (c *call) finish(s *actors.Step, finished Finished) {
	finished.From = s.Self()
	s.Send(s.Owner(), finished)
	s.Finish()
}
