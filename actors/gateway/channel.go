package gateway

import (
	"context"
	"time"

	"kalo/actors"
)

// Channel is a way to reach the user outside Kalo.
type Channel interface {
	// Name is the id of the channel's actor, and its key in the inbox's files.
	Name() string
	// Enabled reports whether the user has set the channel up.
	Enabled() bool
	// Push delivers a notification. A repeat has the same ID. Any error but a
	// Refused is followed by another try.
	Push(context.Context, actors.Notification) error
}

// Refused is a Push error that another try would not mend.
type Refused struct{ Reason string }

func (r Refused) Error() string { return r.Reason }

// Unreachable is a Push error that any notification would have met, so this
// one keeps its place in the queue.
type Unreachable struct {
	Reason string
	Wait   time.Duration // as the receiver asked, if it did
}

func (u Unreachable) Error() string { return u.Reason }
