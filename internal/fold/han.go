package fold

import "strings"

// HanIn returns the first run of common Chinese characters in a text, or "".
func HanIn(text string) string {
	isHan := func(r rune) bool { return 0x4000 <= r && r <= 0x9FFF }
	start := strings.IndexFunc(text, isHan)
	if start < 0 {
		return ""
	}
	return text[start : len(text)-len(strings.TrimLeftFunc(text[start:], isHan))]
}

// MayGainHan reports whether folding could make such a character of another, as it
// makes 一 of the radical ⼀. If not, a run of them can be looked for without folding.
func MayGainHan(text string) bool {
	// The first byte of those others, and the range of the second.
	for _, b := range [][3]byte{{0xE2, 0xBA, 0xBF}, {0xE3, 0x86, 0x8F}, {0xEF, 0xA4, 0xAB}, {0xF0, 0x9F, 0xAF}} {
		for rest := text; ; {
			at := strings.IndexByte(rest, b[0])
			if at < 0 || at+2 >= len(rest) {
				break
			}
			if rest = rest[at+1:]; b[1] <= rest[0] && rest[0] <= b[2] || b[0] == 0xE3 && rest[0] == 0x80 && rest[1] >= 0xB8 {
				return true
			}
		}
	}
	return false
}
