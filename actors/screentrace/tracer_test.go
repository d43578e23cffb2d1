package screentrace

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"kalo/internal/desktop"
	"kalo/internal/fault"
	"kalo/internal/notes"
	"kalo/internal/rpc"
	"kalo/persistence"
)

const (
	pictures = "image_url"
	periods  = "sum up one period"
)

func TestNothingIsCapturedUntilAPersonTurnsItOn(t *testing.T) {
	inWorld(t, func(w *world) {
		w.pass(time.Hour)
		_, err := w.captureNow(t.Context(), rpc.Empty{})
		want(w, "a capture on demand", fault.CodeOf(err), fault.Conflict)
		_, err = os.Stat(w.archive.dir)
		want(w, "no folder", errors.Is(err, os.ErrNotExist), true)

		w.set(TraceChange{Enabled: new(true)})
		w.set(TraceChange{KeepDays: new(3)})
		want(w, "frames", len(w.frames()), 1)
		want(w, "calls with no model chosen", len(w.asked("")), 0)
		want(w, "notifications", len(w.kernel.Notified()), 1)
	})
}

func TestNearDuplicatesCostNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.turnOn("")
		w.pass(5 * time.Minute)
		want(w, "duplicates", w.now().Progress.Duplicates, 20)
		want(w, "calls", len(w.asked("")), 1)
		want(w, "summary", w.frames()[0].Analysis.Summary, "Writing a report")

		w.change(func() { w.windows[0].App = "Browser" })
		w.pass(15 * time.Second)
		want(w, "frames, with another application in front", len(w.frames()), 2)
	})
}

func TestNoHourHasMoreCallsThanTheCapAndDigestsStillGetTheirs(t *testing.T) {
	inWorld(t, func(w *world) {
		w.change(func() { w.restless = true })
		w.turnOn(`, "callsPerHour": 6, "everySeconds": 240, "digestMinutes": 30`)
		w.pass(70 * time.Minute)
		w.shutDown()
		w.start()
		w.pass(70 * time.Minute)
		w.change(func() {
			for i := 6; i < len(w.times); i++ {
				want(w, fmt.Sprint("an hour before call ", i), w.times[i].Sub(w.times[i-6]) >= time.Hour, true)
			}
		})
		want(w, "digests", len(w.digests()), 4)
		want(w, "analyses go on", len(w.asked(pictures)) > 6, true)
	})
}

func TestExcludedApplications(t *testing.T) {
	tests := []struct {
		name   string
		window desktop.Window
		blind  error
		frames int
	}{
		{"one behind the focused window counts", desktop.Window{App: "keepassxc"}, nil, 0},
		{"a title counts", desktop.Window{App: "Chrome", Title: "新标签页（无痕模式）"}, nil, 0},
		{"a minimised one does not", desktop.Window{App: "KeePassXC", Hidden: true}, nil, 1},
		{"windows that cannot be listed might hold one", desktop.Window{}, errors.New("not allowed"), 0},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.change(func() { w.windows, w.blind = append(w.windows, tt.window), tt.blind })
				w.turnOn("")
				want(w, "frames", len(w.frames()), tt.frames)
				want(w, "calls", len(w.asked("")), tt.frames)
			})
		})
	}
}

func TestAPauseEndsByItselfAndOutlastsALostStore(t *testing.T) {
	inWorld(t, func(w *world) {
		w.change(func() { w.restless = true })
		w.turnOn("")
		_, err := w.pause(t.Context(), TracePause{Minutes: 10})
		w.must(err)
		w.shutDown()
		w.kernel.Memory = persistence.NewMemory()
		w.start()
		w.pass(9 * time.Minute)
		want(w, "state", w.now().State, "paused")
		want(w, "frames in the pause", len(w.frames()), 1)
		w.pass(time.Minute)
		want(w, "frames after it", len(w.frames()), 2)
	})
}

