package transcript

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kalo/internal/fault"
)

func create(t *testing.T, l *Library, id string, entries ...string) string {
	t.Helper()
	h := Header{ID: id, Cwd: "/app", Timestamp: noon()}
	return write(t, l.PathFor(h), lines(string(h.Line()))+lines(entries...))
}

func createSubagent(t *testing.T, l *Library, parentFile, parentID, id string) string {
	t.Helper()
	h := Header{ID: id, Timestamp: noon()}
	return write(t, l.SubagentPath(parentFile, parentID, h), lines(string(h.Line())))
}

func wantFound(t *testing.T, l *Library, id, want string) {
	t.Helper()
	if got, ok := l.Find(id); got != want || ok != (want != "") {
		t.Errorf("Find(%q) = %q, %v; want %q", id, got, ok, want)
	}
}

func listed(t *testing.T, l *Library) string {
	t.Helper()
	infos, err := l.List()
	must(t, err)
	var all []string
	for _, info := range infos {
		all = append(all, info.ID+":"+info.Title+":"+info.Workspace)
	}
	return strings.Join(all, " ")
}

func TestPaths(t *testing.T) {
	l := NewLibrary(t.TempDir())
	for cwd, bucket := range map[string]string{"/home/me/app": "--home-me-app--", `C:\Users\me`: "--C--Users-me--"} {
		want := filepath.Join(l.dir, bucket, "2026-01-02T12-00-00-000Z_a.b.jsonl")
		if got := l.PathFor(Header{ID: "a.b", Cwd: cwd, Timestamp: noon()}); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	deep := write(t, l.PathFor(Header{ID: "..", Cwd: strings.Repeat("/项目", 200)}), "")
	if child := l.SubagentPath(deep, "..", Header{ID: "c"}); !strings.Contains(child, subagentDir) {
		t.Errorf("the subagent of %q left its folder: %s", "..", child)
	}
}

func TestFind(t *testing.T) {
	l := NewLibrary(filepath.Join(t.TempDir(), "sessions"))
	wantFound(t, l, "my_trip", "")
	file := create(t, l, "my_trip")
	wantFound(t, l, "my_trip", file)
	wantFound(t, l, "trip", "")
	wantFound(t, l, "child", createSubagent(t, l, file, "my_trip", "child"))

	// Once a folder has settled its listing is remembered, until it changes.
	longAgo := time.Now().Add(-time.Hour)
	must(t, os.Chtimes(filepath.Dir(file), longAgo, longAgo))
	wantFound(t, l, "later", "")
	wantFound(t, l, "later", create(t, l, "later"))

	renamed := filepath.Join(filepath.Dir(file), "holiday plans.jsonl")
	must(t, os.Rename(file, renamed))
	wantFound(t, l, "my_trip", renamed)
	must(t, os.Remove(renamed))
	wantFound(t, l, "my_trip", "")
}

func TestList(t *testing.T) {
	l := NewLibrary(t.TempDir())
	old := create(t, l, "old", said("1", "", "First. Second."))
	fresh := create(t, l, "new", said("1", "", `What is "session_info"?`))
	must(t, os.Chtimes(old, noon(), noon()))
	must(t, os.Chtimes(fresh, noon(), noon().Add(time.Hour)))
	createSubagent(t, l, old, "old", "child")
	bucket := filepath.Dir(old)
	write(t, filepath.Join(bucket, "empty.jsonl"), "")
	write(t, filepath.Join(bucket, "junk.jsonl"), "\x01\x02")
	write(t, filepath.Join(bucket, "a copy.jsonl"), string(Header{ID: "old"}.Line()))
	if got, want := listed(t, l), `new:What is "session_info"?:/app old:First.:/app`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}

	appendTo(t, fresh, lines(`{"type":"session_info","id":"2","name":"A. B"}`, `{"type":"session_info","id":"3","name":" "}`))
	must(t, os.Remove(old))
	must(t, os.Remove(filepath.Join(bucket, "a copy.jsonl")))
	if got, want := listed(t, l), "new:A. B:/app"; got != want {
		t.Errorf("after a renaming: got %q, want %q", got, want)
	}
}

func TestFork(t *testing.T) {
	l, file := libraryWith(t, version1)
	log := load(t, l, file, said("p", load(t, l, file).Leaf(), "pending"), said("q", "p", "left behind"))
	h := Header{ID: "fork", Cwd: "/app", Timestamp: noon()}
	forkFile, err := l.Fork(log, "p", h)
	must(t, err)
	fork := load(t, l, forkFile)
	wantShown(t, fork, "S b b c pending")
	if got := fork.Header().ParentSession; got != file {
		t.Errorf("parent session = %q, want %q", got, file)
	}
	content, err := os.ReadFile(forkFile)
	must(t, err)
	if text := string(content); !strings.Contains(text, `"extra":1`) || strings.Contains(text, "hookMessage") {
		t.Errorf("want unknown fields kept and old roles upgraded:\n%s", text)
	}
	if _, err := l.Fork(log, "p", h); !errors.Is(err, fault.Conflict) {
		t.Errorf("forking onto a session: %v", err)
	}
	if _, err := l.Fork(log, "nowhere", Header{ID: "other"}); !errors.Is(err, fault.NotFound) {
		t.Errorf("forking from no entry: %v", err)
	}
}

func TestDelete(t *testing.T) {
	l := NewLibrary(t.TempDir())
	other := create(t, l, "other")
	for range 2 {
		file := create(t, l, "s")
		createSubagent(t, l, createSubagent(t, l, file, "s", "child"), "child", "grandchild")
		must(t, l.Delete(file))
		must(t, l.Delete(file))
	}
	for _, id := range []string{"s", "child", "grandchild"} {
		wantFound(t, l, id, "")
	}
	wantFound(t, l, "other", other)
	sessions, _ := filepath.Glob(filepath.Join(l.dir, trashDir, "*", "*.jsonl*"))
	subagents, _ := filepath.Glob(filepath.Join(l.dir, trashDir, "*", subagentDir, "*", "*.jsonl"))
	if len(sessions) != 2 || len(subagents) != 4 {
		t.Errorf("the trash holds %v and %v, want both deletions whole", sessions, subagents)
	}
	if err := l.Delete(write(t, filepath.Join(t.TempDir(), "x.jsonl"), "")); !errors.Is(err, fault.Invalid) {
		t.Errorf("deleting outside the library: %v", err)
	}
}
