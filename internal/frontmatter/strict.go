package frontmatter

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text returns a file's text, with no byte order mark and with Unix line ends.
func Text(data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(text) {
		return "", errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	if i := bytes.IndexByte(text, 0); i >= 0 {
		return "", fmt.Errorf("line %d has a NUL byte; take it out, or save the file as UTF-8", 1+bytes.Count(text[:i], []byte("\n")))
	}
	return strings.ReplaceAll(strings.ReplaceAll(string(text), "\r\n", "\n"), "\r", "\n"), nil
}

// ParseStrict splits a file that must be refused if it is malformed, such as a
// skill or a prompt. Its body has no space around it.
func ParseStrict(data []byte) (Document, error) {
	text, err := Text(data)
	if err != nil {
		return Document{}, err
	}
	text = strings.TrimSpace(text)
	doc := parse(text, isDashes, isPlainKey)
	if first, _, _ := strings.Cut(text, "\n"); isDashes(strings.TrimSpace(first)) && !doc.HasBlock() {
		return Document{}, errors.New("the front matter that opens it never ends; put a line of --- after its last field")
	}
	doc.Body = strings.TrimSpace(doc.Body)
	return doc, nil
}

func isDashes(line string) bool { return len(line) >= 3 && strings.Trim(line, "-") == "" }

// isPlainKey is narrow, so that a description that is wrapped with no indent stays whole.
func isPlainKey(key string) bool {
	return strings.Trim(strings.ToLower(key), "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}
