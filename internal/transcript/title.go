package transcript

import (
	"cmp"
	"strings"
	"unicode"
)

const maxTitle = 80 // characters

// Title returns the first sentence of text, on one line of at most 80 characters.
func Title(text string) string {
	text, _, _ = strings.Cut(text, "<attachments>")
	title := []rune(oneLine(text))
	for i := range title {
		if endsSentence(title[:i+1], title[i+1:]) {
			return string(title[:i+1])
		}
	}
	return string(title)
}

func endsSentence(before, after []rune) bool {
	if len(after) == 0 {
		return true
	}
	switch before[len(before)-1] {
	case '。', '！', '？':
		return !strings.ContainsRune("。！？”」』）", after[0])
	case '!', '?':
		return after[0] == ' ' || unicode.Is(unicode.Han, after[0])
	case '.':
		// Neither the "1." that opens a list, nor the "e.g." or "." of a sentence that goes on.
		hasWords := strings.ContainsFunc(string(before), unicode.IsLetter)
		return hasWords && after[0] == ' ' && !isAbbreviation(string(before))
	}
	return false
}

func isAbbreviation(before string) bool {
	switch strings.ToLower(before[strings.LastIndexAny(before, " (")+1:]) {
	case ".", "..", "e.g.", "i.e.", "vs.", "mr.", "mrs.", "ms.", "dr.":
		return true
	}
	return false
}

// oneLine collapses white space, and cuts the text to the length of a title.
func oneLine(text string) string {
	line := make([]rune, 0, maxTitle)
	for word := range strings.FieldsSeq(text) {
		for _, r := range word + " " {
			if line = append(line, r); len(line) == maxTitle {
				return strings.TrimSpace(string(line))
			}
		}
	}
	return strings.TrimSpace(string(line))
}

// titler works out a session's title from its entries, seen in file order.
type titler struct{ name, opening string }

func (t *titler) see(e *Entry) {
	switch {
	case e.Type == TypeSessionInfo:
		t.name = cmp.Or(oneLine(e.Name), t.name)
	case t.opening == "" && e.Type == TypeMessage && e.Message.Role == RoleUser:
		t.opening = Title(e.Message.Content.Text())
	}
}

func (t *titler) title() string { return cmp.Or(t.name, t.opening) }
