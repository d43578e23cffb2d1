// Package frontmatter reads and changes the fields between the two lines of
// dashes that open a Markdown file. A change leaves every other byte alone:
// comments, order, quoting, line ends and a byte order mark.
//
// People write these fields as they would a mail header, and the result is
// often not YAML: "title: CSV: check the encoding". So each is read by itself.
// Only ParseStrict refuses anything.
package frontmatter

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

const (
	byteOrderMark = "\uFEFF"
	wideColon     = "：" // as a Chinese keyboard types it
)

// Document is a text, split. One whose block never closes is all body.
type Document struct {
	Body   string // what follows the closing dashes, as it is in the text
	text   string
	fields []field
	closer int // where the closing dashes start; 0 if there is no block
}

// field is one key and the lines that belong to it.
type field struct {
	key               string
	start, value, end int // offsets in the text; value is just after the colon
	raw               string
}

// Parse splits a text whose fences are three dashes, and whose keys may be
// anything. The strings of the result share its memory.
func Parse(text string) Document {
	return parse(text, func(line string) bool { return line == "---" }, func(string) bool { return true })
}

// parse takes a line whose key is none for more of the field above.
func parse(text string, isFence, isKey func(string) bool) Document {
	plain := Document{Body: strings.TrimPrefix(text, byteOrderMark), text: text}
	doc, fed := Document{text: text}, WithLineFeeds(text)
	at, opened, margin := len(text)-len(plain.Body), false, 0
	for line := range strings.Lines(fed[at:]) {
		start, trimmed := at, strings.TrimSpace(line)
		at += len(line)
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		switch key, width := keyOf(line); {
		case trimmed == "":
		case !opened && !isFence(trimmed):
			return plain
		case !opened:
			opened, doc.fields = true, make([]field, 0, 6)
		case isFence(trimmed) && indent <= margin:
			doc.Body, doc.closer = text[at:], start
			return doc
		case trimmed[0] == '#' && indent <= margin:
		case key != "" && isKey(key) && (len(doc.fields) == 0 || indent <= margin):
			doc.fields, margin = append(doc.fields, field{key, start, start + width, at, line[width:]}), indent
		case len(doc.fields) > 0:
			last := &doc.fields[len(doc.fields)-1]
			last.end, last.raw = at, fed[last.value:at]
		}
	}
	return plain
}

// keyOf returns the key that opens a line, or "", and where its value starts.
func keyOf(line string) (key string, width int) {
	key, rest, found := strings.Cut(line, ":")
	width = len(line) - len(rest)
	if before, _, wide := strings.Cut(key, wideColon); wide {
		key, width, found = before, len(before)+len(wideColon), true
	}
	key = strings.TrimLeft(key, " \t")
	if !found || key == "" || key[0] == '-' || key[0] == '#' {
		return "", 0
	}
	return strings.Trim(key, "\"' \t"), width
}

// HasBlock reports whether the text opens with a block, even an empty one.
func (d Document) HasBlock() bool { return d.closer > 0 }

// raw returns a field as it was typed. Case does not matter, and the last of a name wins.
func (d Document) raw(key string) (text string) {
	for _, f := range d.fields {
		if strings.EqualFold(f.key, key) {
			text = strings.TrimSpace(f.raw)
		}
	}
	return text
}

// Get returns a field's value on one line, without its quotes, or "".
func (d Document) Get(key string) string { return scalar(d.raw(key)) }

// Line is Get with every run of spaces made one.
func (d Document) Line(key string) string { return strings.Join(strings.Fields(d.Get(key)), " ") }

// List returns the items of a field written as "[a, b]", as "a, b", or with a dash on each line.
func (d Document) List(key string) (items []string) {
	text := d.raw(key)
	var parts []string
	if strings.HasPrefix(text, "- ") {
		for line := range strings.Lines(text) {
			if item, ok := strings.CutPrefix(strings.TrimSpace(line), "- "); ok {
				parts = append(parts, item)
			}
		}
	} else {
		if end := strings.LastIndexByte(text, ']'); strings.HasPrefix(text, "[") && end > 0 {
			text = text[1:end]
		} else {
			text = scalar(text)
		}
		parts = splitAtCommas(text)
	}
	for _, part := range parts {
		if item := scalar(strings.TrimSpace(part)); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// splitAtCommas passes over those in an item that is quoted.
func splitAtCommas(text string) (parts []string) {
	var quote rune
	start, begun, escaped := 0, false, false
	for i, r := range text {
		switch {
		case escaped:
			escaped = false
		case quote != 0:
			if escaped = r == '\\' && quote == '"'; r == quote {
				quote = 0
			}
		case r == ',' || r == '，' || r == '、':
			parts, start, begun = append(parts, text[start:i]), i+utf8.RuneLen(r), false
		case !begun && (r == '"' || r == '\''):
			quote, begun = r, true
		case r != ' ':
			begun = true
		}
	}
	return append(parts, text[start:])
}

func scalar(text string) string {
	switch last := len(text) - 1; {
	case last < 1:
		return text
	case text[0] == '"' && text[last] == '"' && !strings.ContainsAny(text[1:last], "\"\\\n"):
		return text[1:last]
	case strings.IndexByte(`"'|>`, text[0]) >= 0:
		var parsed struct{ V string }
		if yaml.Unmarshal([]byte("v: "+text+"\n"), &parsed) == nil {
			text = parsed.V
		} else if text[0] == '"' && text[last] == '"' {
			text = strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(text[1:last]) // "C:\Users"
		}
	default:
		text, _, _ = strings.Cut(text, " # ") // YAML would also cut "room #12" short
	}
	if strings.Contains(text, "\n") {
		return strings.Join(strings.Fields(text), " ")
	}
	return strings.TrimSpace(text)
}
