package session

import (
	"slices"
	"time"

	"kalo/actors"
	"kalo/internal/attach"
	"kalo/internal/llm"
	"kalo/internal/transcript"
)

// Occasion is a request that the model is about to see, in a session that no other actor owns.
type Occasion struct {
	Session   string
	Entry     string // the request's id in the transcript, the same on a retry
	Text      string // what the user typed
	Workspace string
}

// Hint is something that bears on one request. It goes in a message just before
// that request, never in the system prompt, and is not repeated while the model
// can still see the same text under the same name.
type Hint struct {
	Name, Text string
}

// Retrospect describes a turn that the model has answered, in a session that no other actor owns.
type Retrospect struct {
	Session string
	Leaf    string // the turn's last entry
	Model   string // the session's, or empty for the default
	Text    string // what the user typed
	Calls   int
	// Unattended and ReplyTo are those of the Prompt.
	Unattended bool
	ReplyTo    actors.Path
}

// Remark is a message that shows the user a notice in a session. The model does not see it.
type Remark struct {
	Text string `json:"text"`
}

// hints returns what the Prompters have to say about the latest request on a path.
func (v *Service) hints(id string, r request, path []*transcript.Entry) (sections []section) {
	if len(v.Prompters) == 0 || r.Role != roleChat || r.Style == StyleNotes || v.System.OwnerOf(PathOf(id)) != "" {
		return nil
	}
	entry, text := latestQuestion(path)
	if entry == "" {
		return nil
	}
	for _, prompt := range v.Prompters {
		for _, hint := range prompt(Occasion{id, entry, text, r.Workspace}) {
			sections = append(sections, section{Name: hint.Name, Text: v.Tools.Mask(hint.Text), Hint: true})
		}
	}
	return sections
}

// latestQuestion returns the user's last entry on a path, if there is one, and what they typed.
func latestQuestion(path []*transcript.Entry) (id, text string) {
	for _, e := range slices.Backward(path) {
		if e.Message != nil && e.Message.Role == transcript.RoleUser {
			text, _ = attach.Split(e.Message.Content)
			return e.ID, text
		}
	}
	return "", ""
}

// lookBack tells the Observers of the turn that is closing.
func (c *session) lookBack(s *actors.Step) {
	t := c.Turn
	if len(c.svc.Observers) == 0 || t.Outcome != Answered || t.Steps == 0 || s.Owner() != "" {
		return
	}
	log, err := c.svc.load(c.File)
	if err != nil || log.Entry(t.First) == nil || log.Entry(t.First).Message == nil {
		return // it began with news, not with the user
	}
	past := Retrospect{Session: c.id, Leaf: c.Leaf, Model: c.Model, Calls: t.Ledger.calls(), Unattended: t.Unattended, ReplyTo: t.ReplyTo}
	past.Text, _ = attach.Split(log.Entry(t.First).Message.Content)
	for _, observe := range c.svc.Observers {
		observe(s, past)
	}
}

// Transcript returns a session's transcript, with all that has been committed. It is nil if there is none yet.
func (v *Service) Transcript(id string) (*transcript.Log, error) {
	p, err := v.peek(id)
	return p.log, err
}

// SideRequest starts a request to a model outside any turn, if the settings and the budget allow one.
func (v *Service) SideRequest(model string) (llm.Request, error) {
	req, _, err := v.prepare(request{Model: model})
	return req, err
}

// Today returns the time in the user's zone, whose day the ledger goes by.
func (v *Service) Today() time.Time { return v.local(v.System.Now()) }
