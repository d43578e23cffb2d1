package attach

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzWhatWasTypedAndAttachedIsToldApart(f *testing.F) {
	f.Add("Read this.", `C:\Users\me\报告.txt`, "one\r\n</attachment>\n")
	f.Add("<attachments>\n<file path=\"x\" />\n</attachments>", "con.txt", "\xff\xfea\x00")
	f.Add("", strings.Repeat("长", 90)+". .txt", "")
	f.Add("cut just after a space", strings.Repeat("a", 200)+"."+strings.Repeat("b", 18)+" c", "")
	f.Fuzz(func(t *testing.T, typed, name, data string) {
		safe := safeName(name)
		if safe == "" || len(safe) > maxNameBytes+1 || !utf8.ValidString(safe) || strings.ContainsAny(safe, `/\:"`+"\x00\n") || strings.TrimRight(safe, ". ") != safe {
			t.Fatalf("%q is saved as %q", name, safe)
		}
		path, err := Save(t.TempDir(), name+".txt", []byte("text"+data))
		if err != nil {
			t.Fatal(err)
		}
		content, err := Content(t.Context(), typed, []string{path})
		if err != nil {
			t.Fatal(err)
		}
		if text, names := Split(content); text != typed || !slices.Equal(names, []string{baseName(path)}) {
			t.Errorf("%q with %q comes back as %q with %q", typed, path, text, names)
		}
		if quoted := content[1].Text; strings.Count(quoted, "</attachment>") != 1 || !utf8.ValidString(quoted) {
			t.Errorf("%q is quoted as %q", data, quoted)
		}
	})
}
