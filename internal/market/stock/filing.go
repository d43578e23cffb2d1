package stock

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"kalo/internal/atomicfile"
	"kalo/internal/documents"
	"kalo/internal/fault"
	"kalo/internal/market/source"
)

const fileHost = "https://static.cninfo.com.cn/"

var (
	markup      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`</?[a-zA-Z][^>]*>`) })
	yearInTitle = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|\D)(20\d\d)(?:\D|$)`) })
	pageHeading = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^## Page (\d+)\n\n`) })
	pageMark    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^--- p\.\d+ ---\r?$`) })
)

// kind is a kind of periodic report.
type kind struct {
	name, category string
	aliases        []string
}

func kinds() []kind {
	return []kind{
		{"年报", "category_ndbg_szsh", []string{"annual", "年度报告", "q4"}},
		{"三季报", "category_sjdbg_szsh", []string{"q3"}},
		{"半年报", "category_bndbg_szsh", []string{"half", "h1", "q2", "interim", "semi", "中报"}},
		{"一季报", "category_yjdbg_szsh", []string{"q1"}},
	}
}

func kindOf(typed string) (kind, error) {
	for _, k := range kinds() {
		if squeeze(typed) == k.name || slices.Contains(k.aliases, squeeze(typed)) {
			return k, nil
		}
	}
	return kind{}, fault.Invalid.Errorf("%.40q is not a type of report; use annual, half, q1 or q3 (年报, 半年报, 一季报, 三季报)", typed)
}

// plain removes the tags that highlight a title.
func plain(text string) string { return html.UnescapeString(markup().ReplaceAllString(text, "")) }

// Filing is a published report.
type Filing struct {
	Title  string   `json:"title"`
	Type   string   `json:"type"`
	Year   int      `json:"year"`
	Date   string   `json:"date"` // of publication
	SizeKB *float64 `json:"size_kb"`
	URL    string   `json:"url"`
}

// isWhole tells the report itself from a summary, a correction or a translation.
func (f Filing) isWhole() bool {
	return !slices.ContainsFunc([]string{"摘要", "更正", "补充", "取消", "英文"}, func(word string) bool { return strings.Contains(f.Title, word) })
}

// Filings lists reports from the newest: of one type, or of all if that is empty; and of one year, or the latest if that is zero.
func (d Desk) Filings(ctx context.Context, code Code, typed string, year int) ([]Filing, error) {
	wanted := kinds()
	if typed != "" && squeeze(typed) != "all" {
		k, err := kindOf(typed)
		if err != nil {
			return nil, err
		}
		wanted = []kind{k}
	}
	filings := []Filing{}
	for _, k := range wanted {
		reply, err := d.read(ctx, "stock_announcements", code, source.Query{
			Subject: "-" + k.aliases[0], Vars: map[string]string{"category": k.category},
			More: func(rows []source.Row) bool { return year != 0 && rows[len(rows)-1].Time().Year() >= year },
		})
		if err != nil {
			return nil, err
		}
		for _, row := range reply.Rows {
			f := Filing{Title: plain(row.Text("title")), Type: k.name, Date: row.Date(), SizeKB: row.Number("size_kb"), URL: fileHost + row.Text("file")}
			if match := yearInTitle().FindStringSubmatch(f.Title); match != nil {
				f.Year, _ = strconv.Atoi(match[1]) // four digits
			}
			if year == 0 || f.Year == year {
				filings = append(filings, f)
			}
		}
	}
	slices.SortStableFunc(filings, func(a, b Filing) int { return strings.Compare(b.Date, a.Date) })
	return filings, nil
}

// FilingFiles is a report on disk.
type FilingFiles struct {
	Code       Code   `json:"code"`
	Type       string `json:"type"`
	Year       int    `json:"year"`
	Title      string `json:"title,omitempty"` // not known of a report that was found on disk
	PDF        string `json:"pdf"`
	Text       string `json:"txt"`
	Pages      int    `json:"pages"`
	Characters int    `json:"chars"`

	text string
}

// Get downloads a report and extracts its text, unless the files are there already.
// The default is the latest annual report.
func (d Desk) Get(ctx context.Context, code Code, typed string, year int) (FilingFiles, error) {
	k, err := kindOf(cmp.Or(typed, "annual"))
	if err != nil {
		return FilingFiles{}, err
	}
	files := d.filesOf(code, k, year)
	if !exists(files.Text) && !exists(files.PDF) {
		filing, err := d.choose(ctx, code, k, year)
		if err != nil {
			return FilingFiles{}, err
		}
		files = d.filesOf(code, k, filing.Year)
		if files.Title = filing.Title; !exists(files.PDF) {
			if err := d.download(ctx, filing, files.PDF); err != nil {
				return FilingFiles{}, err
			}
		}
	}
	if !exists(files.Text) {
		if err := extractText(ctx, files); err != nil {
			return FilingFiles{}, err
		}
	}
	text, err := os.ReadFile(files.Text)
	files.text = strings.TrimPrefix(string(text), "\uFEFF")
	files.Pages, files.Characters = len(files.pages()), utf8.RuneCountInString(files.text)
	return files, err
}

func (d Desk) filesOf(code Code, k kind, year int) FilingFiles {
	stem := filepath.Join(d.Dir, string(code), fmt.Sprintf("%s-%d-%s", code, year, k.name))
	return FilingFiles{Code: code, Type: k.name, Year: year, PDF: stem + ".pdf", Text: stem + ".txt"}
}

func exists(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0
}

// choose goes by the year that a report covers, since an old one may have been published again lately.
func (d Desk) choose(ctx context.Context, code Code, k kind, year int) (Filing, error) {
	filings, err := d.Filings(ctx, code, k.name, year)
	if err != nil {
		return Filing{}, err
	}
	if filings = slices.DeleteFunc(filings, func(f Filing) bool { return f.Year == 0 }); len(filings) == 0 {
		return Filing{}, fault.NotFound.Errorf("%s has no such %s; filing list %s shows its reports", code, k.name, code)
	}
	latest := slices.MaxFunc(filings, func(a, b Filing) int { return a.Year - b.Year })
	if i := slices.IndexFunc(filings, func(f Filing) bool { return f.Year == latest.Year && f.isWhole() }); i >= 0 {
		return filings[i], nil
	}
	return latest, nil
}

func (d Desk) download(ctx context.Context, f Filing, path string) error {
	data, err := d.Catalog.Download(ctx, f.URL, documents.MaxBytes)
	if err != nil {
		return fault.Unavailable.Errorf("%s was not downloaded: %w", f.Title, err)
	}
	if !bytes.Contains(data[:min(len(data), 1024)], []byte("%PDF-")) {
		return fault.Unavailable.Errorf("%s is not a PDF, so it was not saved; try again later", f.URL)
	}
	return atomicfile.Write(path, data, 0o600)
}

func extractText(ctx context.Context, files FilingFiles) error {
	data, err := os.ReadFile(files.PDF)
	if err != nil {
		return err
	}
	text, ok, err := documents.Extract(ctx, files.PDF, data)
	if err != nil {
		return fmt.Errorf("%w; delete it to download it again", err)
	} else if !ok {
		return fault.Invalid.Errorf("%s is not a PDF; delete it to download it again", files.PDF)
	}
	return atomicfile.Write(files.Text, []byte(pageHeading().ReplaceAllString(text, "--- p.$1 ---\n")), 0o600)
}
