package files

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"kalo/internal/toolspec"
)

const (
	sniffSize = 8 << 10
	maxDiff   = 32 << 10
)

// encodingOf returns the encoding that a byte order mark names. Without a
// mark it is encoding.Nop, which leaves every byte as it is.
func encodingOf(head []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(head, []byte("\xEF\xBB\xBF")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(head, []byte("\xFF\xFE")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(head, []byte("\xFE\xFF")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return encoding.Nop
}

// decoded reads r as the text that its byte order mark, if any, says it is.
func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

func hasByteOrderMark(head []byte) bool { return encodingOf(head) != encoding.Nop }

func isBinary(head []byte) bool {
	return !hasByteOrderMark(head) && bytes.IndexByte(head[:min(len(head), sniffSize)], 0) >= 0
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// splice applies sorted edits, whose positions refer to withLF(text), to the
// text itself. A line that is replaced keeps its ending, and a line that is
// added takes the ending of its neighbour.
func splice(text string, edits []udiff.Edit) string {
	// Where withLF(text) has a line end, and how far on the next line starts in text.
	var breaks, shifts []int
	at, shift := 0, 0
	for line := range strings.Lines(text) {
		at += len(line)
		if strings.HasSuffix(line, "\r\n") {
			shift++
		}
		if strings.HasSuffix(line, "\n") {
			breaks, shifts = append(breaks, at-shift-1), append(shifts, shift)
		}
	}
	shifts = slices.Insert(shifts, 0, 0)
	ending := func(line int) string {
		if line = min(line, len(breaks)-1); line >= 0 && shifts[line+1] > shifts[line] {
			return "\r\n"
		}
		return "\n"
	}

	var out strings.Builder
	out.Grow(len(text))
	done := 0
	for _, edit := range edits {
		first, _ := slices.BinarySearch(breaks, edit.Start)
		last, _ := slices.BinarySearch(breaks, edit.End)
		out.WriteString(text[done : edit.Start+shifts[first]])
		line := first
		for added := range strings.Lines(edit.New) {
			body, ended := strings.CutSuffix(added, "\n")
			out.WriteString(body)
			if ended {
				out.WriteString(ending(min(line, max(first, last-1))))
				line++
			}
		}
		done = edit.End + shifts[last]
	}
	out.WriteString(text[done:])
	return out.String()
}

func unifiedDiff(name, before, after string) string {
	return toolspec.Clip(validText(udiff.Unified(name, name, withLF(before), withLF(after))), maxDiff)
}
