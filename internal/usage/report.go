package usage

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"kalo/internal/fault"
)

// MaxDays is the length of the longest report.
const MaxDays = 366

// Statement is what was spent over some days.
type Statement struct {
	Days   []string `json:"days"` // each of them, oldest first, as 2006-01-02
	Shares []Share  `json:"shares"`
	Total  Spent    `json:"total"`
	// Unreadable counts the lines that were left out as damaged.
	Unreadable int `json:"unreadable"`
}

// Share is what one source spent on one model in one day.
type Share struct {
	Day    string `json:"day"`
	Model  string `json:"model"`
	Source string `json:"source"`
	Spent
}

// Statement adds up so many days, ending with the one that holds the given time in its zone.
// sourceOf says which source a record counts towards.
func (l *Ledger) Statement(last time.Time, days int, sourceOf func(Record) string) (Statement, error) {
	if days < 1 || days > MaxDays {
		return Statement{}, fault.Invalid.Errorf("a report covers 1 to %d days", MaxDays)
	}
	s := Statement{Shares: []Share{}}
	year, month, date := last.Date()
	for back := days - 1; back >= 0; back-- {
		day := time.Date(year, month, date-back, 0, 0, 0, 0, time.UTC) // where no clock change skips a midnight
		lines, err := os.ReadFile(filepath.Join(l.Home, File(day)))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return Statement{}, fmt.Errorf("read the ledger: %w", err)
		}
		s.add(day.Format(time.DateOnly), lines, sourceOf)
	}
	return s, nil
}

func (s *Statement) add(day string, lines []byte, sourceOf func(Record) string) {
	shares := map[[2]string]Share{}
	for line := range bytes.Lines(lines) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		r, ok := parseLine(line)
		if !ok {
			s.Unreadable++
			continue
		}
		r.Source = sourceOf(r)
		key := [2]string{r.Model, r.Source}
		share := Share{day, r.Model, r.Source, shares[key].Spent}
		share.Add(r.Spent)
		shares[key] = share
		s.Total.Add(r.Spent)
	}
	s.Days = append(s.Days, day)
	s.Shares = append(s.Shares, slices.SortedFunc(maps.Values(shares), func(a, b Share) int {
		return cmp.Or(cmp.Compare(a.Model, b.Model), cmp.Compare(a.Source, b.Source))
	})...)
}
