package jsonfile

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

func FuzzSetChangesOneKeyAndNoOther(f *testing.F) {
	f.Add(`{"a": [1, {"text": 2}], "Text": "x"}`, "中文 <&>")
	f.Add(`{"text": "first", "TEXT": "the one that counts"}`, "new")
	f.Add("// a note\n{\"url\": \"http://a/*b*/\",}", "")
	f.Add("null", "x")
	f.Fuzz(func(t *testing.T, file, value string) {
		text := Plain([]byte(file))
		var before, after map[string]json.RawMessage
		if !utf8.ValidString(file+"\n"+value) || Decode(text, &before) != nil {
			return
		}
		edited, err := Set(string(text), "text", value)
		var got struct{ Text string }
		_ = json.Unmarshal([]byte(edited), &got) // another spelling may have another type
		if err != nil || Decode([]byte(edited), &after) != nil || got.Text != value {
			t.Fatalf("%q became %q, %v", file, edited, err)
		}
		for key, want := range before {
			if !strings.EqualFold(key, "text") && !bytes.Equal(after[key], want) {
				t.Errorf("%q became %q, in which %q differs", file, edited, key)
			}
		}
	})
}

func FuzzAFileReadsAlikeHoweverItIsSaved(f *testing.F) {
	f.Add("{\n\"a\": [\"中文\", \"//\", \"\\\\\"]\n}")
	f.Add("{\n\"a\"：1}")
	f.Add("{\"a\": \"\\u12")
	f.Fuzz(func(t *testing.T, file string) {
		if !utf8.ValidString(file) || strings.ContainsAny(file, "\x00\r\uFEFF") {
			return
		}
		read := func(saved string) (value any, err error) {
			text, err := Text([]byte(saved))
			if err == nil {
				err = Decode(Plain(text), &value)
			}
			return value, err
		}
		want, wantErr := read(file)
		if wantErr != nil && (!strings.HasPrefix(wantErr.Error(), "line ") || strings.Contains(wantErr.Error(), "\n")) {
			t.Fatalf("%q gives %q, which is not one line that names a line", file, wantErr)
		}
		if json.Valid([]byte(file)) && string(Plain([]byte(file))) != file {
			t.Fatalf("Plain changes %q, which is JSON", file)
		}
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)
		for _, saved := range []string{"\uFEFF" + file, wide, strings.ReplaceAll(file, "\n", "\r\n"), "// mine\n" + file} {
			if got, err := read(saved); (err == nil) != (wantErr == nil) || err == nil && !reflect.DeepEqual(got, want) {
				t.Errorf("%q gives %v, %v; want %v, %v", saved, got, err, want, wantErr)
			}
		}
	})
}
