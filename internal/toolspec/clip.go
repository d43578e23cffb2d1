package toolspec

import (
	"fmt"

	"kalo/internal/clip"
)

// Clip shortens text to at most limit bytes. It keeps the head and the tail,
// cuts between characters, and says how much was left out. A limit too small
// for that note gives the note alone.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	keep := max(0, limit-len(omission(len(text)))) / 2
	head, tail := clip.Head(text, keep), clip.Tail(text, keep)
	return head + omission(len(text)-len(head)-len(tail)) + tail
}

func omission(size int) string { return fmt.Sprintf("\n[... %d bytes left out ...]\n", size) }
