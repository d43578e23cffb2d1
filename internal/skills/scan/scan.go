// Package scan looks for signs that a skill's file would do harm.
//
// It matches patterns, so it catches careless attacks and misses careful ones.
// The permission gate and the sandbox are what hold a command back.
package scan

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"kalo/internal/clip"
)

const (
	maxFindings = 20  // for one file
	reach       = 400 // bytes on each side of a cue that a pattern sees
	maxExcerpt  = 160 // characters
)

// Finding is one reason to look at a file before using it.
type Finding struct {
	File   string `json:"file"`
	Line   int    `json:"line"` // 0 for the file as a whole
	Reason string `json:"reason"`
	Text   string `json:"text"` // from that line
}

// File returns the findings in one file, by line.
func File(name string, data []byte) []Finding {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || bytes.IndexByte(decoded, 0) >= 0 {
		if isAsset(name, data) {
			return nil
		}
		return []Finding{{File: name, Reason: "is a program, an archive or other data that cannot be checked"}}
	}
	text := string(decoded)
	// Continued lines are joined. Every offset is kept, so a match in folded has its place in text.
	folded := strings.NewReplacer(" \\\n", "   ", " \\\r\n", "    ", "\u00a0", "  ").Replace(lowerASCII(text))

	var findings []Finding
	for _, r := range rules() {
		for _, at := range r.matches(text, folded) {
			f := Finding{name, 1 + strings.Count(text[:at], "\n"), r.reason, excerpt(text, at)}
			if !slices.ContainsFunc(findings, func(g Finding) bool { return g.Line == f.Line && g.Reason == f.Reason }) {
				findings = append(findings, f)
			}
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Line, b.Line) })
	return findings[:min(len(findings), maxFindings)]
}

// matches returns where the rule matches. Searching for a cue is a hundred
// times quicker than running a pattern, so patterns run only around cues.
func (r rule) matches(text, folded string) (offsets []int) {
	for cue := range strings.SplitSeq(r.cues, "|") {
		for next := 0; len(offsets) < maxFindings; {
			i := strings.Index(folded[next:], cue)
			if i < 0 {
				break
			}
			start, end := around(folded, next+i)
			subject := folded
			if r.matchCase {
				subject = text
			}
			if match := r.pattern().FindStringIndex(subject[start:end]); match != nil {
				offsets = append(offsets, start+match[0])
			}
			next = min(end, next+i+reach/2)
		}
	}
	return offsets
}

// around returns the part of a line that is within reach of an offset.
func around(text string, at int) (start, end int) {
	start, end = max(0, at-reach), min(len(text), at+reach)
	start += strings.LastIndexByte(text[start:at], '\n') + 1
	if i := strings.IndexByte(text[at:end], '\n'); i >= 0 {
		end = at + i
	}
	return start, end
}

func excerpt(text string, at int) string {
	start, end := around(text, at)
	return strings.Clone(clip.Runes(strings.TrimSpace(strings.ToValidUTF8(text[max(start, at-maxExcerpt/2):end], "")), maxExcerpt))
}

func lowerASCII(text string) string {
	lower := []byte(text)
	for i, b := range lower {
		if 'A' <= b && b <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

// isAsset reports whether a binary file is a picture, font, sound or document, and no program under such a name.
func isAsset(name string, data []byte) bool {
	const assets = ".png .jpg .jpeg .gif .webp .ico .bmp .avif .ttf .otf .woff .woff2 .mp3 .wav .mp4 .pdf .docx .xlsx .pptx"
	programs := []string{"#!", "\x7fELF", "MZ", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}
	return slices.Contains(strings.Fields(assets), strings.ToLower(path.Ext(name))) &&
		!slices.ContainsFunc(programs, func(magic string) bool { return bytes.HasPrefix(data, []byte(magic)) })
}
