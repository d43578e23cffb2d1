package jsonfile

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
)

// withComments indents text, and gives it the comments of old, the file that it
// replaces. Each goes above the value that it stood on or above or, if that
// value is gone, above the next one.
func withComments(text, old []byte) []byte {
	plain := Plain(old)
	comments := commentsIn(old, plain)
	if len(comments) == 0 || len(bytes.TrimSpace(plain)) > 0 && !gjson.ValidBytes(plain) {
		return pretty.Pretty(text) // in a broken file, part of a key could pass for a comment
	}
	text = pretty.PrettyOptions(text, &pretty.Options{Indent: "  "}) // a line for each value
	moves := follow(nil, 0, gjson.ParseBytes(plain), gjson.ParseBytes(text))
	above := map[int][]string{} // by the start of a line of text
	for _, c := range comments {
		at := len(text)
		if i, _ := slices.BinarySearchFunc(moves, c.line, func(m move, line int) int { return cmp.Compare(m.from, line) }); i < len(moves) {
			at = lineStart(text, moves[i].to)
		}
		above[at] = append(above[at], c.text)
	}
	var out []byte
	at := 0
	for _, line := range bytes.SplitAfter(text, []byte("\n")) { // the last is empty
		indent := line[:len(line)-len(bytes.TrimLeft(line, " "))]
		for _, c := range above[at] {
			out = append(append(out, indent...), c+"\n"...)
		}
		out, at = append(out, line...), at+len(line)
	}
	return out
}

type comment struct {
	line int // the offset at which its line starts
	text string
}

// commentsIn goes by the slashes that Plain has blanked.
func commentsIn(text, plain []byte) (comments []comment) {
	for i := 0; i < len(plain); i++ {
		if text[i] != '/' || plain[i] == '/' {
			continue
		}
		closer := "\n"
		if text[i+1] == '*' {
			closer = "*/"
		}
		body, _, _ := bytes.Cut(text[i+2:], []byte(closer))
		whole := string(text[i:i+2]) + string(body) + closer
		comments = append(comments, comment{lineStart(text, i), strings.TrimSpace(strings.ReplaceAll(whole, "\r\n", "\n"))})
		i += len(whole) - 1
	}
	return comments
}

func lineStart(text []byte, offset int) int { return bytes.LastIndexByte(text[:offset], '\n') + 1 }

// move is where a value began in the old text, and begins in the new.
type move struct{ from, to int }

// follow adds, in order, the moves of a value and of all in it that is still there.
func follow(moves []move, depth int, was, is gjson.Result) []move {
	const maxDepth = 32 // each level reads its text again
	if !was.Exists() || !is.Exists() {
		return moves
	}
	moves = append(moves, move{was.Index, is.Index})
	if was.Type != gjson.JSON || is.Type != gjson.JSON || depth == maxDepth {
		return moves
	}
	present := map[string]gjson.Result{}
	for key, value := range is.ForEach {
		present[nameOf(key, value)] = value
	}
	for key, value := range was.ForEach {
		moves = follow(moves, depth+1, value, present[nameOf(key, value)])
	}
	return moves
}

// nameOf knows an item of a list by its id or its text, since its place may change.
func nameOf(key, value gjson.Result) string {
	return cmp.Or(key.Str, Get(value, "id").Str, value.Str, strconv.Itoa(int(key.Num)))
}
