//go:build unix

package e2e

import (
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"kalo/actors"
	"kalo/actors/session"
	"kalo/e2e/harness"
	"kalo/internal/llm/llmtest"
	"kalo/internal/rpc"
)

// eachEnding runs a test once for each way in which a server can be ended.
func eachEnding(t *testing.T, test func(t *testing.T, k *harness.Kalo, end func())) {
	t.Parallel()
	for name, end := range map[string]func(*harness.Kalo){"SIGKILL": (*harness.Kalo).Kill, "SIGTERM": (*harness.Kalo).Stop} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := harness.New(t)
			test(t, k, func() { end(k) })
		})
	}
}

// finish waits for session s, and returns its transcript. It requires one
// outcome, an answer, for each of the two messages that the test sent.
func finish(t *testing.T, k *harness.Kalo) []string {
	t.Helper()
	last := k.Until("s", func(v session.View) bool { return v.Status == session.StatusIdle }).Seq
	events := k.Subscribe(rpc.Subscription{After: new(uint64(0)), Prefix: "session/s"})
	k.Send("s2", "Mark the end of the events.")
	var outcomes []string
	for {
		ended := events.Through(session.EventTurnEnded)
		event := ended[len(ended)-1]
		if event.Seq > last {
			break
		}
		outcomes = append(outcomes, decode[session.TurnEnded](t, event.Data).Outcome)
	}
	wantLines(t, outcomes, session.Answered, session.Answered)
	k.Stop()
	return k.Transcript("s")
}

func TestAReplyCutOffByTheServersEndIsAskedForAgain(t *testing.T) {
	eachEnding(t, func(t *testing.T, k *harness.Kalo, end func()) {
		var begun atomic.Bool
		model := k.Script(func(r llmtest.Request) llmtest.Reply {
			if !begun.Swap(true) {
				return llmtest.Reply{Text: "Half a rep", Hold: make(chan struct{})}
			}
			return llmtest.Say("Heard: " + r.LastUser())
		})
		k.Start()
		k.Send("s", "first")
		k.Send("s", "第二")
		k.Until("s", func(v session.View) bool { return v.Draft != nil && v.Draft.Text != "" })
		end()

		k.Start()
		wantLines(t, finish(t, k), "user: first", "assistant: Heard: first", "user: 第二", "assistant: Heard: 第二")
		if requests := model.Requests(); !slices.Equal(requests[0].Body, requests[1].Body) {
			t.Errorf("the request changed across the restart:\n%s\n%s", requests[0].Body, requests[1].Body)
		}
	})
}

func TestACommandCutOffByTheServersEndDiesAndIsNotRunAgain(t *testing.T) {
	for _, mode := range []string{"default", "bypass"} {
		t.Run(mode, func(t *testing.T) {
			eachEnding(t, func(t *testing.T, k *harness.Kalo, end func()) {
				k.Script(harness.Rules(`
					deploy => call bash {"command": "echo ran >> runs; trap '' TERM HUP; { sleep 100 & sleep 100 | cat; } 3> pipe"}
					interrupted => I was told of the interruption.`))
				opened, closed := watchPipe(t, k.InProject("pipe"))
				k.Start("--mode", mode)
				k.Send("s", "deploy")
				k.Send("s", "next")
				if mode == "default" {
					k.Call("session.approve", harness.Params{"session": "s", "approval": approvalOf(t, k.Settle("s")), "allow": true}, nil)
				}
				check(t, harness.Await(k, "the command to start", opened))
				end()
				check(t, harness.Await(k, "the command's processes to end", closed))

				k.Start("--mode", mode)
				lines := finish(t, k)
				if len(lines) != 5 {
					t.Fatalf("the transcript holds %q", lines)
				}
				wantIn(t, lines[1], "toolResult: ", "interrupted", "unknown")
				wantLines(t, slices.Delete(lines, 1, 2), "user: deploy", "assistant: I was told of the interruption.", "user: next", "assistant: Heard: next")
				wantLines(t, strings.Fields(harness.ReadFile(t, k.InProject("runs"))), "ran")
			})
		})
	}
}

