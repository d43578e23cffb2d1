package chat

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"kalo/internal/prose"
)

func TestSplit(t *testing.T) {
	tests := []struct {
		name, text string
		want       []string
	}{
		{"a text that fits is left alone", "one\n\ntwo", []string{"one\n\ntwo"}},
		{"blank text is no message", " \n\n", nil},
		{"lines stay whole", "the first line here\nthe second line", []string{"the first line here", "the second line"}},
		{"a long line breaks between words", "alpha beta gamma delta epsilon", []string{"alpha beta gamma delta ", "epsilon"}},
		{"an emoji of several characters stays whole", strings.Repeat("👩‍🔬", 6), []string{strings.Repeat("👩‍🔬", 4), "👩‍🔬👩‍🔬"}},
		{"a code block is closed and opened again", "```go\na := 1\nb := 2\nc := 3\n```\nok", []string{"```go\na := 1\nb := 2\n```", "```go\nc := 3\n```\nok"}},
		{"a shorter fence is only code", "````\n```\nabcdefgh\nijkl\n````", []string{"````\n```\nabcdefgh\n````", "````\nijkl\n````"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := split(tt.text, 24, UTF16Units); !slices.Equal(got, tt.want) {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestSplittingLosesNothingAndKeepsTheLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"```\n", "~~~~\n", "  ```\n", "\n", "\r\n", " ", "word", "中文", "👩‍🔬", strings.Repeat("x", 70), strings.Repeat("\u0301", 50), strings.Repeat("`", 30)}
	for range 3000 {
		var text strings.Builder
		for range random.IntN(40) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		checkSplit(t, text.String(), 40+random.IntN(100))
	}
}

func FuzzSplit(f *testing.F) {
	f.Add("中文 👩‍🔬\n```go\n"+strings.Repeat("a := 1\r\n", 9)+"```\n~~~\nb", uint8(0))
	f.Fuzz(func(t *testing.T, text string, room uint8) {
		checkSplit(t, strings.ToValidUTF8(text, "?"), 40+int(room))
	})
}

func checkSplit(t *testing.T, text string, limit int) {
	t.Helper()
	parts := split(text, limit, Limits{}.size)
	if slices.ContainsFunc(parts, func(p string) bool { return len(p) > limit || !utf8.ValidString(p) }) {
		t.Fatalf("%q in parts of %d gave %q", text, limit, parts)
	}
	// A block's opening line is repeated, so there may be more.
	rest := strings.Join(parts, "")
	for _, r := range text {
		if unicode.IsSpace(r) || r == '`' || r == '~' {
			continue
		}
		var found bool
		if _, rest, found = strings.Cut(rest, string(r)); !found {
			t.Fatalf("%q in parts of %d lost %q: %q", text, limit, r, parts)
		}
	}
}

func TestNothingInACallCanHideOrLeaveItsBlock(t *testing.T) {
	if got, want := prose.Fenced(reveal("a\u202e\r\n```")), "````\na\\u202e\\u000d\n```\n````"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
