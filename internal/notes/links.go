package notes

import (
	"iter"
	"net/url"
	"strings"

	"kalo/internal/frontmatter"
)

const maxLinkBytes = 1000

// link is where a wikilink or a Markdown link names a file.
type link struct {
	target string // as written, with any #heading but without |text
	at     int    // where target starts in the note
	wiki   bool
}

// split returns the name that a link gives, and what follows it from the # on.
func (l link) split() (name, anchor string) {
	name, _, _ = strings.Cut(l.target, "#")
	anchor = l.target[len(name):]
	if unescaped, err := url.PathUnescape(name); err == nil && !l.wiki {
		name = unescaped
	}
	return strings.TrimSpace(name), anchor
}

// linksIn finds the links of a note, outside code. A Markdown parser would take
// fifty times as long, which a search of a whole library cannot spare.
func linksIn(text string) iter.Seq[link] {
	return func(yield func(link) bool) {
		if !strings.Contains(text, "]") {
			return
		}
		for start, line := range proseIn(text) {
			if strings.Contains(line, "]") && !linksInLine(line, start, yield) {
				return
			}
		}
	}
}

// proseIn gives each line that is outside a block of code, and where it starts.
func proseIn(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		at, fence := 0, ""
		for line := range strings.Lines(frontmatter.WithLineFeeds(text)) {
			start, trimmed := at, strings.TrimLeft(line, " \t>")
			at += len(line)
			switch opening := fenceOf(trimmed); {
			case fence != "":
				if strings.HasPrefix(opening, fence) && strings.TrimSpace(trimmed) == opening {
					fence = ""
				}
			case opening != "":
				fence = opening
			case !yield(start, line):
				return
			}
		}
	}
}

// codeWidth measures the code that a text opens with, or just its backticks if they are not closed soon.
func codeWidth(text string) int {
	text = text[:min(len(text), maxLinkBytes)]
	ticks := text[:len(text)-len(strings.TrimLeft(text, "`"))]
	if end := strings.Index(text[len(ticks):], ticks); end >= 0 {
		return end + 2*len(ticks)
	}
	return len(ticks)
}

// fenceOf returns the backticks or tildes with which a line opens or closes a block of code.
func fenceOf(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	rest := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(rest, "`") {
		return "" // code within a line
	}
	return line[:len(line)-len(rest)]
}

func linksInLine(line string, offset int, yield func(link) bool) bool {
	for i := 0; i < len(line); i++ {
		var found link
		switch ahead := line[i:min(len(line), i+maxLinkBytes)]; {
		case line[i] == '\\':
			i++
		case line[i] == '`':
			i += codeWidth(ahead) - 1
		case strings.HasPrefix(ahead, "[["):
			found = wikilink(ahead)
		case strings.HasPrefix(ahead, "]("):
			found = markdownLink(ahead)
		}
		if found.target != "" {
			i += found.at
			if found.at = offset + i; !yield(found) {
				return false
			}
			i += len(found.target) - 1
		}
	}
	return true
}

func wikilink(text string) link {
	end := strings.IndexAny(text[2:], "[]") + 2
	if end < 2 || !strings.HasPrefix(text[end:], "]]") {
		return link{}
	}
	target, _, _ := strings.Cut(text[2:end], "|")
	return link{target: strings.TrimSuffix(target, `\`), at: 2, wiki: true} // a table escapes the bar
}

func markdownLink(text string) link {
	l, closers := link{at: 2}, ") "
	if strings.HasPrefix(text, "](<") {
		l.at, closers = 3, ">"
	}
	end := strings.IndexAny(text[l.at:], closers)
	l.target = text[l.at : l.at+max(end, 0)]
	if name, _ := l.split(); strings.Contains(l.target, ":") || !isMarkdown(name) && imageType(name) == "" {
		return link{}
	}
	return l
}
