package program

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Copy makes in to a copy of the program in from, which shares nothing with it.
func Copy(from, to string) error {
	m, err := list(from)
	if err != nil {
		return err
	}
	return m.Copy(from, to)
}

// Copy copies these entries of from, and no others. It replaces no file.
func (m Manifest) Copy(from, to string) error {
	return m.build(to, func(name string, entry Entry, target string) error {
		return copyFile(filepath.Join(from, name), target, entry.Mode, false)
	})
}

// build makes the folders and links, and has each file made.
func (m Manifest) build(dir string, makeFile func(name string, entry Entry, target string) error) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	whole := Manifest{}
	whole.Add(m)
	for _, name := range whole.Paths() {
		var err error
		switch entry, target := whole[name], filepath.Join(dir, name); entry.Mode {
		case fs.ModeDir:
			err = makeFolder(target)
		case fs.ModeSymlink:
			err = os.Symlink(entry.Content, target)
		default:
			err = makeFile(name, entry, target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// makeFolder accepts a folder that is there, but not a link to one.
func makeFolder(dir string) error {
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		return nil
	}
	return os.Mkdir(dir, 0o755)
}

func copyFile(from, to string, mode fs.FileMode, sync bool) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = io.Copy(target, source); err == nil && sync {
		err = target.Sync()
	}
	return errors.Join(err, target.Close())
}

// replaceFile is copyFile for a file that must be whole or absent after a crash.
func replaceFile(from, to string, mode fs.FileMode) error {
	draft := filepath.Join(filepath.Dir(to), ".kalo-"+rand.Text()+".tmp")
	err := copyFile(from, draft, mode, true)
	if err == nil {
		err = os.Rename(draft, to)
	}
	if err != nil {
		_ = os.Remove(draft) // it may not have been made
	}
	return err
}

// Remove deletes a folder, even one in which a program has left folders read-only.
func Remove(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what remains
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// Store is a folder that holds each distinct file once, read-only.
type Store string

func (s Store) path(entry Entry) string {
	if entry.Mode&0o100 != 0 {
		return filepath.Join(string(s), entry.Content+"x")
	}
	return filepath.Join(string(s), entry.Content)
}

// Has reports whether the store holds a file.
func (s Store) Has(entry Entry) bool {
	if !entry.Mode.IsRegular() || entry.Content == "" {
		return false
	}
	_, err := os.Lstat(s.path(entry))
	return err == nil
}

// Keep copies in the files of dir that are new to the store.
func (s Store) Keep(dir string, m Manifest) error {
	if err := os.MkdirAll(string(s), 0o755); err != nil {
		return err
	}
	for name, entry := range m {
		if entry.Mode.IsRegular() && !s.Has(entry) {
			if err := replaceFile(filepath.Join(dir, name), s.path(entry), entry.Mode&^0o222); err != nil {
				return err
			}
		}
	}
	return nil
}

// Link lays out a kept program in dir, as hard links where the disk allows.
// Nothing may be run or edited there: Copy it first.
func (s Store) Link(m Manifest, dir string) error {
	children, _ := os.ReadDir(dir) // left by an attempt that was cut short
	for _, child := range children {
		if !ignored(child.Name()) {
			if err := Remove(filepath.Join(dir, child.Name())); err != nil {
				return err
			}
		}
	}
	return m.build(dir, func(_ string, entry Entry, target string) error {
		if os.Link(s.path(entry), target) == nil {
			return nil
		}
		return copyFile(s.path(entry), target, entry.Mode&^0o222, true)
	})
}
