package notes

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"kalo/internal/fault"
	"kalo/internal/watch"
)

// scanner keeps a catalog in line with the files. It follows no symbolic link.
type scanner struct {
	root    string // with links resolved
	watcher *watch.Tree
	files   map[string]*entry
	folders map[string]bool
	skipped map[string]string // why, by path
	scratch scratch
	yield   *sync.RWMutex // is read-locked for each file, so that a search can have the cores
	catalog *catalog
}

// refresh returns the catalog of the files as they are now.
func (s *scanner) refresh(dir string) (*catalog, error) {
	root, err := realRoot(dir)
	if err != nil {
		return nil, err
	}
	touched, ok := s.watcher.Drain()
	var names []string
	if ok = ok && root == s.root; ok {
		names, ok = s.filesAmong(touched)
	}
	changed := s.catalog == nil
	if !ok {
		skipped := s.skipped
		s.root, s.watcher = root, s.watcher.Renew(root)
		s.folders, s.skipped = map[string]bool{}, map[string]string{}
		if names = s.walk("", nil); len(names) > maxFiles {
			return nil, errCrowded(dir)
		}
		changed = s.forgetAllBut(names) || changed || !maps.Equal(skipped, s.skipped)
	}
	entries, fit := s.readAll(names, ok)
	for i, e := range entries {
		old := s.files[names[i]]
		if e == nil {
			delete(s.files, names[i])
		} else {
			s.files[names[i]] = e
		}
		changed = changed || !alike(old, e)
	}
	if changed {
		s.catalog = newCatalog(root, s.files, slices.Sorted(maps.Values(s.skipped)))
	}
	if !fit || s.catalog.bytes > maxLibraryBytes || len(s.files) > maxFiles {
		return nil, errCrowded(dir)
	}
	return s.catalog, nil
}

func realRoot(dir string) (string, error) {
	root, err := filepath.EvalSymlinks(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return dir, nil
	}
	return root, err
}

func errCrowded(dir string) error {
	return fault.TooLarge.Errorf("%s holds more than %d files or %d MB of notes; move some to a folder whose name starts with a dot", dir, maxFiles, maxLibraryBytes>>20)
}

func alike(a, b *entry) bool {
	return a == b || a != nil && b != nil && a.hash == b.hash && a.Modified.Equal(b.Modified) && a.Problem == b.Problem
}

// filesAmong picks the catalog's files. A change to a folder or a link needs a walk instead.
func (s *scanner) filesAmong(touched map[string]bool) (names []string, enough bool) {
	for absolute := range touched {
		name := filepath.ToSlash(strings.TrimPrefix(absolute, s.root+string(filepath.Separator)))
		if isHidden(name) {
			continue
		}
		if info, err := os.Lstat(absolute); s.folders[name] || s.skipped[name] != "" || err == nil && !info.Mode().IsRegular() {
			return nil, false
		}
		if kindOf(name) != otherFile {
			names = append(names, name)
		}
	}
	return names, true
}

// walk adds the files under a folder to names, and stops soon after there are too many.
func (s *scanner) walk(dir string, names []string) []string {
	absolute := filepath.Join(s.root, dir)
	s.folders[dir] = true
	s.watcher.Add(absolute)
	entries, err := listUnsorted(absolute)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.skipped[dir] = fmt.Sprintf("%s cannot be read: %v", absolute, cause(err))
	}
	prefix := strings.TrimPrefix(dir+"/", "/")
	for _, e := range entries {
		switch name := prefix + e.Name(); {
		case len(names) > maxFiles, isHidden(e.Name()):
		case e.IsDir():
			names = s.walk(name, names)
		case e.Type() == fs.ModeSymlink:
			s.skipped[name] = name + " is a symbolic link, which is not followed; move the files here instead"
		case e.Type().IsRegular() && kindOf(name) != otherFile:
			names = append(names, name)
		}
	}
	return names
}

func listUnsorted(dir string) ([]fs.DirEntry, error) {
	f, err := os.OpenFile(dir, openFlags, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.ReadDir(-1)
}

func (s *scanner) forgetAllBut(names []string) (forgot bool) {
	kept := make(map[string]*entry, len(names))
	for _, name := range names {
		if e := s.files[name]; e != nil {
			kept[name] = e
		}
	}
	forgot, s.files = len(kept) < len(s.files), kept
	return forgot
}

// readAll returns the entry of each name, or nil for one that is gone. Unless
// it is known to be touched, a file is read only if its size or time says so.
func (s *scanner) readAll(names []string, touched bool) (entries []*entry, fit bool) {
	entries = make([]*entry, len(names))
	var total atomic.Int64
	inParallel(len(names), func(share iter.Seq[int]) {
		r, pending := reader{root: s.root}, batch{scratch: &s.scratch}
		for i := range share {
			s.yield.RLock()
			if old := s.files[names[i]]; !touched && old.isCurrent(s.root) {
				entries[i] = old
			} else if total.Load() <= maxLibraryBytes {
				if entries[i] = r.read(names[i]); entries[i] != nil {
					pending.add(entries[i], r.folded)
				}
			}
			if s.yield.RUnlock(); entries[i] != nil {
				total.Add(int64(entries[i].length))
			}
		}
	})
	return entries, total.Load() <= maxLibraryBytes
}

func (e *entry) isCurrent(root string) bool {
	if e == nil || e.readSoon {
		return false
	}
	info, err := os.Lstat(filepath.Join(root, e.Path))
	return err == nil && info.Size() == e.size && info.ModTime().Equal(e.Modified)
}
