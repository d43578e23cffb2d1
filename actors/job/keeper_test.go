//go:build unix

package job

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/gofrs/flock"

	"kalo/internal/fault"
)

func TestOutcome(t *testing.T) {
	tests := []struct {
		name, command, status, output string
		code                          int
	}{
		{"both streams are kept", "echo 一; echo 二 >&2", completed, "一\n二\n", 0},
		{"a non-zero exit fails with its own code", "exit 7", failed, "", 7},
		{"death by a signal is 128 plus its number", "kill -9 $$", failed, "", 137},
		{"stdin is empty", "cat", completed, "", 0},
		{"a key is masked though it comes in pieces", "printf " + secret[:9] + "; sleep 0.1; printf " + secret[9:] + "sk-", completed, "[secret]sk-", 0},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			r := newRig(t)
			got := r.end(r.begin(JobSpec{Command: tt.command}))
			if got.Status != tt.status || got.ExitCode == nil || *got.ExitCode != tt.code || r.file(got.ID, logFile) != tt.output {
				t.Errorf("got %+v, want %s with code %d and output %q", got, tt.status, tt.code, tt.output)
			}
		})
	}
}

func TestRecordHoldsNoEnvironmentOrKey(t *testing.T) {
	r := newRig(t)
	text := r.file(r.end(r.begin(JobSpec{Command: "true " + secret})).ID, recordFile)
	if strings.Contains(text, secret) || strings.Contains(text, "GORACE") {
		t.Errorf("the record is %s", text)
	}
}

func TestRepeatedIDRunsOnce(t *testing.T) {
	r := newRig(t)
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			must(r.run(t.Context(), JobRunParams{JobSpec{Command: "echo x >> runs"}, "once", r.work}))
		})
	}
	callers.Wait()
	r.end("once")
	if runs := string(must(os.ReadFile(filepath.Join(r.work, "runs")))); runs != "x\n" {
		t.Errorf("the runs are %q, want one", runs)
	}
}

func TestRefusals(t *testing.T) {
	ok := JobSpec{Command: "true"}
	tests := []struct {
		name   string
		params JobRunParams
		want   string
	}{
		{"a blank command", JobRunParams{}, "command is empty"},
		{"an id that leaves the folder", JobRunParams{ok, "../auth", ""}, "a job's id"},
		{"the id of the file with a token", JobRunParams{ok, "endpoint", ""}, "a job's id"},
		{"a relative workspace", JobRunParams{ok, "", "src"}, "full path"},
		{"a missing workspace", JobRunParams{ok, "", "/no/such/folder"}, "not a folder"},
		{"a probe that would spin", JobRunParams{JobSpec: JobSpec{Command: "true", Gate: &JobProbe{"true", 0.01}}}, "from 1 to"},
		{"a look-behind", JobRunParams{JobSpec: JobSpec{Command: "true", Rules: []JobRule{{Match: "(?<=a)b"}}}}, "RE2"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			r := newRig(t)
			if _, err := r.run(t.Context(), tt.params); !errors.Is(err, fault.Invalid) || !strings.Contains(err.Error(), tt.want) {
				t.Errorf("got %v, want a refusal with %q", err, tt.want)
			}
		})
	}
}

