// Package trial runs one command of an experiment in one folder, in the
// sandbox, with limits on time, memory and output, and reads its score.
package trial

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"

	"kalo/actors/tool/shell"
	"kalo/internal/clip"
	"kalo/internal/sandbox"
	"kalo/internal/toolspec"
)

const (
	// maxOutput is how much a command may print on either stream.
	maxOutput = 64 << 20
	// maxLine bounds the last line, and shownOutput what is kept to be read.
	maxLine     = 64 << 10
	shownOutput = 4 << 10
)

// Why a trial failed.
const (
	Timeout  = "timeout"
	Output   = "output"
	Memory   = "memory"
	Crash    = "crash"
	NotRun   = "not_run"
	NoNumber = "no_number"
)

// Trial is a command to run in a folder that will be thrown away.
type Trial struct {
	Dir      string         `json:"dir"`
	Command  string         `json:"command"`
	Timeout  time.Duration  `json:"timeout"`
	MemoryMB int            `json:"memoryMB"`
	Fence    toolspec.Fence `json:"fence"`
}

// Result is what came of a trial.
type Result struct {
	// Cause and Reason are empty if the command exited with 0.
	Cause  string `json:"cause,omitempty"`
	Reason string `json:"reason,omitempty"`

	ExitCode *int    `json:"exitCode"` // nil if it was ended, or never ran
	Seconds  float64 `json:"seconds"`
	LastLine string  `json:"lastLine"` // of stdout, and not blank
	Stdout   string  `json:"stdout"`   // the end of it
	Stderr   string  `json:"stderr"`
}

// Number returns the last line as a finite number, if it is one.
func (r Result) Number() (float64, bool) {
	x, err := strconv.ParseFloat(r.LastLine, 64)
	return x, err == nil && !math.IsNaN(x) && !math.IsInf(x, 0)
}

// Scored returns the result as an eval's, which also fails without a number.
func (r Result) Scored() Result {
	switch _, ok := r.Number(); {
	case ok || r.Cause != "":
	case r.LastLine == "":
		r.Cause, r.Reason = NoNumber, "it printed nothing, and the last line must be the score"
	default:
		r.Cause, r.Reason = NoNumber, fmt.Sprintf("its last line is not a finite number: %.200q", r.LastLine)
	}
	return r
}

// Runner runs trials on this machine.
type Runner struct {
	Shell *shell.Runner
	// Env returns an environment with no secrets, and Mask hides them in a text.
	Env  func() []string
	Mask func(string) string

	pool   sandbox.Pool
	mu     sync.Mutex
	python string // once found
}

// Run returns an error only if ctx ends. Whatever else goes wrong is a result.
func (r *Runner) Run(ctx context.Context, t Trial) (Result, error) {
	sh, errShell := shell.Path()
	command, errPython := r.Resolve(ctx, t.Command)
	if err := errors.Join(errShell, errPython); err != nil {
		return Result{Cause: NotRun, Reason: err.Error()}, ctx.Err()
	}
	limited, cancel := context.WithTimeout(ctx, t.Timeout)
	defer cancel()
	stdout, stderr := &tail{flooded: cancel}, &tail{flooded: cancel}

	// The limit on data spares the address space that runtimes reserve and never use.
	script := fmt.Sprintf("ulimit -d %d 2>/dev/null; %s", int64(t.MemoryMB)<<10, command)
	policy := r.Shell.Policy(toolspec.Call{Workspace: t.Dir, Fence: &t.Fence})
	began := time.Now()
	code, err := r.pool.Run(limited, sandbox.Order{
		Policy: policy, Dir: t.Dir, Argv: []string{sh, "-c", script}, Env: r.Env(), Stdout: stdout, Stderr: stderr,
	})

	out, complaints := r.Mask(stdout.String()), r.Mask(stderr.String())
	result := Result{Seconds: time.Since(began).Seconds(), Stdout: end(out), Stderr: end(complaints)}
	switch {
	case max(stdout.total, stderr.total) > maxOutput:
		result.Cause, result.Reason = Output, fmt.Sprintf("it printed more than the limit of %d MB", maxOutput>>20)
	case err != nil && limited.Err() != nil:
		result.Cause, result.Reason = Timeout, fmt.Sprintf("timeout after %v", t.Timeout)
	case err != nil:
		result.Cause, result.Reason = NotRun, fmt.Sprintf("it could not be run: %v", err)
	default:
		result.ExitCode, result.LastLine = &code, lastLine(out)
		result.Cause, result.Reason = explain(code, lastLine(complaints), t.MemoryMB)
	}
	return result, ctx.Err()
}

func explain(code int, complaint string, memoryMB int) (cause, reason string) {
	if code == 0 {
		return "", ""
	}
	cause, reason = Crash, strings.TrimSuffix(fmt.Sprintf("exit code %d: %.200s", code, complaint), ": ")
	for _, sign := range []string{"memoryerror", "out of memory", "cannot allocate", "bad_alloc"} {
		if strings.Contains(strings.ToLower(complaint), sign) {
			return Memory, fmt.Sprintf("over the memory limit of %d MB; %s", memoryMB, reason)
		}
	}
	if code == 126 || code == 127 {
		cause = NotRun
	}
	return cause, reason
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return strings.TrimSpace(text[strings.LastIndexAny(text, "\r\n")+1:])
}

func end(text string) string { return strings.ToValidUTF8(clip.Tail(text, shownOutput), "\uFFFD") }

// tail keeps the end of a stream.
type tail struct {
	kept    []byte
	total   int64
	flooded func()
}

func (t *tail) Write(p []byte) (int, error) {
	if t.kept = append(t.kept, p...); len(t.kept) > 2*maxLine {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-maxLine:]...)
	}
	if t.total += int64(len(p)); t.total > maxOutput {
		t.flooded()
	}
	return len(p), nil
}

func (t *tail) String() string { return string(t.kept) }
