package transcript

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"
)

// Info describes a session in a list.
type Info struct {
	ID        string    `json:"id"`
	Title     string    `json:"title"`
	Workspace string    `json:"workspace"`
	File      string    `json:"file"`
	Updated   time.Time `json:"updated"`
}

// summary is what a file said when it had this size and time.
type summary struct {
	Info
	size int64
}

// List returns the sessions, newest first, without subagents.
// A file that cannot be read, or holds no whole line, is left out.
func (l *Library) List() ([]Info, error) {
	files, err := l.sessionFiles()
	if err != nil {
		return nil, fmt.Errorf("list the sessions: %w", err)
	}
	l.listMu.Lock()
	defer l.listMu.Unlock()
	infos := make([]Info, 0, len(files))
	summaries := make(map[string]summary, len(files))
	for id, located := range files {
		file := located.path()
		stat, err := os.Stat(file)
		if err != nil {
			continue
		}
		s, ok := l.summaries[file]
		if !ok || s.size != stat.Size() || !s.Updated.Equal(stat.ModTime()) {
			s = summary{Info{ID: id, File: file, Updated: stat.ModTime()}, stat.Size()}
			if !s.read() {
				continue
			}
		}
		summaries[s.File] = s
		infos = append(infos, s.Info)
	}
	l.summaries = summaries
	slices.SortFunc(infos, func(a, b Info) int { return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(b.File, a.File)) })
	return infos, nil
}

// sessionFiles returns the files in the buckets, by id.
func (l *Library) sessionFiles() (map[string]located, error) {
	l.findMu.Lock()
	defer l.findMu.Unlock()
	if err := l.root.refresh(); err != nil {
		return nil, err
	}
	files := map[string]located{}
	l.root.walk(1, func(f *folder) {
		for _, s := range f.files {
			files[s.id] = better(files[s.id], located{s, f.path})
		}
	})
	return files, nil
}

// read fills in the title and workspace. Past the first prompt it parses only renamings.
func (s *summary) read() (ok bool) {
	var t titler
	err := scan(s.File, func(line []byte) bool {
		if t.title() != "" && !bytes.Contains(line, []byte(`"`+TypeSessionInfo+`"`)) {
			return true
		}
		if r, valid := decode(line); valid {
			ok = true
			s.Workspace = cmp.Or(s.Workspace, r.Cwd)
			t.see(&r.Entry)
		}
		return true
	})
	s.Title = t.title()
	return ok && err == nil
}
