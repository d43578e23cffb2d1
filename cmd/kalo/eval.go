package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"kalo/config"
	"kalo/eval"
	"kalo/internal/atomicfile"
	"kalo/internal/rpc"
	"kalo/internal/sandbox"
	"kalo/internal/transcript"
	"kalo/internal/trash"
	"kalo/persistence"
)

const examName = "the built-in exam (model-written)"

type evalOptions struct {
	dataset, output string
	only            []string
	timeout         time.Duration
	asJSON, export  bool
}

func evalCommand() *cobra.Command {
	var o evalOptions
	cmd := &cobra.Command{
		Use:   "eval",
		Short: "Measure the model on routing cases and whole tasks",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.dataset, "dataset", "", "the cases, a JSON Lines `file` (default: the built-in exam)")
	flags.StringVar(&o.output, "output", "", "write the report to this `file`, as JSON")
	flags.String("model", "", "the model, as provider/model")
	flags.StringArrayVar(&o.only, "only", nil, "run only the case with this `id`; may be repeated")
	flags.DurationVar(&o.timeout, "timeout", 5*time.Minute, "the time allowed for each case")
	flags.BoolVar(&o.asJSON, "json", false, "print the report as one JSON value")
	flags.BoolVar(&o.export, "export", false, "print the built-in exam, and run nothing")
	cmd.MarkFlagsMutuallyExclusive("export", "dataset")
	cmd.MarkFlagsMutuallyExclusive("export", "output")
	return cmd
}

func (o *evalOptions) run(cmd *cobra.Command) error {
	if o.export {
		_, err := fmt.Fprint(cmd.OutOrStdout(), eval.Exam)
		return err
	}
	if o.timeout <= 0 {
		return errors.New("--timeout must be more than zero, such as 90s or 10m")
	}
	name, cases, err := o.cases()
	if err != nil {
		return err
	}
	progress := cmd.OutOrStdout()
	if o.asJSON {
		progress = cmd.ErrOrStderr()
	}
	return withRunner(cmd, func(runner *eval.Runner) error {
		runner.Timeout = o.timeout
		return o.conclude(cmd, runner.Run(cmd.Context(), name, cases, func(result eval.Result) {
			fmt.Fprintln(progress, printable(describeResult(result)))
		}))
	})
}

// cases returns the dataset's name, and those of its cases that are to run.
func (o *evalOptions) cases() (name string, cases []eval.Case, err error) {
	if name = o.dataset; name == "" {
		name = examName
		cases, err = eval.Parse(name, strings.NewReader(eval.Exam))
	} else {
		cases, err = o.readDataset()
	}
	if err != nil || len(o.only) == 0 {
		return name, cases, err
	}
	for _, id := range o.only {
		if !slices.ContainsFunc(cases, func(c eval.Case) bool { return c.ID == id }) {
			return name, nil, fmt.Errorf("%s has no case %q", name, id)
		}
	}
	return name, slices.DeleteFunc(cases, func(c eval.Case) bool { return !slices.Contains(o.only, c.ID) }), nil
}

func (o *evalOptions) readDataset() ([]eval.Case, error) {
	file, err := os.Open(o.dataset)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	dataset, _ := file.Stat() // if either is nil, they are not the same file
	if output, _ := os.Stat(o.output); os.SameFile(dataset, output) {
		return nil, fmt.Errorf("the report would replace the dataset %s; give --output another name", o.dataset)
	}
	return eval.Parse(o.dataset, file)
}

func describeResult(result eval.Result) string {
	mark := "FAIL"
	if result.Pass {
		mark = "pass"
	}
	lines := []string{fmt.Sprintf("%s  %s  (%d tokens, %.1fs)", mark, result.ID, result.Spent.Tokens(), float64(result.DurationMS)/1000)}
	if result.Error != "" {
		lines = append(lines, result.Error)
	}
	return strings.Join(slices.Concat(lines, result.Verdict.Failures(), result.Notices), "\n      ")
}

func (o *evalOptions) conclude(cmd *cobra.Command, report eval.Report) (err error) {
	if o.asJSON {
		err = printJSON(cmd, report)
	} else {
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s passed %d/%d (%.0f%%) of %s: %d tokens, %.1fs\n",
			report.Model, report.Passed, report.Total, 100*report.PassRate, report.Dataset, report.Spent.Tokens(), float64(report.DurationMS)/1000)
	}
	if o.output != "" {
		data, _ := json.MarshalIndent(report, "", "  ") // plain fields
		err = errors.Join(err, atomicfile.Write(o.output, append(data, '\n'), 0o644))
	}
	if err == nil && report.Passed < report.Total {
		err = fmt.Errorf("%d of %d cases did not pass", report.Total-report.Passed, report.Total)
	}
	return err
}

// withRunner lends use actors of this process, even when a server runs. They
// have the user's providers and tools, but transcripts and a trash of their
// own, which are removed afterwards.
func withRunner(cmd *cobra.Command, use func(*eval.Runner) error) error {
	// These are about the user's own work. An empty variable overrides nothing, hence the command true.
	for name, value := range map[string]string{"KALO_AUTO_TEST": "true", "KALO_AUTO_COMMIT": "false", "KALO_REFLECT": "false"} {
		_ = os.Setenv(name, value) // the names are valid
	}
	source, err := sourceOf(cmd)
	if err != nil {
		return err
	}
	model, err := source.Model("")
	if err != nil {
		return err
	}
	// Tools cannot read run/, so one case cannot look at another.
	if err := os.MkdirAll(source.Home().Run(), 0o700); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(source.Home().Run(), "eval-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // nothing reads what is left
	a, err := newApp(source, "", persistence.NewScratch())
	if err != nil {
		return err
	}
	a.sessions.Transcripts = transcript.NewLibrary(config.Home(scratch).Sessions())
	a.sessions.Tools.Trash = trash.Open(config.Home(scratch).Join("trash"), trash.Options{
		MaxBytes: func() int64 { return int64(a.settings().Trash.MaxMB) << 20 },
		Skip:     a.homeOnly,
	})
	a.onStop = append(a.onStop, a.sessions.Tools.Trash.Close)
	if err := a.start(); err != nil {
		return err
	}
	runner := &eval.Runner{Client: rpc.Local(a.methods, a.system.Subscribe), Model: model.Ref(), Shell: confinedShell(source)}
	if status := sandbox.Probe(); !status.Files || !status.Network {
		runner.Unconfined = fmt.Errorf("tasks run unasked, so they need the sandbox, which this machine lacks: %s", status.Detail)
	}
	return errors.Join(use(runner), a.stop())
}

func confinedShell(source *config.Source) func(ctx context.Context, dir, script string) *exec.Cmd {
	return func(ctx context.Context, dir, script string) *exec.Cmd {
		policy := sandbox.Policy{Writable: []string{dir}, Hidden: source.SecretPaths(), ReadOnly: []string{string(source.Home())}}
		return sandbox.Command(ctx, policy, dir, source.ChildEnv(os.Environ()), "sh", "-c", script)
	}
}
