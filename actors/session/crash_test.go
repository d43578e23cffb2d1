package session

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"kalo/actors"
	"kalo/actors/tool"
	"kalo/internal/rpc"
	"kalo/persistence"
)

// longTurn reads, runs a command that needs approval, delegates, and answers.
func longTurn(r req) reply {
	switch last := r.Last(); {
	case last.Text == "first":
		return uses("read_file", `{"path":"a.txt"}`)
	case strings.HasPrefix(last.Text, "alpha"):
		return uses("bash", `{"command":"deploy"}`)
	case last.Text == "ran deploy" || strings.Contains(last.Text, "outcome is unknown"):
		return uses("spawn_subagent", `{"task":"check"}`)
	case last.Role == "tool":
		return says("all done")
	default:
		return says("answer to " + last.Text)
	}
}

// drive plays the client: it sends until acknowledged, approves, and waits for both answers.
// It gives up, returning false, once the store has died.
func (r *rig) drive(died *atomic.Pointer[persistence.Memory]) bool {
	for _, text := range []string{"first", "second"} {
		if r.Send("s", Prompt{ID: text, Text: text}, Delivery{}) != nil {
			return false
		}
	}
	for end := time.Now().Add(time.Minute); died.Load() == nil; time.Sleep(time.Millisecond) {
		switch view := r.view(); {
		case view.Approval != nil:
			_ = r.Approve("s", tool.Decision{Approval: view.Approval.ID, Allow: true})
		case view.Status == StatusIdle:
			return died.Load() == nil
		case time.Now().After(end):
			r.t.Fatalf("stuck: %+v", view)
		}
	}
	return false
}

// haltAt kills the store at its nth commit from now. The seed decides whether
// that commit reached the disk.
func (r *rig) haltAt(n int, random *rand.Rand) *atomic.Pointer[persistence.Memory] {
	var died atomic.Pointer[persistence.Memory]
	before, lost := r.memory.AfterPowerCut(), random.IntN(2) == 0
	r.halt.Store(new(func() bool {
		now := r.memory.AfterPowerCut()
		if n--; n > 0 {
			before = now
			return false
		}
		if lost {
			now = before
		}
		died.Store(now)
		return true
	}))
	return &died
}

func TestACrashAtEveryCommitLosesAndRepeatsNothing(t *testing.T) {
	const seed = 7
	for n, reached := 1, true; reached; n++ {
		t.Run(fmt.Sprint("commit ", n), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, uint64(n)))
			r := newRig(t, longTurn)
			died := r.haltAt(n, random)
			if reached = !r.drive(died); !reached {
				if r.halt.Store(nil); n < 25 {
					t.Errorf("the turns took only %d commits", n)
				}
				return
			}
			r.restartOn(died.Load())
			// Recovery may be cut off too.
			if died = r.haltAt(1+random.IntN(6), random); !r.drive(died) {
				r.restartOn(died.Load())
			}
			r.halt.Store(nil)
			r.drive(new(atomic.Pointer[persistence.Memory]))
			r.checkAnsweredOnce()
		})
		reached = reached && !t.Failed()
	}
}

func (r *rig) checkAnsweredOnce() {
	t := r.t
	r.wantLines("user: first", "assistant: ", "tool: alpha", "assistant: ", "tool: ", "assistant: ", "tool: answer to check",
		"assistant: all done", "user: second", "assistant: answer to second")
	result := r.view().Messages[4].Text
	if ran := r.commands(); ran != "deploy" && (ran != "" || result == "ran deploy") {
		t.Errorf("commands run: %q; the model was told %q", ran, result)
	}

	outcomes, next := map[string]int{}, uint64(1)
	last := r.view().Seq
	r.await(func(e rpc.Event) bool {
		if e.Seq != next {
			t.Errorf("event %d came where %d was due", e.Seq, next)
		}
		next = e.Seq + 1
		var ended TurnEnded
		if e.Type == EventTurnEnded && json.Unmarshal(e.Data, &ended) == nil {
			outcomes[ended.ID+" "+ended.Outcome]++
		}
		return e.Seq == last
	})
	if outcomes["first answered"] != 1 || outcomes["second answered"] != 1 || len(outcomes) != 3 {
		t.Errorf("outcomes = %v, want one for each message and one for the subagent", outcomes)
	}
	if infos, _ := r.System.List(""); len(infos) != 1 {
		t.Errorf("actors are left over: %+v", infos)
	}

	r.must(r.System.Flush())
	files, _ := filepath.Glob(r.home.Join("agent", "sessions", "*", "*.jsonl"))
	if len(files) != 1 {
		t.Fatalf("transcripts = %v", files)
	}
	content, _ := os.ReadFile(files[0])
	previous := ""
	for i, line := range bytes.Split(bytes.TrimSuffix(content, []byte("\n")), []byte("\n"))[1:] {
		var e struct{ ID, ParentID string }
		if err := json.Unmarshal(line, &e); err != nil || e.ParentID != previous {
			t.Fatalf("line %d is torn, doubled or out of place: %s", i+2, line)
		}
		previous = e.ID
	}
}

