package schedule

import (
	"os"
	"strings"
	"testing"
	"time"

	"kalo/actors/session"
	"kalo/internal/atomicfile"
)

func TestADamagedLineOfHistoryIsNamedAndKept(t *testing.T) {
	inWorld(t, agentTask("a", "0 * * * *"), func(t *testing.T, w *world) {
		const half = `{"id": "2", "res`
		w.must(atomicfile.Write(w.historyPath("a"), []byte(`{"id": "1", "result": "ok"}`+"\n\n"+half), 0o600))
		if got := w.Problems(); len(got) != 1 || !strings.Contains(got[0], "a.jsonl: line 3 ") {
			t.Errorf("the problems are %q", got)
		}
		w.answer(session.Answered, "done")
		w.pass(61 * time.Minute)
		if text, _ := os.ReadFile(w.historyPath("a")); !strings.HasPrefix(string(text), half+"\n") || strings.Count(string(text), "\n") != 3 {
			t.Errorf("after a run, the history is %s", text)
		}
	})
}
