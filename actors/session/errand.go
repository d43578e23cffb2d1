package session

import (
	"kalo/actors"
	"kalo/actors/tool"
	"kalo/internal/toolspec"
	"kalo/internal/trash"
)

// Errand is the first message of a child session that works for a feature. The
// session is in no list, asks nobody, and is told of no skills, memory or
// AGENTS.md. A Stop with the session's id ends it. It answers with ErrandDone.
type Errand struct {
	// Instructions are the system prompt.
	Instructions string `json:"instructions"`
	Prompt       string `json:"prompt"`
	Model        string `json:"model,omitempty"`
	MaxSteps     int    `json:"maxSteps"`

	Tools     []string       `json:"tools"`
	Workspace string         `json:"workspace"`
	Fence     toolspec.Fence `json:"fence"`
	// Transcript is the full path of the file to keep it in.
	Transcript string `json:"transcript"`
}

// ErrandDone is the last that the owner of an errand hears.
type ErrandDone struct {
	Report
	Text  string `json:"text"`
	Steps int    `json:"steps"`
	Calls int    `json:"calls"`
}

func (c *session) beginErrand(s *actors.Step, e Errand) {
	prompt, fence := e.Prompt, e.Fence
	e.Prompt, e.Fence = "", toolspec.Fence{} // the transcript and the rights hold them from now on
	c.Errand = &e
	c.beginTask(s, tool.Task{
		Prompt: prompt,
		Rights: tool.Rights{Mode: tool.AcceptEdits, Unattended: true, Only: e.Tools, Fence: &fence},
		Scope:  tool.Scope{Turn: trash.Turn{Session: c.id, Workspace: e.Workspace}},
		Parent: tool.Parent{Model: e.Model},
	})
	if c.Doomed == c.id {
		c.abort(s, Stopped, "")
	}
}

func (c *session) endErrand(s *actors.Step, t *turn) {
	s.Send(s.Owner(), ErrandDone{Report: t.Report, Text: t.Answer, Steps: t.Steps, Calls: t.Ledger.calls()})
	s.Finish()
}
