package chat

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// UTF16Units is a Limits.Measure for a service that counts as JavaScript does.
func UTF16Units(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

func (l Limits) size(text string) int {
	if l.Measure == nil {
		return len(text)
	}
	return l.Measure(text)
}

// fence is an open code block: the line that opened it, and what would close it.
type fence struct{ opener, closer string }

// after returns the block that is open after a line.
func (f fence) after(line string) fence {
	line = strings.TrimRight(line, " \t\r\n")
	text := strings.TrimLeft(line, " ")
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return f
	}
	info := strings.TrimLeft(text, text[:1])
	switch mark := strings.TrimSuffix(text, info); {
	case f.opener == "" && !strings.Contains(info, "`"):
		return fence{line + "\n", strings.TrimSuffix(line, info)}
	case f.opener != "" && info == "" && strings.HasPrefix(mark, strings.TrimSpace(f.closer)):
		return fence{}
	}
	return f
}

// splitter fills one part after another.
type splitter struct {
	limit int
	size  func(string) int

	parts []string
	part  strings.Builder
	used  int
	fresh bool // the part has nothing of the text's own
	open  fence
}

// split cuts Markdown into parts of at most limit: between lines where it can,
// else between words, and never within a character. A code block that is cut
// is closed, and opened again in the next part.
func split(text string, limit int, size func(string) int) []string {
	s := &splitter{limit: limit, size: size, fresh: true}
	for line := range strings.Lines(text) {
		next := s.open.after(line)
		if size(next.opener)+size(next.closer) > limit/2 {
			next = s.open // it would leave no room for code
		}
		if s.open.opener != "" && next.opener == "" {
			line = s.open.closer + "\n" // room has been kept for just this
		} else {
			line = s.makeRoom(line, next)
		}
		s.add(line)
		s.open = next
	}
	s.open = fence{}
	s.cut()
	return s.parts
}

// makeRoom ends parts until the rest of a line fits, and returns that.
func (s *splitter) makeRoom(line string, next fence) string {
	left := s.size(strings.TrimSuffix(line, "\n"))
	if left > s.room(next) && (left <= s.limit/2 || s.used > s.limit/2) {
		s.cut()
	}
	for left > s.room(next) {
		start := line[:fit(line, s.room(next), s.size)]
		s.add(start)
		s.cut()
		line, left = line[len(start):], left-s.size(start)
	}
	return line
}

// fit returns how many bytes of a line go in room, and at least one character's.
func fit(line string, room int, size func(string) int) int {
	var end, word int
	for rest, state, used := line, -1, 0; rest != ""; {
		var cluster string
		var boundaries int
		cluster, rest, boundaries, state = uniseg.StepString(rest, state)
		if used += size(cluster); used > room {
			break
		}
		if end += len(cluster); boundaries&uniseg.MaskLine != uniseg.LineDontBreak {
			word = end
		}
	}
	switch {
	case word > end/2:
		return word
	case end > 0:
		return end
	}
	_, first := utf8.DecodeRuneInString(line) // of a pile of combining marks
	return first
}

// room is what the part can still take, if this block is open afterwards.
func (s *splitter) room(open fence) int {
	if open.opener == "" {
		return s.limit - s.used
	}
	return s.limit - s.used - s.size("\n"+open.closer)
}

func (s *splitter) add(text string) {
	s.part.WriteString(text)
	s.used += s.size(text)
	s.fresh = s.fresh && text == ""
}

func (s *splitter) cut() {
	text := strings.TrimRight(s.part.String(), "\r\n")
	if s.open.opener != "" {
		text += "\n" + s.open.closer
	}
	if !s.fresh && strings.TrimSpace(text) != "" {
		s.parts = append(s.parts, text)
	}
	s.part.Reset()
	s.used = 0
	s.add(s.open.opener)
	s.fresh = true
}
