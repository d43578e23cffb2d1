package session

import (
	"encoding/json"
	"time"

	"kalo/actors/tool"
	"kalo/internal/toolspec"
	"kalo/internal/usage"
)

// What a session is doing.
const (
	StatusIdle    = "idle"
	StatusRunning = "running"
	StatusWaiting = "waiting"
)

// The events that a session emits, each with the type of its data.
const (
	EventTurnStarted = "turn.started"    // TurnStarted
	EventTurnEnded   = "turn.ended"      // TurnEnded
	EventLine        = "session.line"    // Line
	EventChanged     = "session.changed" // Summary: the status, a setting, an approval or a retry changed
	EventDeleted     = "session.deleted" // no data
	EventQueued      = "session.queued"  // no data; live only
	EventDelta       = "session.delta"   // Draft, holding only the new text; live only
)

// Summary describes a session without its messages.
type Summary struct {
	ID        string    `json:"id"`
	Title     string    `json:"title"`
	Workspace string    `json:"workspace"`
	Updated   time.Time `json:"updated"`
	Status    string    `json:"status"`
}

// View is a session as of the event numbered Seq.
type View struct {
	Summary
	Seq      uint64         `json:"seq"`
	Messages []Line         `json:"messages"`
	Earlier  int            `json:"earlier"` // how many lines come before Messages
	Queued   []string       `json:"queued"`  // accepted, and waiting for their turn
	Draft    *Draft         `json:"draft"`
	Approval *tool.Approval `json:"approval"`
	Retry    *Retry         `json:"retry"`
	Error    *string        `json:"error"`

	Mode      string          `json:"mode"`
	Style     Style           `json:"style"`
	Model     string          `json:"model"`
	Goal      string          `json:"goal"`
	Todos     []toolspec.Todo `json:"todos"`
	Subagents []string        `json:"subagents"` // the ids of those at work now
	Context   int             `json:"context"`   // tokens in the last request and its reply
	Window    int             `json:"window"`    // tokens that the model can hold
}

// Line is one message as people see it.
type Line struct {
	ID   string    `json:"id"`
	Role string    `json:"role"` // user, assistant or tool
	Text string    `json:"text"`
	Time time.Time `json:"time"`

	Attachments []string `json:"attachments,omitempty"` // user: file names

	Reasoning string `json:"reasoning,omitempty"` // assistant
	Calls     []Call `json:"calls,omitempty"`     // assistant

	CallID  string           `json:"call_id,omitempty"` // tool: the call that this answers
	Tool    string           `json:"tool,omitempty"`
	Failed  bool             `json:"failed,omitempty"`
	Details toolspec.Details `json:"details,omitzero"`

	// Notes are what Kalo itself said after this message.
	Notes []Note `json:"notes,omitempty"`
}

// Call is a tool call that a reply asked for.
type Call struct {
	ID        string          `json:"id"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
}

// Note is a remark by Kalo itself: a turn's report, a compaction, a verdict, a warning.
type Note struct {
	Kind   string  `json:"kind"` // report, compaction, goal, check or notice
	Text   string  `json:"text,omitempty"`
	Report *Report `json:"report,omitempty"`
}

// Draft is the part of a reply that has arrived so far. Deltas of one draft
// count up from 1; a client that misses one should get the session again.
type Draft struct {
	ID        string `json:"id"`
	N         int    `json:"n"`
	Text      string `json:"text,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
}

// Retry says why the model will be asked again, and when.
type Retry struct {
	Attempt int       `json:"attempt"`
	At      time.Time `json:"at"`
	Reason  string    `json:"reason"`
}

// How a turn ended.
const (
	Answered = "answered"
	Failed   = "failed"
	Stopped  = "stopped"
)

// Cause is why a turn failed, where a client may want to act on it.
type Cause string

// The causes. Any other failure has none.
const (
	CauseOutputLimit Cause = "output_limit"
	CauseStepLimit   Cause = "step_limit"
	CauseModeration  Cause = "moderation"
)

// Report is the account of one turn.
type Report struct {
	Outcome string      `json:"outcome"`
	Error   string      `json:"error,omitempty"`
	Cause   Cause       `json:"cause,omitempty"`
	Spent   usage.Spent `json:"spent"`
	Judge   usage.Spent `json:"judge,omitzero"`
	// Delegated is the part of Spent that subagents spent.
	Delegated usage.Spent  `json:"delegated,omitzero"`
	Changes   []FileChange `json:"changes,omitempty"`
}

// FileChange is one file that a turn created, modified or deleted.
type FileChange struct {
	Path    string `json:"path"`
	Kind    string `json:"kind"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Unsaved bool   `json:"unsaved,omitempty"` // undo cannot take it back
}

// TurnStarted names the message that a turn answers.
type TurnStarted struct {
	ID string `json:"id"`
}

// TurnEnded is the one outcome of the message called ID.
type TurnEnded struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	Report
}
