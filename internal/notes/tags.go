package notes

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"kalo/internal/frontmatter"
)

const maxTags = 100 // of one note

// tagsOf returns a note's tags, each once: those of its front matter, then the #tags in its text.
func tagsOf(doc frontmatter.Document) []string {
	tags := []string{}
	add := func(tag string) {
		if len(tags) < maxTags && !slices.ContainsFunc(tags, func(other string) bool { return strings.EqualFold(other, tag) }) {
			tags = append(tags, Excerpt(tag, maxTitle))
		}
	}
	for _, tag := range doc.List("tags") {
		add(strings.TrimPrefix(tag, "#"))
	}
	for tag := range tagsIn(doc.Body) {
		add(tag)
	}
	return tags
}

// tagsIn finds tags as Obsidian does: outside code, after a space, and not all digits.
func tagsIn(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !strings.Contains(text, "#") {
			return
		}
		for _, line := range proseIn(text) {
			for i := 0; i < len(line); i++ {
				next := strings.IndexAny(line[i:], "#`")
				if next < 0 {
					break
				}
				if i += next; line[i] == '`' {
					i += codeWidth(line[i:]) - 1
					continue
				}
				if before, _ := utf8.DecodeLastRuneInString(line[:i]); i > 0 && !unicode.IsSpace(before) {
					continue
				}
				rest := line[i+1:]
				tag := rest[:len(rest)-len(strings.TrimLeftFunc(rest, isTagRune))]
				if strings.Trim(tag, "0123456789") != "" && !yield(tag) {
					return
				}
			}
		}
	}
}

func isTagRune(r rune) bool { return isWordRune(r) || r == '_' || r == '-' || r == '/' }
