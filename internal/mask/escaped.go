package mask

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Escaped is Text for text that holds JSON. It also finds a secret whose
// characters have been escaped, in any style and any number of times over.
// What it returns is for reading, and may no longer be valid JSON.
func Escaped(text string, secrets []string) string {
	text = Text(text, secrets)
	if !strings.Contains(text, `\`) {
		return text
	}
	plain := unescape(text)
	for _, secret := range longestFirst(secrets) {
		if wanted := unescape(secret); wanted != "" && strings.Contains(plain, wanted) {
			text = replaceEscaped(text, plain, wanted)
			plain = unescape(text)
		}
	}
	return text
}

// replaceEscaped hides each part of text that is wanted in plain, its unescaped form.
func replaceEscaped(text, plain, wanted string) string {
	var out strings.Builder
	at, hiddenTo := 0, 0 // in plain
	for spelling, r := range characters(text) {
		switch {
		case at < hiddenTo:
		case strings.HasPrefix(plain[at:], wanted):
			out.WriteString(hidden)
			hiddenTo = at + len(wanted)
		default:
			out.WriteString(spelling)
		}
		at += utf8.RuneLen(r)
	}
	return out.String()
}

func unescape(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for _, r := range characters(text) {
		out.WriteRune(r)
	}
	return out.String()
}

// characters yields each character of text, after its spelling there. A run of
// backslashes counts as one, so that the depth of the escaping does not matter.
func characters(text string) iter.Seq2[string, rune] {
	return func(yield func(string, rune) bool) {
		for rest := text; ; {
			r, size := firstCharacter(rest)
			if size == 0 || !yield(rest[:size], r) {
				return
			}
			rest = rest[size:]
		}
	}
}

func firstCharacter(text string) (r rune, size int) {
	r, size = firstUnit(text)
	if !utf16.IsSurrogate(r) {
		return r, size
	}
	low, more := firstUnit(text[size:])
	if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
		return r, size
	}
	return r, size + more
}

// firstUnit may return half of a surrogate pair. Its size is zero at the end of text.
func firstUnit(text string) (r rune, size int) {
	rest := strings.TrimLeft(text, `\`)
	slashes := len(text) - len(rest)
	if r, size = utf8.DecodeRuneInString(rest); size == 0 {
		return r, 0
	}
	if slashes == 0 {
		return r, size
	}
	if i := strings.IndexRune("bfnrt", r); i >= 0 {
		r = rune("\b\f\n\r\t"[i])
	} else if r == 'u' && len(rest) > 4 {
		if code, err := strconv.ParseUint(rest[1:5], 16, 16); err == nil {
			r, size = rune(code), 5
		}
	}
	return r, slashes + size
}
