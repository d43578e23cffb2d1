package job

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"
)

// JobOutput is a page of a log. Its positions count bytes from the first that
// the job ever wrote, so they hold when the log loses its older half.
type JobOutput struct {
	Text  string `json:"text"`
	Start int64  `json:"start"`
	End   int64  `json:"end"`   // where the next page starts
	First int64  `json:"first"` // the oldest byte that is still kept
	Size  int64  `json:"size"`  // all that has been written
}

// page returns a job's record and up to limit bytes of its log, from offset.
// A negative offset counts back from the end.
func (f folder) page(id string, offset, limit int64) (r record, page JobOutput, err error) {
	r, err = during(f, func(t turn) (record, error) {
		r, err := t.current(id)
		if err == nil {
			page, err = t.readLog(r, offset, limit)
		}
		return r, err
	})
	return r, page, err
}

func (t turn) readLog(r record, offset, limit int64) (JobOutput, error) {
	first := r.LogDropped
	file, err := os.Open(t.path(r.ID, logFile))
	if errors.Is(err, fs.ErrNotExist) {
		return JobOutput{"", first, first, first, first}, nil
	} else if err != nil {
		return JobOutput{}, err
	}
	defer file.Close()
	if offset >= 0 {
		offset = max(0, offset-first)
	}
	text, start, size, err := readRange(file, offset, limit)

	// A page holds whole characters.
	for n := 1; n < utf8.UTFMax && len(text) > 0 && !utf8.RuneStart(text[0]); n++ {
		text, start = text[1:], start+1
	}
	if more := start+int64(len(text)) < size || !r.finished(); more {
		text = withoutPartialRune(text)
	}
	start += first
	return JobOutput{strings.ToValidUTF8(string(text), "\uFFFD"), start, start + int64(len(text)), first, first + size}, err
}

// readRange reads up to limit bytes from offset, which counts from the end if it is negative.
func readRange(file *os.File, offset, limit int64) (text []byte, start, size int64, err error) {
	if size, err = file.Seek(0, io.SeekEnd); err != nil {
		return nil, 0, 0, err
	}
	if offset < 0 {
		offset = max(0, size+offset)
	}
	start = min(offset, size)
	text, err = io.ReadAll(io.NewSectionReader(file, start, min(limit, size-start)))
	return text, start, size, err
}

func withoutPartialRune(text []byte) []byte {
	for i := len(text) - 1; i >= max(0, len(text)-utf8.UTFMax); i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			return text[:i]
		}
	}
	return text
}