func TestTooManyJobsAreRefused(t *testing.T) {
	r := newRig(t)
	for i := range maxLive {
		path := r.folder().path(fmt.Sprint(i), lockFile)
		r.write(path, "")
		lock := flock.New(path)
		must(lock.TryLock())
		defer os.Remove(path) //nolint:errcheck // the folder is temporary
		defer lock.Close()
	}
	if _, err := r.run(t.Context(), JobRunParams{JobSpec{Command: "true"}, "", r.work}); !errors.Is(err, fault.Unavailable) {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestEndingLeavesNoProcess(t *testing.T) {
	signal := func(s syscall.Signal) func(*rig, string) error {
		return func(r *rig, id string) error { return syscall.Kill(must(r.folder().get(id)).PID, s) }
	}
	tests := []struct {
		name           string
		end            func(r *rig, id string) error
		status, detail string
	}{
		{"a kill gives its reason", func(r *rig, id string) error {
			_, err := r.kill(r.t.Context(), id, "不需要了")
			return err
		}, killed, "不需要了"},
		{"a shutdown is recorded", signal(syscall.SIGTERM), killed, "shutdown"},
		{"a killed keeper leaves the outcome unknown", signal(syscall.SIGKILL), failed, "unknown"},
		{"deleting the record ends the job", func(r *rig, id string) error { return os.Remove(r.folder().path(id, recordFile)) }, "", ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			r := newRig(t)
			pipe := filepath.Join(r.work, "pipe")
			if err := syscall.Mkfifo(pipe, 0o600); err != nil {
				t.Fatal(err)
			}
			id := r.begin(JobSpec{Command: "trap '' TERM; exec 3>pipe; sleep 600 & sleep 600"})
			held := must(os.Open(pipe))
			defer held.Close()
			if err := tt.end(r, id); err != nil {
				t.Fatal(err)
			}
			must(io.ReadAll(held)) // ends with the last process that has the pipe
			if tt.status == "" {
				lock := flock.New(r.folder().path(id, lockFile))
				if err := errors.Join(lock.Lock(), lock.Close(), os.Remove(lock.Path())); err != nil {
					t.Fatal(err)
				}
			} else if got := r.end(id); got.Status != tt.status || got.ExitCode != nil || !strings.Contains(got.Detail, tt.detail) {
				t.Errorf("got %+v, want %s with %q and no code", got, tt.status, tt.detail)
			}
		})
	}
}

func TestGateAndHealth(t *testing.T) {
	r := newRig(t)
	id := r.begin(JobSpec{
		Command: "echo started; sleep 600",
		Gate:    &JobProbe{"echo 还没有数据; test -e data", 1},
		Health:  &JobProbe{"test -e well", 1},
	})
	held := r.until(id, func(v JobView) bool { return v.Detail != "" })
	if held.Status != running || held.Phase != queued || held.Output != "" {
		t.Errorf("behind its gate the job is %+v", held)
	}
	wantIn(t, held.Detail, "exit code 1", "还没有数据")

	r.touch("data")
	r.until(id, func(v JobView) bool { return strings.Contains(v.Detail, "health") && v.Output == "started\n" })
	r.touch("well")
	r.until(id, func(v JobView) bool { return v.Detail == "" && v.Phase == running })
}

func TestJobKilledAtItsGateNeverRuns(t *testing.T) {
	r := newRig(t)
	id := r.begin(JobSpec{Command: "echo ran", Gate: &JobProbe{Script: "sleep 600"}})
	must(r.kill(t.Context(), id, ""))
	if got := r.end(id); got.Status != killed || got.Output != "" {
		t.Errorf("got %+v", got)
	}
}

func TestMetrics(t *testing.T) {
	r := newRig(t)
	id := r.end(r.begin(JobSpec{
		Command: `printf 'loss: 0.5\rloss: 2e6\r\n阶段 训练\nloss: nan\nDONE'`,
		Rules:   []JobRule{{`loss: (\S+)`, "loss"}, {`阶段 (.+)`, "stage"}, {Match: `DONE`}},
	})).ID
	want := "[{loss nan [0.5 2e+06]} {stage 训练 []} {match DONE []}]"
	if got := fmt.Sprint(r.folder().metrics(id)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	wantIn(t, r.file(id, metricsFile), `{"at":`, `"metric":"loss","value":0.5}`)
}

func TestFloodIsBoundedAndKeepsItsPositions(t *testing.T) {
	r := newRig(t)
	const lines, width = 20_000, 1000
	id := r.end(r.begin(JobSpec{
		Command: fmt.Sprintf(`for ((i=0; i<%d; i++)); do printf '%%%dd\n' $i; done`, lines, width-1),
		Rules:   slices.Repeat([]JobRule{{`^ {64}`, strings.Repeat("m", maxName)}}, 2),
	})).ID
	if log, metrics := len(r.file(id, logFile)), len(r.file(id, metricsFile)); log > maxLog || metrics > maxMetrics {
		t.Errorf("the log has %d bytes and the metrics %d", log, metrics)
	}
	page := must(r.output(t.Context(), JobOutputParams{id, 0, width}))
	if page.Size != lines*width || page.First == 0 || strings.TrimSpace(page.Text) != fmt.Sprint(page.Start/width) {
		t.Errorf("the oldest page is %q at %d of %d", strings.TrimSpace(page.Text), page.Start, page.Size)
	}
}

func TestOutcomeWaitsForABrokenRecord(t *testing.T) {
	r := newRig(t)
	id := r.begin(JobSpec{Command: waitFor("go") + "exit 3"})
	path, good := r.folder().path(id, recordFile), r.file(id, recordFile)
	r.write(path, "{,")
	r.touch("go")
	wantIn(t, strings.Join(r.Problems(), "\n"), path, "line 1")

	r.write(path, strings.Replace(good, "{", `{"note": "mine",`, 1))
	if got := r.end(id); got.ExitCode == nil || *got.ExitCode != 3 {
		t.Errorf("got %+v, want exit code 3", got)
	}
	wantIn(t, r.file(id, recordFile), `"note": "mine"`)
}
