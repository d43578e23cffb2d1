package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"kalo/actors/session"
	"kalo/actors/slot"
	"kalo/actors/slot/follow"
	"kalo/actors/tool"
	"kalo/internal/rpc"
	"kalo/internal/usage"
)

// Runner runs cases, one at a time, so that each one's time is its own.
type Runner struct {
	// Client must lead to sessions that are thrown away afterwards.
	Client rpc.Client
	Model  string
	// Timeout bounds a case, its checks included.
	Timeout time.Duration
	// Shell prepares a check's command. It runs the model's code, so it must confine it.
	Shell func(ctx context.Context, dir, script string) *exec.Cmd
	// Unconfined, if set, says why this machine cannot run tasks, and fails each.
	Unconfined error
}

// Report is the account of a run.
type Report struct {
	Dataset    string      `json:"dataset"`
	Model      string      `json:"model"`
	StartedAt  time.Time   `json:"started_at"`
	Passed     int         `json:"passed"`
	Total      int         `json:"total"` // those that an interrupt left unrun included
	PassRate   float64     `json:"pass_rate"`
	Spent      usage.Spent `json:"spent"`
	DurationMS int64       `json:"duration_ms"`
	Cases      []Result    `json:"cases"`
}

// Result is the account of a case.
type Result struct {
	ID         string      `json:"id"`
	Stage      string      `json:"stage"`
	Pass       bool        `json:"pass"`
	DurationMS int64       `json:"duration_ms"`
	Spent      usage.Spent `json:"spent"`
	// RawOutput is a routing case's move, as JSON, or a task's final answer.
	RawOutput string  `json:"raw_output"`
	Verdict   Verdict `json:"judge_result"`
	// Notices are what Kalo remarked, such as that a fallback model took over.
	Notices []string `json:"notices,omitempty"`
	Error   string   `json:"error,omitempty"`
}

// Verdict has "pass", or the reason why not, for each thing that was judged.
type Verdict struct {
	Pass   bool              `json:"pass"`
	Fields map[string]string `json:"fields"`
}

// Failures returns a line for each field that did not pass, in order.
func (v Verdict) Failures() (lines []string) {
	for field, verdict := range v.Fields {
		if verdict != passed {
			lines = append(lines, field+": "+verdict)
		}
	}
	slices.Sort(lines)
	return lines
}

// Run runs the cases until ctx ends, and gives each result to done as it comes.
func (r *Runner) Run(ctx context.Context, dataset string, cases []Case, done func(Result)) Report {
	report := Report{Dataset: dataset, Model: r.Model, StartedAt: time.Now(), Total: len(cases), Cases: []Result{}}
	for _, c := range cases {
		if ctx.Err() != nil {
			break
		}
		start := time.Now()
		result := Result{ID: c.ID, Stage: c.Stage, Verdict: Verdict{Fields: map[string]string{}}}
		if err := r.run(ctx, c, &result); err != nil {
			result.Error = err.Error()
		} else if len(result.Verdict.Failures()) == 0 {
			result.Pass, result.Verdict.Pass = true, true
			report.Passed++
		}
		result.DurationMS = time.Since(start).Milliseconds()
		report.Spent.Add(result.Spent)
		report.Cases = append(report.Cases, result)
		done(result)
	}
	report.PassRate = float64(report.Passed) / float64(report.Total)
	report.DurationMS = time.Since(report.StartedAt).Milliseconds()
	return report
}

func (r *Runner) run(ctx context.Context, c Case, result *Result) error {
	ctx, cancel := context.WithTimeoutCause(ctx, r.Timeout, fmt.Errorf("it took longer than %v; --timeout gives it more", r.Timeout))
	defer cancel()
	dir, err := os.MkdirTemp("", "kalo-eval-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }() // what the model made unremovable is left to the system
	workspace, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer workspace.Close()
	if err := writeFiles(workspace, c.Files); err != nil {
		return err
	}
	if c.Stage == StageRoute {
		return r.route(ctx, c, dir, result)
	}
	return r.task(ctx, c, workspace, result)
}

// turn gives the input to a new session. Its error says why there was no answer.
func (r *Runner) turn(ctx context.Context, c Case, workspace string, result *Result, hooks follow.Hooks) error {
	hooks.Note = func(note session.Note) {
		if note.Kind == "notice" {
			result.Notices = append(result.Notices, note.Text)
		}
	}
	// The mode is named because the user's own may be bypass.
	params := slot.SendParams{Session: session.NewID(), Text: c.Input, Workspace: workspace, Mode: tool.Default, Model: r.Model}
	ended, err := follow.Turn(ctx, r.Client, params, hooks)
	result.RawOutput, result.Spent = ended.Text, ended.Spent
	result.Spent.Add(ended.Judge)
	if err != nil || ended.Outcome == session.Answered {
		return cmp.Or(err, context.Cause(ctx))
	}
	return cmp.Or(context.Cause(ctx), errors.New(cmp.Or(ended.Error, "the turn was stopped")))
}
