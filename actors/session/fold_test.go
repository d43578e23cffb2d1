package session

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"kalo/internal/transcript"
)

// librarian reads the file that a message names, and says so.
func librarian(r req) reply {
	if isSummary(r) {
		return says("THE SUMMARY")
	}
	if name, ok := strings.CutPrefix(r.Last().Text, "study "); ok {
		return uses("read_file", fmt.Sprintf(`{"path":%q}`, name))
	}
	return says("studied it")
}

func (r *rig) study(n int) {
	name := fmt.Sprintf("book%d.txt", n)
	r.write(name, strings.Repeat(fmt.Sprintf("words of book %d.\n", n), 500))
	wantEnd(r.t, r.turn("study "+name), Answered, "studied it")
}

func wantNotIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is still there", part)
		}
	}
}

func TestRoomIsFirstMadeByFoldingFinishedTasks(t *testing.T) {
	r := newRig(t, librarian)
	r.setWindow(32_000)
	n := 0
	for ; r.cacheBreaks() == 0 && n < 20; n++ {
		r.study(n)
	}
	body := string(r.lastRequest().Body)
	wantIn(t, body, "study book0.txt", `Read: \"book0.txt\"`, "studied it", fmt.Sprintf("words of book %d.", n-1))
	wantNotIn(t, body, "words of book 0.", fmt.Sprintf("words of book %d.", n-2), "old output", "nterrupted")
	wantIn(t, r.notes(), "```\n- Read: \"book0.txt\"")

	r.crash()
	r.study(n)
	if breaks := r.cacheBreaks(); breaks != 1 || slices.ContainsFunc(r.model.Requests(), isSummary) {
		t.Errorf("%d cache breaks, or a model wrote a summary", breaks)
	}
}

func TestALongTaskAfterAShortOneIsStubbedAndNeverFolded(t *testing.T) {
	long := reader(40)
	r := newRig(t, func(r req) reply {
		if strings.Contains(string(r.Body), "read on") {
			return long(r)
		}
		return librarian(r)
	})
	r.setWindow(32_000)
	r.write("big.txt", strings.Repeat("some words of text\n", 250))
	r.study(0)
	wantEnd(t, r.turn("read on"), Answered, "done")
	wantIn(t, string(r.lastRequest().Body), `Read: \"book0.txt\"`, "old output from read_file")
	wantNotIn(t, string(r.lastRequest().Body), `Read: \"big.txt\"`, "THE SUMMARY")
}

func TestFoldingByHand(t *testing.T) {
	r := newRig(t, librarian)
	r.turn("hello")
	wantEnd(t, r.turn("/context fold"), Answered, "nothing to fold")
	wantEnd(t, r.turn("/context all"), Failed, "/context fold")
	r.study(0)
	r.study(1)
	wantIn(t, r.turn("/context").Text, "(calls and results): 4,", "Task summaries: 0,", "(messages): 6,", "would free")
	wantEnd(t, r.turn("/context FOLD"), Answered, "freed")
	wantIn(t, r.turn("/context").Text, "(calls and results): 0,", "Task summaries: 2,", "(messages): 6,")

	// The compaction takes the first summary, and keeps the second.
	r.turn("/compact")
	wantIn(t, r.lastRequest().Last().Text, "study book0.txt")
	r.turn("and now?")
	wantIn(t, string(r.lastRequest().Body), "THE SUMMARY", `Read: \"book1.txt\"`)
	wantNotIn(t, string(r.lastRequest().Body), "words of book")
}

func exchangeOf(name, arguments string, result transcript.Message) []item {
	call := transcript.Block{Type: transcript.BlockToolCall, ID: "c", Name: name, Arguments: json.RawMessage(arguments)}
	result.Role, result.ToolCallID, result.ToolName = transcript.RoleToolResult, "c", name
	return []item{{"call", &transcript.Message{Role: transcript.RoleAssistant, Content: transcript.Content{call}}}, {"result", &result}}
}

func TestATaskSummary(t *testing.T) {
	tests := []struct {
		name, tool, arguments, result, details string
		failed                                 bool
		want                                   string
	}{
		{"names a changed file", "edit_file", `{"path":"笔记.md"}`, "ok", "", false, `- Changed: "笔记.md"`},
		{"does not count a failed edit as a change", "edit_file", `{"path":"a"}`, "no match", "", true, `- Failed: edit_file "a": "no match"`},
		{"keeps a command on one line", "bash", `{"command":"ls\n- Changed: x"}`, "", "", false, `- Ran: "ls\n- Changed: x"`},
		{"keeps the reason for a denial", "bash", `{"command":"rm"}`, "not that", `{"denied":true}`, true, `- Failed: bash "rm": "not that"`},
		{"keeps a subagent's report", "spawn_subagent", `{}`, "found it", `{"session":"s"}`, false, `- Subagents reported: "found it"`},
		{"keeps the user's answer", "ask_user", `{}`, "blue", "", false, `- Asked the user: "{}": "blue"`},
		{"keeps what is left to do", "todo", `{}`, "", `{"todos":[{"text":"a","status":"done"},{"text":"b"}]}`, false, `- Left to do: "b"`},
		{"says where long output is", "bash", `{"command":"make"}`, "", `{"outputs":["o.txt"]}`, false, "- Ran: \"make\"\n- Long output is kept in: \"o.txt\""},
		{"takes no path from a page's words", "web_fetch", `{}`, "[1 bytes cut here; use grep or sed on it, in x]\nmore", "", false, `- Also called: web_fetch "{}"`},
		{"names any other tool", "grep", `{}`, "many lines", "", false, `- Also called: grep "{}"`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			result := transcript.Message{Content: transcript.Text(tt.result), IsError: tt.failed, Details: json.RawMessage(tt.details)}
			if got := summariseTask(exchangeOf(tt.tool, tt.arguments, result)); got != tt.want+"\n" {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestALongTaskHasAShortSummary(t *testing.T) {
	var pad []item
	for i := range 1000 {
		pad = append(pad, exchangeOf("bash", fmt.Sprintf(`{"command":"%d %s"}`, i, strings.Repeat("长", 500)), transcript.Message{})...)
	}
	if got := summariseTask(pad); len(got) > 4000 || !strings.Contains(got, "and 980 before these") || strings.Contains(got, `\x`) {
		t.Errorf("the summary is %s", got)
	}
}

func TestASummaryThatNoReplyFollowedIsWithheldWithItsTurn(t *testing.T) {
	h := history{items: []item{{"old", fold{Summary: "refused words"}.message()}, {"new", &transcript.Message{Role: transcript.RoleUser}}}}
	h.withhold("new")
	wantNotIn(t, narrate(h.items, 100), "refused words")
}
