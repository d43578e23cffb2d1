package notes

import (
	"cmp"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"kalo/internal/fold"
	"kalo/internal/frontmatter"
)

const (
	snippetRunes = 120
	maxTitle     = 200
)

// NoteInfo is what a list shows of a note.
type NoteInfo struct {
	Path       string    `json:"path"`
	Title      string    `json:"title"`
	Domain     string    `json:"domain"` // empty for a note at the top that names none
	Tags       []string  `json:"tags"`
	Aliases    []string  `json:"aliases,omitempty"`
	Date       string    `json:"date,omitempty"`
	Status     string    `json:"status,omitempty"`
	By         string    `json:"by,omitempty"`
	Unreviewed bool      `json:"unreviewed,omitempty"`
	Snippet    string    `json:"snippet"`
	Modified   time.Time `json:"modified,omitzero"`
	Problem    string    `json:"problem,omitempty"`
}

// entry is a file of the catalog. It never changes once it is in there.
type entry struct {
	NoteInfo
	kind     kind
	size     int64
	hash     uint64
	day      string // by which it sorts
	readSoon bool   // after its last change, so that another could have left the same time

	// Folded, for searches and links.
	title, name, tags string
	aliases           []string
	links             []link

	length  int      // of the folded text
	scratch *os.File // holds that text; if nil, the note itself is read
	offset  int64
}

// decode returns the text of a file, and whether the file is just that text in UTF-8.
func decode(data []byte) (text []byte, exact bool) {
	if utf8.Valid(data) {
		return data, true
	}
	text, _, _ = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data) // it replaces what it cannot read
	return text, false
}

func describe(name, text string) NoteInfo {
	e := entry{NoteInfo: NoteInfo{Path: name}}
	e.fill(text)
	return e.NoteInfo
}

// describeDocument leaves out the snippet. It copies all that it takes, so that the text can be let go.
func describeDocument(name string, doc frontmatter.Document) NoteInfo {
	field := func(key string) string { return Excerpt(doc.Get(key), maxTitle) }
	info := NoteInfo{
		Path: name, Title: cmp.Or(field("title"), stem(name)), Domain: field("domain"), Tags: tagsOf(doc),
		Date: field("date"), Status: strings.ToLower(field("status")), By: strings.ToLower(field("_by")),
		Unreviewed: isFalse(doc.Get("_reviewed")),
	}
	if top, _, nested := strings.Cut(name, "/"); nested {
		info.Domain = top
	}
	return info
}

// snippetOf returns the first line that says something: no heading, comment, embed or callout's type.
func snippetOf(body string) string {
	hidden := false
	for line := range strings.Lines(frontmatter.WithLineFeeds(body)) {
		var shown strings.Builder
		for more := true; more; {
			var part string
			if part, line, more = strings.Cut(line, "%%"); !hidden {
				shown.WriteString(part)
			}
			hidden = hidden != more
		}
		line = strings.TrimSpace(strings.TrimLeft(shown.String(), "> \t"))
		if _, title, ok := strings.Cut(line, "]"); ok && strings.HasPrefix(line, "[!") {
			line = strings.TrimLeft(title, "+- ")
		}
		if line != "" && line[0] != '#' && !strings.HasPrefix(line, "<!--") && !strings.HasPrefix(line, "![") {
			return Excerpt(line, snippetRunes)
		}
	}
	return ""
}

func isFalse(value string) bool {
	return strings.EqualFold(value, "false") || strings.EqualFold(value, "no")
}

// fill takes from a note's text all but its links and its folded form.
func (e *entry) fill(text string) {
	doc, modified := frontmatter.Parse(text), e.Modified
	e.fillForRanking(doc)
	e.Modified, e.Snippet = modified, snippetOf(doc.Body)
	if e.day == "" {
		e.day = modified.Format(time.DateOnly)
	}
	e.aliases = nil
	for _, alias := range doc.List("aliases") {
		e.Aliases = append(e.Aliases, Excerpt(alias, maxTitle))
		e.aliases = append(e.aliases, fold.String(alias))
	}
}

// fillForRanking leaves the day empty for a note with no date, which counts from its last change.
func (e *entry) fillForRanking(doc frontmatter.Document) {
	e.NoteInfo = describeDocument(e.Path, doc)
	e.day = dayOf(e.Date)
	e.title, e.name, e.tags = fold.String(e.Title), fold.String(stem(e.Path)), fold.String(strings.Join(e.Tags, "\n"))
}

// dayOf spells a date so that it sorts.
func dayOf(date string) string {
	if _, err := time.Parse(time.DateOnly, date); err == nil {
		return date // as nearly all are, and much quicker
	}
	parts := strings.FieldsFunc(fold.String(date), func(r rune) bool { return r < '0' || r > '9' })
	if len(parts) >= 3 {
		if day, err := time.Parse("2006 1 2", strings.Join(parts[:3], " ")); err == nil {
			return day.Format(time.DateOnly)
		}
	}
	return ""
}

// newerFirst is the order of lists.
func newerFirst(a, b *entry) int {
	if a.day != b.day {
		return strings.Compare(b.day, a.day)
	}
	return cmp.Or(strings.Compare(a.title, b.title), strings.Compare(a.Path, b.Path))
}
