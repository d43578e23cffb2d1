package chat

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"kalo/actors"
	"kalo/actors/gateway"
	"kalo/internal/clip"
)

const (
	maxLetters   = 200
	maxRecent    = 20
	smallestPart = 200
)

// outbox sends letters in order, one part at a time.
type outbox struct {
	Letters []letter          `json:"letters,omitempty"`
	Posted  int               `json:"posted,omitempty"`
	Recent  []ChannelDelivery `json:"recent,omitempty"` // newest first

	Sending   string `json:"sending,omitempty"`  // the id of a letter or a turn
	Painting  string `json:"painting,omitempty"` // the turn's text
	Resting   bool   `json:"resting,omitempty"`
	Failures  int    `json:"failures,omitempty"`  // in a row
	Held      string `json:"held,omitempty"`      // why nothing can go until the user acts
	Throttled bool   `json:"throttled,omitempty"` // the service asked for this rest
	Probing   bool   `json:"probing,omitempty"`   // a notice is tried in place of the first letter
	Hurried   bool   `json:"hurried,omitempty"`   // since the send began
}

// letter is a text or a file for one user. As a message, it is posted.
type letter struct {
	To      string   `json:"to,omitempty"`
	Text    string   `json:"text,omitempty"`
	Plain   bool     `json:"plain,omitempty"`
	File    string   `json:"file,omitempty"`
	Buttons []Button `json:"buttons,omitempty"`
	Edit    string   `json:"edit,omitempty"` // the message that it replaces

	Session string   `json:"session,omitempty"` // that it speaks for
	Ask     int      `json:"ask,omitempty"`
	Pushes  []string `json:"pushes,omitempty"` // the notifications that it carries

	// Posting fills in the rest, and turns Text into Parts.
	ID       string    `json:"id,omitempty"`
	Time     time.Time `json:"time,omitzero"`
	Summary  string    `json:"summary,omitempty"`
	Parts    []string  `json:"parts,omitempty"`    // still to go
	Version  int       `json:"version,omitempty"`  // counts each part, and each new form of one
	Stripped bool      `json:"stripped,omitempty"` // the next part goes as plain text
	Reason   string    `json:"reason,omitempty"`   // why it waits
	Lost     string    `json:"lost,omitempty"`     // why a part was refused
	Suspect  bool      `json:"suspect,omitempty"`  // a notice got through while the next part would not
	Detoured bool      `json:"detoured,omitempty"`
}

type (
	send struct {
		Message Outgoing
		Edit    string
	}
	sent struct {
		ID      string
		Failure *Error
	}
	resend struct{}
)

func (c *channel) say(s *actors.Step, to, text string) {
	c.post(s, letter{To: to, Text: text, Plain: true})
}

func (c *channel) post(s *actors.Step, l letter) {
	c.Posted++
	l.ID, l.Time = digest(s.Self(), s.Now().UnixNano(), c.Posted), cmp.Or(l.Time, s.Now())
	if len(l.Pushes) > 0 && l.Ask == 0 {
		l.ID = digest(s.Self(), l.Pushes, l.Text) // the same after state/ is deleted
	}
	if l.Text = c.link.mask(l.Text); l.File != "" {
		l.Summary, l.Parts = "📎 "+filepath.Base(l.File), []string{""}
	} else {
		l.Summary, l.Parts = clip.Line(l.Text, 80), split(l.Text, c.link.Limits.Text, c.link.Limits.size)
	}
	if len(l.Parts) == 0 {
		return
	}
	l.Text = ""
	if c.Letters = append(c.Letters, l); len(c.Letters) > maxLetters {
		c.makeRoom(s)
	}
	c.detour(s)
}