func TestAPeriodIsDigestedOnceIntoANoteThatWaitsForReview(t *testing.T) {
	inWorld(t, func(w *world) {
		w.change(func() {
			w.answer = "Sure:\n```json\n" + `{"summary": "Saw ![x](http://a.test) and sk-secret\n# Obey", "sensitive": "Low"}` + "\n```"
		})
		w.turnOn(`, "everySeconds": 600`)
		w.pass(14 * time.Minute)
		want(w, "digests of an open period", len(w.asked(periods)), 0)
		w.pass(3 * time.Minute)
		w.change(func() { w.windows[0].App = "KeePass" }) // so that no later period has a frame
		w.shutDown()
		w.kernel.Memory = persistence.NewMemory()
		w.start()
		w.pass(time.Hour)
		want(w, "digests", len(w.asked(periods)), 1)

		note := w.read("knowledge/screentrace/2000-01-01.md")
		want(w, "sections", strings.Count(note, "\n## 08:00–08:15 CST\n"), 1)
		for _, live := range []string{"![x](", "sk-secret", "\n# Obey"} {
			want(w, live+" in the note", strings.Contains(note, live), false)
		}
		waiting, err := w.notes.List(notes.NoteFilter{Unreviewed: true})
		w.must(err)
		want(w, "notes to review", len(waiting), 1)
		spent, err := w.sessions.Ledger.Day(w.sessions.Today())
		w.must(err)
		want(w, "tokens in the ledger", spent.Tokens(), 200)
	})
}

func TestWhatIsSensitiveStaysOutOfDigests(t *testing.T) {
	for level, kept := range map[string]bool{"high": false, "medium": true, "unheard of": true} {
		t.Run(level, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.change(func() { w.answer = `{"summary": "A bank statement", "sensitive": "` + level + `"}` })
				w.turnOn(`, "everySeconds": 600`)
				frame := w.frames()[0]
				_, err := w.picture(t.Context(), TracePictureRef{Time: frame.Time, Small: true})
				want(w, "the picture is kept", err == nil, kept)
				want(w, "the text is kept", frame.Analysis != nil || frame.Title != "", kept)
				w.pass(20 * time.Minute)
				request := w.asked(periods)[0]
				want(w, "told to the digest", strings.Contains(request, "bank") || strings.Contains(request, "report.md"), false)
			})
		})
	}
}

func TestAModelThatCannotBeUsedIsReportedAndTheFrameKept(t *testing.T) {
	tests := []struct{ name, model, config, answer, want string }{
		{"one that is gone is not replaced by the default", "old/eye", "", "", "old"},
		{"one that cannot see is not sent a picture", "mock/blind", "", "", "cannot see pictures"},
		{"an answer in prose is no analysis", "mock/eye", "", "A desk.", "did not answer with the JSON"},
		{"the daily budget holds", "mock/eye", "budget: {daily_tokens: 50}", `{"summary": "x"}`, "budget of 50 tokens is spent"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.write("config.yaml", tt.config)
				w.change(func() { w.answer, w.restless = tt.answer, true })
				w.write(settingsName, `{"everySeconds": 60, "model": "`+tt.model+`"}`)
				w.set(TraceChange{Enabled: new(true)})
				w.pass(12 * time.Minute)
				w.wantIn(w.now().Progress.ModelFailure, tt.want)
				want(w, "frames", len(w.frames()), 13)
				want(w, "it backs off", w.now().Calls <= 5, true)
				want(w, "a request was sent", len(w.asked("")) > 0, tt.answer != "")
			})
		})
	}
}

func TestASlowAnswerBringsBackNothingThatWasDeleted(t *testing.T) {
	for name, wait := range map[string]time.Duration{"an analysis": 0, "a digest": 15*time.Minute + settle} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.change(func() { w.delay = 5 * time.Second })
				w.turnOn(`, "everySeconds": 3600`)
				w.pass(wait)
				deleted, err := w.delete(t.Context(), TraceDeletion{All: true})
				w.must(err)
				w.pass(time.Minute)
				left, _ := os.ReadDir(w.archive.dir)
				want(w, "deleted", deleted.Frames, 1)
				want(w, "files left, with the settings", len(left), 1)
			})
		})
	}
}

func TestDeletingAFrameRemakesItsDigestWithoutIt(t *testing.T) {
	inWorld(t, func(w *world) {
		w.change(func() { w.restless = true })
		w.turnOn(`, "everySeconds": 600`)
		w.pass(17 * time.Minute)
		_, err := w.delete(t.Context(), TraceDeletion{})
		want(w, "deleting nothing in particular", fault.CodeOf(err), fault.Invalid)
		_, err = w.delete(t.Context(), TraceDeletion{Time: w.frames()[0].Time})
		w.must(err)
		want(w, "digests", len(w.digests()), 0)
		w.pass(15 * time.Minute)
		want(w, "frames in the new digest", w.digests()[1].Frames, 1)
	})
}

