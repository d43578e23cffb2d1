package skills

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"kalo/internal/fspath"
	"kalo/internal/jsonfile"
)

// mark is a workspace, without links, in which a tool has run since the last
// review. Its file outlasts a kill, and a lock on that shows that the tool still runs.
type mark string

// homeMark stands for the user's shelf. It lasts only as long as a call, so that
// a job that runs for weeks does not hold the user's own edits there.
const homeMark mark = ""

func (m mark) file(dir string) string {
	return filepath.Join(dir, fmt.Sprintf("%.8x.json", sha256.Sum256([]byte(m))))
}

// set does not sync: a kill leaves the file, and a sync would slow every call.
func (m mark) set(dir string) (*flock.Flock, error) {
	if _, err := os.Stat(m.file(dir)); err != nil {
		draft := filepath.Join(dir, "draft")
		if err := errors.Join(os.WriteFile(draft, []byte(jsonfile.Encode(m)), 0o600), os.Rename(draft, m.file(dir))); err != nil {
			return nil, err
		}
	}
	lock := flock.New(m.file(dir))
	return lock, lock.RLock()
}

// MarkAll has the next look hold every skill that the record has not passed. It is
// for files that were copied without their marks, perhaps while a tool wrote to them.
func (o Oversight) MarkAll() error {
	var r record
	// Without a record no tool has run, and with a broken one all is held anyway.
	if text, _ := jsonfile.Load(o.Record, &r); len(text) == 0 {
		return nil
	}
	if err := os.MkdirAll(o.Marks, 0o700); err != nil {
		return err
	}
	for _, workspace := range append(r.Workspaces, string(homeMark)) {
		lock, err := mark(workspace).set(o.Marks)
		if err != nil {
			return err
		}
		_ = lock.Close() // closing a descriptor frees it, whatever it returns
	}
	return nil
}

// reaches reports whether a command may have written in a folder, given without links.
func (m mark) reaches(dir string) bool {
	return m != homeMark && (fspath.Covers(string(m), dir) || fspath.Covers(dir, string(m)))
}

// marks returns those that are set, and the files of those whose tools have all ended.
func (o Oversight) marks() (marks []mark, ended []string, err error) {
	ids, err := jsonfile.IDs(o.Marks)
	if len(ids) == 0 {
		return nil, nil, err
	}
	for _, id := range ids {
		var m mark
		file := filepath.Join(o.Marks, id+".json")
		if text, err := jsonfile.Load(file, &m); err != nil || len(text) == 0 {
			m = mark(filepath.VolumeName(file) + string(filepath.Separator)) // torn by a power cut, so it could be anywhere
		}
		probe := flock.New(file)
		free, _ := probe.TryLock() // in doubt, it stays
		_ = probe.Close()
		if marks = append(marks, m); free && (m == homeMark || !slices.ContainsFunc(o.Working(), m.is)) {
			ended = append(ended, file)
		}
	}
	return marks, ended, nil
}

func (m mark) is(workspace string) bool { return string(m) == fspath.Real(workspace) }
