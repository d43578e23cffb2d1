package chat

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"kalo/actors"
	"kalo/actors/slot"
	"kalo/internal/clip"
)

const (
	maxAsks    = 50
	maxButtons = 8
	labelRunes = 40
)

// ask is a request that one user has been sent.
type ask struct {
	request
	seat
	Number  int       `json:"number"`
	To      string    `json:"to"`
	Message string    `json:"message,omitempty"`
	Sent    time.Time `json:"sent,omitzero"`
	// Settled is set once the user has answered. It is kept until its session has moved on.
	Settled bool `json:"settled,omitempty"`
}

// settled is an ask that has been answered from this channel.
type settled struct {
	Number int
	How    string // empty if the answer came too late
}

// tag is in a button's data, so that an old button answers nothing else.
func (a ask) tag() string { return digest(a.Session, a.Approval) }

func (c *channel) asksOf(user string) []ask {
	return slices.DeleteFunc(slices.Clone(c.Asks), func(a ask) bool { return a.To != user })
}

func (c *channel) askNumbered(n int) *ask {
	if i := slices.IndexFunc(c.Asks, func(a ask) bool { return a.Number == n }); i >= 0 {
		return &c.Asks[i]
	}
	return nil
}

// ask posts what a session waits for, and returns false if the user has it already.
func (c *channel) ask(s *actors.Step, user string, at sighting, pushes ...string) bool {
	if slices.ContainsFunc(c.asksOf(user), func(a ask) bool { return a.Session == at.Session && a.Approval == at.Request.Approval }) {
		return false
	}
	c.AskCount++
	a := ask{request: *at.Request, seat: at.seat, Number: c.AskCount, To: user}
	letters := slices.Clone(a.Letters)
	a.Letters = nil
	c.Asks = append(c.Asks[max(0, len(c.Asks)+1-maxAsks):], a)

	last := &letters[len(letters)-1]
	head := fmt.Sprintf("✋ #%d", a.Number)
	if at.Session != c.Seats[user].Session {
		head += " · " + clip.Line(cmp.Or(at.Title, at.Session), labelRunes)
	}
	last.Text = head + "\n\n" + last.Text + "\n\n" + c.link.howToAnswer(a)
	last.Ask, last.Pushes, last.Session = a.Number, pushes, at.Session
	if c.link.Limits.Buttons {
		last.Buttons = c.link.buttons(a)
	}
	for _, l := range letters {
		l.To = user
		c.post(s, l)
	}
	for i := range c.Turns {
		if t := &c.Turns[i]; t.Session == at.Session {
			t.Waiting = true
		}
	}
	return true
}

func (l *link) howToAnswer(a ask) string {
	switch {
	case a.Question:
		return l.words("Reply with #%d and your answer.", "请回复 #%d 加上你的答案。", a.Number)
	case a.Grantable:
		return l.words("Reply yes, always (for this session), or no.", "请回复：同意、总是（本会话内），或拒绝。")
	}
	return l.words("Reply yes or no.", "请回复：同意或拒绝。")
}

func (l *link) buttons(a ask) (buttons []Button) {
	add := func(label, choice string) { buttons = append(buttons, Button{label, a.tag() + ":" + choice}) }
	if a.Question {
		for i, option := range a.Options[:min(len(a.Options), maxButtons)] {
			add(clip.Line(option, labelRunes), strconv.Itoa(i+1))
		}
		return buttons
	}
	if add(l.words("Allow", "同意"), slot.Yes); a.Grantable {
		add(l.words("Always", "总是"), slot.Always)
	}
	add(l.words("Deny", "拒绝"), slot.No)
	return buttons
}

// review brings the asks of a session in line with what it waits for now.
func (c *channel) review(s *actors.Step, m happened) {
	waiting := m.Now != nil && m.Now.Request != nil
	audience := c.audience(m)
	for _, a := range slices.Clone(c.Asks) {
		if a.Session == m.Session && a.Since < m.Seq && !(waiting && m.Now.Request.Approval == a.Approval) {
			c.close(s, a, c.link.words("No longer waiting", "已不再等待"))
			c.Asks = slices.DeleteFunc(c.Asks, func(other ask) bool { return other.Number == a.Number })
			audience = append(audience, a.To) // the next in line
		}
	}
	for _, t := range c.turnsAt(m) {
		t.Waiting = waiting
	}
	if waiting {
		for _, user := range audience {
			c.ask(s, user, *m.Now)
		}
	}
}

func (c *channel) settle(s *actors.Step, m settled) {
	if a := c.askNumbered(m.Number); a != nil {
		if m.How != "" && !c.close(s, *a, m.How) && !c.link.Limits.Rationed {
			c.say(s, a.To, fmt.Sprintf("#%d · %s.", a.Number, m.How))
		}
		a.Settled = true
	}
}

// close withdraws an ask, and reports whether its message is changed to say how it ended.
func (c *channel) close(s *actors.Step, a ask, how string) bool {
	c.Letters = slices.DeleteFunc(c.Letters, func(l letter) bool { return l.Ask == a.Number && l.ID != c.Sending && len(l.Pushes) == 0 })
	if _, ok := c.link.open().(Editor); !ok || a.Message == "" || a.Settled {
		return false
	}
	c.post(s, letter{To: a.To, Edit: a.Message, Plain: true, Text: fmt.Sprintf("#%d · %s\n%s", a.Number, how, a.Summary)})
	return true
}
