// Package frontmatter reads Markdown files that open with fields between two lines of dashes.
//
// People write those fields as they would a mail header, and the result is
// often not valid YAML. So each is read alone, and only a quoted or folded one
// goes to the YAML parser.
package frontmatter

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Document is a file, split.
type Document struct {
	Fields map[string]string // by lower-case name, each on one line; nil if the file opens with none
	Body   string
	head   []string // the lines between the dashes
}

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

// Parse splits a file.
func Parse(data []byte) (Document, error) {
	text, err := Text(data)
	if err != nil {
		return Document{}, err
	}
	text = strings.TrimSpace(text)
	lines := strings.Split(text, "\n")
	if !isFence(lines[0]) {
		return Document{Body: text}, nil
	}
	for i := 1; i < len(lines); i++ {
		if isFence(lines[i]) {
			head := lines[1:i]
			return Document{values(head), strings.TrimSpace(strings.Join(lines[i+1:], "\n")), head}, nil
		}
	}
	return Document{}, errors.New("the front matter that opens it never ends; put a line of --- after its last field")
}

func isFence(line string) bool {
	return strings.HasPrefix(line, "---") && strings.TrimSpace(strings.TrimLeft(line, "-")) == ""
}

// HeadWith returns the lines between the dashes with one field set, and the others as they were.
func (d Document) HeadWith(name, value string) string {
	var head strings.Builder
	fmt.Fprintf(&head, "%s: %q\n", name, value)
	all, margin := fields(d.head)
	for _, f := range all {
		if f.name != name {
			for _, line := range f.lines {
				head.WriteString(strings.TrimPrefix(line, margin) + "\n")
			}
		}
	}
	return head.String()
}

// field is the lines of one field. Comments above the first field have no name.
type field struct {
	name  string
	lines []string
}

// fields groups lines. One that opens no field at the margin continues the last.
func fields(lines []string) (all []field, margin string) {
	all = []field{{}}
	for _, line := range lines {
		text := strings.TrimLeft(line, " \t")
		indent := line[:len(line)-len(text)]
		if name, _, ok := cutKey(text); ok && (len(all) == 1 || len(indent) <= len(margin)) {
			all, margin = append(all, field{name: name}), indent
		}
		last := &all[len(all)-1]
		last.lines = append(last.lines, line)
	}
	return all, margin
}

func values(head []string) map[string]string {
	values := map[string]string{}
	all, margin := fields(head)
	for _, f := range all[1:] {
		_, first, _ := cutKey(f.lines[0])
		parts := []string{first}
		for _, line := range f.lines[1:] {
			if !strings.HasPrefix(line, margin+"#") {
				parts = append(parts, strings.TrimSpace(line))
			}
		}
		values[f.name] = strings.Join(strings.Fields(scalar(parts)), " ")
	}
	return values
}

// cutKey splits "key: value". A Chinese keyboard types the colon full-width.
func cutKey(line string) (key, value string, ok bool) {
	end := strings.IndexAny(line, ":：")
	if end <= 0 {
		return "", "", false
	}
	_, colon := utf8.DecodeRuneInString(line[end:])
	key = strings.ToLower(strings.Trim(line[:end], "\"' \t"))
	return key, line[end+colon:], key != "" && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}

func scalar(lines []string) string {
	text := strings.TrimSpace(strings.Join(lines, "\n "))
	var parsed struct{ V string }
	if strings.IndexAny(text, `"'|>`) == 0 && yaml.Unmarshal([]byte("v: "+text+"\n"), &parsed) == nil {
		return parsed.V
	}
	// YAML would also cut "room #12" short.
	for i, line := range lines {
		lines[i], _, _ = strings.Cut(line, " # ")
	}
	return strings.Join(lines, " ")
}
