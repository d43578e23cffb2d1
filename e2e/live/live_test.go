//go:build live

package live

import (
	"slices"
	"strings"
	"testing"

	"kalo/actors/session"
	"kalo/e2e/harness"
	"kalo/internal/rpc"
)

func TestMain(m *testing.M) { harness.Main(m) }

// TestARealModel asserts what is Kalo's to get right, and only reports what is the model's.
func TestARealModel(t *testing.T) {
	server := Start(t)

	t.Run("chats, and goes on after a restart", func(t *testing.T) {
		k := server.Kalo(t)
		k.Start()
		first := turn(t, k, "What is the capital of France?")
		t.Logf("named Paris: %t", strings.Contains(first.Text, "Paris"))
		before := k.Get("s").Context

		k.Restart()
		second := turn(t, k, "Which country did I just ask about?")
		t.Logf("remembered France: %t", strings.Contains(second.Text, "France"))
		if after := k.Get("s").Context; after <= before {
			t.Errorf("the context went from %d tokens to %d", before, after)
		}
		k.Stop()
		if lines := k.Transcript("s"); len(lines) < 4 {
			t.Errorf("the transcript holds %q", lines)
		}
	})

	t.Run("is asked to change a file", func(t *testing.T) {
		k := server.Kalo(t)
		file := k.InProject("greeting.txt")
		harness.WriteFile(t, file, "Hello, world.\n")
		k.Start("--mode", "acceptEdits")
		turn(t, k, "In greeting.txt, replace the word Hello with Goodbye. Use the edit_file tool.")
		calls := 0
		for _, line := range k.Get("s").Messages {
			for _, call := range line.Calls {
				calls++
				t.Logf("called %s %s", call.Tool, call.Arguments)
			}
		}
		t.Logf("after %d tool calls, the file holds %q", calls, harness.ReadFile(t, file))
	})
}

// turn sends a message unattended, so that the model gets no more than its mode allows.
func turn(t *testing.T, k *harness.Kalo, text string) (ended session.TurnEnded) {
	t.Helper()
	deltas, endings := k.Subscribe(rpc.Subscription{}), k.Subscribe(rpc.Subscription{})
	k.Call("session.send", harness.Params{"session": "s", "text": text, "unattended": true}, nil)
	endings.Next(session.EventTurnEnded, &ended)
	t.Logf("asked %q\nanswered %q\n%s %s [%v]", text, ended.Text, ended.Outcome, ended.Error, ended.Spent)

	if ended.Outcome != session.Answered && !ranOn(ended.Error) {
		t.Fatalf("the turn failed: %s", ended.Error)
	}
	if ended.Spent.Tokens() == 0 {
		t.Error("no tokens were counted")
	}
	streamed := slices.ContainsFunc(deltas.Through(session.EventTurnEnded), func(e rpc.Event) bool { return e.Type == session.EventDelta })
	if ended.Text != "" && !streamed {
		t.Error("the answer was not streamed")
	}
	return ended
}

// ranOn reports whether a turn failed only because the model would not stop.
func ranOn(reason string) bool {
	return strings.Contains(reason, "output limit") || strings.Contains(reason, "model calls") || strings.Contains(reason, "times in a row")
}
