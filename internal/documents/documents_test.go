package documents

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "kalo-documents-")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	CacheIn(dir)
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sample(name string) []byte { return must(os.ReadFile(filepath.Join("testdata", name))) }

// altered returns a sample with one of its parts replaced.
func altered(name, part, content string) []byte {
	var out bytes.Buffer
	data, w := sample(name), zip.NewWriter(&out)
	for _, f := range must(zip.NewReader(bytes.NewReader(data), int64(len(data)))).File {
		if f.Name != part {
			must(0, w.Copy(f))
		}
	}
	if content == "bomb" {
		must(w.CreateRaw(&zip.FileHeader{Name: part, Method: zip.Deflate, UncompressedSize64: 1 << 40}))
	} else {
		must(io.WriteString(must(w.Create(part)), content))
	}
	must(0, w.Close())
	return out.Bytes()
}

// unembeddedPDF is a PDF as Chinese report tools write it: GBK codes in a font
// that is not in the file, no map to Unicode, and no table of offsets.
const unembeddedPDF = `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>> endobj
4 0 obj <</Length 39>> stream
BT /F 12 Tf 10 100 Td <D6D0CEC4> Tj ET
endstream endobj
5 0 obj <</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/GBK-EUC-H/DescendantFonts[6 0 R]>> endobj
6 0 obj <</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>> endobj
trailer <</Root 1 0 R>>
`

func TestExtract(t *testing.T) {
	word := "# 采购合同\n\nThe supplier delivers by Friday.[^footnote2]\n\n第一条 交货地点为上海。\n\n第二条 货到付款。\n\n  (a) 现金\n\n" +
		"| 品名 | 数量 | 金额 |\n| 合计 |  | 300 |\n\n第二页：繁體字與 café。\n\n[^footnote2]: 节假日顺延\n"
	pdf := "## Page 1\n\n采购合同\nThe supplier delivers by Friday.删掉的话1\n第一条交货地点为上海。\n第二条货到付款。\n(a)现金\n" +
		"品名 数量 金额\n合计 300\n1 节假日顺延\n\n## Page 2\n\n第二页：繁體字與 café。\n"
	slides := "## Slide 1\n\n季度汇报\n\nNotes: 先讲结论\n\n## Slide 2\n\n| 华东 | 42 |\n"
	for i := 3; i <= 10; i++ {
		slides += fmt.Sprintf("\n## Slide %d\n\nPoint %d\n", i, i)
	}
	notes := "\n## Sheet: Notes\n\n1 | a\\|b<br>第二行 |\n"
	tests := []struct {
		fact, name string
		data       []byte
		want       string
	}{
		{"Word keeps headings, clause numbers, tables and notes", "a.docx", sample("contract.docx"), word},
		{"content decides when the name does not", "download", sample("contract.docx"), word},
		{
			"cells read as shown, in their columns", "A.XLSX", sample("sales.xlsx"),
			"## Sheet: 销售\n\n1 | 日期 | 金额 | 占比 |\n2 | 2026年3月8日 | ¥1,234,567.50 | 25.6% |\n4 | 007 |  | 0.3 |\n" + notes,
		},
		{
			"a sheet from a script has inline text and formulas with no value", "a.xlsx", altered("sales.xlsx", "xl/worksheets/sheet1.xml",
				`<worksheet><row><c t="inlineStr"><is><t>x</t></is></c><c t="b"><v>1</v></c><c><f>1+1</f><v/></c></row></worksheet>`),
			"## Sheet: 销售\n\n1 | x | TRUE | =1+1 |\n" + notes,
		},
		{"slides come in order with their notes", "a.pptx", sample("talk.pptx"), slides},
		{"a PDF comes page by page", "a.pdf", sample("contract.pdf"), pdf},
		{"a PDF that only forbids editing opens", "a.pdf", sample("restricted.pdf"), pdf},
		{"Chinese in a font that is not embedded is read", "a.pdf", []byte(unembeddedPDF), "## Page 1\n\n中文\n"},
	}
	for _, tt := range tests {
		t.Run(tt.fact, func(t *testing.T) {
			if got, ok, err := Extract(t.Context(), tt.name, tt.data); got != tt.want || !ok || err != nil {
				t.Errorf("Extract = %v, %v,\n%q, want\n%q", ok, err, got, tt.want)
			}
		})
	}
}

