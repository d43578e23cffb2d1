package skills

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"kalo/internal/fault"
)

// zipOf takes names and contents in turn. A name that ends in @ is a link.
func (w *world) zipOf(pairs ...string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for i := 0; i < len(pairs); i += 2 {
		header := &zip.FileHeader{Name: pairs[i], Method: zip.Deflate, NonUTF8: true}
		if strings.HasSuffix(header.Name, "@") {
			header.SetMode(fs.ModeSymlink)
		}
		f, err := archive.CreateHeader(header)
		w.must(err)
		_, err = f.Write([]byte(pairs[i+1]))
		w.must(err)
	}
	w.must(archive.Close())
	return data.Bytes()
}

func TestImportZip(t *testing.T) {
	main := text("a", "BODY")
	gbk := func(s string) string {
		s, _ = simplifiedchinese.GBK.NewEncoder().String(s)
		return s
	}
	tests := []struct {
		name    string
		members []string
		want    string
	}{
		{"at the root, the name gives the folder", []string{"/SKILL.md", main, "./x", "X"}, "a/x"},
		{"a Mac's litter is ignored", []string{"top/", "", "top/SKILL.md", main, "top/x", "X", "__MACOSX/top/._SKILL.md", "", ".DS_Store", ""}, "top/x"},
		{"backslashes separate", []string{`top\SKILL.md`, main, `top\d\x`, "X"}, "top/d/x"},
		{"GBK names are read, even with a backslash byte", []string{gbk("预算/SKILL.md"), main, gbk("预算/乗.txt"), "X"}, "预算/乗.txt"},
		{"UTF-8 names need no flag", []string{"预算/SKILL.md", main, "预算/表", "X"}, "预算/表"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			w := newWorld(t)
			_, err := w.Import(ImportSkill{Data: w.zipOf(tt.members...), FileName: "a.ZIP"})
			w.must(err)
			w.has(w.read("skills/"+tt.want), "X")
			w.wantSkills("a user ready")
		})
	}
}

func TestARefusedImportLeavesNothing(t *testing.T) {
	main := text("a", "BODY")
	many := []string{"SKILL.md", main}
	for i := range maxFiles {
		many = append(many, fmt.Sprint(i), "")
	}
	for cause, members := range map[string][]string{
		"holds 0":         {"x", ""},
		"holds 2":         {"a/SKILL.md", main, "b/SKILL.md", main},
		"too deep":        {"a/b/SKILL.md", main},
		"outside":         {"a/SKILL.md", main, "x", ""},
		"leads out":       {"SKILL.md", main, `d\..\..\x`, ""},
		"not a name":      {"SKILL.md", main, "C:/x", ""},
		"a link":          {"SKILL.md", main, "x@", "../../x"},
		"twice":           {"SKILL.md", main, "x", "", "X/y", ""},
		"no name":         {"a/SKILL.md", "---\ndescription: d\n---\nBODY"},
		"no description":  {"SKILL.md", "---\nname: a\n---\nBODY"},
		"no instructions": {"SKILL.md", text("a", "")},
		"cannot name":     {"SKILL.md", text("...", "BODY")},
		"already called":  {"SKILL.md", text("OLD", "BODY")},
		"already exists":  {"taken/SKILL.md", main},
		"2000 files":      many,
		"32 MB":           {"SKILL.md", main, "x", strings.Repeat("0", maxBytes)},
	} {
		t.Run(cause, func(t *testing.T) {
			w := newWorld(t)
			w.write("skills/taken/SKILL.md", text("old", "BODY"))
			_, err := w.Import(ImportSkill{Data: w.zipOf(members...)})
			w.has(fmt.Sprint(err), cause)
			if left, _ := os.ReadDir(w.path("skills")); len(left) != 1 || fault.CodeOf(err) == fault.Internal {
				t.Errorf("the code is %s, and the folder holds %v", fault.CodeOf(err), left)
			}
		})
	}
}

func TestImportPath(t *testing.T) {
	w := newWorld(t)
	importing := func(name string) string {
		_, err := w.Import(ImportSkill{Path: w.path(name)})
		return fmt.Sprint(err)
	}
	w.write("skills/"+stagingPrefix+"1/x", "LEFT")
	w.age()
	archive := string(w.zipOf("SKILL.md", text("z", dangerous)))
	w.write("z.zip", archive)
	w.write("z.rar", archive)
	w.write("cut.zip", archive[:40])
	w.write("src/SKILL.md", text("a", "BODY"))
	w.write("src/.git/config", "GIT")
	w.link("src/out", "../z.zip")
	w.has(importing("z.rar")+importing("cut.zip")+importing("gone")+importing("src"), ".zip file", "whole zip", "no such", "out is not a plain file")

	w.must(os.Remove(w.path("src/out")))
	w.has(importing("src")+importing("z.zip"), "<nil><nil>")
	w.wantSkills("a user ready", "z user flagged")
	w.has(w.read("skills/src/SKILL.md")+w.read("skills/src/.git/config")+w.read("skills/"+stagingPrefix+"1/x"), "BODY", "!GIT", "!LEFT")
}