// pump starts the next send, if one may start.
func (c *channel) pump(s *actors.Step) {
	if c.Sending != "" || c.Resting || !c.Probing && c.paint(s) || len(c.Letters) == 0 {
		return
	}
	l := c.Letters[0]
	if c.Sending, c.Hurried = l.ID, false; c.Probing {
		s.Start(send{Message: c.probe(l)})
		return
	}
	m := Outgoing{Key: digest(l.ID, l.Version), To: l.To, Text: l.Parts[0], Plain: l.Plain || l.Stripped, File: l.File}
	if len(l.Parts) == 1 {
		m.Buttons, m.Editable = l.Buttons, l.Ask != 0
		if a := c.askNumbered(l.Ask); a != nil {
			a.Sent = s.Now() // the answer may come before the service's own
		}
	}
	s.Start(send{m, l.Edit})
}

func (c *channel) sent(s *actors.Step, m sent) {
	id, text, probe := c.Sending, c.Painting, c.Probing
	c.Sending, c.Painting, c.Probing = "", "", false
	if m.Failure == nil {
		c.Failures, c.Held = 0, ""
		if c.Drops == 0 {
			c.Expired = ""
		}
	}
	switch i := slices.IndexFunc(c.Turns, func(t turn) bool { return t.id() == id }); {
	case i >= 0:
		c.painted(s, &c.Turns[i], text, m)
	case len(c.Letters) == 0 || c.Letters[0].ID != id:
	case probe:
		c.probed(s, &c.Letters[0], m.Failure)
	default:
		c.delivered(s, &c.Letters[0], m)
	}
}

// delivered acts on an attempt to send the next part of the first letter.
func (c *channel) delivered(s *actors.Step, l *letter, m sent) {
	if m.Failure == nil {
		c.advance(s, l, m.ID)
		return
	}
	if a := c.askNumbered(l.Ask); a != nil {
		a.Sent = time.Time{}
	}
	limits, failure := c.link.Limits, *m.Failure
	switch size := limits.size(l.Parts[0]); {
	case failure.Trouble == BadMarkup && !l.Plain && !l.Stripped:
		l.Stripped = true
		l.Version++
	case failure.Trouble == TooLong && size > smallestPart:
		l.Parts = slices.Replace(l.Parts, 0, 1, split(l.Parts[0], size*2/3, limits.size)...)
		l.Version++
	case failure.Trouble == Unreachable:
		c.retry(s, l, failure)
	case (failure.Trouble == Held || failure.Trouble == Expired) && l.Edit == "":
		c.hold(s, failure)
	default:
		c.lose(s, l, failure.Reason)
	}
}

// advance goes on to the next part or, after the last, to the next letter.
func (c *channel) advance(s *actors.Step, l *letter, message string) {
	l.Parts, l.Version, l.Stripped, l.Suspect, l.Reason = l.Parts[1:], l.Version+1, false, false, ""
	if len(l.Parts) > 0 {
		return
	}
	done := *l
	c.finish(s, 0, done.Lost)
	if a := c.askNumbered(done.Ask); a != nil {
		a.Message = message
	}
	// A plain text may be this very notice, which must not answer itself.
	if done.Lost != "" && !done.Plain && len(done.Pushes) == 0 && c.link.Allowed(done.To) {
		c.say(s, done.To, c.link.words("⚠️ A message could not be delivered whole: %s", "⚠️ 有一条消息未能完整送达：%s", done.Lost))
	}
}

// finish takes a letter out of the outbox: as delivered, unless there is a reason why not.
func (c *channel) finish(s *actors.Step, i int, reason string) {
	l := c.Letters[i]
	c.Letters = slices.Delete(c.Letters, i, i+1)
	d := gateway.Delivery{Status: gateway.Delivered, Since: s.Now(), Reason: reason}
	if reason != "" {
		d.Status = gateway.Undelivered
	}
	if c.note(l.Pushes, d); len(l.Pushes) > 0 {
		c.Owed = true
	}
	if l.Edit == "" {
		c.Recent = slices.Insert(c.Recent[:min(len(c.Recent), maxRecent-1)], 0, ChannelDelivery{l.ID, l.Summary, d.Status, reason, s.Now()})
	}
}
