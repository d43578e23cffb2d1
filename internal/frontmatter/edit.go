package frontmatter

import (
	"slices"
	"strconv"
	"strings"
)

// Set returns text with one field set, in its place or else as the last. A
// block is added if there is none. Value is written as it is, and must be one
// line: pass what a person or a model chose through Quote or QuoteList.
func Set(text, key, value string) string { return Parse(text).With(key, value) }

// With is Set for a text that is already split.
func (d Document) With(key, value string) string {
	text, newline := d.text, LineEnd(d.text)
	line := key + ": " + value + newline
	if !d.HasBlock() {
		return text[:len(text)-len(d.Body)] + "---" + newline + line + "---" + newline + d.Body
	}
	found := false
	for _, f := range slices.Backward(d.fields) {
		if strings.EqualFold(f.key, key) {
			found, text = true, text[:f.value]+" "+value+tail(text[f.value:f.end])+text[f.end:]
		}
	}
	if found {
		return text
	}
	if len(d.fields) > 0 { // a line that is further in than the last field would be part of it
		last := text[d.fields[len(d.fields)-1].start:]
		line = last[:len(last)-len(strings.TrimLeft(last, " \t"))] + line
	}
	return text[:d.closer] + line + text[d.closer:]
}

// HeadWith returns the block alone, dashes included, with one field set.
func (d Document) HeadWith(key, value string) string {
	return strings.TrimSpace(strings.TrimSuffix(d.With(key, value), d.Body)) + "\n"
}

// tail returns what follows a value: the comment of an unquoted one, and the line end.
func tail(raw string) string {
	value := strings.TrimRight(raw, "\r\n")
	if at := strings.Index(value, " # "); at >= 0 && !strings.ContainsAny(value, "\r\n") && !strings.ContainsAny(value[:at], `"'`) {
		return raw[at:]
	}
	return raw[len(value):]
}

// Delete returns text without a field.
func Delete(text, key string) string {
	for _, f := range slices.Backward(Parse(text).fields) {
		if strings.EqualFold(f.key, key) {
			text = text[:f.start] + text[f.end:]
		}
	}
	return text
}

// Quote spells a text as a value on one line, in quotes only if YAML needs them.
func Quote(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	quoted := strconv.Quote(text)
	if text == "" || len(quoted) != len(text)+2 || strings.IndexByte("-?!&*|>%@`'", text[0]) >= 0 ||
		strings.ContainsAny(text, "#,，、[]{}") || strings.Contains(text+" ", ": ") {
		return quoted
	}
	return text
}

// QuoteList spells items as a value on one line.
func QuoteList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = Quote(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
