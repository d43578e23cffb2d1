// Package linefile appends lines to a file that a crash may have left torn.
package linefile

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"kalo/internal/atomicfile"
)

var newline = []byte{'\n'}

// Append adds lines to a file that ends in a newline, and syncs it.
func Append(path string, lines [][]byte) error { return write(path, join(lines)) }

// AppendMissing adds the lines that the file does not hold yet, and syncs it.
// If the file ends in the first part of those lines, they are completed. Any
// other torn tail is closed, so that it cannot spoil the line after it.
func AppendMissing(path string, lines [][]byte) error {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	whole := content[:bytes.LastIndexByte(content, '\n')+1]
	torn := content[len(whole):]

	missing := join(slices.DeleteFunc(slices.Clone(lines), func(line []byte) bool {
		return bytes.Contains(whole, slices.Concat(line, newline))
	}))
	rest, completes := bytes.CutPrefix(missing, torn)
	if !completes {
		rest = slices.Concat(newline, missing)
	}
	if err := write(path, rest); err != nil {
		return err
	}
	// The file may be new, and its folder too.
	dir := filepath.Dir(path)
	return errors.Join(atomicfile.SyncDir(dir), atomicfile.SyncDir(filepath.Dir(dir)))
}

func join(lines [][]byte) (data []byte) {
	for _, line := range lines {
		data = append(append(data, line...), '\n')
	}
	return data
}

func write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if _, err = f.Write(data); err == nil {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}
