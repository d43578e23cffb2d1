package tool

import (
	"encoding/json"

	"kalo/actors"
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

// Grant returns what Rights.Grants must hold for calls like this to run unasked.
func (a Approval) Grant() string { return grantFor(a.Tool, a.Risk) }

// Asked goes up from a call, owner by owner, to the session that a person sees.
type Asked struct {
	Approval Approval `json:"approval"`
	// Via is the call, one level down, to which the Decision must go.
	Via actors.Path `json:"via"`
}

// Withdrawn follows an Asked up when new rights have settled it.
type Withdrawn struct {
	Approval string `json:"approval"`
}

// Decision is a person's answer. It goes down the way that Asked came up.
type Decision struct {
	Approval string `json:"approval"`
	Allow    bool   `json:"allow"`
	// Reason is why not or, for a question, the answer.
	Reason string `json:"reason,omitempty"`
	// Remember allows such calls for the rest of the session.
	Remember bool `json:"remember,omitempty"`
}
