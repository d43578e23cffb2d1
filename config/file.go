package config

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/agnivade/levenshtein"

	"kalo/internal/fault"
	"kalo/internal/jsonfile"
	"kalo/internal/stamp"
)

const maxWarnings = 20 // for one file

// file is the parsed content of a file that people edit. A missing file reads as an empty one.
type file[T any] struct {
	path  string
	parse func(text []byte) (T, error)

	value T     // from the last reading that succeeded
	good  bool  // whether one has
	err   error // from the last reading

	current bool // whether seen says anything
	seen    fs.FileInfo
}

// refresh reads the file if it has changed, and reports whether it did.
func (f *file[T]) refresh() bool {
	// Most of these files are missing and few are links, so one call is usually enough.
	info, err := os.Lstat(f.path) // reading explains a failure
	if err == nil && !info.Mode().IsRegular() {
		if target, err := os.Stat(f.path); err == nil {
			info = target
		}
	}
	if f.current && stamp.Same(f.seen, info) {
		return false
	}
	_, err = f.read()
	_, unreadable := errors.AsType[syscall.Errno](err) // which may pass, as when descriptors run out
	f.seen, f.current = info, !unreadable
	return true
}

// read reads the file now, and returns its text if it is sound.
func (f *file[T]) read() ([]byte, error) {
	f.current = false
	text, err := jsonfile.Read(f.path)
	var value T
	if err == nil {
		value, err = f.parse(text)
	}
	if err != nil {
		f.err = fault.Invalid.Errorf("%s: %w", f.path, err)
		return nil, f.err
	}
	f.value, f.good, f.err = value, true, nil
	return text, nil
}

// unusable returns the file's error, unless an earlier reading can stand in.
func (f *file[T]) unusable() error {
	if f.good {
		return nil
	}
	return f.err
}

// nearest returns the known word that is the fewest edits from word, and how many that is.
func nearest(word string, known []string) (best string, distance int) {
	for _, candidate := range known {
		d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate))
		if best == "" || d < distance {
			best, distance = candidate, d
		}
	}
	return best, distance
}
