package actors

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

var appending = acts{"write": func(p *puppet, s *Step) {
	s.Append("a/log", fmt.Appendf(nil, "line %d", len(p.Heard)))
	s.Append("other", fmt.Appendf(nil, "line %d", len(p.Heard)))
}}

func (w *world) wantFile(name, want string) {
	w.t.Helper()
	if got, _ := os.ReadFile(filepath.Join(w.dir, name)); string(got) != want {
		w.t.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func TestAppendedLinesLandOnceWhereverACrashFalls(t *testing.T) {
	const whole = "line 1\nline 2\n"
	for written := range len(whole) + 1 {
		inWorld(t, appending, func(t *testing.T, w *world) {
			w.tell("write", "write")
			if n := len(w.Unwritten("a/log")); n != 2 {
				t.Fatalf("%d lines are pending", n)
			}
			disk := w.memory.AfterPowerCut()
			w.stop()
			w.must(os.Truncate(filepath.Join(w.dir, "a/log"), int64(written)))
			w.memory = disk
			w.start()

			time.Sleep(time.Second)
			w.wantFile("a/log", whole)
			if n := len(w.Unwritten("a/log")); n != 0 {
				t.Errorf("%d lines are still pending", n)
			}
		})
	}
}

func TestAnotherWritersTornTailIsClosed(t *testing.T) {
	inWorld(t, appending, func(_ *testing.T, w *world) {
		w.must(os.WriteFile(filepath.Join(w.dir, "other"), []byte("half a li"), 0o600))
		w.tell("write")
		w.must(w.Flush())
		w.wantFile("other", "half a li\nline 1\n")
	})
}

func TestAFileThatCannotBeWrittenLosesNothingAndBlocksNoOther(t *testing.T) {
	inWorld(t, appending, func(t *testing.T, w *world) {
		obstacle := filepath.Join(w.dir, "a")
		w.must(os.WriteFile(obstacle, nil, 0o600))
		w.tell("write", "write")
		if err := w.Flush(); err == nil {
			t.Error("Flush reported no failure")
		}
		w.wantFile("other", "line 1\nline 2\n")

		w.crash()
		time.Sleep(time.Second)
		w.must(os.Remove(obstacle))
		time.Sleep(2 * appendRetry)
		w.wantFile("a/log", "line 1\nline 2\n")
	})
}
