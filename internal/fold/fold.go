// Package fold spells text so that case and character width do not matter:
// "Ｒｅｄｉｓ", "REDIS" and "redis" fold alike, as do the two ways to write "é".
//
// It is NFKC followed by lower case. Line breaks are neither added nor removed,
// so a line has the same number in a text and in its folded form.
package fold

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// String returns text, folded.
func String(text string) string {
	var room [128]byte
	return string(Append(room[:0], []byte(text)))
}

// Append adds the folded text to dst. Bytes that are not UTF-8 stay, or become U+FFFD.
func Append(dst, text []byte) []byte {
	for len(text) > 0 {
		var n int
		dst, n = appendPlain(dst, text)
		rest := text[n:]
		switch r, size := utf8.DecodeRune(rest); {
		case size == 0:
			return dst
		case (r == '、' || r == '。') && standsAlone(rest, size):
			dst, text = append(dst, rest[:size]...), rest[size:]
			continue
		case '！' <= r && r <= '～' && standsAlone(rest, size):
			dst, text = append(dst, lower(byte(r-'！'+'!'))), rest[size:]
			continue
		}
		end := n + 1
		for end < len(text) && !startsPlain(text[end]) {
			end++
		}
		if n > 0 && text[n-1] < utf8.RuneSelf { // an accent may follow
			dst, n = dst[:len(dst)-1], n-1
		}
		dst, text = appendNormal(dst, text[n:end]), text[end:]
	}
	return dst
}

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// appendPlain adds, in lower case, the run of ASCII and common Chinese at the start of text, and measures it.
// Most text is nothing else, and NFKC would take ten times as long to leave it alone.
func appendPlain(dst, text []byte) (_ []byte, n int) {
	dst = slices.Grow(dst, len(text))
	room := dst[len(dst):][:len(text)]
	for ; n+8 <= len(text); n += 8 {
		word := binary.LittleEndian.Uint64(text[n : n+8])
		capitals := between(word, 'A', 'Z') &^ word
		binary.LittleEndian.PutUint64(room[n:n+8], word|capitals>>2)
		if others := otherStarts(word); others != 0 {
			n += bits.TrailingZeros64(others) / 8
			return dst[:len(dst)+n], n
		}
	}
	for ; n < len(text) && (text[n] < 0xC0 || isHanStart(text[n])); n++ {
		room[n] = lower(text[n])
	}
	return dst[:len(dst)+n], n
}

// otherStarts sets the high bit of each byte that starts a character, unless that is ASCII or passes isHanStart.
func otherStarts(word uint64) uint64 {
	return word & (word << 1) & highBits &^ between(word, 0xE4&^0x80, 0xE9&^0x80)
}

// between sets the high bit of each byte whose other seven are from first to last.
func between(word, first, last uint64) uint64 {
	low := word &^ highBits
	return (low + (0x80-first)*eachByte) &^ (low + (0x7F-last)*eachByte) & highBits
}

// isHanStart knows the first byte of U+4000 to U+9FFF.
func isHanStart(b byte) bool { return 0xE4 <= b && b <= 0xE9 }

func startsPlain(b byte) bool { return b < utf8.RuneSelf || isHanStart(b) }

// standsAlone reports whether nothing can combine with the first character of text.
func standsAlone(text []byte, size int) bool { return size == len(text) || startsPlain(text[size]) }

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

func appendNormal(dst, text []byte) []byte {
	if norm.NFKC.QuickSpan(text) < len(text) { // Bytes allocates even where there is nothing to do
		text = norm.NFKC.Bytes(text)
	}
	for _, r := range string(text) {
		// By way of the capital, so that the two small sigmas meet.
		dst = utf8.AppendRune(dst, unicode.ToLower(unicode.ToUpper(r)))
	}
	return dst
}
