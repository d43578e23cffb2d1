package gateway

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"kalo/actors"
)

const (
	courierKind = "gateway"

	firstRetry   = time.Second
	longestRetry = 5 * time.Minute
	longestWait  = time.Hour // that a receiver may ask for
	pushTimeout  = 20 * time.Second

	// A notification is given up after patience, but only by a channel that has
	// failed fairChance times in a row: a laptop may have been shut all along.
	patience   = 72 * time.Hour
	fairChance = 10

	// strikesPerTurn is how often a notification may fail before the others go first.
	strikesPerTurn = 3
)

// PathOf returns the path of a channel's actor.
func PathOf(channel string) actors.Path { return actors.Path(courierKind + "/" + channel) }

// Wake says that the inbox may hold something new. Unless Now is set, it does not cut a backoff short.
type Wake struct{ Now bool }

type (
	rested struct{}

	push struct {
		Channel  string
		Failures int
	}
	pushed struct {
		Nothing bool // was owed
		Failed  bool
		Wait    time.Duration
	}
)

// courier pushes what one channel is owed, one notification at a time. The
// backoff is the channel's, so a long queue makes no more requests than a short one.
type courier struct {
	Pushing  bool `json:"pushing,omitempty"`
	Woken    bool `json:"woken,omitempty"` // since the push began
	Failures int  `json:"failures,omitempty"`
}

// Handle implements actors.Actor.
func (c *courier) Handle(s *actors.Step, msg actors.Message) error {
	switch m := msg.(type) {
	case Wake:
		if c.Pushing {
			c.Woken = true
		} else if c.Failures == 0 || m.Now {
			c.push(s)
		}
	case rested:
		c.push(s)
	case pushed:
		if m.Failed {
			c.rest(s, m.Wait)
			break
		}
		c.Pushing, c.Failures = false, 0
		if c.Woken || !m.Nothing {
			c.push(s)
		}
	case actors.EffectFailed, actors.DeadLetter:
		c.rest(s, 0)
	default:
		return fmt.Errorf("unexpected message %T", msg)
	}
	return nil
}

func (c *courier) push(s *actors.Step) {
	c.Pushing, c.Woken = true, false
	s.Cancel(rested{})
	s.Start(push{s.Self().ID(), c.Failures})
}

func (c *courier) rest(s *actors.Step, asked time.Duration) {
	c.Pushing = false
	c.Failures++
	s.After(max(actors.Backoff(firstRetry, longestRetry, c.Failures), min(asked, longestWait)), rested{})
}

// push sends the next notification. Its key is the notification's id, which outlasts the effect's own.
func (v *Service) push(ctx context.Context, _ string, p push) (actors.Message, error) {
	at := slices.IndexFunc(v.Channels, func(c Channel) bool { return c.Name() == p.Channel })
	entry, ok, err := v.Inbox.next(p.Channel)
	if at < 0 || !ok {
		return pushed{Nothing: true}, err
	}
	attempt, cancel := context.WithTimeout(ctx, pushTimeout)
	defer cancel()
	failure := v.Channels[at].Push(attempt, entry.Notification)
	if failure != nil && ctx.Err() != nil {
		return nil, ctx.Err() // a shutdown is not a failed attempt
	}

	defer v.changed()
	delivery, result := v.judge(entry.Deliveries[p.Channel], failure)
	if delivery != entry.Deliveries[p.Channel] { // a long outage says the same every time
		if err := v.Inbox.record(entry.ID, p.Channel, delivery); err != nil {
			return nil, err
		}
	}
	if result.Failed && p.Failures >= fairChance {
		return result, v.giveUp(p.Channel, delivery.Reason)
	}
	return result, nil
}

// judge says what an attempt means for its notification, and for the channel.
func (v *Service) judge(d Delivery, failure error) (Delivery, pushed) {
	if failure == nil {
		return Delivery{Status: Delivered, Since: v.System.Now()}, pushed{}
	}
	d.Reason = v.Mask(failure.Error())
	if _, final := errors.AsType[Refused](failure); final {
		return Delivery{Status: Undelivered, Since: v.System.Now(), Reason: d.Reason}, pushed{}
	}
	unreachable, blameless := errors.AsType[Unreachable](failure)
	if !blameless {
		d.Strikes++
	}
	return d, pushed{Failed: true, Wait: unreachable.Wait}
}

func (v *Service) giveUp(channel, reason string) error {
	now := v.System.Now()
	overdue, err := v.Inbox.find(func(e InboxEntry) bool {
		d := e.Deliveries[channel]
		return d.Status == Pending && now.Sub(d.Since) > patience
	})
	for _, e := range overdue {
		err = errors.Join(err, v.Inbox.record(e.ID, channel, Delivery{Status: Undelivered, Since: now, Reason: reason}))
	}
	return err
}

// Resume takes up the pushes that the inbox's files still owe.
func (v *Service) Resume() error {
	if !v.Inbox.exists() {
		return nil
	}
	for _, name := range v.enabled() {
		if err := v.System.Interject(PathOf(name), "", Wake{Now: true}); err != nil {
			return err
		}
	}
	return nil
}
