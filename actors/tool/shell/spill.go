package shell

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kalo/internal/clip"
)

const (
	maxSpill    = 64 << 20  // one file
	maxSpillDir = 256 << 20 // all the earlier ones
	maxSpillAge = 7 * 24 * time.Hour

	spillPrefix = "output-"
)

// spill keeps a long stream in a file, made at the first write. A failure
// here does not stop the command; the result tells of it.
type spill struct {
	dir string

	file   *os.File
	size   int
	capped bool
	err    error
}

func (s *spill) write(text string) {
	if s.file == nil && s.err == nil {
		s.file, s.err = createSpill(s.dir)
	}
	if s.err != nil || s.capped {
		return
	}
	if room := maxSpill - s.size; len(text) > room {
		text, s.capped = clip.Head(text, room), true
	}
	s.size += len(text)
	_, s.err = s.file.WriteString(text)
}

// finish closes the file and says how to get at what was cut.
func (s *spill) finish() string {
	if s.file != nil {
		s.err = errors.Join(s.err, s.file.Close())
	}
	switch {
	case s.err != nil:
		return fmt.Sprintf("they could not be saved (%v), so narrow the command or send its output to a file", s.err)
	case s.capped:
		return fmt.Sprintf("use grep or sed on the first %d MiB, in %s", maxSpill>>20, s.file.Name())
	}
	return "use grep or sed on the whole output, in " + s.file.Name()
}

func createSpill(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	prune(dir)
	return os.CreateTemp(dir, spillPrefix+time.Now().UTC().Format("20060102-150405")+"-*.txt")
}

// prune removes the spills that are too old, or oldest when there is too much.
func prune(dir string) {
	entries, _ := os.ReadDir(dir) // sorted by name, and so by age
	var total int64
	for _, entry := range slices.Backward(entries) {
		info, err := entry.Info()
		if err != nil || !strings.HasPrefix(entry.Name(), spillPrefix) {
			continue
		}
		if total += info.Size(); total > maxSpillDir || time.Since(info.ModTime()) > maxSpillAge {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // the next prune tries again
		}
	}
}
