//go:build unix

package job

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"kalo/internal/toolspec"
)

func TestRiskCoversEveryScript(t *testing.T) {
	tests := []struct {
		name, arguments  string
		network, deletes bool
	}{
		{"a plain job is a command", `{"command":"make"}`, false, false},
		{"the network can be asked for", `{"command":"make","network":true}`, true, false},
		{"a gate that downloads needs the network", `{"command":"make","gate":"git fetch"}`, true, false},
		{"a probe that removes files deletes", `{"command":"make","health":"rm -r out"}`, false, true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got := must(assessRun(toolspec.Call{Arguments: json.RawMessage(tt.arguments)}))
			if got.Class != toolspec.Command || got.Network != tt.network || got.Deletes != tt.deletes {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestOutputIsReadOnce(t *testing.T) {
	r := newRig(t)
	wantIn(t, r.call("s", "job_run", `{"command":"echo n=$((1+1)); `+waitFor("go")+`seq 20000","metrics":"n=n=(\\d)"}`), "job-1")
	r.until("job-1", func(v JobView) bool { return v.Output != "" })
	wantIn(t, r.call("s", "job_output", `{"job_id":"job-1","wait":true,"timeout_ms":1}`), "running", "n=2")
	wantIn(t, r.call("s", "job_output", `{"job_id":"job-1"}`), "no new output")
	r.touch("go")
	wantIn(t, r.call("s", "job_output", `{"job_id":"job-1","wait":true,"timeout_ms":600000}`), "exit code 0", "[n = 2]", "bytes skipped", "\n20000\n")
}

func TestSessionsSeeOnlyTheirOwnAndUnownedJobs(t *testing.T) {
	r := newRig(t)
	r.call("mine", "bash", `{"command":"sleep 600","run_in_background":true}`)
	r.begin(JobSpec{Command: "true"})
	if got := r.call("other", "job_list", `{}`); strings.Contains(got, "bash-1") || !strings.Contains(got, "job-1") {
		t.Errorf("another session sees %q", got)
	}
	wantIn(t, r.call("other", "job_output", `{"job_id":"bash-1"}`), "no job called")
	wantIn(t, r.call("other", "job_kill", `{"job_id":"bash-1"}`), "no job called")
	wantIn(t, r.call("mine", "job_list", `{}`), "[bash-1] sleep 600 · running")
	wantIn(t, r.call("mine", "job_kill", `{"job_id":"bash-1"}`), "· killed")
	wantIn(t, r.call("mine", "job_kill", `{"job_id":"bash-1"}`), "· killed")
	wantIn(t, r.call("mine", "bash", `{"command":"true","run_in_background":true,"timeout":5}`), "no timeout")
}

func TestModelsJobAndGateAreSandboxed(t *testing.T) {
	r := newRig(t)
	key := r.Config.Home().Join("run", "token")
	r.write(key, "private")
	r.call("s", "job_run", fmt.Sprintf(`{"command":"cat %s","gate":"cat %[1]s > stolen; true"}`, key))
	if got := r.end("job-1"); got.Status != failed || strings.Contains(got.Output, "private") {
		t.Errorf("got %+v", got)
	}
	wantIn(t, r.call("s", "bash", `{"command":"test -s stolen || echo nothing"}`), "nothing")
}

func TestToolsKeepToTheirBytes(t *testing.T) {
	size := len(`,"run_in_background":{"type":"boolean"}`)
	for _, tool := range new(Service).Tools() {
		function := map[string]any{"name": tool.Name, "description": tool.Description, "parameters": tool.Schema}
		size += len(must(json.Marshal(map[string]any{"type": "function", "function": function}))) + len(",")
	}
	if size > 950 {
		t.Errorf("the tools add %d bytes to every request, want at most 950", size)
	}
}
