package notes

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"kalo/internal/fspath"
)

// Oversee stands between a tool of the agent's and any file, named by its real
// path. One in the library is copied to the trash, and a note is marked as Kalo's.
func (l *Library) Oversee(absolute string, data []byte, save func([]byte) error) error {
	name, inside := l.relative(absolute)
	if !inside {
		return save(data)
	}
	if top, _, _ := strings.Cut(name, "/"); strings.EqualFold(top, trashDir) {
		return fmt.Errorf("%s is in the trash of the notes, which only the user changes", name)
	}
	if kindOf(name) == noteFile {
		if !utf8.Valid(data) {
			return errNotUTF8(name)
		}
		if data = []byte(Kalo.sign(name, string(data))); len(data) > MaxNoteBytes {
			return errTooLarge(name)
		}
	}
	return l.change(func(d disk) error {
		old, err := d.load(name)
		if err != nil {
			return err
		}
		return l.overwrite(d, old, data, func(data []byte) error {
			if err := d.stillHolds(old); err != nil {
				return err
			}
			return save(data)
		})
	})
}

// relative returns the library's name for a path that has no links in it.
func (l *Library) relative(absolute string) (name string, inside bool) {
	dir := fspath.Real(l.dir) + string(filepath.Separator)
	if len(absolute) <= len(dir) || absolute[:len(dir)] != dir && !isSecondName(absolute[:len(dir)], dir) {
		return "", false
	}
	return filepath.ToSlash(absolute[len(dir):]), true
}
