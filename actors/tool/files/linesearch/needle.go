package linesearch

import (
	"bytes"
	"regexp/syntax"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// byFrequency ranks the bytes of source code roughly, commonest first.
	byFrequency = " \te0tr,naisox()lcd.u/fpm=1\"_g2:h{}AbvSy4T36ECI8R5MPkwODN-LF97*BV[]U;GW><&!+'H#`X|\\z%qKYjZ$Q"

	// Past this many stops in a thousand bytes, the automaton alone is quicker.
	maxCost = 100
)

// needle is text to look for, by way of its rarest byte.
type needle struct {
	text     []byte
	anyCase  bool
	rare     byte
	rareAt   int
	stopRate float64 // how often rare is expected in a thousand bytes
}

// find returns where the needle first occurs in text, or len(text).
func (n *needle) find(text []byte) int {
	for at := 0; at+len(n.text) <= len(text); at++ {
		i := bytes.IndexByte(text[at+n.rareAt:], n.rare)
		if at += i; i < 0 || at+len(n.text) > len(text) {
			break
		}
		here, last := text[at:at+len(n.text)], len(n.text)-1
		const caseBit = 'a' - 'A'
		if here[0]|caseBit == n.text[0]|caseBit && here[last]|caseBit == n.text[last]|caseBit &&
			(bytes.Equal(here, n.text) || n.anyCase && bytes.EqualFold(here, n.text)) {
			return at
		}
	}
	return len(text)
}

// needlesOf returns needles of which every match contains at least one, or
// nil if there are none that are worth looking for.
func needlesOf(re *syntax.Regexp) []needle {
	var best []needle
	switch re.Op {
	case syntax.OpLiteral:
		anyCase := re.Flags&syntax.FoldCase != 0
		// A needle is compared byte for byte, so it stops at a character that
		// can be matched by other bytes: k also folds to the Kelvin sign.
		for part := range strings.FieldsFuncSeq(string(re.Rune), func(r rune) bool {
			return r == utf8.RuneError || anyCase && foldsBeyondASCII(r)
		}) {
			best = cheaper(best, needlesFor(part, anyCase))
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat, syntax.OpRepeat:
		if re.Op == syntax.OpRepeat && re.Min == 0 {
			return nil
		}
		for _, sub := range re.Sub {
			best = cheaper(best, needlesOf(sub))
		}
	case syntax.OpAlternate:
		var all []needle
		for _, sub := range re.Sub {
			some := needlesOf(sub)
			if some == nil {
				return nil
			}
			all = append(all, some...)
		}
		best = cheaper(nil, all)
	default:
	}
	return best
}

func foldsBeyondASCII(r rune) bool {
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		if max(r, other) >= utf8.RuneSelf {
			return true
		}
	}
	return false
}

// needlesFor returns one needle, or two if its rarest byte has two cases.
func needlesFor(text string, anyCase bool) []needle {
	var best []needle
	for at := range len(text) {
		forms := []byte{text[at]}
		if other := unicode.SimpleFold(rune(text[at])); anyCase && other < utf8.RuneSelf && byte(other) != text[at] {
			forms = append(forms, byte(other))
		}
		var needles []needle
		for _, rare := range forms {
			needles = append(needles, needle{text: []byte(text), anyCase: anyCase, rare: rare, rareAt: at, stopRate: stopRate(rare)})
		}
		best = cheaper(best, needles)
	}
	return best
}

func stopRate(b byte) float64 {
	if b >= 0xC0 {
		return 5 // a few first bytes are shared by all of a script's characters
	}
	rank := strings.IndexByte(byFrequency, b)
	if rank < 0 {
		rank = len(byFrequency)
	}
	return 250 / float64(rank+2)
}

// cheaper picks between two sets of needles, where nil means none.
func cheaper(a, b []needle) []needle {
	if cost(b) < cost(a) {
		return b
	}
	return a
}

// cost counts the stops at a rare byte, and the dearer ones at a short needle
// that is found in a line that then does not match.
func cost(needles []needle) float64 {
	if needles == nil {
		return maxCost
	}
	total := 0.0
	for _, n := range needles {
		total += n.stopRate * (1 + 16/float64(len(n.text)*len(n.text)))
	}
	return total
}
