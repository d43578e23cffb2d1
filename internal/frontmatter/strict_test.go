package frontmatter

import (
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

func TestFieldsAsPeopleWriteThem(t *testing.T) {
	tests := []struct{ name, head, want string }{
		{"a colon needs no quotes", "description: Use when: the user asks", "Use when: the user asks"},
		{"a number sign is text", "description: Fix step #12 in C#", "Fix step #12 in C#"},
		{"a comment is not", "# above\ndescription: one # why\n# below", "one"},
		{"folded text is one line", "description: >-\n  one\n\n  two: 2\nlicense: MIT", "one two: 2"},
		{"literal text is too", "description: |\n  # one\n  two", "# one two"},
		{"text may start on the next line", "description:\n  one\n  two", "one two"},
		{"a wrapped line may lose its indent", "description: one\nand two: 2", "one and two: 2"},
		{"quotes have escapes", `description: "say \"hi\""`, `say "hi"`},
		{"a quotation may open the text", `description: "PDF" files`, `"PDF" files`},
		{"brackets are text", "description: [beta] *new*", "[beta] *new*"},
		{"the key may have a capital and a full-width colon", "Description：月度支出", "月度支出"},
		{"a nested field is not a top one", "description: top\nmetadata:\n\tdescription: nested", "top"},
		{"the whole block may be indented", "  name: x\n  description: one", "one"},
		{"a bad field spoils no other", "tags: [a, \"b\ndescription: one", "one"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			doc, err := ParseStrict([]byte("---\n" + tt.head + "\n---\nBody"))
			if got := doc.Line("description"); err != nil || got != tt.want || doc.Body != "Body" {
				t.Errorf("got %q, body %q, %v; want %q", got, doc.Body, err, tt.want)
			}
		})
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "---\nname: 预算\n---\n\nOne\n---\nTwo\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"BOM and CRLF":         "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":               utf16,
		"blank lines above":    "\n \n" + clean,
		"spaces after a fence": strings.Replace(clean, "---", "--- ", 2),
	} {
		if doc, err := ParseStrict([]byte(text)); err != nil || doc.Line("name") != "预算" || doc.Body != "One\n---\nTwo" {
			t.Errorf("%s: got %+v, %v", name, doc, err)
		}
	}
	for text, cause := range map[string]string{"---\nname: \xd4\xa4\xcb\xe3\n---": "UTF-8", "a\nb\x00": "line 2 has a NUL", "---\nname: x\n": "never ends"} {
		if _, err := ParseStrict([]byte(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want %q", text, err, cause)
		}
	}
}

func FuzzAHeadKeepsItsOtherFields(f *testing.F) {
	f.Add("----\n  title: >\n    old\n  b: \"c\"\nwrapped\n---\nBody", "a: #b")
	f.Fuzz(func(t *testing.T, text, title string) {
		doc, err := ParseStrict([]byte(text))
		if title = strings.Join(strings.Fields(title), " "); err != nil || !utf8.ValidString(title) {
			return
		}
		saved, err := ParseStrict([]byte(doc.HeadWith("title", Quote(title)) + "Body"))
		if err != nil || saved.Line("title") != title || saved.Line("b") != doc.Line("b") || saved.Body != "Body" {
			t.Errorf("got %+v, %v", saved, err)
		}
	})
}
