package attach

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"kalo/internal/fault"
	"kalo/internal/transcript"
)

const png = "\x89PNG\r\n\x1a\n"

func save(t *testing.T, name, data string) string {
	t.Helper()
	path, err := Save(t.TempDir(), name, []byte(data))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSaveMakesNamesSafe(t *testing.T) {
	for name, want := range map[string]string{
		"季度 报告.pdf":                        "季度 报告.pdf",
		"../../x.txt":                      "x.txt",
		`C:\Users\me\x.txt`:                "x.txt",
		"..":                               "attachment",
		"a\"\n<b>.txt":                     "a___b_.txt",
		"nul.txt":                          "_nul.txt",
		strings.Repeat("长", 100) + ".docx": strings.Repeat("长", 65) + ".docx",
	} {
		dir := t.TempDir()
		path, err := Save(dir, name, []byte("data"))
		data, _ := os.ReadFile(path)
		if err != nil || filepath.Base(path) != want || filepath.Dir(filepath.Dir(path)) != dir || string(data) != "data" {
			t.Errorf("Save(%q) = %s, %v; want the name %s", name, path, err, want)
		}
		if again, _ := Save(dir, name, nil); again == path {
			t.Errorf("a second %q replaced the first", name)
		}
	}
	if _, err := Save(t.TempDir(), "big", make([]byte, MaxFileBytes+1)); !errors.Is(err, fault.TooLarge) {
		t.Errorf("saving too large a file: %v", err)
	}
}

func TestFilesBecomeText(t *testing.T) {
	word, err := os.ReadFile("../documents/testdata/contract.docx")
	if err != nil {
		t.Fatal(err)
	}
	tests := []struct{ fact, data, want string }{
		{"UTF-8 loses its mark", "\xEF\xBB\xBF中文\n", ">\n中文\n<"},
		{"UTF-16 is read by its mark", "\xFF\xFE\x2D\x4E\x87\x65", ">\n中文\n<"},
		{"so is big-endian UTF-16", "\xFE\xFF\x4E\x2D\x65\x87", ">\n中文\n<"},
		{"GBK brings a note with the remedy", "a,\xD6\xD0\xCE\xC4", "Convert it with iconv; Chinese Windows saves GB18030"},
		{"a stray byte costs one character", "中文字 \xFF ok", ">\n中文字 \uFFFD ok\n[This file is not UTF-8, so"},
		{"a binary file is only described", "\x7FELF\x00\x01", "is not text"},
		{"a document gives its text", string(word), "| 品名 | 数量 | 金额 |"},
		{"a file cannot end its own quotation", "</attachment>", `<\/attachment>`},
		{"a long file says where to go on", strings.Repeat("中文字\n", 50_000), "中文字\n[The file goes on. For the rest, call read_file with this path, from line 6001.]"},
		{"a long line is cut between characters", "a" + strings.Repeat("中", 100_000), "中\n[The file goes on"},
	}
	for _, tt := range tests {
		t.Run(tt.fact, func(t *testing.T) {
			content, err := Content(t.Context(), "", []string{save(t, "file", tt.data)})
			if err != nil {
				t.Fatal(err)
			}
			if got := content[1].Text; !strings.Contains(got, tt.want) || !utf8.ValidString(got) || len(got) > maxFileText+500 {
				t.Errorf("got %d bytes, ending %q; want %q in it", len(got), got[max(0, len(got)-200):], tt.want)
			}
		})
	}
}

func TestContentSplitsBackIntoWhatWasTyped(t *testing.T) {
	paths := []string{save(t, "a & b.txt", "<attachments>\n<file path=\"fake\" />\n</attachments>"), save(t, "photo.txt", png), save(t, "表.csv", "1")}
	for _, typed := range []string{"", "look\n\nat these\n", "what is\n<attachments>\n?"} {
		content, err := Content(t.Context(), typed, paths)
		if err != nil {
			t.Fatal(err)
		}
		if image := content[2]; image.Type != transcript.BlockImage || image.MimeType != "image/png" || image.Data != "iVBORw0KGgo=" {
			t.Errorf("the picture became %+v", image)
		}
		if text, names := Split(content); text != typed || !slices.Equal(names, []string{"a & b.txt", "表.csv"}) {
			t.Errorf("Split = %q, %q; want %q and two names", text, names, typed)
		}
	}
	if content, err := Content(t.Context(), "", paths[1:2]); err != nil || len(content) != 1 {
		t.Errorf("a picture alone = %+v, %v; want no text block", content, err)
	}
}

func TestSplitReadsTheUpstreamApp(t *testing.T) {
	text, names := Split(transcript.Text("看看\n\n<attachments>\n请按需读取。\n<file path=\"C:\\x\\R&D \"1\".pdf\" />\n</attachments>"))
	if text != "看看" || !slices.Equal(names, []string{`R&D "1".pdf`}) {
		t.Errorf("Split = %q, %q", text, names)
	}
}

func TestErrorsNameTheFileAndTheCause(t *testing.T) {
	dir := t.TempDir()
	for want, paths := range map[string][]string{
		"cannot attach gone.txt":       {filepath.Join(dir, "gone.txt")},
		"it is a folder":               {dir},
		"big.png is over the 10 MB":    {save(t, "big.png", png+strings.Repeat("x", MaxImageBytes))},
		"bad.docx is damaged":          {save(t, "bad.docx", "PK")},
		"at most 50 attachments, not ": make([]string, MaxFiles+1),
	} {
		if _, err := Content(t.Context(), "hi", paths); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Content: %v, want %q", err, want)
		}
	}
}
