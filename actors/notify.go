package actors

import (
	"crypto/rand"
	"time"
)

// Outbox is the actor that delivers notifications. They are the kernel's own
// message so that any feature can send one without importing a channel.
const Outbox Path = "outbox/main"

// Notification is something that the user should hear of, wherever they are.
type Notification struct {
	Title string `json:"title"`
	Text  string `json:"text"`
	// Session, if set, is where the user can follow it up, and Approval what waits for them there.
	Session  string `json:"session,omitempty"`
	Approval string `json:"approval,omitempty"`

	// Notify fills in the rest.
	ID     string    `json:"id"`
	Source Path      `json:"source"`
	Time   time.Time `json:"time"`
}

// Notify hands a notification to the outbox, as part of the step.
func (s *Step) Notify(n Notification) {
	n.ID, n.Source, n.Time = rand.Text(), s.Self(), s.now
	s.Queue(Outbox, n)
}
