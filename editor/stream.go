package editor

import (
	"bytes"
	"strings"
	"unicode"
)

const restarted = "\n\n*The reply above was cut off, and starts again here.*\n\n"

// stream is the text of one reply, for an editor that cannot take any back.
// When the model is asked again, what it repeats is not sent twice; if it says
// something else, the reply visibly starts again.
type stream struct {
	shown []byte
	at    int // how much of shown the current attempt has said
}

// rewind begins another attempt.
func (s *stream) rewind() { s.at = 0 }

// add takes more of the current attempt, and returns what to send.
func (s *stream) add(text string) string {
	if s.at == 0 {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
	}
	overlap := min(len(text), len(s.shown)-s.at)
	if string(s.shown[s.at:s.at+overlap]) != text[:overlap] {
		s.shown = append(s.shown[:s.at], text...)
		s.at = len(s.shown)
		return restarted + string(s.shown)
	}
	s.shown = append(s.shown, text[overlap:]...)
	s.at += len(text)
	return text[overlap:]
}

// end takes the whole reply, returns what is left to send, and readies s for the next.
func (s *stream) end(whole string) string {
	s.rewind()
	rest := s.add(whole)
	if s.at > 0 && len(bytes.TrimSpace(s.shown[s.at:])) > 0 {
		rest = restarted + whole // an earlier attempt went further
	}
	*s = stream{}
	return rest
}
