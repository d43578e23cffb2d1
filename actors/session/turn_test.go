package session

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"kalo/actors/tool"
	"kalo/internal/fault"
	"kalo/internal/llm/llmtest"
)

func calls(name string, commands ...string) (r reply) {
	for _, command := range commands {
		r.Calls = append(r.Calls, llmtest.Call{Name: name, Arguments: fmt.Sprintf(`{"command":%q}`, command)})
	}
	return r
}

func TestQueuedMessagesAreAnsweredInOrderAndARepeatIsIgnored(t *testing.T) {
	r := newRig(t, obey, "mode: bypass")
	r.send(`!bash {"command":"wait"}`)
	<-r.running
	for _, text := range []string{"two", "two", "three"} {
		r.must(r.Send("s", Prompt{ID: text, Text: text}, Delivery{}))
	}
	if v := r.view(); v.Status != StatusRunning || fmt.Sprint(v.Queued) != "[two three]" {
		t.Errorf("status %s, queue %v", v.Status, v.Queued)
	}
	r.must(r.Send("other", Prompt{ID: "other", Text: "hello"}, Delivery{}))
	wantEnd(t, r.outcome("other"), Answered, "heard: hello")

	close(r.release)
	r.outcome("three")
	r.wantLines("user: !bash", "assistant: ", "tool: ran wait", "assistant: heard: ran wait",
		"user: two", "assistant: heard: two", "user: three", "assistant: heard: three")
}

func TestSteeringJoinsAfterTheResults(t *testing.T) {
	r := newRig(t, obey, "mode: bypass")
	first := r.send(`!bash {"command":"wait"}`)
	<-r.running
	r.must(r.Send("s", Prompt{ID: "steer", Text: "use tabs"}, Delivery{Steer: true}))
	close(r.release)
	wantEnd(t, r.outcome(first), Answered, "heard: use tabs")
	wantEnd(t, r.outcome("steer"), Answered, "heard: use tabs")
	r.wantLines("user: !bash", "assistant: ", "tool: ran wait", "user: use tabs", "assistant: heard: use tabs")
}

func TestStop(t *testing.T) {
	t.Run("between two calls gives both a result, and queued and steering messages still run", func(t *testing.T) {
		r := newRig(t, inTurn(calls("bash", "quick", "wait", "never"), says("next")), "mode: bypass")
		id := r.send("go")
		<-r.running
		r.must(r.Send("s", Prompt{ID: "steer", Text: "steering"}, Delivery{Steer: true}))
		r.must(r.Stop("s"))
		wantEnd(t, r.outcome(id), Stopped, "")
		wantEnd(t, r.outcome("steer"), Answered, "next")
		r.wantLines("user: go", "assistant: ", "tool: ran quick", "tool: This call was interrupted, and its outcome is unknown",
			"tool: This call was interrupted before it ran", "user: steering", "assistant: next")
		if got := r.commands(); got != "quick, wait" {
			t.Errorf("commands run: %s", got)
		}
	})
	t.Run("during a stream keeps the text so far", func(t *testing.T) {
		r := newRig(t, inTurn(reply{Text: "Once upon", Hold: make(chan struct{})}))
		id := r.send("go")
		r.until(func(v View) bool { return v.Draft != nil && v.Draft.Text == "Once upon" })
		r.must(r.Stop("s"))
		wantEnd(t, r.outcome(id), Stopped, "")
		<-r.lastRequest().Done
		r.wantLines("user: go", "assistant: Once upon")
		if v := r.view(); v.Draft != nil || v.Error != nil {
			t.Errorf("the session is %+v", v)
		}
	})
	t.Run("ends an approval, which can no longer be given", func(t *testing.T) {
		r := newRig(t, obey)
		id := r.send(`!bash {"command":"make"}`)
		approval := r.approval()
		r.must(r.Stop("s"))
		if err := r.Approve("s", tool.Decision{Approval: approval.ID, Allow: true}); !errors.Is(err, fault.NotFound) {
			t.Errorf("approving gave %v", err)
		}
		wantEnd(t, r.outcome(id), Stopped, "")
		r.wantLines("user: !bash", "assistant: ", "tool: This call was interrupted before it ran")
	})
	t.Run("right after sending stops that message", func(t *testing.T) {
		r := newRig(t, inTurn(reply{Hold: make(chan struct{})}))
		for range 30 {
			id := r.send("go")
			r.must(r.Stop("s"))
			wantEnd(t, r.outcome(id), Stopped, "")
		}
	})
	t.Run("interrupts the wait that a provider asked for", func(t *testing.T) {
		r := newRig(t, inTurn(reply{Status: 429, Body: "slow down", Header: http.Header{"Retry-After": {"300"}}}))
		id := r.send("go")
		if wait := time.Until(r.until(func(v View) bool { return v.Retry != nil }).Retry.At); wait < 4*time.Minute {
			t.Errorf("the retry is due in %v", wait)
		}
		r.must(r.Stop("s"))
		wantEnd(t, r.outcome(id), Stopped, "")
	})
}