func TestRefusalsNameTheFileAndTheCause(t *testing.T) {
	tests := []struct {
		name  string
		data  []byte
		cause string
	}{
		{"locked.pdf", sample("locked.pdf"), "is encrypted"},
		{"locked.docx", sample("locked.docx"), "is encrypted"},
		{"scanned.pdf", sample("scanned.pdf"), "has no text"},
		{"old.doc", sample("contract.doc"), "is in the old binary"},
		{"cut.pdf", sample("contract.pdf")[:500], "is damaged"},
		{"cut.docx", sample("contract.docx")[:3000], "is damaged"},
		{"cut inside.docx", altered("contract.docx", "word/document.xml", "<document><p><t>half"), "is damaged"},
		{"empty.xlsx", nil, "is damaged"},
		{"bomb.docx", altered("contract.docx", "word/document.xml", "bomb"), "is too large"},
		{"deep.docx", altered("contract.docx", "word/document.xml", strings.Repeat("<p>", 1000)), "is too large"},
		{"wide.xlsx", altered("sales.xlsx", "xl/worksheets/sheet1.xml", strings.Repeat(`<row><c r="XFD1"><v>1</v></c></row>`, 1000)), "is too large"},
		{"huge.pdf", make([]byte, MaxBytes+1), "is too large"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			_, ok, err := Extract(t.Context(), tt.name, tt.data)
			if !ok || err == nil || !strings.HasPrefix(err.Error(), tt.name+" "+tt.cause) {
				t.Errorf("Extract = %v, %v; want %q", ok, err, tt.cause)
			}
		})
	}
}

func TestOtherFilesAreNotDocuments(t *testing.T) {
	for name, data := range map[string][]byte{"a.txt": []byte("hi"), "a.zip": altered("talk.pptx", "_rels/.rels", ""), "html.xls": []byte("<table>")} {
		if _, ok, err := Extract(t.Context(), name, data); ok || err != nil {
			t.Errorf("Extract(%s) = %v, %v", name, ok, err)
		}
	}
}

func TestAStopIsNotBlamedOnTheFile(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := Extract(ctx, "a.pdf", sample("scanned.pdf")); !errors.Is(err, context.Canceled) {
		t.Errorf("Extract: %v", err)
	}
}

func TestADamagedEngineCacheIsRebuilt(t *testing.T) {
	must(readPDF(t.Context(), []byte(unembeddedPDF)))
	dir := *cacheDir.Load()
	cached := must(fs.Glob(os.DirFS(dir), "*/*"))
	must(0, os.Truncate(filepath.Join(dir, slices.Min(cached)), 100))
	if _, err := readPDF(t.Context(), []byte(unembeddedPDF)); err != nil {
		t.Error(err)
	}
}

func TestNumbersReadAsShown(t *testing.T) {
	tests := []struct {
		code  string
		value float64
		want  string
	}{
		{"General", 13812345678, "13812345678"},
		{"0.00", 1.005, "1.01"},
		{"#,##0", -1234567.5, "-1,234,568"},
		{"000000", 42, "000042"},
		{"0.0#", 2.5, "2.5"},
		{`#,##0,"k"`, 1234567, "1,235k"},
		{"0.00E+00", 12345, "1.23E+04"},
		{`0.00_);[Red]\(0.00\)`, -3, "(3.00)"},
		{"0.00;[Red]0.00", -3, "-3.00"},
		{`_ * #,##0.00_ ;_ * \-#,##0.00_ ;_ * "-"??_ ;_ @_ `, 0, "-"},
		{`0.0"万元"`, 12.34, "12.3万元"},
		{"# ?/?", 1.5, "1.5"},
		{`[>100]0"a";0"b"`, 5.5, "5.5"},
		{"yyyy-mm-dd hh:mm:ss", 46089.5625, "2026-03-08 13:30:00"},
		{`[$-804]yyyy"年"m"月"d"日" aaaa;@`, 46089, "2026年3月8日 星期日"},
		{"d-mmm-yy h:mm AM/PM", 46089.5625, "8-Mar-26 1:30 PM"},
		{"上午/下午h时mm分", 0.5625, "下午1时30分"},
		{"[h]:mm", 1.5, "36:00"},
		{"mm:ss.0", 61.25 / 86400, "01:01.3"},
		{"yyyy-mm-dd", 1, "1900-01-01"},
	}
	for _, tt := range tests {
		if got := parseFormat(tt.code).show(tt.value, false); got != tt.want {
			t.Errorf("%v as %s = %q, want %q", tt.value, tt.code, got, tt.want)
		}
	}
	if got := parseFormat("yyyy-mm-dd").show(1, true); got != "1904-01-02" {
		t.Errorf("day 1 of a 1904 workbook = %s", got)
	}
}

func FuzzNumberFormat(f *testing.F) {
	f.Add(`[$¥-804]#,##0.00;[h]:mm:ss.0 aaaa;0.0E+0%`, 1.5)
	f.Fuzz(func(t *testing.T, code string, value float64) {
		if got := parseFormat(code).show(value, false); len(got) > 400*(len(code)+1) {
			t.Errorf("%v as %q is %d bytes", value, code, len(got))
		}
	})
}
