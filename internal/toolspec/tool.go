// Package toolspec says what a tool is, and keeps the registry of them.
//
// A tool knows nothing of actors or permissions. It declares the risk of a
// call, and the caller decides whether and when to run it.
package toolspec

import (
	"context"
	"encoding/json"
)

// Tool is something that a model can call.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage // JSON Schema of the arguments
	Source      string          // where it comes from, such as "mcp/github"; empty for Kalo's own

	// Assess says what a call would do. It runs before anyone is asked, must
	// be quick, and changes nothing. An error goes to the model as the result.
	Assess func(Call) (Risk, error)

	// Run makes the call. An error goes to the model as a failed result, so it
	// should say what to try next.
	Run func(context.Context, Call) (Result, error)
}

// Call is one use of a tool.
type Call struct {
	Arguments json.RawMessage // a JSON object that fits the tool's schema
	Session   string
	Workspace string // absolute
	Mode      string // the session's, which work that the call leaves behind must not exceed

	Env        []string // for child processes; already free of secrets
	Unconfined bool     // bypass mode: no sandbox, and paths may leave the workspace
	Network    bool     // the person allowed this call to use the network
	Fence      *Fence   // nil unless the session is fenced in
}

// Fence keeps the commands of a session to a workspace that can be thrown away.
type Fence struct {
	Hidden   []string `json:"hidden,omitempty"`   // neither read nor written
	ReadOnly []string `json:"readOnly,omitempty"` // not written, even in a temporary folder
}

// Class is the broad kind of thing that a call does.
type Class string

// The classes, from harmless to arbitrary.
const (
	Read    Class = "read"    // changes nothing, so it may be repeated and run in parallel
	Edit    Class = "edit"    // changes only Risk.Paths
	Command Class = "command" // may change anything in the workspace
)

// Risk is what the permission gate and the trash need to know about a call.
type Risk struct {
	Class   Class    `json:"class"`
	Paths   []string `json:"paths,omitempty"`   // absolute files that an Edit changes
	Network bool     `json:"network,omitempty"` // reaches other machines
	Deletes bool     `json:"deletes,omitempty"` // removes files, or discards work
	Extends bool     `json:"extends,omitempty"` // adds to what Kalo itself will run later

	// Tool is the tool that really runs, when this one only passes the call on.
	// The approval names it, and a grant covers it alone.
	Tool string `json:"tool,omitempty"`
}

// Result is what a call produced.
type Result struct {
	Text    string  `json:"text"`
	Images  []Image `json:"images,omitempty"`
	Failed  bool    `json:"failed,omitempty"`
	Details Details `json:"details,omitzero"`
}

// Image is a picture for a model that can see.
type Image struct {
	MimeType string `json:"mimeType"`
	Data     []byte `json:"data"`
}

// Details is the part of a result that is shown to people, not to the model.
type Details struct {
	Diff    string `json:"diff,omitempty"`    // unified
	Todos   []Todo `json:"todos,omitempty"`   // the whole list, as it now stands
	Denied  bool   `json:"denied,omitempty"`  // by the gate or the user, so it never ran
	Session string `json:"session,omitempty"` // the subagent that did the work
	// Outputs are the files that hold what was too long for the result.
	Outputs []string `json:"outputs,omitempty"`
}

// Todo is one line of the model's plan.
type Todo struct {
	Text   string `json:"text"`
	Status string `json:"status"` // pending, doing or done
}

// Always returns an Assess function for a tool whose risk never varies.
func Always(risk Risk) func(Call) (Risk, error) {
	return func(Call) (Risk, error) { return risk, nil }
}

// Args decodes the arguments of a call.
func Args[T any](call Call) (T, error) {
	var args T
	err := json.Unmarshal(call.Arguments, &args)
	return args, err
}
