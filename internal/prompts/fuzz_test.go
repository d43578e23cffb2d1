package prompts

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzASavedPromptReadsBack(f *testing.F) {
	f.Add(`编辑: "a" #1`, "---\ntitle: not this\n---\nBe brief.")
	f.Add("null", "a\r\nb")
	f.Fuzz(func(t *testing.T, title, content string) {
		if !utf8.ValidString(title) || !utf8.ValidString(content) {
			return // neither can come in JSON
		}
		got, err := Library(t.TempDir()).Save(SavePrompt{Title: title, Content: content})
		words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
		if err == nil && (got.Error != "" || got.Title != words(title) || words(got.Content) != words(content)) {
			t.Errorf("%q, %q reads back as %+v", title, content, got)
		}
	})
}
