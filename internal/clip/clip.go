// Package clip shortens text, always between characters.
package clip

import (
	"strings"
	"unicode/utf8"
)

// Runes returns the first n characters of text, with an ellipsis if there were more.
func Runes(text string, n int) string {
	for i := range text {
		if n--; n < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// Line is Runes for text that is first put on one line, with single spaces.
func Line(text string, n int) string { return Runes(strings.Join(strings.Fields(text), " "), n) }

// Head returns at most n bytes from the start of text.
func Head[T string | []byte](text T, n int) T {
	if len(text) <= n {
		return text
	}
	for floor := max(0, n-utf8.UTFMax+1); n > floor && !utf8.RuneStart(text[n]); {
		n--
	}
	return text[:n]
}

// Tail returns at most n bytes from the end of text.
func Tail[T string | []byte](text T, n int) T {
	if len(text) <= n {
		return text
	}
	at := len(text) - n
	for ceiling := min(len(text), at+utf8.UTFMax-1); at < ceiling && !utf8.RuneStart(text[at]); {
		at++
	}
	return text[at:]
}
