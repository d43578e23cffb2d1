package jsonfile

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
)

func TestSavingKeepsCommentsInTheFile(t *testing.T) {
	tests := []struct{ name, old, text, want string }{
		{
			"each stays with its key", "// top\r\n{\r\n/* one\r\ntwo */\r\n\"a\": 1, // 一\r\n\"b\": {\r\n// deep\r\n\"c\": \"http://x\",},\r\n// end\r\n}",
			`{"new":0,"a":2,"b":{"c":"http://x"}}`,
			"// top\n{\n  \"new\": 0,\n  /* one\ntwo */\n  // 一\n  \"a\": 2,\n  \"b\": {\n    // deep\n    \"c\": \"http://x\"\n  }\n}\n// end\n",
		},
		{
			"a deleted key is gone, and its comment is not", "{\n/* mine */ \"a\": \"sk-secret\", /* too */\n\"b\": 1}", `{"b":1}`,
			"{\n  /* mine */\n  /* too */\n  \"b\": 1\n}\n",
		},
		{
			"an item is followed by its id", "[\n{\"id\":\"a\"},\n// B\n{\"id\":\"b\"},\n{\"id\":\"c\"}]", `[{"id":"b"},{"id":"c"}]`,
			"[\n  // B\n  {\n    \"id\": \"b\"\n  },\n  {\n    \"id\": \"c\"\n  }\n]\n",
		},
		{"a file may be only a comment", "// later", `{}`, "{}\n// later\n"},
		{"one left open is closed", "{} /* oh", `{}`, "/* oh*/\n{}\n"},
		{"nothing is taken from a broken file", `{"url: "http://user:sk-secret@host"}`, `1`, "1\n"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, "a.json")
			if err := os.WriteFile(path, []byte(tt.old), 0o600); err != nil {
				t.Fatal(err)
			}
			for range 2 {
				err := Save(path, []byte(tt.text))
				if got, _ := os.ReadFile(path); err != nil || string(got) != tt.want {
					t.Fatalf("got %q, %v; want %q", got, err, tt.want)
				}
			}
			if files, _ := os.ReadDir(dir); len(files) != 1 {
				t.Errorf("the folder holds %v", files)
			}
		})
	}
}

func FuzzCommentsChangeNoValue(f *testing.F) {
	f.Add("// a\n{\"a\": [1, /* b */ {\"id\": \"x\"}], // c\n\"b\": \"//\"}", `{"b": 1, "a": [{"id": "x"}]}`)
	f.Add("1 /*/", "[]")
	f.Fuzz(func(t *testing.T, old, text string) {
		if !gjson.Valid(text) {
			return
		}
		got := withComments([]byte(text), []byte(old))
		if !bytes.Equal(pretty.Ugly(Plain(got)), pretty.Ugly([]byte(text))) {
			t.Errorf("%q over %q became %q", text, old, got)
		}
	})
}
