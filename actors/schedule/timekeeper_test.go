package schedule

import (
	"strings"
	"testing"
	"time"

	"kalo/actors/session"
	"kalo/internal/jsonfile"
	"kalo/persistence"
)

func TestATaskFiresInItsOwnZoneAndLeavesTheFileAlone(t *testing.T) {
	inWorld(t, watchTask("a", "5 8 * * *", "true", `"timezone":"Asia/Shanghai"`), func(t *testing.T, w *world) {
		before := w.read()
		w.pass(10 * time.Minute)
		w.wantRuns("a", "00:05 time ok")
		w.wantNotified()
		if w.read() != before {
			t.Errorf("running rewrote the file as %s", w.read())
		}
	})
}

func TestFiringsMissedInSleepRunOnce(t *testing.T) {
	inWorld(t, watchTask("a", "0 * * * *", "true"), func(_ *testing.T, w *world) {
		w.skew.Add(int64(5*time.Hour + 50*time.Minute))
		w.pass(11 * time.Minute)
		w.wantRuns("a", "05:50 missed ok", "06:00 time ok")
	})
}

func TestTasksMissedWhileDownTakeTurns(t *testing.T) {
	tasks := []string{watchTask("a", "0 8 * * *", "true"), watchTask("b", "0 9 * * *", "true"), watchTask("c", "30 19 * * *", "true")}
	inWorld(t, strings.Join(tasks, ","), func(t *testing.T, w *world) {
		w.down(11*time.Hour, func() {})
		w.pass(time.Minute)
		w.wantRuns("a", "11:00 missed ok")
		w.wantRuns("b", "11:00 missed ok")
		w.wantRuns("c")
		a, _, _ := w.readHistory("a")
		b, _, _ := w.readHistory("b")
		if gap := a[0].Started.Sub(b[0].Started).Abs(); gap < catchUpGap {
			t.Errorf("they started %v apart, want %v", gap, catchUpGap)
		}
	})
}

func TestOnlyALastRunShowsAMissFromBeforeKalo(t *testing.T) {
	tasks := []string{
		watchTask("new", "0 9 * * *", "true"),
		watchTask("current", "0 9 * * *", "true", `"lastRun":"1999-12-31T09:00:14.208Z"`),
		watchTask("behind", "0 9 * * *", "true", `"lastRun":"1999-12-01T09:00:14.208Z"`),
	}
	inWorld(t, strings.Join(tasks, ","), func(_ *testing.T, w *world) {
		w.pass(time.Minute)
		w.down(0, func() { w.memory = persistence.NewMemory() })
		w.wantRuns("new")
		w.wantRuns("current")
		w.wantRuns("behind", "00:00 missed ok")
	})
}

func TestResumingMakesUpForNothing(t *testing.T) {
	inWorld(t, watchTask("a", "0 9 * * *", "true", `"lastRun":"1999-12-01T09:00:00Z","enabled":false`), func(_ *testing.T, w *world) {
		w.must(w.enable("a", true))
		w.pass(time.Minute)
		w.wantRuns("a")
	})
}

func TestAnEditMadeWhileDownCountsBeforeTheOverdueTimer(t *testing.T) {
	inWorld(t, watchTask("a", "0 1 * * *", "echo old")+","+watchTask("b", "0 1 * * *", "echo deleted"), func(t *testing.T, w *world) {
		w.down(2*time.Hour, func() { w.write(`{"tasks": [` + watchTask("a", "0 1 * * *", "echo new") + `]}`) })
		w.pass(time.Minute)
		w.wantNotified("a: new")
		if living, _ := w.System.List("schedule/"); len(living) != 1 {
			t.Errorf("the actors are %v, want only a's", living)
		}
	})
}

func TestCooldownSkipsFiringsEvenWithoutState(t *testing.T) {
	inWorld(t, watchTask("a", "* * * * *", "echo full", `"cooldownMin":5`), func(_ *testing.T, w *world) {
		w.pass(2 * time.Minute)
		w.down(0, func() { w.memory = persistence.NewMemory() })
		w.pass(5 * time.Minute)
		w.must(w.runNow("a"))
		w.wantRuns("a", "00:01 time alerted", "00:06 time alerted", "00:07 manual alerted")
	})
}

