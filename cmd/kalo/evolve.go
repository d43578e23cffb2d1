package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"kalo/actors/evolver"
)

func evolveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "evolve", Short: "Search for a better program"}
	cmd.AddCommand(
		evolveDemoCommand(), evolveVerifyCommand(), evolveRunCommand(), evolveShowCommand(),
		evolveExportCommand(), evolveApplyCommand(), evolveExtendCommand(), evolveHintCommand(),
		evolveSteerCommand("pause", "Let the nodes in flight finish, and begin no more"),
		evolveSteerCommand("resume", "Go on with a run that was paused or interrupted"),
		evolveSteerCommand("stop", "Interrupt a run now"),
	)
	return cmd
}

// evolution is one command's work on the run, or the experiment, in a folder.
type evolution struct {
	cmd    *cobra.Command
	client client
	ref    evolver.SearchRef
}

// onExperiment makes a command whose first argument is the folder. do gets the others.
func onExperiment(use, short string, do func(e evolution, args []string) error) *cobra.Command {
	return withJSONFlag(&cobra.Command{
		Use: use, Short: short, Args: cobra.ExactArgs(strings.Count(use, " ")),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			e := evolution{cmd: cmd}
			e.ref.Name, _ = cmd.Flags().GetString("name") // only the commands on a run have it
			if e.ref.Dir, err = filepath.Abs(args[0]); err != nil {
				return err
			}
			return withClient(cmd, func(c client) error {
				e.client = c
				return do(e, args[1:])
			})
		},
	})
}

func onRun(use, short string, do func(e evolution, args []string) error) *cobra.Command {
	cmd := onExperiment(use, short, do)
	cmd.Flags().String("name", "", "the run (default the latest)")
	return cmd
}

func (e evolution) call(method string, params, result any) error {
	return e.client.Call(e.cmd.Context(), "evolve."+method, params, result)
}

func evolveDemoCommand() *cobra.Command {
	var name string
	cmd := onExperiment("demo DIR", "Write an example experiment", func(e evolution, _ []string) error {
		var written evolver.Experiment
		if err := e.call("example", evolver.ExampleParams{Name: name, Dir: e.ref.Dir}, &written); err != nil {
			return err
		}
		return printResult(e.cmd, written, written.Dir)
	})
	cmd.Flags().StringVar(&name, "example", "tsp60", "tsp60 or circles26")
	return cmd
}

func evolveVerifyCommand() *cobra.Command {
	return onExperiment("verify DIR", "Score the untouched seed, and print what there is to approve", func(e evolution, _ []string) error {
		var report evolver.GateReport
		if err := e.call("verify", evolver.ExperimentRef{Dir: e.ref.Dir}, &report); err != nil {
			return err
		}
		if err := printResult(e.cmd, report, describeGate(report)); err != nil || report.OK {
			return err
		}
		return errors.New(printable(report.Checks[0].Detail))
	})
}

func describeGate(r evolver.GateReport) string {
	var lines []string
	for _, script := range r.Scorers {
		lines = append(lines, "── "+script.Path+" ──", strings.TrimRight(strings.ReplaceAll(script.Text, "\r\n", "\n"), "\n"), "")
	}
	if output := strings.TrimSpace(r.Stdout + r.Stderr); output != "" {
		lines = append(lines, "── its output ──", output, "")
	}
	field := func(name, value string) {
		if value != "" {
			lines = append(lines, fmt.Sprintf("%-10s %s", name, strings.ReplaceAll(value, "\n", "\n           ")))
		}
	}
	field("task", r.Task)
	field("eval", r.Eval)
	field("holdout", r.HoldoutEval)
	field("contract", strings.Join(r.Stages, "\n"))
	field("search", fmt.Sprintf("%d programs, for the %s score", r.Budget, r.Goal))
	field("protected", strings.Join(r.Protected, ", "))
	field("hidden", strings.Join(r.Hidden, ", "))
	for _, check := range r.Checks {
		field(check.Status, check.Detail)
	}
	for _, note := range r.Notes {
		field("note", note)
	}
	field("digest", r.Digest)
	return strings.Join(lines, "\n")
}

func evolveShowCommand() *cobra.Command {
	var node int
	cmd := onRun("show DIR", "Print a run, or one of its nodes", func(e evolution, _ []string) error {
		if e.cmd.Flags().Changed("node") {
			return e.showNode(node)
		}
		var view evolver.SearchView
		if err := e.call("run", e.ref, &view); err != nil {
			return err
		}
		var lines []string
		for _, n := range view.Nodes {
			lines = append(lines, describeNode(n))
		}
		for _, f := range view.Findings {
			lines = append(lines, describeFinding(f))
		}
		return printResult(e.cmd, view, strings.Join(append(append(lines, view.Warnings...), view.String()), "\n"))
	})
	cmd.Flags().IntVar(&node, "node", 0, "print this node's diff and eval output")
	return cmd
}

func (e evolution) showNode(id int) error {
	var d evolver.SearchNodeDetail
	if err := e.call("node", evolver.SearchNodeRef{SearchRef: e.ref, Node: id}, &d); err != nil {
		return err
	}
	lines := []string{describeNode(d.SearchNode), d.Path, d.Summary}
	for _, change := range d.Changes {
		lines = append(lines, change.Kind+" "+change.Path, change.Diff)
	}
	return printResult(e.cmd, d, strings.TrimSpace(strings.Join(append(lines, d.Stdout+d.Stderr), "\n")))
}

func describeNode(n evolver.SearchNode) string {
	text := fmt.Sprintf("node %d", n.ID)
	if n.Parent != nil {
		text += fmt.Sprintf(" from %d", *n.Parent)
	}
	if n.Score == nil {
		return strings.TrimSuffix(fmt.Sprintf("%s: %s: %s", text, n.Status, n.Reason), ": ")
	}
	text += fmt.Sprintf(": %.12g", *n.Score)
	if n.DuplicateOf != nil {
		text += fmt.Sprintf(" (the same program as %d)", *n.DuplicateOf)
	}
	return text
}

func describeFinding(f evolver.SearchFinding) string { return f.Level + ": " + f.Text + " " + f.Advice }

// chosenNode adds the flag that picks a node other than the best.
func chosenNode(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Int("node", 0, "the node (default the best)")
	return cmd
}

func (e evolution) chosen() evolver.SearchApplyParams {
	p := evolver.SearchApplyParams{SearchRef: e.ref}
	if node, _ := e.cmd.Flags().GetInt("node"); e.cmd.Flags().Changed("node") {
		p.Node = &node
	}
	return p
}

func evolveExportCommand() *cobra.Command {
	return chosenNode(onRun("export DIR OUT", "Copy the best program to a new folder", func(e evolution, args []string) error {
		to, err := filepath.Abs(args[0])
		if err != nil {
			return err
		}
		var files evolver.SearchFiles
		if err := e.call("export", evolver.SearchExportParams{SearchApplyParams: e.chosen(), To: to}, &files); err != nil {
			return err
		}
		return printResult(e.cmd, files, fmt.Sprintf("Node %d is in %s.", files.Node, files.Dir))
	}))
}

func evolveApplyCommand() *cobra.Command {
	return chosenNode(onRun("apply DIR", "Make the best program's changes in the seed", func(e evolution, _ []string) error {
		var files evolver.SearchFiles
		if err := e.call("apply", e.chosen(), &files); err != nil {
			return err
		}
		return printResult(e.cmd, files, strings.Join(append(files.Files, fmt.Sprintf("%s now holds node %d.", files.Dir, files.Node)), "\n"))
	}))
}