func TestProviderFailures(t *testing.T) {
	cut := reply{Text: "half an ans", Calls: calls("bash", "never").Calls, Cut: true}
	tests := []struct {
		name          string
		replies       []reply
		outcome, text string
		requests      int
	}{
		{"a cut stream runs nothing and is asked again", []reply{cut, says("whole")}, Answered, "whole", 2},
		{"an outage is waited out", []reply{{Status: 503}, {Status: 500}, says("back")}, Answered, "back", 3},
		{"an outage that lasts ends the turn", []reply{{Status: 503, Body: "gone fishing"}}, Failed, "gone fishing", 3},
		{"a wrong key is not tried again", []reply{{Status: 401, Body: "bad key " + llmtest.Key}}, Failed, "key", 1},
		{"an empty account is not tried again", []reply{{Status: 402, Body: "no balance"}}, Failed, "no balance", 1},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			r := newRig(t, inTurn(tt.replies...), "mode: bypass")
			ended := r.turn("go")
			wantEnd(t, ended, tt.outcome, tt.text)
			if n := len(r.model.Requests()); n != tt.requests || r.commands() != "" || strings.Contains(ended.Error, llmtest.Key) {
				t.Errorf("%d requests, commands %q, error %q", n, r.commands(), ended.Error)
			}
			if strings.Contains(string(r.lastRequest().Body)+fmt.Sprint(r.view().Messages), "half an ans") {
				t.Error("the cut reply was kept")
			}
		})
	}
}

func TestAFallbackModelTakesOverForOneTurn(t *testing.T) {
	r := newRig(t, func(r req) reply {
		if r.Model == "small" && r.LastUser() == "one" {
			return reply{Status: 402, Body: "no balance"}
		}
		return says("by " + r.Model)
	}, "fallback_models: [mock/spare]")
	wantEnd(t, r.turn("one"), Answered, "by spare")
	wantIn(t, r.notes(), "Trying mock/spare instead", "no balance")
	wantEnd(t, r.turn("two"), Answered, "by small")
}

func TestAModeratedTurnIsLeftOutSoThatTheSessionLives(t *testing.T) {
	r := newRig(t, func(r req) reply {
		if strings.Contains(string(r.Body), "forbidden page") {
			return reply{Status: 400, Body: `{"error":{"message":"Content Exists Risk"}}`}
		}
		return obey(r)
	})
	r.write("page.txt", "forbidden page")
	r.turn("remember me")
	wantEnd(t, r.turn(`!read_file {"path":"page.txt"}`), Failed, "you can go on")
	wantEnd(t, r.turn("next"), Answered, "heard: next")
	wantIn(t, string(r.lastRequest().Body), "remember me")
	if n := len(r.model.Requests()); n != 4 {
		t.Errorf("%d requests, want 4", n)
	}
}

