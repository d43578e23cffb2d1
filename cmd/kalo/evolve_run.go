package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"kalo/actors/evolver"
	"kalo/actors/evolver/trace"
	"kalo/actors/tool"
	"kalo/chat"
	"kalo/internal/fault"
	"kalo/internal/rpc"
)

// searchPatience is how long a follower trusts silence, since live events can be lost.
const searchPatience = 5 * time.Second

func evolveRunCommand() *cobra.Command {
	var p evolver.SearchStartParams
	var cPUCT float64
	cmd := onExperiment("run DIR", "Search until the budget is spent, or resume a search", func(e evolution, _ []string) error {
		if e.cmd.Flags().Changed("c-puct") {
			p.CPuct = &cPUCT
		}
		if e.cmd.Flags().Changed("parallel") && p.Parallel < 1 {
			return fmt.Errorf("parallel is %d; use a number from 1 to %d", p.Parallel, evolver.MaxParallel)
		}
		p.Dir, p.Name, p.Model = e.ref.Dir, e.ref.Name, cmp.Or(p.Model, os.Getenv("KALO_MODEL"))
		return e.search(p)
	})
	flags := cmd.Flags()
	flags.StringVar(&p.Approve, "approve", "", "the `digest` that kalo evolve verify printed")
	flags.String("name", "", "the run (default the name in era-run.json)")
	flags.StringVar(&p.Strategy, "strategy", "futs", "how to choose the node to expand")
	flags.Float64Var(&cPUCT, "c-puct", 0, "the weight of exploration (default cPuct in era-run.json)")
	flags.IntVar(&p.Parallel, "parallel", 0, "the nodes in flight at once (default 1)")
	flags.StringVar(&p.Model, "model", "", "the model, as provider/model")
	flags.IntVar(&p.MaxTokens, "max-tokens", 0, "pause once this many tokens are spent")
	flags.Float64Var(&p.MaxCost, "max-cost", 0, "pause once this much money is spent")
	return cmd
}

func (e evolution) search(p evolver.SearchStartParams) (err error) {
	if err := evolver.CheckPerson(); err != nil {
		return err
	}
	if p.Approve == "" {
		if p.Approve, err = e.askApproval(); err != nil {
			return err
		}
	}
	var run evolver.SearchSummary
	if err = e.call("start", p, &run); errors.Is(err, fault.Conflict) {
		// Whoever runs it again after a kill cannot know that it had just finished.
		if e.call("run", e.ref, &run) == nil && run.Status == trace.Finished && run.Digest == p.Approve {
			e.cmd.PrintErrln("Nothing is left to do; kalo evolve extend adds to the budget, and --name starts another run.")
			return printResult(e.cmd, run, run.String())
		}
	}
	if err != nil {
		return err
	}
	e.ref.Name = run.Name
	e.cmd.PrintErrln(printable(run.Name + ": " + run.String()))
	return e.follow(run.ID)
}

func (e evolution) askApproval() (digest string, err error) {
	if !isTerminal(os.Stdin) || !isTerminal(os.Stderr) {
		return "", errors.New("a search needs approval; read what kalo evolve verify prints, and pass its digest as --approve")
	}
	var report evolver.GateReport
	if err := e.call("verify", evolver.ExperimentRef{Dir: e.ref.Dir}, &report); err != nil {
		return "", err
	}
	if e.cmd.PrintErrln(printable(describeGate(report))); !report.OK {
		return "", errors.New(printable(report.Checks[0].Detail))
	}
	answer, err := askLine(e.cmd.Context(), e.cmd, "Start this search? [y/N] ")
	if decision, _ := chat.ReadDecision(answer, tool.Approval{}); err != nil || !decision.Allow {
		return "", errors.New("the search was not approved")
	}
	return report.Digest, nil
}

// searchWatcher prints each node and finding of a run once.
type searchWatcher struct {
	cmd      *cobra.Command
	run      evolver.SearchSummary
	inFlight map[int]bool // false once it has ended
	said     map[string]bool
}

