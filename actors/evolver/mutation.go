package evolver

import (
	_ "embed"
	"fmt"
	"time"

	"kalo/actors"
	"kalo/actors/evolver/trial"
	"kalo/actors/session"
	"kalo/internal/toolspec"
	"kalo/internal/usage"
)

//go:embed prompts/mutate.md
var mutatePrompt string

// Why a mutation was cut short, besides trial.Timeout.
const (
	causeSteps = "steps"
	causeAgent = "agent"
)

// Mutation asks an agent to change the files in a folder.
type Mutation struct {
	Dir         string         `json:"dir"`
	Instruction string         `json:"instruction"`
	Model       string         `json:"model,omitempty"`
	MaxSteps    int            `json:"maxSteps"`
	Timeout     time.Duration  `json:"timeout"`
	Fence       toolspec.Fence `json:"fence"`
	Transcript  string         `json:"transcript"` // the file to write
}

// Mutated is what came of a Mutation. The changes are in its folder.
type Mutated struct {
	// Cause and Reason are empty if the agent ended by itself.
	Cause  string `json:"cause,omitempty"`
	Reason string `json:"reason,omitempty"`

	Summary   string      `json:"summary"`
	Steps     int         `json:"steps"`
	ToolCalls int         `json:"toolCalls"`
	Spent     usage.Spent `json:"spent"`

	// Worker and Model are set if it was made on another machine.
	Worker string `json:"worker,omitempty"`
	Model  string `json:"model,omitempty"`
}

// Unanswered reports whether the mutation failed before the model had said anything.
func (m Mutated) Unanswered() bool { return m.Cause != "" && m.Spent.Tokens() == 0 && m.ToolCalls == 0 }

// agent is the part of an actor's state that follows a Mutation on this machine.
type agent struct {
	Session string        `json:"session"`
	Timeout time.Duration `json:"timeout"`
}

// overdue is the timer of a mutation. Life names the process that set it.
type overdue struct {
	Life string `json:"life"`
}

func startAgent(s *actors.Step, id string, m Mutation, life string) *agent {
	s.Spawn(session.PathOf(id), session.Errand{
		Instructions: mutatePrompt, Prompt: m.Instruction, Model: m.Model, MaxSteps: m.MaxSteps,
		Tools:     []string{"read_file", "write_file", "edit_file", "grep", "glob", "list_directory", "bash"},
		Workspace: m.Dir, Fence: m.Fence, Transcript: m.Transcript,
	})
	s.After(m.Timeout, overdue{life})
	return &agent{id, m.Timeout}
}

func (a *agent) overdue(s *actors.Step, m overdue, life string) {
	if m.Life != life {
		s.After(a.Timeout, overdue{life}) // the time that Kalo was down was not the agent's
		return
	}
	s.Send(session.PathOf(a.Session), session.Stop{ID: a.Session})
}

func (a *agent) done(s *actors.Step, d session.ErrandDone) Mutated {
	s.Cancel(overdue{})
	m := Mutated{Summary: d.Text, Steps: d.Steps, ToolCalls: d.Calls, Spent: d.Spent}
	switch {
	case d.Outcome == session.Stopped:
		m.Cause, m.Reason = trial.Timeout, fmt.Sprintf("timeout: the agent had not finished within %v", a.Timeout)
	case d.Cause == session.CauseStepLimit:
		m.Cause, m.Reason = causeSteps, fmt.Sprintf("the agent used all of its %d steps", d.Steps)
	case d.Outcome == session.Failed:
		m.Cause, m.Reason = causeAgent, d.Error
	}
	return m
}
