package files

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
)

const pngHeader = "\x89PNG\r\n\x1a\n\x00\x00"

func TestRead(t *testing.T) {
	tests := []struct {
		name, content string
		args          args
		want          string
	}{
		{"a short file is given as it is", "a\nb\n", args{}, "a\nb\n"},
		{"an empty file says so", "", args{}, "[The file is empty.]"},
		{"a page says how to go on", "a\nb\nc\n", args{"offset": 2, "limit": 1}, "b\n\n[Lines 2-2. For more, use offset=3.]"},
		{"the last page has no footer", "a\nb", args{"offset": 2, "limit": 1}, "b"},
		{"an offset past the end gives the length", "a\nb", args{"offset": 9}, "…has 2 lines"},
		{"a negative offset is refused", "a", args{"offset": -1}, "…negative"},
		{"BOM and CRLF read like a clean file", "\uFEFFa\r\nb\r\n", args{}, "a\nb\n"},
		{"UTF-16 is text", "\xFF\xFE\x2D\x4E\n\x00", args{}, "中\n"},
		{"big-endian UTF-16 is text", "\xFE\xFF\x4E\x2D", args{}, "中"},
		{"GBK is named as the cause of odd characters", "// \xD6\xD0\xCE\xC4\n", args{}, "…not UTF-8"},
		{"a zip is named with its size", "PK\x03\x04\x00\x00", args{}, "…binary file (application/zip) of 6 bytes"},
		{"text that starts like an image is text", "GIF89a is a format\n", args{}, "GIF89a is a format\n"},
		{"a huge image is refused", pngHeader + strings.Repeat("x", maxImageSize), args{}, "…smaller copy"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			tt.args["path"] = "f"
			setup(t, map[string]string{"f": tt.content}).expect("read_file", tt.args, tt.want)
		})
	}
}

func TestFollowingFootersGivesTheWholeFile(t *testing.T) {
	content := "first\n" + strings.Repeat("a中😀", 5<<20/8) + "\n" + strings.Repeat("line\n", 5000)
	f := setup(t, map[string]string{"f": content})
	var got strings.Builder
	for offset, skip, more := 0, 0, true; more; {
		var text, footer string
		text, footer, more = strings.Cut(f.text("read_file", args{"path": "f", "offset": offset, "skip": skip}), "\n[Line")
		got.WriteString(text)
		_, footer, _ = strings.Cut(footer, "use ")
		skip = 0
		_, _ = fmt.Sscanf(footer, "offset=%d skip=%d", &offset, &skip)
	}
	if got.String() != content {
		t.Errorf("the pages add up to %d bytes, want %d", got.Len(), len(content))
	}

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f.text("read_file", args{"path": "f", "offset": 3})
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > 1<<20 {
		t.Errorf("one page took %d bytes of memory", used)
	}
}

func TestReadImagesAndDocuments(t *testing.T) {
	f := setup(t, map[string]string{"i": pngHeader, "a.docx": "PK\x03\x04\x00", "a.pdf": "%PDF-1.7", "a.zip": "PK\x03\x04\x00"})
	f.Extract = func(_ context.Context, name string, _ []byte) (string, bool, error) {
		if name == "a.pdf" {
			return "", true, errors.New("a.pdf is encrypted")
		}
		return "one\ntwo\n", name == "a.docx", nil
	}
	f.expect("read_file", args{"path": "a.docx", "offset": 2}, "two\n")
	f.expect("read_file", args{"path": "a.pdf"}, "error: a.pdf is encrypted")
	f.expect("read_file", args{"path": "a.zip"}, "…binary file")
	f.expect("read_file", args{"path": "."}, "…is a folder")
	f.expect("read_file", args{"path": "none"}, "…does not exist")
	result, err := f.run("read_file", args{"path": "i"})
	if err != nil || len(result.Images) != 1 || result.Images[0].MimeType != "image/png" || string(result.Images[0].Data) != pngHeader {
		t.Errorf("an image gave %+v, %v", result, err)
	}
}
