package notes

import (
	"sort"
	"strings"

	"kalo/internal/clip"
	"kalo/internal/fold"
)

// Excerpt puts the start of a text on one line. Unlike clip.Line it reads no further,
// and returns a copy, which does not keep a whole note in memory.
func Excerpt(text string, runes int) string {
	return strings.Clone(strings.Join(strings.Fields(clip.Runes(strings.TrimSpace(text), runes)), " "))
}

// Escape keeps text from being taken for Markdown.
func Escape(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if strings.ContainsRune("\\`*[]<>", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

// around returns the part of a line that shows a column of its folded form.
func around(line string, column int) string {
	if line = strings.TrimRight(line, " \t\r\n"); clip.Runes(line, hitRunes) == line {
		return strings.TrimLeft(line, "\uFEFF \t")
	}
	// Folding a long line in pieces keeps the cost in step with its length.
	const piece = 4096
	at := 0
	for end := piece; end < len(line); end = at + piece {
		end = len(clip.Head(line, end))
		size := len(fold.String(line[at:end]))
		if size > column {
			break
		}
		at, column = end, column-size
	}
	at += sort.Search(min(piece, len(line)-at), func(n int) bool { return len(fold.String(clip.Head(line[at:], n))) >= column })
	for range leadingRunes {
		at = len(clip.Head(line, max(at-1, 0)))
	}
	if at > 0 {
		return "…" + Excerpt(line[at:], hitRunes)
	}
	return Excerpt(line, hitRunes)
}
