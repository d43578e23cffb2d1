package frontmatter

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestGet(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"a colon needs no quotes", "---\ntitle: CSV: 先确认编码\n---\n", "CSV: 先确认编码"},
		{"quotes have escapes", "---\ntitle: \"say \\\"hi\\\"\"\n---", `say "hi"`},
		{"a Windows path loses only its quotes", "---\ntitle: \"C:\\Users\"\n---", `C:\Users`},
		{"a mark, blank lines and CRLF change nothing", "\uFEFF\r\n--- \r\nTitle：月度 \r\n---\r\n", "月度"},
		{"nor does CR alone", "---\rtitle: >\r  one\r  two\rb: c\r---\rBody\n", "one two"},
		{"folded text is one line", "---\ntitle: >-\n  one\n  ---\n  two: 2\n---", "one --- two: 2"},
		{"a nested field is not a top one", "---\ntitle: top\nmeta:\n  title: nested\n---", "top"},
		{"a comment is left out, and a number sign is not", "---\ntitle: room #12 # why\n# below\n---", "room #12"},
		{"a block that never closes is body", "---\ntitle: x\n", ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := Parse(tt.text).Get("title"); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestAListReadsAlikeInEverySpelling(t *testing.T) {
	for _, value := range []string{"[a b, 宏观]", `["a b", '宏观'] # two`, "a b，宏观,", `"a b, 宏观"`, "\n  - a b\n  - \"宏观\"", "\r\n- a b\r\n- 宏观\r"} {
		if got := Parse("---\ntags: " + value + "\nnext: 1\n---\n").List("tags"); !slices.Equal(got, []string{"a b", "宏观"}) {
			t.Errorf("%q gives %q", value, got)
		}
	}
}

func TestSet(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"other bytes stay", "---\n# c\nb:   'x'\nK: old # why\n\nz: 1\n---\nk: body", "---\n# c\nb:   'x'\nK: new # why\n\nz: 1\n---\nk: body"},
		{"a new field comes last, with the file's line ends", "---\r\na: 1\r\n---\r\nB", "---\r\na: 1\r\nk: new\r\n---\r\nB"},
		{"CR alone is a line end too", "---\rk: old # why\r---\rB", "---\rk: new # why\r---\rB"},
		{"a value of several lines goes whole", "---\nk:\n- a\n- b\n# c\n---\n", "---\nk: new\n# c\n---\n"},
		{"a field given twice cannot keep its old value", "---\nk: a\nk: b\n---\n", "---\nk: new\nk: new\n---\n"},
		{"a new field is no further in than the last", "---\n a: 1\nb: 2\n---\n", "---\n a: 1\nb: 2\nk: new\n---\n"},
		{"a new block goes after the byte order mark", "\uFEFF# T\n", "\uFEFF---\nk: new\n---\n# T\n"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := Set(tt.text, "k", "new"); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
	if got := Delete("---\na: 1\nk:\n  - x\nz: 2\n---\nk: body", "K"); got != "---\na: 1\nz: 2\n---\nk: body" {
		t.Errorf("Delete gives %q", got)
	}
}

func FuzzWhatIsSetIsRead(f *testing.F) {
	f.Add("---\n  k: >\n    old\n  b: \"c\"\n---\nBody", "a: \"b\", #c\n---")
	f.Fuzz(func(t *testing.T, text, value string) {
		want := strings.Join(strings.Fields(value), " ")
		if want == "" || !utf8.ValidString(want) {
			return
		}
		doc := Parse(Set(text, "k", Quote(value)))
		if got := doc.Get("k"); got != want || doc.Body != Parse(text).Body {
			t.Errorf("got %q and body %q, want %q", got, doc.Body, want)
		}
		if got := Parse(Set(text, "k", QuoteList([]string{value, "z"}))).List("k"); !slices.Equal(got, []string{want, "z"}) {
			t.Errorf("got %q, want %q and z", got, want)
		}
	})
}
