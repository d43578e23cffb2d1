package documents

import (
	"archive/zip"
	"bytes"
	"io"
	"path"
	"testing"
	"unicode/utf8"
)

func FuzzAnyXMLInAnOfficeFileGivesTextOrAnError(f *testing.F) {
	var parts [][2]string
	for _, name := range []string{"contract.docx", "sales.xlsx", "talk.pptx"} {
		data := sample(name)
		for _, part := range must(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File {
			switch path.Base(part.Name) {
			case "document.xml", "numbering.xml", "workbook.xml", "workbook.xml.rels", "sheet1.xml", "sharedStrings.xml", "slide1.xml":
				f.Add(uint8(len(parts)), string(must(io.ReadAll(must(part.Open())))))
				parts = append(parts, [2]string{name, part.Name})
			}
		}
	}
	f.Fuzz(func(t *testing.T, n uint8, content string) {
		part := parts[int(n)%len(parts)]
		text, err := readOffice(t.Context(), altered(part[0], part[1], content))
		if err == nil && (text == "" || len(text) > 2*maxText || !utf8.ValidString(text)) {
			t.Errorf("%s gives %d bytes: %.200q", part[1], len(text), text)
		}
	})
}
