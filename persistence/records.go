package persistence

import (
	"encoding/json"
	"time"
)

// Lane is one of a mailbox's two queues.
type Lane byte

// Control goes first and is never refused; Work is bounded.
const (
	Control Lane = iota
	Work
)

// Queue locates a lane's messages. Reading at Head, and not scanning for the
// first key, avoids walking the tombstones of all that was acknowledged.
type Queue struct {
	Head uint64 `json:"h,omitempty"`
	Tail uint64 `json:"t,omitempty"`
}

// Len returns how many messages wait.
func (q Queue) Len() int { return int(q.Tail - q.Head) }

// Record is what the kernel knows about an actor.
type Record struct {
	Path string `json:"-"`
	// Life tells apart actors that had the same path at different times.
	Life   uint64   `json:"life"`
	Owner  string   `json:"owner,omitempty"`
	Status string   `json:"status,omitempty"`
	Lanes  [2]Queue `json:"lanes"`
	// Awaits holds, by name, the token of each task whose result is still wanted.
	Awaits map[string]uint64 `json:"awaits,omitempty"`
	// Suspended means that the actor takes no mail. Set it with Tx.SetSuspended.
	Suspended bool `json:"suspended,omitempty"`
	// LastMail is when it was last sent a message, in Unix seconds, or zero if unknown.
	LastMail int64 `json:"mailed,omitempty"`

	Restarts int      `json:"restarts,omitempty"`
	Streak   int      `json:"streak,omitempty"` // failures since the last good step
	Failure  *Failure `json:"failure,omitempty"`
}

// Failure is an actor's latest crash report.
type Failure struct {
	Message string    `json:"message"`
	Reason  string    `json:"reason"`
	Stack   string    `json:"stack,omitempty"`
	RetryAt time.Time `json:"retryAt"`
	Time    time.Time `json:"time,omitzero"`
}

// Payload is a named body: a message, an effect or an event's data.
type Payload struct {
	Name string `json:"name"`
	Body []byte `json:"-"`
}

func (p *Payload) setBody(body []byte) { p.Body = body }

// Mail is a message in a mailbox.
type Mail struct {
	Payload
	Lane Lane   `json:"lane,omitempty"`
	ID   string `json:"id,omitempty"`
	// Run is the run of the process that accepted it.
	Run      uint64 `json:"run,omitempty"`
	Attempts int    `json:"attempts,omitempty"`
	// Task and Token are set on the result of a task.
	Task  string `json:"task,omitempty"`
	Token uint64 `json:"token,omitempty"`
	// Span is its place in the trace that its run keeps in memory.
	Span uint64 `json:"span,omitempty"`
}

// seen marks a message id as accepted. Its header is a bare Unix time.
type seen struct {
	Payload
	unix int64
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *seen) UnmarshalJSON(header []byte) error { return json.Unmarshal(header, &s.unix) }

// Task is an effect in progress or, if it has a due time, a timer.
type Task struct {
	Payload
	Actor   string    `json:"actor"`
	Token   uint64    `json:"token"`
	Due     time.Time `json:"due,omitzero"`
	Crashes int       `json:"crashes,omitempty"`
	// Wait, if set, is the longest that a timer waits, whatever the wall clock says.
	Wait time.Duration `json:"wait,omitempty"`
}

// Line is committed, and waits to be appended to the file called Name.
type Line struct {
	Payload
	Number uint64 `json:"-"`
}

// Event is an entry of the event log. Name is its type.
type Event struct {
	Payload
	Seq   uint64    `json:"-"`
	Actor string    `json:"actor"`
	Time  time.Time `json:"time"`
}

// DeadLetter is a message that its actor could not handle.
type DeadLetter struct {
	Mail
	Key    string    `json:"key"`
	Actor  string    `json:"actor"`
	Reason string    `json:"reason"`
	Time   time.Time `json:"time"`
}

// Run is one life of the process.
type Run struct {
	Number uint64 `json:"number"`
	Clean  bool   `json:"clean"` // it ended in an orderly shutdown
}