// watchPipe makes a named pipe. It tells when a process has opened it, and
// then when every process that inherited it has ended.
func watchPipe(t *testing.T, path string) (opened, closed chan error) {
	check(t, syscall.Mkfifo(path, 0o600))
	opened, closed = make(chan error, 1), make(chan error, 1)
	go func() {
		pipe, err := os.Open(path)
		if opened <- err; err != nil {
			return
		}
		defer pipe.Close()
		_, err = io.Copy(io.Discard, pipe)
		closed <- err
	}()
	return opened, closed
}

func TestAnApprovalOutlivesTheServer(t *testing.T) {
	eachEnding(t, func(t *testing.T, k *harness.Kalo, end func()) {
		k.Script(harness.Rules(`
			deploy => call bash {"command": "echo ran >> runs; printf shipped"}
			shipped => It is out.`))
		k.Start()
		before := approvalOf(t, k.Ask("s", "deploy"))
		k.Send("s", "next")
		end()

		k.Start()
		view := k.Get("s")
		if after := approvalOf(t, view); after != before || view.Status != session.StatusWaiting {
			t.Fatalf("the session is %s for approval %s; want waiting for %s", view.Status, after, before)
		}
		if _, err := os.Stat(k.InProject("runs")); err == nil {
			t.Fatal("the command ran unapproved")
		}
		k.Approve("s")
		wantLines(t, finish(t, k), "user: deploy", "toolResult: shipped", "assistant: It is out.", "user: next", "assistant: Heard: next")
		wantLines(t, strings.Fields(harness.ReadFile(t, k.InProject("runs"))), "ran")
	})
}

func TestASubscriberResumesAfterAKillWithNoGap(t *testing.T) {
	t.Parallel()
	k := harness.New(t)
	k.Script(harness.Rules(`save => call write_file {"path": "a.txt", "content": "a"}`))
	k.Start()
	live := k.Subscribe(rpc.Subscription{})
	k.Send("s", "hello")
	seen := numbered(live.Through(session.EventTurnEnded))
	k.Ask("s", "save") // unseen, on both sides of the kill
	k.Restart()
	k.Approve("s")

	resumed := k.Subscribe(rpc.Subscription{After: &seen[len(seen)-1].Seq})
	seen = append(seen, numbered(resumed.Through(session.EventTurnEnded))...)
	k.Send("s", "bye")
	seen = append(seen, numbered(resumed.Through(session.EventTurnEnded))...)

	replay := k.Subscribe(rpc.Subscription{After: new(seen[0].Seq - 1)})
	var stored []rpc.Event
	for range 3 {
		stored = append(stored, numbered(replay.Through(session.EventTurnEnded))...)
	}
	if len(stored) != len(seen) {
		t.Fatalf("the subscriber saw %d events of %d", len(seen), len(stored))
	}
	for i, event := range seen {
		if want := seen[0].Seq + uint64(i); event.Seq != want || !slices.Equal(event.Data, stored[i].Data) {
			t.Fatalf("got event %d, %s; want %d, %s", event.Seq, event.Data, want, stored[i].Data)
		}
	}
}

func numbered(events []rpc.Event) []rpc.Event {
	return slices.DeleteFunc(events, func(e rpc.Event) bool { return e.Seq == 0 })
}

func TestAPanickingActorBacksOffWhileAnotherAnswers(t *testing.T) {
	t.Parallel()
	k := harness.New(t)
	k.Script(harness.Rules(""))
	k.Start()
	k.Ask("frail", "before")
	failures := k.Subscribe(rpc.Subscription{Prefix: "session/frail"})

	const panics = 4
	var last actors.Failure
	for range panics {
		k.Call("actors.crash", harness.Params{"path": "session/frail"}, nil)
		var failure actors.Failure
		if failures.Next(actors.EventFailed, &failure); failure.DelayMS <= last.DelayMS {
			t.Errorf("a delay of %d ms followed one of %d ms", failure.DelayMS, last.DelayMS)
		}
		last = failure
		wantIn(t, harness.Answer(k.Ask("sound", "still there?")), "Heard: still there?")
	}
	wantLines(t, harness.Dialogue(k.Ask("frail", "after")), "user: before", "assistant: Heard: before", "user: after", "assistant: Heard: after")

	var list actors.ActorList
	k.Call("actors.list", harness.Params{"prefix": "session/"}, &list)
	if a := list.Actors; len(a) != 2 || a[0].Restarts != panics || a[1].Restarts != 0 {
		t.Errorf("the actors are %+v; want %d restarts of the first, and none of the second", a, panics)
	}
}
