package evolver

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"

	"kalo/actors"
	"kalo/actors/session"
)

// Mutator makes mutations that belong to no search of this process, as a worker does.
type Mutator struct {
	System  *actors.System
	waiting sync.Map // an actor's path → chan Mutated
}

// mutator is the actor of one such mutation. Its store is in memory, so it has one life.
type mutator struct {
	Agent *agent `json:"agent,omitempty"`
}

// release ends a mutator, and its agent if that is still at work.
type release struct{}

// report is the effect that hands the result to Mutate. It answers with release.
type report struct {
	Mutated Mutated `json:"mutated"`
}

// Kind returns the kind of actor that Mutate needs, besides those of a Service.
func (m *Mutator) Kind() actors.Kind {
	return actors.Kind{
		Name:     "mutator",
		New:      func(string) actors.Actor { return &mutator{} },
		Messages: actors.Names{"mutation": Mutation{}, "release": release{}},
		Effects:  []actors.Effect{actors.Repeatable("report", m.report)},
	}
}

// Mutate returns once the agent has ended and its transcript is written, or ctx ends.
func (m *Mutator) Mutate(ctx context.Context, mutation Mutation) (mutated Mutated, err error) {
	path, done := actors.Path("mutator/"+rand.Text()), make(chan Mutated, 1)
	m.waiting.Store(path, done)
	defer m.waiting.Delete(path)
	if err := m.System.Queue(path, "", mutation); err != nil {
		return mutated, err
	}
	select {
	case mutated = <-done:
	case <-ctx.Done():
	}
	return mutated, errors.Join(ctx.Err(), m.System.Queue(path, "", release{}), m.System.Flush())
}

func (m *Mutator) report(_ context.Context, run actors.Run, e report) (actors.Message, error) {
	if done, ok := m.waiting.LoadAndDelete(run.Actor); ok {
		done.(chan Mutated) <- e.Mutated
	}
	return release{}, nil
}

// Handle implements actors.Actor.
func (a *mutator) Handle(s *actors.Step, msg actors.Message) error {
	switch m := msg.(type) {
	case Mutation:
		a.Agent = startAgent(s, "mutation-"+s.Self().ID(), m, "")
	case overdue:
		a.Agent.overdue(s, m, "")
	case session.ErrandDone:
		s.Start(report{a.Agent.done(s, m)})
	case actors.DeadLetter:
		s.Start(report{Mutated{Cause: causeAgent, Reason: "Kalo failed while mutating: " + m.Reason}})
	case release:
		s.Finish()
	default:
		return fmt.Errorf("unexpected message %T", msg)
	}
	return nil
}
