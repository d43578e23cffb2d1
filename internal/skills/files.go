package skills

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"kalo/internal/fault"
	"kalo/internal/stamp"
)

// The limits of one skill, on disk or in an archive.
const (
	maxFiles = 2000 // folders count
	maxBytes = 32 << 20
)

// file is one file of a skill. Its name is relative, with forward slashes.
type file struct {
	name       string
	data       []byte
	executable bool
	unread     string // why there is no data
}

// sighting is how a file or folder looked before it was read. info is nil for a dead link.
type sighting struct {
	path    string
	info    fs.FileInfo
	settled bool // info was old enough to rely on
}

func sight(path string) sighting {
	info, _ := os.Stat(path)
	return sighting{path, info, info == nil || stamp.Settled(info)}
}

func (s sighting) outdated() bool {
	now, _ := os.Stat(s.path)
	return !s.settled || !stamp.Same(now, s.info) || now != nil && changedAt(now) != changedAt(s.info)
}

func errTooLarge() error {
	return fault.TooLarge.Errorf("a skill may hold at most %d files and %d MB", maxFiles, maxBytes>>20)
}

// isLitter reports whether a name is one that systems and programs leave in folders.
func isLitter(name string) bool {
	return strings.HasPrefix(name, "._") ||
		slices.Contains([]string{"__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".git", "__pycache__"}, strings.ToLower(name))
}

func isMain(f file) bool { return strings.EqualFold(f.name, mainFile) }

// isHidden files are never offered to the model. People keep a skill's keys in its .env, and a script its state in .cache/.
func isHidden(f file) bool { return strings.Contains("/"+f.name, "/.") }

// readFolder reads the skill in root, which is at dir. It follows no link out of it.
func readFolder(root *os.Root, dir string) (files []file, seen []sighting, err error) {
	var size int64
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if name != "." && isLitter(entry.Name()) {
			return skip(entry)
		}
		seen = append(seen, sight(filepath.Join(dir, name)))
		switch info, err := root.Stat(name); {
		case name != "." && slices.Contains([]string{"node_modules", ".venv"}, path.Base(name)):
			files = append(files, file{name: name, unread: "holds installed packages, which are not checked"})
			return skip(entry)
		case entry.IsDir():
		case err != nil || !info.Mode().IsRegular():
			files = append(files, file{name: name, unread: "is not a plain file inside the skill"})
		default:
			size += info.Size()
			files = append(files, file{name: name, executable: info.Mode()&0o100 != 0})
		}
		if len(seen) > maxFiles || size > maxBytes {
			return errTooLarge()
		}
		return nil
	})
	if err != nil {
		return nil, seen, err
	}
	for i, f := range files {
		if f.unread == "" {
			if files[i].data, err = readFile(root.FS(), f.name); err != nil {
				files[i].unread = "cannot be read"
			}
		}
	}
	return files, seen, nil
}

func skip(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}

// readFile reads a file that may have grown since it was measured.
func readFile(fsys fs.FS, name string) ([]byte, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return readAtMost(f, maxBytes)
}

func readAtMost(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(data) > limit {
		return nil, errTooLarge()
	}
	return data, err
}

// mainOf returns the SKILL.md among files.
func mainOf(files []file) (file, error) {
	i := slices.IndexFunc(files, isMain)
	switch {
	case i < 0:
		return file{}, errors.New("there is no " + mainFile + " directly in it; if it holds several skills, move each up a level")
	case files[i].unread != "":
		return file{}, fmt.Errorf("%s %s", files[i].name, files[i].unread)
	default:
		return files[i], nil
	}
}

func hashOf(files []file) string {
	sum := sha256.New()
	for _, f := range files {
		fmt.Fprintf(sum, "%q %q %d\n", f.name, f.unread, len(f.data))
		sum.Write(f.data)
	}
	return hex.EncodeToString(sum.Sum(nil))
}
