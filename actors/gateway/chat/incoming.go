package chat

import (
	"cmp"
	"context"
	"strings"
	"time"

	"kalo/actors"
	"kalo/actors/session"
	"kalo/actors/slot"
	"kalo/internal/toolspec"
)

const (
	routeTimeout = time.Minute
	maxQuote     = 4 << 10
)

type (
	heard struct {
		Incoming
		Written time.Time `json:"written"`           // at the latest, by this machine's clock
		Pairing bool      `json:"pairing,omitempty"` // it holds the code, and is no prompt
	}

	// fetch downloads a message's files.
	fetch   struct{ Files []Attachment }
	fetched struct {
		Paths   []string
		Speech  string
		Failure string
	}

	// route hands a message to the core or, if it answers one of Asks, to that session.
	route struct {
		Heard   heard
		Paths   []string
		Asks    []ask
		Session string // that its sender is following
	}
	routed struct {
		Failure string
		Replies []letter
		Settled *settled
		Moved   *sighting // the session that the sender's slot has moved to
	}
)

func (c *channel) hear(s *actors.Step, m heard) {
	if c.Hurried = true; c.Held != "" || c.Resting && !c.Throttled {
		c.hurry(s)
	}
	switch {
	case m.Pairing:
		c.say(s, m.From, "Paired. Write to me here, or send /help.\n配对成功。直接给我发消息，或发送 /help。")
	case m.Text == "" && m.Button == "" && len(m.Files) == 0:
		c.say(s, m.From, c.link.words("I cannot read that sort of message. Send text, a picture, a file or a voice message.",
			"我读不了这类消息。请发送文字、图片、文件或语音。"))
	case len(m.Files) > 0:
		c.Handling = &m
		s.Start(fetch{m.Files})
	default:
		c.Handling = &m
		c.fetched(s, fetched{})
	}
}

func (c *channel) fetched(s *actors.Step, m fetched) {
	if m.Failure != "" {
		c.routed(s, routed{Failure: m.Failure})
		return
	}
	in := *c.Handling
	in.Text = strings.TrimSpace(in.Text + "\n" + m.Speech)
	// The watch pauses, so that it passes no event of a session that this moves to.
	c.Routing = true
	c.watch(s)
	s.Start(route{in, m.Paths, c.asksOf(in.From), c.Seats[in.From].Session})
}

func (c *channel) routed(s *actors.Step, m routed) {
	if c.Handling == nil {
		return
	}
	in := c.Handling.Incoming
	c.Handling, c.Routing = nil, false
	if m.Failure != "" {
		c.say(s, in.From, "⚠️ "+m.Failure)
	}
	if m.Settled != nil {
		c.settle(s, *m.Settled)
	}
	for _, reply := range m.Replies {
		reply.To = in.From
		c.post(s, reply)
	}
	if stops, others := c.link.stops(in); stops && !others {
		c.hush(in.From)
	}
	if m.Moved != nil {
		c.move(s, in.From, *m.Moved)
	}
	c.watch(s)
}

// promptID marks a prompt as one user's on this channel, which is how its answer finds the way back.
func (l *link) promptID(in Incoming) string { return l.Name + " " + in.From + " " + in.ID }

// author returns the user whose prompt has this id, or "".
func (l *link) author(promptID string) string {
	if fields := strings.SplitN(promptID, " ", 3); len(fields) == 3 && fields[0] == l.Name {
		return fields[1]
	}
	return ""
}

func (l *link) route(ctx context.Context, r route) (actors.Message, error) {
	ctx, cancel := context.WithTimeout(ctx, routeTimeout)
	defer cancel()
	in := r.Heard.Incoming
	if !l.Allowed(in.From) {
		return routed{}, nil // no longer
	}
	if result, ok := l.answer(r); ok {
		return result, nil
	}
	if in.Quote != "" && !l.isCommand(in) {
		in.Text += "\n\nIn reply to:\n> " + strings.ReplaceAll(toolspec.Clip(in.Quote, maxQuote), "\n", "\n> ")
	}
	receipt, err := l.deliver(ctx, in, r.Paths)
	if err != nil {
		return routed{Failure: l.mask(err.Error())}, nil
	}
	if r.Session == "" {
		receipt.Notice = "" // that a first message begins a conversation needs no saying
	}
	result := routed{Replies: l.compose(cmp.Or(receipt.Reply, receipt.Notice))}
	for _, path := range receipt.Files {
		result.Replies = append(result.Replies, letter{File: path})
	}
	if receipt.Session != "" && receipt.Session != r.Session {
		result.Moved = l.sight(receipt.Session, recentLines)
	}
	return result, nil
}

func (l *link) deliver(ctx context.Context, in Incoming, paths []string) (slot.Receipt, error) {
	return l.hub.Core.Deliver(ctx, slot.Envelope{
		Address:  slot.Address{Interface: l.Name, User: in.From, Slot: "direct"},
		Prompt:   session.Prompt{ID: l.promptID(in), Text: in.Text, Attachments: paths},
		Delivery: session.Delivery{Steer: true},
	})
}

func (l *link) isCommand(in Incoming) bool {
	_, _, ok := l.hub.Core.Commands.Match(in.Text)
	return ok
}

// stops reports whether a message is /stop, and whether that names other work than the turn.
func (l *link) stops(in Incoming) (stops, others bool) {
	cmd, args, _ := l.hub.Core.Commands.Match(in.Text)
	return cmd.Name == "stop", args != ""
}

// overtake runs a /stop that would otherwise wait for a download. The core
// knows its id, so when its turn comes it only gets its reply, or its error.
func (l *link) overtake(in Incoming) {
	if stops, _ := l.stops(in); !stops {
		return
	}
	var c channel
	if _, err := l.hub.system().Inspect(l.path(), &c); err == nil && c.Handling != nil && !c.Routing {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_, _ = l.deliver(ctx, in, nil)
	}
}
