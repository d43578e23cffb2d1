package llm

import "strings"

const (
	thinkOpen  = "<think>"
	thinkClose = "</think>"
	whitespace = " \t\r\n"

	maxLeadingSpace = 1024
)

// thinkTags parts a leading <think> block from the answer, as the text arrives.
type thinkTags struct {
	state thinkState
	held  string // what may turn out to be a tag
}

type thinkState int

const (
	beforeText thinkState = iota
	inThink
	afterThink
	inAnswer
)

func (t *thinkTags) split(text string) (reasoning, answer string) {
	text, t.held = t.held+text, ""
	if t.state == beforeText {
		start := strings.TrimLeft(text, whitespace)
		switch rest, opened := strings.CutPrefix(start, thinkOpen); {
		case opened:
			t.state, text = inThink, rest
		case strings.HasPrefix(thinkOpen, start) && len(text) < maxLeadingSpace:
			t.held = text
			return "", ""
		default:
			t.state = inAnswer
		}
	}
	if t.state == inThink {
		var closed bool
		if reasoning, text, closed = strings.Cut(text, thinkClose); !closed {
			if i := strings.LastIndexByte(reasoning, '<'); i >= 0 && strings.HasPrefix(thinkClose, reasoning[i:]) {
				reasoning, t.held = reasoning[:i], reasoning[i:]
			}
			return reasoning, ""
		}
		t.state = afterThink
	}
	if t.state == afterThink {
		if text = strings.TrimLeft(text, whitespace); text != "" {
			t.state = inAnswer
		}
	}
	return reasoning, text
}

// flush returns what was held back, now that no tag can follow.
func (t *thinkTags) flush() (reasoning, answer string) {
	if t.state == inThink {
		return t.held, ""
	}
	return "", t.held
}
