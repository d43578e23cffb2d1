package editor

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/coder/acp-go-sdk"

	"kalo/actors/session"
	"kalo/internal/prose"
)

// shown returns the text that an editor gets for some deltas and then the whole reply.
func shown(deltas []session.Draft, whole string) string {
	var text strings.Builder
	d := newDisplay(func(u acp.SessionUpdate) { text.WriteString(u.AgentMessageChunk.Content.Text.Text) }, "")
	for _, delta := range deltas {
		d.delta(delta)
	}
	d.line(session.Line{Role: "assistant", Text: whole})
	return text.String()
}

func TestAReplyIsShownWholeAndOnce(t *testing.T) {
	delta := func(id string, n int, text string) session.Draft { return session.Draft{ID: id, N: n, Text: text} }
	tests := []struct {
		name        string
		deltas      []session.Draft
		whole, want string
	}{
		{"with no deltas", nil, "abc", "abc"},
		{"past a missed delta", []session.Draft{delta("1", 1, "a"), delta("1", 3, "c")}, "abc", "abc"},
		{"when the first is missed", []session.Draft{delta("1", 2, "b")}, "abc", "abc"},
		{"when the line is trimmed", []session.Draft{delta("1", 1, "\n"), delta("1", 2, "abc\n")}, "abc", "abc\n"},
		{"when a retry differs inside a character", []session.Draft{delta("1", 1, "你好"), delta("2", 1, "你"), delta("2", 2, "妙")}, "你妙", "你好" + restarted + "你妙"},
		{"when a retry ends sooner", []session.Draft{delta("1", 1, "abc"), delta("2", 1, "ab")}, "ab", "abc" + restarted + "ab"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := shown(tt.deltas, tt.whole); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestWhatFollowsTheLastRestartIsTheReply(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var deltas []session.Draft
		var whole string
		for attempt := range 1 + random.IntN(3) {
			whole = ""
			for n := range 1 + random.IntN(4) {
				piece := []string{"a", "ab", "好", "妙"}[random.IntN(4)]
				if whole += piece; random.IntN(5) > 0 {
					deltas = append(deltas, session.Draft{ID: string(rune('1' + attempt)), N: n + 1, Text: piece})
				}
			}
		}
		if parts := strings.Split(shown(deltas, whole), restarted); parts[len(parts)-1] != whole {
			t.Fatalf("%+v and %q were shown as %q", deltas, whole, parts)
		}
	}
}

func TestADiffGivesEachHunkBeforeAndAfter(t *testing.T) {
	hunks := hunksOf("/a", "--- a\n+++ a\n@@ -1,2 +1,2 @@\n @@ kept\n--- old\n+++ new\n@@ -9 +9 @@\n-x\n\\ No newline at end of file\n+y\n")
	if len(hunks) != 2 || *hunks[0].Diff.OldText != "@@ kept\n-- old\n" || hunks[0].Diff.NewText != "@@ kept\n++ new\n" || *hunks[1].Diff.OldText != "x\n" {
		t.Errorf("got %d hunks, the first %+v", len(hunks), hunks[0].Diff)
	}
	if created := hunksOf("/a", "--- a\n+++ a\n@@ -0,0 +1 @@\n+x\n"); created[0].Diff.OldText != nil {
		t.Error("a new file has an old text")
	}
}

func TestTextCannotEndItsFence(t *testing.T) {
	if got, want := prose.Fenced("a\n```\nb"), "````\na\n```\nb\n````"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