func TestAnApprovalSurvivesARestartWithItsID(t *testing.T) {
	r := newRig(t, obey)
	id := r.send(`!bash {"command":"make"}`)
	before := r.approval()
	r.crash()
	if after := r.approval(); after.ID != before.ID || r.view().Status != StatusWaiting {
		t.Errorf("approval %q became %q, with status %s", before.ID, after.ID, r.view().Status)
	}
	r.answer(tool.Decision{Allow: true})
	wantEnd(t, r.outcome(id), Answered, "ran make")
}

func TestATurnThatACommandHasOvertakenEndsAndHidesNothing(t *testing.T) {
	r := newRig(t, obey)
	id := r.send(`!bash {"command":"make"}`)
	r.approval()
	r.must(r.System.Flush())
	server := r.memory.AfterPowerCut()

	r.restartOn(persistence.NewMemory())
	r.turn("meanwhile")
	r.restartOn(server)
	r.answer(tool.Decision{Allow: true})
	wantEnd(t, r.outcome(id), Failed, "went on while the server was down")
	r.wantLines("user: !bash", "assistant: ", "user: meanwhile", "assistant: heard: meanwhile")
	if ran := r.commands(); ran != "" {
		t.Errorf("commands run: %s", ran)
	}
}

func TestAMessageThatAlwaysPanicsEndsItsTurnWithTheReason(t *testing.T) {
	for name, poison := range map[string]func(actors.Message) bool{
		"the prompt itself": func(msg actors.Message) bool { p, ok := msg.(Prompt); return ok && p.Text == "poison" },
		"the model's reply": func(msg actors.Message) bool {
			m, ok := msg.(replied)
			return ok && m.Message.Content.Text() == "heard: poison"
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, obey)
			r.sabotage.Store(new(func(msg actors.Message) {
				if poison(msg) {
					panic("bad luck")
				}
			}))
			wantEnd(t, r.turn("poison"), Failed, "bad luck")
			if view := r.view(); view.Status != StatusIdle || view.Error == nil || !strings.Contains(*view.Error, "bad luck") {
				t.Errorf("the session is %+v", view)
			}
			if letters, _ := r.System.DeadLetters(); len(letters) != 1 {
				t.Errorf("dead letters = %+v", letters)
			}
			wantEnd(t, r.turn("hello"), Answered, "heard: hello")
		})
	}
}

func TestSettingsComeBackFromTheTranscriptAlone(t *testing.T) {
	r := newRig(t, obey)
	r.turn("Plan my trip. It starts on Monday.")
	r.turn("/mode acceptEdits")
	r.turn("/model mock/other")
	r.must(r.System.Flush())
	r.restartOn(persistence.NewMemory())

	if v := r.view(); v.Mode != "acceptEdits" || v.Model != "mock/other" || !strings.HasPrefix(v.Title, "Plan my trip") || strings.Contains(v.Title, "Monday") {
		t.Errorf("the session is %+v", v)
	}
	r.turn("again")
	if last := r.lastRequest(); last.Model != "other" || len(last.Messages) != 4 {
		t.Errorf("model %s got %+v", last.Model, last.Messages)
	}
}
