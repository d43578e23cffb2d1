package files

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzAnEditIsAPlainReplacementThatKeepsLineEnds(f *testing.F) {
	f.Add("one\r\ntwo\r\nthree", "one\ntwo", "one\n1.5\ntwo", false)
	f.Add("a\r\na\na\r\n", "a\n", "中\n\n", true)
	f.Add("aaa", "aa", "b", false)
	f.Add("\xd6\xd0a b", "b", "c", false)
	f.Fuzz(func(t *testing.T, text, oldText, newText string, all bool) {
		// What a carriage return on its own becomes, once an edit puts a line feed after it, is anyone's guess.
		if !utf8.ValidString(oldText) || !utf8.ValidString(newText) || strings.Contains(withLF(text+" "+oldText+" "+newText), "\r") {
			return
		}
		plain, plainOld, plainNew := withLF(text), withLF(oldText), withLF(newText)
		first, last := strings.Index(plain, plainOld), strings.LastIndex(plain, plainOld)
		possible := oldText != "" && plainOld != plainNew && first >= 0 && (all || first == last)
		got, err := replace(text, editArgs{OldText: oldText, NewText: newText, ReplaceAll: all})
		if err != nil {
			if possible && utf8.ValidString(text) && len(text)*len(newText) < maxReplacements {
				t.Errorf("refused: %v", err)
			}
			return
		}
		if !possible || withLF(got) != strings.ReplaceAll(plain, plainOld, plainNew) {
			t.Fatalf("%q with %q for %q gives %q", text, newText, oldText, got)
		}
		allCRLF := func(text string) bool { return strings.Count(text, "\n") == strings.Count(text, "\r\n") }
		if plain == text && withLF(got) != got || plain != text && allCRLF(text) && !allCRLF(got) {
			t.Errorf("%q becomes %q, with other line ends", text, got)
		}
	})
}
