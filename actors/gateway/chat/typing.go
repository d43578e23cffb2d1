package chat

import (
	"context"
	"slices"
	"time"

	"kalo/actors"
)

const typingEvery = 5 * time.Second

type typing struct{ Users []string }

func (c *channel) showTyping(s *actors.Step) {
	var users []string
	if _, ok := c.link.open().(Typist); ok && c.Expired == "" {
		for _, t := range c.Turns {
			if t.Outcome == "" && !t.Waiting && !slices.Contains(users, t.To) {
				users = append(users, t.To)
			}
		}
	}
	if slices.Equal(users, c.Typing) {
		return
	}
	if c.Typing = users; len(users) == 0 {
		s.Cancel(typing{})
	} else {
		s.Start(typing{users})
	}
}

// showTyping goes on until it is cancelled.
func (l *link) showTyping(ctx context.Context, t typing) (actors.Message, error) {
	for {
		if typist, ok := l.open().(Typist); ok {
			for _, user := range t.Users {
				attempt, cancel := context.WithTimeout(ctx, typingEvery)
				_ = typist.Typing(attempt, user) // a courtesy
				cancel()
			}
		}
		if err := Sleep(ctx, typingEvery); err != nil {
			return nil, err
		}
	}
}