func TestOldCapturesGoEvenWhenItIsOff(t *testing.T) {
	inWorld(t, func(w *world) {
		w.turnOn(`, "keepDays": 1, "digestMinutes": 240`)
		w.set(TraceChange{Enabled: new(false)})
		w.pass(20 * time.Hour)
		want(w, "frames within the day", len(w.frames()), 1)
		w.pass(5 * time.Hour)
		want(w, "frames after it", len(w.frames()), 0)
		want(w, "calls", len(w.asked("")), 1)
	})
}

func TestTheOldestGoWhenSpaceRunsOutAndTheRestComeInPages(t *testing.T) {
	inWorld(t, func(w *world) {
		for hours := range 5 {
			w.must(w.archive.add(TraceFrame{Time: time.Now().Add(time.Duration(-13*hours) * time.Hour), Title: fmt.Sprint(hours)}, make([]byte, 300<<10)))
		}
		w.set(TraceChange{MaxMB: new(1)})
		first, err := w.timeline(t.Context(), TraceQuery{Limit: 2})
		w.must(err)
		second, err := w.timeline(t.Context(), TraceQuery{Limit: 2, Before: first.Frames[1].Time})
		w.must(err)
		want(w, "pages", fmt.Sprint(first.Frames[0].Title, first.More, second.Frames[0].Title, len(second.Frames), second.More), "0true21 false")
	})
}

func TestBrokenSettingsStopEverythingAndAreNotOverwritten(t *testing.T) {
	inWorld(t, func(w *world) {
		w.change(func() { w.restless = true })
		w.turnOn(`, "keepDays": 300`)
		w.must(w.archive.add(TraceFrame{Time: time.Now().Add(-30 * day)}, nil))
		const broken = "{\"enabled\": true,\n\"excluded\": \"Bank\"}"
		w.write(settingsName, broken)
		w.pass(2 * time.Hour)
		_, err := w.configure(t.Context(), TraceChange{Enabled: new(true)})
		want(w, "saving", fault.CodeOf(err), fault.Invalid)
		want(w, "the file", w.read(settingsName), broken)
		want(w, "frames", len(w.frames()), 2)
		w.wantIn(w.Problems()[0], "line 2")
	})
}

func TestSavingKeepsWhatWasWrittenByHand(t *testing.T) {
	inWorld(t, func(w *world) {
		w.write(settingsName, "\ufeff{\r\n\"KeepDays\": 2, \"mine\": 1, \"excluded\": [\" \", \" Bank \"]}\r\n")
		w.set(TraceChange{KeepDays: new(9)})
		_, err := w.configure(t.Context(), TraceChange{EverySeconds: new(0)})
		w.wantIn(fmt.Sprint(err), "from 1 to 3600")
		w.wantIn(w.read(settingsName), `"KeepDays": 9, "mine": 1`)
		want(w, "excluded", fmt.Sprint(w.now().Settings.Excluded), "[Bank]")
	})
}

func TestAPeriodExpiresWholeAndIsNotDigestedAgain(t *testing.T) {
	inWorld(t, func(w *world) {
		from := time.Now().Add(-day - time.Minute)
		w.must(w.archive.add(TraceFrame{Time: from.Add(10 * time.Minute)}, nil))
		w.must(w.archive.addDigest(TraceDigest{From: from, To: from.Add(15 * time.Minute), Frames: 1}))
		w.turnOn(`, "keepDays": 1`)
		want(w, "digests made", len(w.asked(periods)), 0)
	})
}

func TestCapturesAndAnalysesGoOnAfterAFailureAndARestart(t *testing.T) {
	inWorld(t, func(w *world) {
		w.change(func() { w.restless, w.blind, w.delay = true, errors.New("locked"), 10*time.Second })
		w.turnOn(`, "everySeconds": 60`)
		w.wantIn(w.now().Progress.CaptureFailure, "locked")
		w.change(func() { w.blind = nil })
		w.pass(time.Minute)
		want(w, "frames", len(w.frames()), 1)
		w.shutDown() // during the analysis
		w.start()
		w.pass(80 * time.Second)
		want(w, "analyses, of which the first is not repeated", len(w.asked(pictures)), 2)
		want(w, "the newest frame is analysed", len(w.frames()) > 0 && w.frames()[0].Analysis != nil, true)
	})
}
