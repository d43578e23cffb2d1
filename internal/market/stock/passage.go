package stock

import (
	"strings"
	"unicode/utf8"

	"kalo/internal/fault"
)

const (
	maxPassages  = 12
	passageReach = 150 // characters on each side of a match
)

// FilingPassage is some text of a report.
type FilingPassage struct {
	Page int    `json:"page"`
	Text string `json:"text"`
}

// FilingExcerpt is what was asked of a report's text.
type FilingExcerpt struct {
	Report   FilingFiles     `json:"report"`
	Passages []FilingPassage `json:"passages"`
	// MorePages also match, and were left out for length.
	MorePages []int `json:"more_pages,omitempty"`
}

func (f FilingFiles) pages() []string { return pageMark().Split(f.text, -1)[1:] }

// Page returns one page, counted from 1.
func (f FilingFiles) Page(number int) (FilingExcerpt, error) {
	if number < 1 || number > f.Pages {
		return FilingExcerpt{}, fault.Invalid.Errorf("give --find with a word, or --page from 1 to %d", f.Pages)
	}
	return FilingExcerpt{Report: f, Passages: []FilingPassage{{number, strings.TrimSpace(f.pages()[number-1])}}}, nil
}

// Find returns the first passage of each page that holds a phrase, even one that a line's end has cut in two.
func (f FilingFiles) Find(phrase string) FilingExcerpt {
	excerpt, phrase := FilingExcerpt{Report: f, Passages: []FilingPassage{}}, squeeze(phrase)
	for i, page := range f.pages() {
		folded := squeeze(page)
		at := strings.Index(folded, phrase)
		switch {
		case at < 0:
		case len(excerpt.Passages) == maxPassages:
			excerpt.MorePages = append(excerpt.MorePages, i+1)
		default:
			excerpt.Passages = append(excerpt.Passages, FilingPassage{i + 1, around(page, utf8.RuneCountInString(folded[:at]))})
		}
	}
	return excerpt
}

// around returns the text near the nth character that is not white space.
func around(page string, n int) string {
	text := []rune(strings.Join(strings.Fields(page), " "))
	at := 0
	for ; at < len(text) && n > 0; at++ {
		if text[at] != ' ' {
			n--
		}
	}
	return string(text[max(0, at-passageReach):min(len(text), at+passageReach)])
}
