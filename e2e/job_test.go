//go:build unix

package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"kalo/actors"
	"kalo/actors/job"
	"kalo/actors/session"
	"kalo/e2e/harness"
)

// heldJob ends when a file called go appears.
const heldJob = `echo run >> runs; until [ -e go ]; do sleep 0.02; done; echo $((6*7)); exit 7`

// awaitJobRecord waits for a text in a job's record, with or without a server.
func awaitJobRecord(t *testing.T, k *harness.Kalo, id, text string) {
	t.Helper()
	for end := time.Now().Add(k.Patience); ; time.Sleep(10 * time.Millisecond) {
		record := harness.ReadFile(t, k.InHome("agent/jobs/"+id+".json"))
		if strings.Contains(record, text) {
			return
		}
		if time.Now().After(end) {
			t.Fatalf("%s never came to %s", text, record)
		}
	}
}

// awaitNoJobActors waits until every job's end has been reported.
func awaitNoJobActors(t *testing.T, k *harness.Kalo) {
	t.Helper()
	for end := time.Now().Add(k.Patience); ; time.Sleep(10 * time.Millisecond) {
		var list actors.ActorList
		if k.Call("actors.list", harness.Params{"prefix": "job/"}, &list); len(list.Actors) == 0 {
			return
		}
		if time.Now().After(end) {
			t.Fatalf("these actors stay: %+v", list.Actors)
		}
	}
}

func TestJobOutlivesServerAndState(t *testing.T) {
	t.Parallel()
	k := harness.New(t)
	pushes := make(chan string, 10)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		pushes <- string(body)
	}))
	t.Cleanup(hook.Close)
	k.Setenv("KALO_NOTIFY_WEBHOOK", hook.URL)
	run, which := harness.Params{"id": "train", "command": heldJob}, harness.Params{"id": "train"}
	var view job.JobView

	k.Start()
	k.Call("job.run", run, nil)
	k.Call("actors.crash", harness.Params{"path": "job/train"}, nil)
	k.Restart()
	k.Call("job.run", run, nil)
	if k.Call("job.get", which, &view); view.Status != "running" || view.ExitCode != nil {
		t.Fatalf("after a restart the job is %+v", view)
	}

	k.Kill()
	check(t, os.RemoveAll(k.InHome("state")))
	harness.WriteFile(t, k.InProject("go"), "")
	awaitJobRecord(t, k, "train", `"exitCode": 7`)
	k.Start()
	k.Call("job.run", run, nil)
	if k.Call("job.get", which, &view); view.Status != "failed" || *view.ExitCode != 7 || view.Output != "42\n" {
		t.Errorf("the job is %+v", view)
	}
	wantIn(t, harness.Await(k, "the notification", pushes), "Job train failed", "exit code 7")
	awaitNoJobActors(t, k)
	wantLines(t, strings.Fields(harness.ReadFile(t, k.InProject("runs"))), "run")
}

func TestJobWakesItsSessionOnce(t *testing.T) {
	t.Parallel()
	command, err := json.Marshal(heldJob)
	check(t, err)
	tests := map[string]func(*testing.T, *harness.Kalo){
		"approved in a server that is then killed": func(t *testing.T, k *harness.Kalo) {
			k.Start()
			approvalOf(t, k.Ask("lab", "Train it."))
			wantIn(t, harness.Answer(k.Approve("lab")), "Started job bash-1")
			k.Kill()
		},
		"started by a command with no server": func(t *testing.T, k *harness.Kalo) {
			wantIn(t, k.Run("run", "--mode", "bypass", "--session", "lab", "Train it.").Stdout, "Started job bash-1")
		},
	}
	for name, start := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := harness.New(t)
			k.Script(harness.Rules(`Train it. => call bash {"run_in_background": true, "command": ` + string(command) + "}\n" +
				"exit code 7 => It failed."))
			start(t, k)
			harness.WriteFile(t, k.InProject("go"), "")
			awaitJobRecord(t, k, "bash-1", `"exitCode": 7`)

			k.Start()
			k.Restart()
			awaitJobRecord(t, k, "bash-1", `"reported": true`)
			k.Restart()
			k.Until("lab", func(v session.View) bool { return harness.Answer(v) == "It failed." })
			awaitNoJobActors(t, k)
			k.Settle("lab")
			k.Stop()
			if n := strings.Count(harness.ReadFile(t, k.TranscriptFile("lab")), `"kalo-job-done"`); n != 1 {
				t.Errorf("the session was woken %d times, want once", n)
			}
		})
	}
}
