package session

import (
	"context"
	"os"
	"slices"

	"kalo/actors"
	"kalo/actors/tool"
	"kalo/internal/attach"
	"kalo/internal/transcript"
	"kalo/internal/trash"
)

// maxUnprompted is how many turns news may start with no word from the user in between.
const maxUnprompted = 3

// Prompt is a message for a session to answer.
type Prompt struct {
	ID          string   `json:"id"`
	Text        string   `json:"text"`
	Attachments []string `json:"attachments,omitempty"` // paths
	Style       Style    `json:"style,omitempty"`       // for this message only
	// Change is made when the message's turn begins.
	Change Change `json:"change,omitzero"`
	// Unattended denies whatever would need approval.
	Unattended bool `json:"unattended,omitempty"`
	// ReplyTo, if set, is the actor that sent it. That gets the TurnEnded, and
	// since nobody is watching, approvals are asked for through notifications.
	ReplyTo actors.Path `json:"replyTo,omitempty"`
	// News, if set, marks the text as word from Kalo itself, and is the custom
	// type of its entry. A session that no longer exists drops it.
	News string `json:"news,omitempty"`
	// Replaces is the id of a user's line that this one takes the place of, on a new branch.
	Replaces string `json:"replaces,omitempty"`
}

// steer is a Prompt that joins the running turn.
type steer Prompt

// turn is the work on one message.
type turn struct {
	Report
	ID         string      `json:"id"`
	Scope      tool.Scope  `json:"scope"`
	Style      Style       `json:"style,omitempty"`
	Unattended bool        `json:"unattended,omitempty"`
	ReplyTo    actors.Path `json:"replyTo,omitempty"`
	Unwatched  bool        `json:"unwatched,omitempty"`
	First      string      `json:"first,omitempty"`   // the entry with which it began
	Unheard    *string     `json:"unheard,omitempty"` // the user's text, while its attachments are read
	Answer     string      `json:"answer,omitempty"`

	Steering []Prompt `json:"steering,omitempty"` // to be heard before the next model call
	Joined   []string `json:"joined,omitempty"`   // the ids of those heard

	Steps       int    `json:"steps,omitempty"`
	Retry       *Retry `json:"retry,omitempty"`
	Failures    int    `json:"failures,omitempty"`    // of this model, in a row
	Fallback    int    `json:"fallback,omitempty"`    // how many models have been given up
	Compactions int    `json:"compactions,omitempty"` // since the last reply

	Calls     []pendingCall `json:"calls,omitempty"`
	Approvals []tool.Asked  `json:"approvals,omitempty"`
	Repeat    repeat        `json:"repeat,omitzero"`
	Ledger    ledger        `json:"ledger,omitzero"`
	Touched   bool          `json:"touched,omitempty"`  // it may have changed files
	Untested  bool          `json:"untested,omitempty"` // since the tests last passed

	TestFailures int    `json:"testFailures,omitempty"`
	Judging      string `json:"judging,omitempty"` // the id of the judge at work
	Verdicts     int    `json:"verdicts,omitempty"`
	Reminded     bool   `json:"reminded,omitempty"` // a judge, of the form of a verdict
}

// begin starts the turn of a message.
func (c *session) begin(s *actors.Step, p Prompt) {
	if _, err := os.Stat(c.svc.absolute(c.File)); err != nil {
		c.Restore() // if the user has deleted the transcript, the next one needs a header
	}
	if c.unreadable != nil {
		c.Error = c.unreadable.Error()
		announceEnd(s, p.ReplyTo, TurnEnded{ID: p.ID, Report: Report{Outcome: Failed, Error: c.Error}})
		return
	}
	if p.News != "" && c.File == "" {
		if len(c.svc.glance(c.id).queued()) == 1 {
			s.Finish() // it would take any message behind this one with it
		}
		return
	}
	if p.Replaces != "" {
		c.branchBefore(p.Replaces)
	}
	c.change(s, p.Change)
	scope := tool.Scope{Turn: trash.Turn{Session: c.id, ID: transcript.NewID(), Workspace: c.workspace()}, Message: p.ID}
	if p.Style == StyleNotes {
		scope.Workspace = c.svc.absolute(notesDir)
	}
	c.Turn = &turn{ID: p.ID, Scope: scope, Style: p.Style, Unattended: p.Unattended}
	c.Turn.ReplyTo, c.Turn.Unwatched = p.ReplyTo, p.ReplyTo != "" || p.News != ""
	s.Emit(EventTurnStarted, TurnStarted{p.ID})

	switch _, _, isCommand := c.svc.Commands.Match(p.Text); {
	case p.News != "":
		c.hearNews(s, p)
	case isCommand:
		c.record(s, custom(typeAside, aside{transcript.RoleUser, p.Text}))
		s.Start(runCommand{p.ID, p.Text, c.workspace(), c.Values})
	case len(p.Attachments) > 0:
		c.Turn.Unheard = &p.Text
		s.Start(readAttachments{p.Text, p.Attachments})
	default:
		c.hear(s, transcript.Text(p.Text))
		c.ask(s)
	}
	if c.Doomed == p.ID {
		c.abort(s, Stopped, "")
	}
	c.Doomed = ""
}

// hearNews lets the model react, unless it has been talking to itself for too long.
func (c *session) hearNews(s *actors.Step, p Prompt) {
	c.record(s, transcript.Entry{Type: transcript.TypeCustomMessage, CustomType: p.News, Content: transcript.Text(p.Text), Display: true})
	if c.Turn.First = c.Leaf; c.Unprompted > maxUnprompted {
		c.end(s, Answered, "")
	} else {
		c.ask(s)
	}
}

// beginTask starts the only turn of a subagent or a judge.
func (c *session) beginTask(s *actors.Step, task tool.Task) {
	prompt := task.Prompt
	task.Prompt = "" // it is in the transcript from now on
	c.Task, c.Workspace, c.Model = &task, task.Scope.Workspace, task.Parent.Model
	c.Turn = &turn{ID: c.id, Scope: task.Scope}
	s.Emit(EventTurnStarted, TurnStarted{c.id})
	c.hear(s, transcript.Text(prompt))
	c.ask(s)
}

// branchBefore moves the leaf back, so that the next entry is a sibling of the given one.
func (c *session) branchBefore(id string) {
	if log, err := c.svc.load(c.File); err == nil && log.Entry(id) != nil {
		c.Leaf = log.Entry(id).ParentID
	}
}

func (c *session) steer(s *actors.Step, p Prompt) {
	if c.Turn == nil {
		s.Queue(s.Self(), p)
		return
	}
	c.change(s, p.Change)
	c.Turn.Steering = append(c.Turn.Steering, p)
	c.announce(s)
}

// hearSteering waits until now because nothing may come between calls and their results.
func (c *session) hearSteering(s *actors.Step) {
	for _, p := range c.Turn.Steering {
		c.hear(s, transcript.Text(p.Text))
		c.Turn.Joined = append(c.Turn.Joined, p.ID)
	}
	c.Turn.Steering = nil
}

// messageIDs returns the messages that share the turn's outcome.
func (t *turn) messageIDs() []string { return slices.Concat([]string{t.ID}, t.Joined) }

type readAttachments struct {
	Text  string   `json:"text"`
	Paths []string `json:"paths"`
}

type attached struct {
	Content transcript.Content `json:"content"`
}

func (*Service) attach(ctx context.Context, _ actors.Run, e readAttachments) (actors.Message, error) {
	content, err := attach.Content(ctx, e.Text, e.Paths)
	return attached{content}, err
}