func TestAFailingTaskBacksOffAndSeldomNotifies(t *testing.T) {
	inWorld(t, agentTask("a", "* * * * *"), func(_ *testing.T, w *world) {
		w.answer(session.Failed, "402")
		w.pass(20 * time.Minute)
		w.wantNotified("a failed: 402", "a failed 4 times in a row: 402")
		w.answer(session.Answered, silence)
		w.pass(13 * time.Minute)
		w.wantRuns("a", "00:01 time error", "00:02 time error", "00:04 time error", "00:08 time error", "00:16 time error",
			"00:32 time ok", "00:33 time ok")
	})
}

func TestWhatAScriptPrintsDecidesItsResult(t *testing.T) {
	tests := []struct{ name, script, cwd, result, notified string }{
		{"blank output is no alert", `echo " "`, "", resultOK, ""},
		{"the exit code is ignored", "exit 1", "", resultOK, ""},
		{"stdout is an alert, whatever is on stderr", "echo 磁盘满了; echo noise >&2; exit 3", "", resultAlerted, "a: 磁盘满了"},
		{"stderr alone is a failure", "echo broken >&2", "", resultError, "a failed: broken"},
		{"keys are masked", "echo hunter2", "", resultAlerted, "a: ***"},
		{"keys are not in the environment", `echo "[$KALO_SEARCH_KEY] $SCHEDULE_ID $SCHEDULE_CAUSE"`, "", resultAlerted, "a: [] a manual"},
		{"a flood is cut", `head -c 3000000 /dev/zero | tr '\0' x`, "", resultAlerted, "a: " + strings.Repeat("x", maxOutputRunes-1) + "…"},
		{"a missing folder is named", "true", "/no/such", resultError, "a failed: The folder /no/such is not there; create it, or give the task another."},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Setenv("KALO_SEARCH_KEY", "a-search-key-0123456789")
			inWorld(t, watchTask("a", manual, tt.script, `"cwd":`+jsonfile.Encode(tt.cwd)), func(_ *testing.T, w *world) {
				w.must(w.runNow("a"))
				w.wantRuns("a", "00:00 manual "+tt.result)
				w.wantNotified(strings.FieldsFunc(tt.notified, func(r rune) bool { return r == '\n' })...)
			})
		})
	}
}

func TestAnAgentSpeaksOnlyWithSomethingToSay(t *testing.T) {
	inWorld(t, agentTask("a", manual), func(_ *testing.T, w *world) {
		for _, text := range []string{"", silence, "All is well.\n**" + silence + "**.", "Rain, so not " + silence} {
			w.answer(session.Answered, text)
			w.must(w.runNow("a"))
		}
		w.wantNotified("a: Rain, so not " + silence)
	})
}

func TestTimeSpentWaitingForTheUserIsNotCounted(t *testing.T) {
	inWorld(t, agentTask("a", "* * * * *", `"timeoutSec":25`), func(t *testing.T, w *world) {
		become := func(status string) {
			w.with(func() { w.views["schedule-"+w.prompts[0].ID] = session.View{Summary: session.Summary{Status: status}} })
		}
		w.pass(time.Minute)
		become(session.StatusWaiting)
		w.pass(10*time.Minute + time.Second)
		w.wantRuns("a")
		if w.runNow("a") == nil {
			t.Error("run now overlapped the waiting run")
		}
		become(session.StatusRunning)
		w.pass(40 * time.Second)
		w.wantRuns("a", "00:01 time error")
		w.with(func() {
			if len(w.prompts) != 1 || w.stops != 1 {
				t.Errorf("%d sessions began and %d were stopped, want 1 of each", len(w.prompts), w.stops)
			}
		})
	})
}

func TestHistoryAndSessionsStayBounded(t *testing.T) {
	inWorld(t, agentTask("a", manual), func(t *testing.T, w *world) {
		repeat := func(n int, answer string) {
			for range n {
				w.answer(session.Answered, answer)
				w.must(w.runNow("a"))
			}
		}
		repeat(1, "news")
		var continued string
		w.with(func() {
			continued = "schedule-" + w.prompts[0].ID
			w.views[continued] = session.View{Summary: session.Summary{Status: session.StatusIdle}, Messages: []session.Line{{Role: "user"}, {Role: "user"}}}
		})
		repeat(keptRuns+5, "news")
		repeat(keptQuietRuns+5, silence)
		w.with(func() {
			runs, _, _ := w.readHistory("a")
			if _, kept := w.views[continued]; !kept || len(w.views) != keptSessions+keptQuietSessions+1 || len(runs) != keptRuns+keptQuietRuns {
				t.Errorf("%d runs and %d sessions are left; the one that the user went on with: %t", len(runs), len(w.views), kept)
			}
		})
	})
}
