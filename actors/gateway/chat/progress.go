package chat

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"kalo/actors"
	"kalo/actors/session"
	"kalo/internal/clip"
)

const (
	shownSteps = 6
	stepRunes  = 60
)

// turn is a running turn, and the one message that shows a user its progress.
// That is never queued: when the outbox has time, the newest state is shown.
type turn struct {
	seat
	To      string        `json:"to"`
	Began   time.Time     `json:"began"`
	Steps   []string      `json:"steps,omitempty"` // the latest few
	Count   int           `json:"count,omitempty"`
	Waiting bool          `json:"waiting,omitempty"`
	Hushed  bool          `json:"hushed,omitempty"` // the user has been told that it stops
	Outcome string        `json:"outcome,omitempty"`
	Took    time.Duration `json:"took,omitempty"`

	Message  string    `json:"message,omitempty"`
	Messages int       `json:"messages,omitempty"` // that came before it
	Edits    int       `json:"edits,omitempty"`
	Shown    string    `json:"shown,omitempty"`
	Due      time.Time `json:"due,omitzero"`
	Refused  bool      `json:"refused,omitempty"`
}

type repaint struct{}

func (t *turn) id() string { return digest(t.seat, t.To, t.Began.UnixNano()) }

func (t *turn) add(steps []string) {
	t.Count += len(steps)
	t.Steps = append(t.Steps, steps...)
	t.Steps = t.Steps[max(0, len(t.Steps)-shownSteps):]
}

func (t *turn) text(l *link) string {
	head := l.words("⏳ Working…", "⏳ 处理中…")
	switch {
	case t.Outcome == session.Answered:
		head = l.words("✅ Done in %v", "✅ 完成，用时 %v", t.Took.Round(time.Second))
	case t.Outcome == session.Stopped:
		head = l.words("⏹ Stopped", "⏹ 已停止")
	case t.Outcome != "":
		head = l.words("❌ Failed", "❌ 失败")
	case t.Message != "" && t.Edits+1 == l.Limits.Edits:
		head = l.words("⤵ Continued below", "⤵ 见下一条") // the last edit that it will get
	case t.Waiting:
		head = l.words("✋ Waiting for you", "✋ 等你回复")
	}
	if t.Count > len(t.Steps) {
		head += l.words(" · %d steps", " · 共 %d 步", t.Count)
	}
	return strings.Join(append([]string{head}, t.Steps...), "\n· ")
}

// begin returns a user's running turn in a session, adding it if need be.
func (c *channel) begin(s *actors.Step, user string, at seat) *turn {
	i := slices.IndexFunc(c.Turns, func(t turn) bool { return t.To == user && t.Session == at.Session && t.Outcome == "" })
	if i >= 0 {
		return &turn{} // it is being followed already, steps and all
	}
	c.Turns = append(c.Turns, turn{seat: at, To: user, Began: s.Now()})
	return &c.Turns[len(c.Turns)-1]
}

// turnsAt returns the running turns that an event belongs to.
func (c *channel) turnsAt(m happened) (turns []*turn) {
	for i := range c.Turns {
		if t := &c.Turns[i]; t.Session == m.Session && t.Since < m.Seq && t.Outcome == "" {
			turns = append(turns, t)
		}
	}
	return turns
}

func (c *channel) hush(user string) {
	for i := range c.Turns {
		if t := &c.Turns[i]; t.To == user && t.Session == c.Seats[user].Session {
			t.Hushed = true
		}
	}
}

// paint sends the progress that is due, if any. A turn's end goes before its answer, and all else after the letters.
func (c *channel) paint(s *actors.Step) bool {
	c.Turns = slices.DeleteFunc(c.Turns, func(t turn) bool { return t.Outcome != "" && t.Message == "" })
	if _, ok := c.link.open().(Editor); !ok {
		return false
	}
	var next time.Time
	for i := range c.Turns {
		t := &c.Turns[i]
		text := t.text(c.link)
		switch {
		case t.Count == 0 || t.Refused || text == t.Shown || t.Outcome == "" && len(c.Letters) > 0:
		case t.Outcome == "" && s.Now().Before(t.Due):
			if next.IsZero() || t.Due.Before(next) {
				next = t.Due
			}
		default:
			c.Sending, c.Painting = t.id(), text
			s.Start(send{Edit: t.Message, Message: Outgoing{Key: digest(t.id(), t.Messages), To: t.To, Text: text, Plain: true, Editable: true}})
			return true
		}
	}
	if !next.IsZero() {
		s.At(next, repaint{})
	}
	return false
}

func (c *channel) painted(s *actors.Step, t *turn, text string, m sent) {
	limits := c.link.Limits
	t.Due = s.Now().Add(limits.EditEvery)
	switch {
	case m.Failure == nil && t.Message == "":
		t.Message, t.Shown, t.Refused = m.ID, text, m.ID == ""
	case m.Failure == nil:
		t.Edits, t.Shown = t.Edits+1, text
		if t.Edits == limits.Edits || t.Outcome != "" && text == t.text(c.link) {
			t.leave()
		}
	case m.Failure.Trouble == Unreachable:
		if c.rest(s, m.Failure.Wait); t.Outcome != "" && t.Message != "" {
			c.post(s, letter{To: t.To, Edit: t.Message, Text: t.text(c.link), Plain: true}) // behind the answer
			t.leave()
		}
	default:
		t.Refused = t.Message == ""
		t.leave()
	}
}

// leave is done with the message. A turn that still runs gets another.
func (t *turn) leave() { t.Message, t.Messages, t.Edits, t.Shown = "", t.Messages+1, 0, "" }

// stepsOf names each call in a line by its tool, and what it works on.
func (l *link) stepsOf(line session.Line) (steps []string) {
	for _, call := range line.Calls {
		var subject string
		for _, value := range gjson.GetManyBytes(call.Arguments, "command", "path", "url", "query", "pattern", "action") {
			subject = cmp.Or(subject, value.Str)
		}
		steps = append(steps, clip.Line(l.mask(call.Tool+" "+subject), stepRunes))
	}
	return steps
}
