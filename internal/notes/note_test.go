package notes

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestTags(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"the front matter's come first, and none twice", "---\ntags: [b]\n---\n#a #B #a", "[b a]"},
		{"one may be nested, or Chinese", "> #inbox/to-read. #旅行，", "[inbox/to-read 旅行]"},
		{"a number is none", "#1984 #y1984", "[y1984]"},
		{"nor is a heading, a link's anchor or code", "# T\n## U\nC# [[a#b]] [[#c]] \\#d ` #e` \n```\n#f\n```", "[]"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) { want(t, describe("a.md", tt.text).Tags, tt.want) })
	}
	s := newShelf(t, "a.md", "#Inbox/x", "b.md", "#inboxes")
	found, _ := s.List(NoteFilter{Tag: "inbox"})
	want(t, len(found), "1")
}

func TestASnippetLeavesOutWhatIsNotShown(t *testing.T) {
	want(t, describe("a.md", "%%\nhidden\n%%\n![[a.png]]\n> [!tip]- Go %%when%%early\n").Snippet, "Go early")
}

// A rename replaces the bytes at a link's offset, so these must be exactly its target.
func FuzzLinksAreWhereTheySayInEveryLineEnd(f *testing.F) {
	f.Add("[[a#b|c]] `[[d]]` [e](<f g.md>) ![[h.png\\|9]]\n> ```\n[[i]]\n```\n[j](k%20l.md) #m")
	f.Fuzz(func(t *testing.T, text string) {
		read := func(text string) (found []string) {
			end := 0
			for l := range linksIn(text) {
				if l.at < end || !strings.HasPrefix(text[l.at:], l.target) || strings.Contains(l.target, "\n") {
					t.Fatalf("%q is not at %d, after %d", l.target, l.at, end)
				}
				end, found = l.at+len(l.target), append(found, l.target)
			}
			return append(found, slices.Collect(tagsIn(text))...)
		}
		if found := read(text); !strings.Contains(text, "\r") && len(text) < maxLinkBytes {
			for _, end := range []string{"\r\n", "\r"} {
				want(t, read(strings.ReplaceAll(text, "\n", end)), fmt.Sprint(found))
			}
		}
	})
}

func FuzzANoteReadsAlikeHoweverItIsSaved(f *testing.F) {
	f.Add("---\ntitle: 'a'\ntags:\n - b\naliases: [c, \"d\"]\ndate: 2026/9/1\n---\n%%e%% f #g")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\r\uFEFF") {
			return
		}
		clean := fmt.Sprint(describe("a.md", text))
		for _, end := range []string{"\r\n", "\r"} {
			want(t, describe("a.md", "\uFEFF"+strings.ReplaceAll(text, "\n", end)), clean)
		}
		if marked := describe("a.md", Kalo.sign("a.md", text)); !marked.Unreviewed || marked.By != "kalo" {
			t.Errorf("the mark did not take: %+v", marked)
		}
	})
}
