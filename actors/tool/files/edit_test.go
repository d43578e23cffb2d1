package files

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
)

func TestEdit(t *testing.T) {
	tests := []struct {
		name, before, old, new string
		all                    bool
		after, refusal         string
	}{
		{name: "BOM and CRLF are kept", before: "\uFEFFone\r\ntwo\r\nend\r\n", old: "one\ntwo", new: "one\n2", after: "\uFEFFone\r\n2\r\nend\r\n"},
		{name: "mixed endings stay with their lines", before: "a\r\nb\nc\r\nd\n", old: "a\nb\nc\nd\n", new: "A\nb\nc\nD\n", after: "A\r\nb\nc\r\nD\n"},
		{name: "an added line ends like its neighbour", before: "a\r\nb", old: "b", new: "b\nc", after: "a\r\nb\r\nc"},
		{name: "CRLF in old_text matches an LF file", before: "a\nb\n", old: "a\r\nb", new: "a\r\nc", after: "a\nc\n"},
		{name: "GBK bytes are untouched", before: "// \xD6\xD0\xCE\xC4\nx=1\n", old: "x=1", new: "x=2", after: "// \xD6\xD0\xCE\xC4\nx=2\n"},
		{name: "UTF-16 stays UTF-16", before: "\xFF\xFEa\x00\r\x00\n\x00", old: "a", new: "中", after: "\xFF\xFE\x2D\x4E\r\x00\n\x00"},
		{name: "replace_all replaces all", before: "aaa a\n", old: "aa", new: "", all: true, after: "a a\n"},
		{name: "UTF-8 is not mixed into GBK", before: "\xD6\xD0\nx\n", old: "x", new: "文", refusal: "not UTF-8"},
		{name: "half a GBK character is not a match", before: "\xD6\x61\n", old: "a", new: "b", refusal: "not UTF-8"},
		{name: "broken UTF-16 is left alone", before: "\xFF\xFEa\x00\x00\xD8", old: "a", new: "b", refusal: "would damage"},
		{name: "several matches name their lines", before: "x\ny\nx\n", old: "x", new: "z", refusal: "lines 1, 3;"},
		{name: "overlapping matches are ambiguous", before: "aaa", old: "aa", new: "b", refusal: "lines 1, 1;"},
		{name: "a near miss is pointed at", before: "a\n\tif x {\n\t\ty\n", old: "  if x {\n    y", new: "z", refusal: "at line 2"},
		{name: "empty old_text is refused", before: "a", new: "b", refusal: "is empty"},
		{name: "no change is not an edit", before: "a", old: "a", new: "a", refusal: "the same"},
		{name: "a binary file is refused", before: "a\x00", old: "a", new: "b", refusal: "binary"},
		{name: "replacements have a limit", before: strings.Repeat("a", maxReplacements+1), old: "a", new: "b", all: true, refusal: "use bash"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := setup(t, map[string]string{"f": tt.before})
			want, says := tt.after, "Edited f."
			if tt.refusal != "" {
				want, says = tt.before, tt.refusal
			}
			f.expect("edit_file", args{"path": "f", "old_text": tt.old, "new_text": tt.new, "replace_all": tt.all}, "…"+says)
			if got := f.content("f"); got != want {
				t.Errorf("the file holds %q, want %q", got, want)
			}
		})
	}
}

func TestReplaceIsPlainReplacementButForLineEndings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	some := func(n int) string {
		var text strings.Builder
		for range n {
			text.WriteString([]string{"a", "b", "中", "\n", "\n"}[random.IntN(5)])
		}
		return text.String()
	}
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	for range 5000 {
		old, replacement := some(1+random.IntN(6)), some(random.IntN(7))+"x"+some(random.IntN(3))
		text := some(random.IntN(9)) + old + "\n" + some(random.IntN(9))
		got, err := replace(crlf(text), editArgs{OldText: old, NewText: replacement, ReplaceAll: true})
		if want := crlf(strings.ReplaceAll(text, old, replacement)); err != nil || got != want {
			t.Fatalf("%q to %q in %q gave %q, %v; want %q", old, replacement, text, got, err, want)
		}
	}
}

func TestEditReturnsABoundedDiff(t *testing.T) {
	f := setup(t, map[string]string{"f": "a\r\nb\r\n", "big": strings.Repeat("a line\n", maxReplacements)})
	f.expect("edit_file", args{"path": "f", "old_text": "b", "new_text": "c"}, "Edited f.\n--- f\n+++ f\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n")
	result, err := f.run("edit_file", args{"path": "big", "old_text": "a", "new_text": "one", "replace_all": true})
	if diff := result.Details.Diff; err != nil || len(diff) > 32<<10 || !strings.Contains(diff, "-a line") {
		t.Errorf("got a diff of %d bytes, %v", len(diff), err)
	}
}

func TestEditsAtOnceAreAllKept(t *testing.T) {
	f := setup(t, map[string]string{"f": "01234567"})
	var edits sync.WaitGroup
	tool, call := f.prepare("edit_file", args{"path": "", "old_text": "", "new_text": ""})
	for i := range 8 {
		call := call
		call.Arguments = fmt.Appendf(nil, `{"path":"f","old_text":"%d","new_text":"x"}`, i)
		edits.Go(func() { _, _ = tool.Run(t.Context(), call) })
	}
	edits.Wait()
	if got := f.content("f"); got != "xxxxxxxx" {
		t.Errorf("the file holds %q", got)
	}
}

func TestWrite(t *testing.T) {
	tests := []struct{ name, path, before, content, after, says string }{
		{"folders are made", "a/b/新.txt", "", "x\r\ny\n", "x\r\ny\n", "Wrote 5 bytes"},
		{"BOM and CRLF are kept", "f", "\uFEFFa\r\n", "b\nc\n", "\uFEFFb\r\nc\r\n", "Wrote"},
		{"a BOM is not doubled", "f", "\uFEFFa", "\uFEFFb", "\uFEFFb", "Wrote"},
		{"unchanged lines keep mixed endings", "f", "a\r\nb\nc\r\n", "a\nb\nd\n", "a\r\nb\nd\r\n", "Wrote"},
		{"CRLF that is spelled out is written", "f", "a\n", "a\r\n", "a\r\n", "Wrote"},
		{"UTF-16 stays UTF-16", "f", "\xFE\xFF\x00a", "b", "\xFE\xFF\x00b", "Wrote"},
		{"a file can be emptied", "f", "a\r\n", "", "", "Wrote 0 bytes"},
		{"a change of encoding is announced", "f", "\xD6\xD0", "中", "中", "now UTF-8"},
		{"misread GBK is not written back", "f", "\xD6\xD0", "\uFFFD", "\xD6\xD0", "not UTF-8"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := setup(t, map[string]string{"f": tt.before})
			f.expect("write_file", args{"path": tt.path, "content": tt.content}, "…"+tt.says)
			if got := f.content(tt.path); got != tt.after {
				t.Errorf("the file holds %q, want %q", got, tt.after)
			}
		})
	}
}
