package macro

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"kalo/internal/atomicfile"
	"kalo/internal/fault"
	"kalo/internal/jsonfile"
)

// maxHistory holds more than a century of days.
const maxHistory = 64 << 20

// History is the path of daily.jsonl, which has a line for each trading day.
type History string

// Book is the history as it was read.
type Book struct {
	Days []*Day // from the oldest; of two lines with one date, the later counts
	// Skipped numbers the lines that cannot be read. Saving leaves them as they are.
	Skipped []int

	lines  []string
	byDate map[string]*Day
}

// Read returns the history. A missing file is an empty one.
func (h History) Read() (*Book, error) {
	if info, err := os.Stat(string(h)); err == nil && info.Size() > maxHistory {
		return nil, fault.TooLarge.Errorf("%s is larger than the limit of %d MB; move its oldest lines elsewhere", h, maxHistory>>20)
	}
	data, err := os.ReadFile(string(h))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return nil, fault.Invalid.Errorf("%s is saved as UTF-16; save it as UTF-8", h)
	}
	return parseBook(string(data)), nil
}

func parseBook(text string) *Book {
	book := &Book{byDate: map[string]*Day{}}
	for line := range strings.Lines(withNewlines(strings.TrimPrefix(text, "\uFEFF"))) {
		line = strings.TrimSuffix(line, "\n")
		if day, ok := parseDay(line); ok {
			day.line, book.byDate[day.Date] = len(book.lines), day
		} else if strings.TrimSpace(line) != "" {
			book.Skipped = append(book.Skipped, len(book.lines)+1)
		}
		book.lines = append(book.lines, line)
	}
	book.sort()
	return book
}

// withNewlines ends each line as Unix does.
func withNewlines(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

func (b *Book) sort() {
	b.Days = slices.SortedFunc(maps.Values(b.byDate), func(x, y *Day) int { return strings.Compare(x.Date, y.Date) })
}

// Observed returns the last n trading days that have any value, or all of them if n is zero.
func (b *Book) Observed(n int) []*Day {
	days := slices.DeleteFunc(slices.Clone(b.Days), func(d *Day) bool { return d.closed || len(d.Values) == 0 })
	if n > 0 && len(days) > n {
		return days[len(days)-n:]
	}
	return days
}

// seriesOf returns one key's values, less the missing ones, and their dates.
func seriesOf(days []*Day, key string) (values []float64, dates []string) {
	for _, d := range days {
		if x, ok := d.Values[key]; ok {
			values, dates = append(values, x), append(dates, d.Date)
		}
	}
	return values, dates
}

// day returns the day with a date, which is saved only if something is set in it.
func (b *Book) day(date string) *Day {
	if b.byDate[date] == nil {
		b.byDate[date] = &Day{Date: date, Values: map[string]float64{}, line: -1, text: `{"date":"` + date + `"}`}
	}
	return b.byDate[date]
}

// Update saves what change does to the history. Lines that it leaves alone stay as they are.
func (h History) Update(ctx context.Context, change func(*Book)) error {
	if err := os.MkdirAll(filepath.Dir(string(h)), 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(filepath.Dir(string(h)), ".daily.lock")) // a command may run beside another
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("wait for the turn to write %s: %w", h, err)
	}
	defer lock.Close()
	book, err := h.Read()
	if err != nil {
		return err
	}
	change(book)
	if text, changed := book.render(); changed {
		if len(text) > maxHistory {
			return fault.TooLarge.Errorf("nothing was saved, as %s would pass the limit of %d MB", h, maxHistory>>20)
		}
		return atomicfile.Write(string(h), []byte(text), 0o600)
	}
	return nil
}

// render puts each new day before the first line with a later date.
func (b *Book) render() (text string, changed bool) {
	b.sort()
	var added []*Day
	dateOf := map[int]string{}
	for _, d := range b.Days {
		changed, dateOf[d.line] = changed || d.fields != nil, d.Date
		switch {
		case d.fields == nil:
		case d.line < 0:
			added = append(added, d)
		default:
			b.lines[d.line] = jsonfile.Encode(d.fields)
		}
	}
	var out strings.Builder
	for i, line := range b.lines {
		for ; len(added) > 0 && added[0].Date < dateOf[i]; added = added[1:] {
			out.WriteString(jsonfile.Encode(added[0].fields) + "\n")
		}
		out.WriteString(line + "\n")
	}
	for _, d := range added {
		out.WriteString(jsonfile.Encode(d.fields) + "\n")
	}
	return out.String(), changed
}
