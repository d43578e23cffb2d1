package toolspec

import (
	"fmt"
	"unicode/utf8"
)

// Clip shortens text to at most limit bytes. It keeps the head and the tail,
// cuts between characters, and says how much was left out. A limit too small
// for that note gives the note alone.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	keep := max(0, limit-len(omission(len(text)))) / 2
	head, tail := keep, len(text)-keep
	for head > max(0, keep-utf8.UTFMax) && !utf8.RuneStart(text[head]) {
		head--
	}
	for end := min(len(text), tail+utf8.UTFMax); tail < end && !utf8.RuneStart(text[tail]); {
		tail++
	}
	return text[:head] + omission(tail-head) + text[tail:]
}

func omission(size int) string { return fmt.Sprintf("\n[... %d bytes left out ...]\n", size) }