func TestReadsOfOneReplyRunTogetherAndOthersAlone(t *testing.T) {
	mixed := calls("peek", "wait 1", "wait 2")
	mixed.Calls = append(mixed.Calls, append(calls("bash", "wait 3").Calls, calls("peek", "last").Calls...)...)
	r := newRig(t, inTurn(mixed, says("done")), "mode: bypass")
	id := r.send("go")
	for _, batch := range []int{2, 1} {
		for range batch {
			<-r.running
		}
		if infos, _ := r.System.List("call/"); len(infos) != batch {
			t.Errorf("calls under way: %+v, want %d", infos, batch)
		}
		for range batch {
			r.release <- struct{}{}
		}
	}
	wantEnd(t, r.outcome(id), Answered, "done")
	wantIn(t, r.commands(), "wait 3, last")
}

func TestGuards(t *testing.T) {
	t.Run("the fourth like call brings a warning, and the eighth ends the turn", func(t *testing.T) {
		r := newRig(t, func(r req) reply {
			return uses("write_file", fmt.Sprintf(`{"path":"b.txt","content":"try %d"}`, len(r.Messages)))
		}, "mode: acceptEdits")
		wantEnd(t, r.turn("go"), Failed, "8 times in a row")
		for i, request := range r.model.Requests() {
			if warned := strings.Contains(request.Last().Text, "Warning from Kalo"); warned != (i >= 4) {
				t.Errorf("after %d calls, warned = %t", i, warned)
			}
		}
		if n := len(r.model.Requests()); n != 8 {
			t.Errorf("%d requests, want 8", n)
		}
	})
	t.Run("calls that differ go on to the step limit", func(t *testing.T) {
		r := newRig(t, func(r req) reply { return calls("peek", fmt.Sprint(len(r.Messages))) }, "max_steps: 12")
		wantEnd(t, r.turn("go"), Failed, "limit of 12 model calls")
		if n := len(r.model.Requests()); n != 12 {
			t.Errorf("%d requests, want 12", n)
		}
	})
	t.Run("the daily budget holds across sessions and restarts", func(t *testing.T) {
		r := newRig(t, inTurn(reply{Text: "dear", InputTokens: 600}), "budget: {daily_tokens: 1000}")
		r.turn("one")
		r.must(r.Send("other", Prompt{ID: "two", Text: "two"}, Delivery{}))
		wantEnd(t, r.outcome("two"), Answered, "dear")
		r.crash()
		wantEnd(t, r.turn("three"), Failed, "budget of 1000 tokens")
	})
	t.Run("every 200,000 tokens bring one notice", func(t *testing.T) {
		r := newRig(t, inTurn(reply{Text: "ok", InputTokens: 90_000, CachedTokens: 80_000}))
		for range 5 {
			if spent := r.turn("go").Spent; spent.Calls != 1 || spent.Input != 90_000 || spent.Cached != 80_000 {
				t.Errorf("the turn spent %+v", spent)
			}
		}
		if notes := r.notes(); strings.Count(notes, "has passed") != 2 {
			t.Errorf("notes:\n%s", notes)
		}
		wantIn(t, r.turn("/tokens").Text, "This session: 5 calls, 450000 tokens in (400000 cached)")
	})
}

func TestAKeyInAFileReachesNeitherTheModelNorTheTranscript(t *testing.T) {
	r := newRig(t, obey)
	r.write("notes.txt", "the key is "+llmtest.Key)
	wantEnd(t, r.turn(`!read_file {"path":"notes.txt"}`), Answered, "the key is [secret]")
}

