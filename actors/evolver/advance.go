package evolver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"kalo/actors"
	"kalo/actors/evolver/program"
	"kalo/actors/evolver/trace"
	"kalo/actors/evolver/trial"
	"kalo/internal/toolspec"
)

const (
	notesDir        = ".era" // in a node's folder
	instructionFile = "instruction.md"

	maxSummary = 2000
	// maxTouched is the longest lineage that a backprop record spells out. The parents tell it anyway.
	maxTouched = 64
)

// advance is the effect that does whatever the trace says a node lacks. It
// answers with prepared if that is a mutation, and otherwise with grown.
type advance struct {
	grow
	Attempt int      `json:"attempt,omitempty"`
	Mutated *Mutated `json:"mutated,omitempty"`
}

// growth is the work on one node.
type growth struct {
	lab
	run *run
	id  int
}

func (v *Service) advance(ctx context.Context, _ actors.Run, e advance) (actors.Message, error) {
	return withRun(v, e.Ticket, func(r *run) (actors.Message, error) {
		defer r.turn(e.Node)() // an effect that was cancelled may still be winding down
		l, err := r.lab()
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		n, ok := r.node(e.Node)
		if !ok {
			return nil, fmt.Errorf("%s has lost node %d", r.path(trace.File), e.Node)
		}
		g := growth{l, r, e.Node}
		if n.State == trace.Mutating {
			// Another process may have taken the node up while this one was down.
			if e.Mutated == nil || e.Attempt != n.Attempts {
				return g.prepare(n.Attempts + 1)
			}
			if err := g.mutated(*e.Mutated); err != nil {
				return nil, err
			}
		}
		return grown{}, g.settle(ctx)
	})
}

func (g growth) node() trace.Node {
	n, _ := g.run.node(g.id) // advance has found it
	return n
}

// scratch names the node's folder in work/ and in private/.
func (g growth) scratch() string { return path.Base(trace.NodePath(g.id)) }

func (g growth) copyFor(attempt int) string {
	return g.run.path(workDir, g.scratch(), fmt.Sprint("copy", attempt))
}

func transcriptName(attempt int) string {
	if attempt > 1 {
		return fmt.Sprintf("engine-trace-%d.jsonl", attempt)
	}
	return "engine-trace.jsonl"
}

// prepare gives the agent a copy that shares nothing, so that no edit can reach another node.
func (g growth) prepare(attempt int) (prepared, error) {
	b := g.brief()
	notes, dir := g.run.path(g.node().Path, notesDir), g.copyFor(attempt)
	m := Mutation{
		Dir: dir, Instruction: g.svc.Trials.Mask(b.instruction()), Model: b.config.Model, MaxSteps: g.MaxSteps,
		Timeout: g.MutateTimeout.Duration(), Fence: g.fence(false), Transcript: filepath.Join(notes, transcriptName(attempt)),
	}
	err := cmp.Or(program.Remove(filepath.Dir(dir)), program.Copy(b.parentDir, dir), os.MkdirAll(notes, 0o755))
	if err == nil {
		err = os.WriteFile(filepath.Join(notes, instructionFile), []byte(m.Instruction), 0o644)
	}
	if err == nil {
		err = g.run.record(trace.Record{Kind: trace.MutationStarted, Node: &g.id})
	}
	return prepared{attempt, m, g.svc.newLoan()}, err
}

// mutated records the end of the mutation, before anything slow can lose it.
// That is safe from a kill; the sync can wait for the eval's.
func (g growth) mutated(m Mutated) error {
	// What an agent changed before it ran out of steps or failed has been paid for.
	ok := m.Cause == "" || m.Cause != trial.Timeout && g.changedAnything()
	return g.run.record(trace.Record{
		Kind: trace.MutationFinished, Node: &g.id, OK: &ok, Cause: m.Cause, Reason: m.Reason,
		Mutation: trace.Mutation{
			Cost: m.Spent.Cost, Tokens: m.Spent.Tokens(), Steps: m.Steps, ToolCalls: m.ToolCalls,
			Model: cmp.Or(m.Model, g.run.config().Model), Worker: m.Worker, Summary: toolspec.Clip(g.svc.Trials.Mask(m.Summary), maxSummary),
		},
	})
}

func (g growth) changedAnything() bool {
	n := g.node()
	changes, err := program.Compare(g.run.path(n.Parent.Source().Path), g.copyFor(n.Attempts))
	return err != nil || len(changes) > 0
}

// settle scores the node, if that is still to do, and lets the score flow back.
func (g growth) settle(ctx context.Context) error {
	if g.node().Settled {
		return nil
	}
	if g.node().State == trace.Evaluating {
		if err := g.evaluate(ctx); err != nil {
			return err
		}
	}
	if g.HoldoutWhen == "all" || g.HoldoutWhen == "best" && g.run.best() == g.id {
		if err := g.holdOut(ctx); err != nil {
			return err
		}
	}
	err := errors.Join(program.Remove(g.run.path(workDir, g.scratch())), program.Remove(g.run.path(privateDir, g.scratch())))
	if err != nil {
		return err
	}
	return g.run.record(trace.Record{Kind: trace.Backprop, Node: &g.id, Touched: touched(g.node())})
}

func touched(n trace.Node) (ids []int) {
	for at := range n.Lineage() {
		if ids = append(ids, at.ID); len(ids) > maxTouched || n.Parent == nil {
			return nil
		}
	}
	return ids
}
