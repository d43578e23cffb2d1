// Package shell runs a model's commands in the sandbox, with a time limit and
// bounded output. No process that a command starts outlives the call.
package shell

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"kalo/internal/sandbox"
	"kalo/internal/toolspec"
)

// Options says what commands must keep away from. Any of the functions may be
// nil; each is asked again for every command.
type Options struct {
	Home     string              // Kalo's home: read-only, but for a workspace in it
	Secret   func() []string     // paths that are neither read nor written
	Writable func() []string     // paths that may be written, besides the workspace and temp
	SpillDir string              // keeps output too long for a result; not inside a secret
	Mask     func(string) string // hides keys in output, spilled or not
}

// Runner runs commands. It is safe for concurrent use.
type Runner struct {
	options    Options
	background Background
}

// Background starts a command that outlives its call.
type Background func(call toolspec.Call, command string) (toolspec.Result, error)

// OnBackground says who serves run_in_background. Call it before the Runner is in use.
func (r *Runner) OnBackground(start Background) { r.background = start }

// New returns a Runner.
func New(options Options) *Runner {
	none := func() []string { return nil }
	if options.Secret == nil {
		options.Secret = none
	}
	if options.Writable == nil {
		options.Writable = none
	}
	if options.Mask == nil {
		options.Mask = func(text string) string { return text }
	}
	return &Runner{options: options}
}

// Program is a process to run without a shell.
type Program struct {
	Argv    []string
	Stdin   []byte
	Timeout time.Duration

	// QuietStderr leaves stderr out of the result unless the program fails.
	QuietStderr bool
}

// Policy returns the sandbox that a call's commands run in.
func (r *Runner) Policy(call toolspec.Call) sandbox.Policy {
	if fence := call.Fence; fence != nil {
		return sandbox.Policy{
			Writable: []string{call.Workspace},
			Hidden:   slices.Concat(r.options.Secret(), fence.Hidden),
			ReadOnly: append([]string{r.options.Home}, fence.ReadOnly...),
		}
	}
	return sandbox.Policy{
		Writable: append([]string{call.Workspace}, r.options.Writable()...),
		Hidden:   r.options.Secret(),
		ReadOnly: []string{r.options.Home},
		Network:  call.Network,
		Off:      call.Unconfined,
	}
}

// Run runs a shell command in the call's workspace. A non-zero exit and a
// timeout are failed results; an error means that it was cancelled or never ran.
func (r *Runner) Run(ctx context.Context, call toolspec.Call, command string, timeout time.Duration) (toolspec.Result, error) {
	shell, err := Find()
	if err != nil {
		return toolspec.Result{}, err
	}
	return r.Exec(ctx, call, Program{Argv: shell.Argv(command), Timeout: timeout})
}

// Exec is Run for a program.
func (r *Runner) Exec(ctx context.Context, call toolspec.Call, program Program) (result toolspec.Result, err error) {
	if _, err := os.Stat(call.Workspace); err != nil {
		return toolspec.Result{}, fmt.Errorf("the workspace cannot be used; ask the user to restore it or to pick another: %w", err)
	}
	limited, cancel := context.WithTimeout(ctx, program.Timeout)
	defer cancel()

	stdout, stderr := r.newOutput(), r.newOutput()
	cmd := sandbox.Command(limited, r.Policy(call), call.Workspace, call.Env, program.Argv[0], program.Argv[1:]...)
	cmd.Stdout, cmd.Stderr = stdout, stdout
	if program.QuietStderr {
		cmd.Stderr = stderr
	}
	if program.Stdin != nil {
		cmd.Stdin = bytes.NewReader(program.Stdin)
	}
	err = cmd.Run()
	text, complaints := stdout.finish(), stderr.finish()
	defer func() { result.Details.Outputs = keptFiles(stdout, stderr) }()

	switch {
	case cmd.ProcessState != nil && cmd.ProcessState.Success():
		if text == "" {
			text = "(no output)"
		}
		return toolspec.Result{Text: text}, nil
	case ctx.Err() != nil:
		return toolspec.Result{}, ctx.Err()
	case limited.Err() != nil:
		return failed(text, complaints, fmt.Sprintf("[timed out after %v; all its processes were ended]", program.Timeout)), nil
	case cmd.ProcessState == nil:
		return toolspec.Result{}, fmt.Errorf("the command did not start: %w", err)
	}
	return failed(text, complaints, fmt.Sprintf("[exit code %d]", cmd.ProcessState.ExitCode()), hint(call, text+complaints)), nil
}

// keptFiles returns the files that hold the streams that were cut.
func keptFiles(streams ...*output) (paths []string) {
	for _, o := range streams {
		if o.spill.file != nil && o.spill.err == nil {
			paths = append(paths, o.spill.file.Name())
		}
	}
	return paths
}

// failed joins the parts that say something, a line each.
func failed(parts ...string) toolspec.Result {
	var lines []string
	for _, part := range parts {
		if part != "" {
			lines = append(lines, strings.TrimSuffix(part, "\n"))
		}
	}
	return toolspec.Result{Text: strings.Join(lines, "\n"), Failed: true}
}