func TestRetryAndForkFromAMessage(t *testing.T) {
	r := newRig(t, obey)
	r.turn("one")
	r.turn("two")
	lines := r.view().Messages

	fork, err := r.Fork("s", lines[1].ID)
	r.must(err)
	r.must(r.Send(fork, Prompt{ID: "f", Text: "forked"}, Delivery{}))
	r.outcome("f")
	if got := r.lastRequest().Messages; len(got) != 4 || got[1].Text != "one" {
		t.Errorf("the fork sent %+v", got)
	}

	r.must(r.Send("s", Prompt{ID: "r", Text: "second thoughts", Replaces: lines[2].ID}, Delivery{}))
	r.outcome("r")
	r.crash()
	r.wantLines("user: one", "assistant: heard: one", "user: second thoughts", "assistant: heard: second thoughts")
}

func TestDeletingARunningSessionLeavesNothingBehind(t *testing.T) {
	r := newRig(t, obey, "mode: bypass")
	r.send(`!bash {"command":"wait"}`)
	<-r.running
	r.must(r.Delete(context.Background(), "s"))
	r.crash()
	list, _ := r.List()
	infos, _ := r.System.List("")
	if _, err := r.Get("s", 1); !errors.Is(err, fault.NotFound) || len(list)+len(infos) != 0 {
		t.Errorf("Get = %v, sessions = %v, actors = %v", err, list, infos)
	}
	if kept, _ := os.ReadDir(r.home.Join("agent", "sessions", ".trash")); len(kept) == 0 {
		t.Error("the transcript is not in the trash")
	}
}

func TestBadRequestsAreRefusedAtOnce(t *testing.T) {
	r := newRig(t, obey)
	tests := map[string]struct {
		session string
		prompt  Prompt
		want    fault.Code
	}{
		"a path as the id":          {"../x", Prompt{Text: "hi"}, fault.Invalid},
		"blank text":                {"s", Prompt{Text: " \n"}, fault.Invalid},
		"a bare prefix":             {"s", Prompt{Text: "@ai"}, fault.Invalid},
		"too much text":             {"s", Prompt{Text: strings.Repeat("x", MaxTextBytes+1)}, fault.TooLarge},
		"an unknown mode":           {"s", Prompt{Text: "hi", Change: Change{Mode: "yolo"}}, fault.Invalid},
		"an unknown provider":       {"s", Prompt{Text: "hi", Change: Change{Model: "nobody/x"}}, fault.Invalid},
		"a missing workspace":       {"s", Prompt{Text: "hi", Change: Change{Workspace: "nowhere"}}, fault.Invalid},
		"Kalo's files as workspace": {"s", Prompt{Text: "hi", Change: Change{Workspace: "../agent"}}, fault.Invalid},
		"replacing a missing line":  {"s", Prompt{Text: "hi", Replaces: "12345678"}, fault.NotFound},
	}
	for name, tt := range tests {
		if err := r.Send(tt.session, tt.prompt, Delivery{}); !errors.Is(err, tt.want) {
			t.Errorf("%s: got %v, want %s", name, err, tt.want)
		}
	}
	if infos, _ := r.System.List(""); len(infos) != 0 {
		t.Errorf("actors = %+v", infos)
	}
}

func TestStyles(t *testing.T) {
	r := newRig(t, obey)
	r.write("../knowledge/tea.md", "oolong")
	tools := func(text string) int { r.turn(text); return len(r.lastRequest().Tools) }
	all := tools("@aiden says hi")
	if ask, again := tools("@AI你好"), tools("hi"); all < 5 || ask != 0 || again != all {
		t.Errorf("tools offered: %d, then %d with @ai, then %d", all, ask, again)
	}
	r.turn("/mode ask")
	if ask, agent := tools("hi"), tools("@agent: hi"); ask != 0 || agent != all {
		t.Errorf("in an ask session: %d tools, and %d with @agent", ask, agent)
	}
	wantEnd(t, r.turn(`!read_file {"path":"a.txt"}`), Answered, "no tool called")
	wantEnd(t, r.turn(`@kb !read_file {"path":"tea.md"}`), Answered, "oolong")
	wantEnd(t, r.turn(`@kb !write_file {"path":"tea.md","content":""}`), Answered, "no tool called")
}
