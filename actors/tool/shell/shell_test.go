//go:build unix

package shell

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"kalo/internal/sandbox"
	"kalo/internal/toolspec"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	m.Run()
}

const key = "sk-test-0123456789"

func setup(t *testing.T) (*Runner, toolspec.Call) {
	home := t.TempDir()
	must(t, os.WriteFile(home+"/token", []byte("the-token"), 0o600))
	runner := New(Options{
		Home:     home,
		Secret:   func() []string { return []string{home + "/token"} },
		SpillDir: filepath.Join(home, "spill"),
		Mask:     strings.NewReplacer(key, "[key]").Replace,
	})
	return runner, toolspec.Call{Workspace: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "K=" + home}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func bash(t *testing.T, r *Runner, call toolspec.Call, args arguments) toolspec.Result {
	t.Helper()
	call.Arguments, _ = json.Marshal(args)
	result, err := r.Tool().Run(t.Context(), call)
	must(t, err)
	return result
}

func TestResults(t *testing.T) {
	tests := []struct {
		name, command, want string
		failed              bool
	}{
		{"both streams come in order", `echo a; echo b >&2; echo c`, "a\nb\nc\n", false},
		{"silence is said", `true`, "(no output)", false},
		{"the exit code follows the output", `echo 你好; exit 3`, "你好\n[exit code 3]", true},
		{"stdin is empty", `cat; echo done`, "done\n", false},
		{"other encodings become valid UTF-8", `printf 'a\xc4\xe3\xba\xc3b'`, "a\uFFFDb\n[Some output is not UTF-8. If it is text, pipe it through iconv, as in: iconv -f GB18030 -t UTF-8]", false},
		{"keys are masked", `echo ` + key, "[key]\n", false},
		{"a process substitution gets to finish", `echo x > >(sleep 0.01; cat)`, "x\n", false},
		{"a background process does not hold the call", `sleep 600 & echo started`, "started\n", false},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			r, call := setup(t)
			if got := bash(t, r, call, arguments{Command: tt.command}); got.Text != tt.want || got.Failed != tt.failed {
				t.Errorf("got %q, failed %v; want %q, %v", got.Text, got.Failed, tt.want, tt.failed)
			}
		})
	}
}

func TestTimeoutKeepsOutputAndLeavesNoProcess(t *testing.T) {
	r, call := setup(t)
	got := bash(t, r, call, arguments{Command: `sh -c 'echo $$; exec sleep 600' | cat`, Timeout: 2})
	line, note, _ := strings.Cut(got.Text, "\n")
	pid, err := strconv.Atoi(line)
	must(t, err)
	if !got.Failed || !strings.Contains(note, "timed out after 2s") {
		t.Errorf("got %+v", got)
	}
	if err := syscall.Kill(pid, 0); !errors.Is(err, syscall.ESRCH) {
		t.Errorf("sleep is still there: %v", err)
	}
}