func (w *searchWatcher) see(run evolver.SearchSummary, nodes []evolver.SearchNode) {
	if run.Revision < w.run.Revision {
		return
	}
	w.run = run
	for _, n := range nodes {
		flying, known := w.inFlight[n.ID]
		if w.inFlight[n.ID] = n.Status == trace.Mutating || n.Status == trace.Evaluating; !w.inFlight[n.ID] && (flying || !known) {
			w.cmd.PrintErrln(printable(describeNode(n)))
		}
	}
	for _, f := range run.Findings {
		w.sayOnce(f.ID, describeFinding(f))
	}
	for _, warning := range run.Warnings {
		w.sayOnce(warning, "warn: "+warning)
	}
}

func (w *searchWatcher) sayOnce(key, text string) {
	if !w.said[key] {
		w.said[key] = true
		w.cmd.PrintErrln(printable(text))
	}
}

func (w *searchWatcher) atRest() bool {
	if w.run.Status != trace.Paused {
		return w.run.Status != trace.Running
	}
	for _, flying := range w.inFlight {
		if flying {
			return false
		}
	}
	return true
}

// follow shows a run until it is at rest. An interrupt stops the run.
func (e evolution) follow(id string) error {
	ctx, cancel := context.WithCancel(e.cmd.Context())
	defer cancel()
	w := &searchWatcher{cmd: e.cmd, inFlight: map[int]bool{}, said: map[string]bool{}}
	events, err := e.events(ctx, id)
	for fresh := false; err == nil && (!fresh || !w.atRest()); {
		if !fresh {
			var view evolver.SearchView
			err, fresh = e.call("run", e.ref, &view), true
			w.see(view.SearchSummary, view.Nodes)
			continue
		}
		select {
		case event := <-events:
			var progress evolver.SearchProgress
			if fresh = event.Type == evolver.EventProgress && json.Unmarshal(event.Data, &progress) == nil; fresh {
				w.see(progress.Run, progress.Nodes)
			}
		case <-time.After(searchPatience):
			fresh = false
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	switch {
	case ctx.Err() != nil:
		return cmp.Or(e.client.Call(context.WithoutCancel(ctx), "evolve.stop", e.ref, nil), errors.New("the search was interrupted; run it again to resume"))
	case err != nil:
		return err
	case w.run.Status == trace.Interrupted:
		return errors.New(printable(w.run.String()))
	}
	return printResult(e.cmd, w.run, w.run.String())
}

// events passes on those of a run, until they or ctx end.
func (e evolution) events(ctx context.Context, id string) (<-chan rpc.Event, error) {
	stream, err := e.client.Subscribe(ctx, rpc.Subscription{Prefix: "evolver/" + id})
	if err != nil {
		return nil, err
	}
	events := make(chan rpc.Event)
	go func() {
		defer stream.Close()
		for err := error(nil); err == nil; {
			var event rpc.Event // left empty by a lost server, which the next call reports
			event, err = stream.Next(ctx)
			select {
			case events <- event:
			case <-ctx.Done():
			}
		}
	}()
	return events, nil
}

// steer calls a method on the run. With no server, this process does any work that follows.
func (e evolution) steer(method string, params any) error {
	if err := e.call(method, params, nil); err != nil {
		return err
	}
	var run evolver.SearchSummary
	if err := e.call("run", e.ref, &run); err != nil {
		return err
	}
	if e.ref.Name = run.Name; e.client.local != nil && run.Status == trace.Running {
		return e.follow(run.ID)
	}
	return printResult(e.cmd, run, run.String())
}

func evolveSteerCommand(verb, short string) *cobra.Command {
	return onRun(verb+" DIR", short, func(e evolution, _ []string) error { return e.steer(verb, e.ref) })
}

func evolveExtendCommand() *cobra.Command {
	var p evolver.SearchExtendParams
	cmd := onRun("extend DIR", "Raise a run's limits, and go on if they had ended it", func(e evolution, _ []string) error {
		p.SearchRef = e.ref
		return e.steer("extend", p)
	})
	cmd.Flags().IntVar(&p.Budget, "budget", 0, "more programs to try")
	cmd.Flags().IntVar(&p.Tokens, "tokens", 0, "more tokens to spend")
	cmd.Flags().Float64Var(&p.Cost, "cost", 0, "more money to spend")
	return cmd
}

func evolveHintCommand() *cobra.Command {
	return onRun("hint DIR TEXT", "Tell every later mutation something; an empty TEXT takes it back", func(e evolution, args []string) error {
		return e.steer("hint", evolver.SearchHintParams{SearchRef: e.ref, Text: args[0]})
	})
}
