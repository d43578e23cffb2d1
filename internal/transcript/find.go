package transcript

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kalo/internal/stamp"
)

const (
	// maxFound bounds the answers that Find keeps: nobody asks again for a session that is gone.
	maxFound = 2048
	// maxDepth reaches <bucket>/subagent/<parent>, and ends any loop of links.
	maxDepth = 3
)

// Find returns the file of the session, or subagent, with this id.
func (l *Library) Find(id string) (file string, ok bool) {
	l.findMu.Lock()
	defer l.findMu.Unlock()
	if file, ok := l.found[id]; ok {
		if _, err := os.Stat(file); err == nil {
			return file, true
		}
		delete(l.found, id)
	}
	var best located
	l.root.walk(maxDepth, func(f *folder) {
		for _, s := range f.files {
			if s.id == id {
				best = better(best, located{s, f.path})
			}
		}
	})
	if best.name == "" {
		return "", false
	}
	if len(l.found) >= maxFound {
		clear(l.found)
	}
	l.found[id] = best.path()
	return best.path(), true
}

// folder remembers the names in a folder for as long as its time of change stands.
type folder struct {
	path    string
	changed time.Time // zero if the listing cannot be trusted
	files   []sessionFile
	folders []*folder
}

type sessionFile struct {
	name, id string
	named    bool // the id is in the name; otherwise it was read from the header
}

type located struct {
	sessionFile
	dir string
}

func (l located) path() string { return filepath.Join(l.dir, l.name) }

// better chooses between files with one id: an original wins over its renamed copy.
func better(first, second located) located {
	if first.name == "" || second.named && !first.named {
		return second
	}
	return first
}

// walk visits the folders that can be read.
func (f *folder) walk(depth int, visit func(*folder)) {
	if f.refresh() != nil {
		return
	}
	visit(f)
	if depth == 0 {
		return
	}
	for _, child := range f.folders {
		child.walk(depth-1, visit)
	}
}

func (f *folder) refresh() error {
	info, err := os.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		*f = folder{path: f.path}
		return nil
	}
	if err != nil || info.ModTime().Equal(f.changed) {
		return err
	}
	settled := stamp.Settled(info)
	entries, err := readDir(f.path)
	if err != nil {
		return err
	}
	known := make(map[string]*folder, len(f.folders))
	for _, child := range f.folders {
		known[child.path] = child
	}
	*f = folder{path: f.path}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case strings.HasPrefix(name, "."):
		case isTranscript(name) && !entry.IsDir():
			id, named := idInName(name)
			if !named {
				id = idOf(filepath.Join(f.path, name))
			}
			f.files = append(f.files, sessionFile{name, id, named})
		case entry.IsDir() || entry.Type() == fs.ModeSymlink:
			path := filepath.Join(f.path, name)
			f.folders = append(f.folders, cmp.Or(known[path], &folder{path: path}))
		}
	}
	slices.SortFunc(f.folders, func(a, b *folder) int { return cmp.Compare(a.path, b.path) })
	if settled {
		f.changed = info.ModTime()
	}
	return nil
}

// readDir is os.ReadDir without the sorting, which costs as much as the reading.
func readDir(path string) ([]fs.DirEntry, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.ReadDir(-1)
}

func isTranscript(name string) bool { return strings.EqualFold(filepath.Ext(name), extension) }

// idInName reads the id from a name such as 2026-09-14T01-30-00-000Z_<id>.jsonl.
// The "subagent-N" that older homes have in its place is a number, not an id.
func idInName(name string) (id string, ok bool) {
	stamp, id, _ := strings.Cut(name[:len(name)-len(extension)], "_")
	return id, len(stamp) == len(timeLayout) && isID(id) && !strings.HasPrefix(id, "subagent-")
}

func isID(id string) bool {
	return id != "" && !strings.ContainsFunc(id, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '.' && r != '_' && r != '-'
	})
}

// idOf returns a session's id: from the file's name, else its header, else whatever the name offers.
func idOf(file string) string {
	name := filepath.Base(file)
	id, ok := idInName(name)
	if ok {
		return id
	}
	var header Header
	_ = scan(file, func(line []byte) bool { // an unreadable file still has its name
		r, ok := decode(line)
		if ok && r.Type == typeHeader {
			header = r.header()
		}
		return !ok
	})
	return cmp.Or(header.ID, id, name[:len(name)-len(extension)])
}

// scan passes visit the trimmed lines of a file, until it returns false.
func scan(file string, visit func(line []byte) bool) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	return eachLine(f, func(line []byte) bool { return visit(trim(line)) })
}
