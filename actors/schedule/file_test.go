package schedule

import (
	"errors"
	"strings"
	"testing"
	"time"

	"kalo/internal/fault"
)

func TestABadTaskDisturbsNoOther(t *testing.T) {
	tests := []struct{ name, task, want string }{
		{"a date that never comes", watchTask("b", "0 0 30 2 *", "true"), "never fires"},
		{"an unknown zone", watchTask("b", "* * * * *", "true", `"timezone":"Beijing"`), "Asia/Shanghai"},
		{"a word for a switch", "\n\n" + watchTask("b", "* * * * *", "true", `"enabled":"no"`), "line 3: true or false"},
		{"a misspelt sandbox", watchTask("b", "* * * * *", "true", `"sandbox":"ofline"`), "use offline or network"},
		{"an id that is a path", watchTask("../b", "* * * * *", "true"), "letters, digits"},
		{"an id twice", watchTask("A", "* * * * *", "true"), "earlier task"},
		{"a last run in another format", watchTask("b", "* * * * *", "true", `"lastRun":"1999/12/01"`), "lastRun is not a time"},
		{"no object", "7", "an object"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			inWorld(t, watchTask("a", "* * * * *", "true")+","+tt.task, func(t *testing.T, w *world) {
				w.pass(time.Minute)
				w.wantRuns("a", "00:01 time ok")
				w.wantRuns("b")
				if got := w.Problems(); len(got) != 1 || !strings.Contains(got[0], tt.want) || !strings.Contains(got[0], "task 2") {
					t.Errorf("the problems are %q, want one of task 2 with %q", got, tt.want)
				}
			})
		})
	}
}

func TestABrokenFileIsKeptAndItsTasksGoOn(t *testing.T) {
	inWorld(t, watchTask("a", "* * * * *", "true"), func(t *testing.T, w *world) {
		sound, broken := w.read(), "{\n\"tasks\": [,"
		w.write(broken)
		w.pass(time.Minute)
		w.wantRuns("a", "00:01 time ok")
		if err := w.remove("a"); err == nil || !strings.Contains(err.Error(), "line 2") || w.read() != broken {
			t.Errorf("removing gave %v, and left %s", err, w.read())
		}
		w.down(time.Hour, func() {})
		w.write(sound)
		w.pass(2 * time.Second)
		w.wantRuns("a", "00:01 time ok", "01:01 missed ok")
	})
}

func TestSavingKeepsWhatKaloDoesNotKnow(t *testing.T) {
	inWorld(t, "", func(t *testing.T, w *world) {
		w.write("\uFEFF{\"note\": 1,\r\n\"Tasks\": [{\"id\": \"a\", \"expertId\": \"x\", \"Kind\": \"Watch\", \"schedule\": \"@daily\", \"Script\": \"true\"}]}")
		e, err := w.file.runnable("a")
		w.must(err)
		e.Script = "a && b > c"
		_, err = w.save(e.Schedule, e.revision)
		w.must(err)
		for _, want := range []string{`"note": 1`, `"expertId": "x"`, `"Script": "a && b > c"`, `"timezone": "UTC"`} {
			if !strings.Contains(w.read(), want) {
				t.Errorf("the file lacks %s:\n%s", want, w.read())
			}
		}
		for _, stale := range []string{e.revision, ""} {
			if _, err := w.save(e.Schedule, stale); !errors.Is(err, fault.Conflict) {
				t.Errorf("saving over revision %q gave %v, want a conflict", stale, err)
			}
		}
	})
}

func TestTheFirstTaskMakesTheFile(t *testing.T) {
	inWorld(t, "", func(_ *testing.T, w *world) {
		w.write(" \n")
		_, err := w.save(Schedule{ID: "a", Kind: kindWatch, Cron: "* * * * *", Script: "true"}, "")
		w.must(err)
		w.pass(time.Minute)
		w.wantRuns("a", "00:01 time ok")
		w.must(w.remove("a"))
		w.pass(time.Minute)
		w.wantRuns("a")
	})
}
