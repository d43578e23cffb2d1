package macro

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/width"

	"kalo/internal/extract"
)

var (
	grouped      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`) })
	plainNumber  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?[\d.]+([eE][-+]?\d+)?$`) })
	decimalComma = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?[\d.]+,\d+([eE][-+]?\d+)?$`) })
	spaced       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?\d{1,3}(\p{Zs}\d{3})+([.,]\d+)?$`) })
	swapMarks    = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer(",", ".", ".", ",") })
)

var errTwoWays = errors.New("where the mark may be for decimals or thousands; write it as 1234 or 1,2340")

// notation is how a spreadsheet's country writes dates and numbers. Only a
// cell that reads one way settles it for the rest; nothing is guessed.
type notation struct {
	commaSplits  bool   // the cells, and so marks no decimals
	decimalComma bool   // is in use
	yearLast     string // the layout of such dates
}

func (n *notation) learnDate(cell string) {
	if _, certain := parseDate(cell); certain || n.yearLast != "" {
		return
	}
	if readings := yearLastReadings(cell); len(readings) == 1 {
		n.yearLast = readings[0]
	}
}

// parseDate reads the spellings of a date that leave no doubt: the year is first, or the month has a name.
func parseDate(text string) (date string, ok bool) {
	date, ok = dateIn(withoutTime(text), "2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2006年1月2日")
	if ok {
		return date, true
	}
	return dateIn(strings.TrimSpace(text), "2 Jan 2006", "2-Jan-2006", "Jan 2, 2006", "2 January 2006", "January 2, 2006")
}

func dateIn(text string, layouts ...string) (date string, ok bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t.Format(time.DateOnly), true
		}
	}
	return "", false
}

func withoutTime(text string) string {
	date, _, _ := strings.Cut(strings.Replace(strings.TrimSpace(text), "T", " ", 1), " ")
	return date
}

func yearLastReadings(cell string) (layouts []string) {
	return slices.DeleteFunc([]string{"1/2/2006", "2/1/2006", "2.1.2006", "1-2-2006", "2-1-2006"}, func(layout string) bool {
		_, err := time.Parse(layout, withoutTime(cell))
		return err != nil
	})
}

func (n *notation) date(cell string) (string, error) {
	if date, ok := parseDate(cell); ok {
		return date, nil
	}
	if date, ok := dateIn(withoutTime(cell), n.yearLast); ok && n.yearLast != "" {
		return date, nil
	}
	if len(yearLastReadings(cell)) > 1 {
		return "", fmt.Errorf("%.40q may have the day or the month first; format the column as yyyy-mm-dd", cell)
	}
	return "", fmt.Errorf("%.40q is not a date such as 2026-09-11", cell)
}

// bare drops spaces between thousands, and a percent sign, which adds nothing as yields are kept in percent.
// It narrows full-width digits, and gives an accountant's brackets as a minus.
func bare(cell string) string {
	cell = strings.TrimSpace(strings.Replace(strings.TrimSuffix(strings.TrimSpace(width.Narrow.String(cell)), "%"), "−", "-", 1))
	if strings.HasPrefix(cell, "(") && strings.HasSuffix(cell, ")") {
		cell = "-" + strings.TrimSuffix(cell[1:len(cell)-1], "%")
	}
	if spaced().MatchString(cell) {
		return strings.Join(strings.Fields(cell), "")
	}
	return cell
}

func (n *notation) learnNumber(cell string) {
	cell = bare(cell)
	n.decimalComma = n.decimalComma || !n.commaSplits && decimalComma().MatchString(cell) && !grouped().MatchString(cell)
}

func (n *notation) number(cell string) (float64, error) {
	cell = bare(cell)
	if swapped := swapMarks().Replace(cell); n.decimalComma && (strings.Contains(cell, ",") || grouped().MatchString(swapped)) {
		cell = swapped
	}
	if grouped().MatchString(cell) {
		if !n.commaSplits && strings.Count(cell, ",") == 1 && !strings.Contains(cell, ".") {
			return 0, errTwoWays
		}
		cell = strings.ReplaceAll(cell, ",", "")
	}
	if x, ok := extract.Number(cell); ok && plainNumber().MatchString(cell) {
		return x, nil
	}
	return 0, errors.New("which is not a number such as 1234.5")
}
