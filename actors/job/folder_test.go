//go:build unix

package job

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"kalo/internal/fault"
	"kalo/internal/rpc"
)

func TestRecordsOfOtherPrograms(t *testing.T) {
	r := newRig(t)
	f := r.folder()
	done := "\uFEFF{\r\n" + `"id":"bash-1","cmd":"make","logPath":"C:\\Users\\a\\bash-1.log","status":"Completed",` +
		`"env":{"KEY":"hunter2"},"exitCode":null,"startedAt":1789349400000,"reported":true}` + "\r\n"
	r.write(f.path("bash-1", recordFile), done)
	r.write(f.path("bash-1", logFile), "built with "+secret)
	// This pid is alive, and is not the job.
	r.write(f.path("bash-2", recordFile), fmt.Sprintf(`{"id":"bash-2","cmd":"x","status":"running","pid":%d,"extra":1}`, os.Getpid()))
	r.write(f.path("endpoint", recordFile), `{"url":"","token":"hunter2","pid":1}`)

	list := must(r.list(t.Context(), rpc.Empty{}))
	if len(list.Jobs) != 2 || len(list.Problems) != 0 {
		t.Fatalf("got %+v, want two jobs", list)
	}
	if got := r.end("bash-1"); got.Status != completed || got.Output != "built with [secret]" || r.file("bash-1", recordFile) != done {
		t.Errorf("got %+v, and the file is %s", got, r.file("bash-1", recordFile))
	}
	if got := must(r.kill(t.Context(), "bash-2", "")); got.Status != failed || got.Detail != lostDetail {
		t.Errorf("got %+v, want it lost", got)
	}
	wantIn(t, r.file("bash-2", recordFile), `"extra": 1`)
	wantIn(t, r.call("s", "bash", `{"command":"true","run_in_background":true}`), "bash-3")
}

func TestPagesHoldWholeCharacters(t *testing.T) {
	r := newRig(t)
	log := strings.Repeat("汉字a😀\n", 50)
	r.write(r.folder().path("a", recordFile), `{"status":"completed"}`)
	r.write(r.folder().path("a", logFile), log)
	for limit := int64(minPage); limit < minPage+12; limit++ {
		var got string
		for page := (JobOutput{Size: 1}); page.End < page.Size; got += page.Text {
			page = must(r.output(t.Context(), JobOutputParams{"a", page.End, limit}))
		}
		if tail := must(r.output(t.Context(), JobOutputParams{"a", -limit, limit})).Text; got != log || !strings.HasSuffix(log, tail) {
			t.Fatalf("pages of %d bytes give %q, and end with %q", limit, got, tail)
		}
	}
}

func TestDeleting(t *testing.T) {
	r := newRig(t)
	id := r.begin(JobSpec{Command: waitFor("go"), Rules: []JobRule{{Match: "x"}}})
	if err := r.folder().remove(id); !errors.Is(err, fault.Conflict) {
		t.Errorf("deleting a running job gives %v", err)
	}
	r.touch("go")
	r.end(id)
	if err := r.folder().remove(id); err != nil || len(r.folder().ids("")) != 0 {
		t.Errorf("got %v, with %v left", err, r.folder().ids(""))
	}
	if next := r.begin(JobSpec{Command: "true"}); next == id {
		t.Errorf("the id %s came back", id)
	}
}

func TestPruneKeepsTheNewestAndTheUnreported(t *testing.T) {
	r := newRig(t)
	f := r.folder()
	for i := range maxFinished + 2 {
		r.write(f.path(fmt.Sprint(i), recordFile), fmt.Sprintf(`{"status":"completed","finishedAt":%d,"reported":%t}`, i, i > 0))
	}
	f.prune()
	if left := len(f.ids(recordFile)); left != maxFinished+1 || f.has("1", recordFile) {
		t.Errorf("%d are left, want all but job 1", left)
	}
}
