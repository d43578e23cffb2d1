package chat

import (
	"maps"
	"slices"

	"kalo/actors"
	"kalo/actors/session"
)

const (
	recentLines = 200
	// maxSkipped is how many events may pass before the cursor is saved, which keeps it among those that are kept.
	maxSkipped = 500
)

// following is what a channel knows of sessions. It reads their events with a
// cursor that is saved with what it posts, so each outcome is posted once.
type following struct {
	Cursor uint64          `json:"cursor,omitempty"`
	Seats  map[string]seat `json:"seats,omitempty"` // by user
	Turns  []turn          `json:"turns,omitempty"`
	// LastEnd is the latest turn.ended. A turn that several messages joined emits one for each, in a row.
	LastEnd  seat     `json:"lastEnd,omitzero"`
	Asks     []ask    `json:"asks,omitempty"`
	AskCount int      `json:"askCount,omitempty"`
	Typing   []string `json:"typing,omitempty"`
}

// seat is a session, from the event after Since.
type seat struct {
	Session string `json:"session"`
	Since   uint64 `json:"since"`
}

// sighting is a session as of one event.
type sighting struct {
	seat
	Title   string
	Running bool
	Steps   []string // of the running turn
	Request *request
}

type (
	// follow waits for the next event of one of Sessions, or of a prompt from this channel.
	follow struct {
		Cursor   uint64
		Sessions []string
	}
	happened struct {
		Type    string // of the event; empty if only the cursor has moved
		Session string
		Seq     uint64
		Lost    bool // some events are no longer kept

		Prompt  string
		Steps   []string
		Now     *sighting // if it is waiting
		Outcome string
		Replies []letter
	}
	rewatch struct{}
)

func (c *channel) watch(s *actors.Step) {
	if s.Cancel(follow{}, rewatch{}); c.Routing || c.Account == "" || !c.link.listens() {
		return
	}
	sessions := map[string]bool{}
	for _, seat := range c.Seats {
		sessions[seat.Session] = true
	}
	for _, t := range c.Turns {
		sessions[t.Session] = true
	}
	for _, a := range c.Asks {
		sessions[a.Session] = true
	}
	s.Start(follow{c.Cursor, slices.Sorted(maps.Keys(sessions))})
}

// move seats a user at another session, and joins the turn that is running there.
func (c *channel) move(s *actors.Step, user string, to sighting) {
	if c.Seats == nil {
		c.Seats = map[string]seat{}
	}
	c.Seats[user] = to.seat
	if to.Running {
		c.begin(s, user, to.seat).add(to.Steps)
	}
	if to.Request != nil {
		c.ask(s, user, to)
	}
}

// audience returns who hears of an event: the author of its prompt, and whoever was following by then.
func (c *channel) audience(m happened) []string {
	users := map[string]bool{c.link.author(m.Prompt): true}
	for user, seat := range c.Seats {
		users[user] = users[user] || seat.Session == m.Session && seat.Since < m.Seq
	}
	for _, t := range c.turnsAt(m) {
		users[t.To] = true
	}
	maps.DeleteFunc(users, func(user string, hears bool) bool { return !hears || !c.link.Allowed(user) })
	return slices.Sorted(maps.Keys(users))
}

func (c *channel) happened(s *actors.Step, m happened) {
	c.Cursor = m.Seq
	switch m.Type {
	case session.EventTurnStarted:
		for _, user := range c.audience(m) {
			c.begin(s, user, seat{m.Session, m.Seq})
		}
	case session.EventLine:
		for _, t := range c.turnsAt(m) {
			t.add(m.Steps)
		}
	case session.EventChanged, session.EventDeleted:
		c.review(s, m)
	case session.EventTurnEnded:
		if c.LastEnd != (seat{m.Session, m.Seq - 1}) {
			c.ended(s, m)
		}
		c.LastEnd = seat{m.Session, m.Seq}
	}
	if m.Lost {
		c.loseTrack(s)
	}
	c.watch(s)
}

// loseTrack gives up the turns that may have ended among the events that are gone.
func (c *channel) loseTrack(s *actors.Step) {
	c.Turns = slices.DeleteFunc(c.Turns, func(t turn) bool {
		lost := t.Since < c.Cursor && t.Outcome == "" && !t.Waiting
		if lost {
			c.say(s, t.To, c.link.words("I lost track of session %s. Its answer is in the web app.", "我跟丢了会话 %s，回答请到网页查看。", t.Session))
		}
		return lost
	})
}

func (c *channel) ended(s *actors.Step, m happened) {
	c.review(s, m)
	audience := c.audience(m)
	for _, t := range c.turnsAt(m) {
		t.Outcome, t.Took = m.Outcome, s.Now().Sub(t.Began)
		if t.Hushed && m.Outcome == session.Stopped {
			audience = slices.DeleteFunc(audience, func(user string) bool { return user == t.To })
		}
	}
	for _, user := range audience {
		for _, reply := range m.Replies {
			reply.To, reply.Session = user, m.Session
			c.post(s, reply)
		}
	}
}
