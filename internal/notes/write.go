package notes

import (
	"bytes"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"kalo/internal/fault"
	"kalo/internal/frontmatter"
)

// Author says whose words a change is in.
type Author bool

// What Kalo writes waits for review. What the user writes is saved as it is.
const (
	User Author = false
	Kalo Author = true
)

// sign marks a note of Kalo's, whatever its text claims.
func (by Author) sign(name, text string) string {
	if by == User || kindOf(name) != noteFile {
		return text
	}
	return frontmatter.Set(frontmatter.Set(text, "_by", "kalo"), "_reviewed", "false")
}

// Update replaces the text of a file by what edit makes of it. Edit gets "" for
// a file that does not exist, and must not call the library. If it returns the
// text unchanged, nothing is written.
func (l *Library) Update(name string, by Author, edit func(text string) (string, error)) error {
	_, err := l.update(name, by, func(old file) (string, error) { return edit(string(old.data)) })
	return err
}

// Append adds a paragraph to the end of a note that exists.
func (l *Library) Append(name string, by Author, paragraph string) error {
	_, err := l.update(name, by, func(old file) (string, error) {
		if !old.exists {
			return "", errMissing(old.path)
		}
		text, added := string(old.data), "\n"+strings.TrimSpace(paragraph)+"\n"
		if strings.TrimRight(text, "\r\n") == text {
			added = "\n" + added
		}
		return text + frontmatter.EndedLike(text, added), nil
	})
	return err
}

func (l *Library) update(name string, by Author, edit func(file) (string, error)) (revision string, err error) {
	if name, err = CleanPath(name); err != nil {
		return "", err
	}
	err = l.change(func(d disk) error {
		revision, err = l.rewrite(d, name, by, edit)
		return err
	})
	return revision, err
}

func (l *Library) rewrite(d disk, name string, by Author, edit func(file) (string, error)) (revision string, err error) {
	old, err := d.load(name)
	if err != nil {
		return "", err
	}
	if !utf8.Valid(old.data) {
		return "", errNotUTF8(name)
	}
	text, err := edit(old)
	if err != nil || old.exists && text == string(old.data) {
		return old.revision(), err
	}
	data := []byte(by.sign(name, text))
	if len(data) > MaxNoteBytes {
		return "", errTooLarge(name)
	}
	return revisionOf(data), l.replace(d, old, data)
}

func errNotUTF8(name string) error {
	return fault.Invalid.Errorf("%s is not UTF-8 text, so Kalo does not change it; save it as UTF-8", name)
}

func errTooLarge(name string) error {
	return fault.TooLarge.Errorf("%s is over the limit of %d MB for a note; split it", name, MaxNoteBytes>>20)
}

// replace puts data in the place of old, which goes to the trash first.
func (l *Library) replace(d disk, old file, data []byte) error {
	switch {
	case old.exists && bytes.Equal(old.data, data):
		return nil
	case old.exists && old.perm&0o222 == 0:
		return fault.Invalid.Errorf("%s is read-only", old.path)
	}
	if _, err := d.Readlink(old.path); err == nil {
		return fault.Invalid.Errorf("%s is a symbolic link; edit the note that it leads to", old.path)
	}
	return l.overwrite(d, old, data, func(data []byte) error { return d.put(old, data) })
}

func (l *Library) overwrite(d disk, old file, data []byte, save func([]byte) error) error {
	if old.exists && !bytes.Equal(old.data, data) {
		if err := d.discard(old, l.now()); err != nil {
			return err
		}
		defer d.prune(old.path)
	}
	if err := save(data); err != nil {
		return err
	}
	l.wrote(!old.exists || indexLine(describe(old.path, string(old.data))) != indexLine(describe(old.path, string(data))))
	return nil
}

// Delete moves a note to the trash. With a revision, it does so only if that is still the note's.
func (l *Library) Delete(name, revision string) error {
	name, err := CleanPath(name)
	if err != nil {
		return err
	}
	return l.change(func(d disk) error {
		old, err := d.load(name)
		switch {
		case err != nil:
			return err
		case !old.exists:
			return errMissing(name)
		case revision != "" && revision != old.revision():
			return errChanged(name)
		}
		return l.remove(d, old)
	})
}

func (l *Library) remove(d disk, old file) error {
	if err := d.discard(old, l.now()); err != nil {
		return err
	}
	if err := d.stillHolds(old); err != nil {
		return err
	}
	if err := d.Remove(old.path); err != nil {
		return fmt.Errorf("cannot delete %s: %w", old.path, cause(err))
	}
	d.sync(path.Dir(old.path))
	l.wrote(true)
	return nil
}