func TestCancellingIsNotATimeout(t *testing.T) {
	r, call := setup(t)
	ctx, cancel := context.WithCancel(t.Context())
	must(t, syscall.Mkfifo(call.Workspace+"/started", 0o600))
	go func() {
		_, _ = os.ReadFile(call.Workspace + "/started")
		cancel()
	}()
	if _, err := r.Run(ctx, call, `echo > started; sleep 600`, time.Minute); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func spilled(t *testing.T, text string) string {
	t.Helper()
	if len(text) > maxOutput+500 || !utf8.ValidString(text) {
		t.Errorf("the result has %d bytes, valid: %v", len(text), utf8.ValidString(text))
	}
	match := regexp.MustCompile(`bytes cut here; .* in (.*)\]`).FindStringSubmatch(text)
	if match == nil {
		t.Fatal("the result names no file")
	}
	return match[1]
}

func TestLongOutputIsCutAndTheRestCanBeRead(t *testing.T) {
	r, call := setup(t)
	got := bash(t, r, call, arguments{Command: `seq -f %.0f 1 1000000`}).Text
	if !strings.HasPrefix(got, "1\n2\n") || !strings.HasSuffix(got, "\n1000000\n") {
		t.Error("the head or the tail is missing")
	}
	if got := bash(t, r, call, arguments{Command: fmt.Sprintf(`seq -f %%.0f 1 1000000 | cmp - %q`, spilled(t, got))}); got.Failed {
		t.Error(got.Text)
	}
}

func TestOutputIsMaskedAndCutBetweenCharactersHoweverItArrives(t *testing.T) {
	for name, unit := range map[string]string{"one long line": "好", "keys in every line": "好" + key + "\n"} {
		t.Run(name, func(t *testing.T) {
			r, _ := setup(t)
			out, text := r.newOutput(), "x"+strings.Repeat(unit, 200_000)
			for i := 0; i < len(text); i += 4099 {
				_, _ = out.Write([]byte(text[i:min(i+4099, len(text))]))
			}
			result := out.finish()
			data, err := os.ReadFile(spilled(t, result))
			must(t, err)
			if string(data) != r.options.Mask(text) || strings.Contains(result, "sk-") {
				t.Error("the text was damaged, or a key shows")
			}
		})
	}
}

func TestEndlessOutputFillsNeitherMemoryNorDisk(t *testing.T) {
	out := New(Options{SpillDir: t.TempDir()}).newOutput()
	chunk := []byte(strings.Repeat("y", 32<<10))
	for range maxSpill/len(chunk) + 100 {
		_, _ = out.Write(chunk)
	}
	result := out.finish()
	info, err := os.Stat(spilled(t, result))
	must(t, err)
	if held := cap(out.pending) + len(out.tail); info.Size() != maxSpill || held > 2*batch || !strings.Contains(result, "first 64 MiB") {
		t.Errorf("%d bytes on disk and %d in memory", info.Size(), held)
	}
}

func TestOutputSurvivesASpillThatFails(t *testing.T) {
	r, call := setup(t)
	must(t, os.WriteFile(r.options.SpillDir, nil, 0o600))
	if got := bash(t, r, call, arguments{Command: `seq 50000`}); got.Failed || !strings.Contains(got.Text, "could not be saved") {
		t.Errorf("got %.100q", got.Text)
	}
}

func TestOldSpillsArePruned(t *testing.T) {
	dir := t.TempDir()
	files := []struct {
		name string
		size int64
		age  time.Duration
		kept bool
	}{
		{"notes.txt", 1, 2 * maxSpillAge, true},
		{"output-1", maxSpillDir, 0, false},
		{"output-2", 1, 2 * maxSpillAge, false},
		{"output-3", 1, 0, true},
	}
	for _, f := range files {
		path := filepath.Join(dir, f.name)
		must(t, errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, f.size), os.Chtimes(path, time.Time{}, time.Now().Add(-f.age))))
	}
	prune(dir)
	for _, f := range files {
		if _, err := os.Stat(filepath.Join(dir, f.name)); (err == nil) != f.kept {
			t.Errorf("%s: %v, want kept %v", f.name, err, f.kept)
		}
	}
}

func TestTheSandboxExplainsItselfAndBypassLiftsIt(t *testing.T) {
	if status := sandbox.Probe(); !status.Files || !status.Network {
		t.Skipf("this machine has no full sandbox: %s", status.Detail)
	}
	for command, want := range map[string]string{
		`cat "$K/token"`:    "only the workspace",
		`echo x > "$K/new"`: "only the workspace",
		`python3 -c 'import socket; socket.socket().bind(("127.0.0.1", 0))'`: "network: true",
	} {
		r, call := setup(t)
		if got := bash(t, r, call, arguments{Command: command}); !got.Failed || !strings.Contains(got.Text, want) {
			t.Errorf("%s: got %q, want a hint with %q", command, got.Text, want)
		}
		call.Unconfined = true
		if got := bash(t, r, call, arguments{Command: command}); got.Failed {
			t.Errorf("%s in bypass: %s", command, got.Text)
		}
	}
}

func TestAssess(t *testing.T) {
	tests := []struct {
		name             string
		args             arguments
		network, deletes bool
		refusal          string
	}{
		{name: "the syntax shows deletion", args: arguments{Command: "rm x"}, deletes: true},
		{name: "the syntax shows the network", args: arguments{Command: "git push"}, network: true},
		{name: "the model can ask for the network", args: arguments{Command: "make", Network: true}, network: true},
		{name: "a blank command is not asked about", args: arguments{Command: " "}, refusal: "empty"},
		{name: "milliseconds are caught", args: arguments{Command: "ls", Timeout: 60000}, refusal: "in seconds"},
		{name: "a huge command is refused", args: arguments{Command: strings.Repeat("x", maxCommand+1)}, refusal: "write_file"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			raw, _ := json.Marshal(tt.args)
			risk, err := New(Options{}).Tool().Assess(toolspec.Call{Arguments: raw})
			if (err != nil) != (tt.refusal != "") || !strings.Contains(fmt.Sprint(err), tt.refusal) || risk.Network != tt.network || risk.Deletes != tt.deletes {
				t.Errorf("got %+v, %v", risk, err)
			}
		})
	}
}

func TestAResultListsTheFileWithItsLongOutput(t *testing.T) {
	r, call := setup(t)
	result := bash(t, r, call, arguments{Command: `seq 1 20000; exit 1`})
	if got := result.Details.Outputs; len(got) != 1 || got[0] != spilled(t, result.Text) {
		t.Errorf("it lists %q", got)
	}
}
