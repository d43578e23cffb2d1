package tool

import (
	"encoding/json"

	"kalo/internal/toolspec"
)

// Approval is a call that waits for a person: for leave to run or, when
// Question is set, for an answer.
type Approval struct {
	ID        string          `json:"id"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Risk      toolspec.Risk   `json:"risk"`
	// Grantable reports whether it can be allowed for the rest of the session.
	Grantable bool     `json:"grantable"`
	Question  string   `json:"question,omitempty"`
	Options   []string `json:"options,omitempty"`
}
