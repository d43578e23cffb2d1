package skills

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"kalo/internal/fspath"
	"kalo/internal/jsonfile"
	"kalo/internal/toolspec"
)

// Oversight is what it takes to hold a skill that a tool has written. No tool may be able to write either path.
type Oversight struct {
	// Record is the file that says which content is passed, and which is held.
	Record string
	// Marks is the folder that says where tools are at work.
	Marks string
	// Working returns the workspaces of work that has outlived its call.
	Working func() []string
	// Held tells of skills that now wait. The session is empty unless their call has just ended.
	// After a crash it may be told again.
	Held func(skills []Skill, session string)
}

// Oversee turns on Watch. Call it before the library is in use.
func (l *Library) Oversee(o Oversight) { l.oversight = o }

// Watch is a toolspec.Witness. A skill that changes during the work is held until
// a person passes it, even if this process is killed first. One that is among the
// paths is not: the permission gate has seen to that.
func (l *Library) Watch(call toolspec.Call, paths []string, work func() error) error {
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !l.Reads(call.Workspace, path) })
	var waited []entry
	var locks []*flock.Flock
	release := func() {
		for _, lock := range locks {
			_ = lock.Close() // closing a descriptor frees it, whatever it returns
		}
	}
	defer release()
	err := l.inReview(func(r *review) error {
		r.enrol(call.Workspace)
		waited = slices.DeleteFunc(r.look(call.Workspace), func(e entry) bool { return !r.holds(e) })
		if err := r.save(); err != nil {
			return err
		}
		for _, m := range []mark{mark(fspath.Real(call.Workspace)), homeMark} {
			lock, err := m.set(l.oversight.Marks)
			if err != nil {
				return err
			}
			locks = append(locks, lock)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("nothing was run, as the skills cannot be watched: %w", err)
	}
	outcome := work()
	release()
	err = l.inReview(func(r *review) error {
		r.session = call.Session
		for _, e := range r.look(call.Workspace) {
			if len(paths) > 0 && slices.ContainsFunc(paths, e.contains) && !slices.ContainsFunc(waited, e.is) {
				r.pass(e)
			}
		}
		return nil
	})
	if err != nil {
		slog.Warn("the skills were not checked after a tool ran", "cause", err) // the marks stay, so the next look does it
	}
	return outcome
}

// Reads reports whether the file at a resolved path would be part of a skill, by whatever links.
func (l *Library) Reads(workspace, path string) bool {
	return slices.ContainsFunc(l.shelves(workspace), func(s shelf) bool {
		names, _ := s.names() // what cannot be listed is no skill
		return slices.ContainsFunc(append(names, ""), func(name string) bool { return within(fspath.Real(s.path(name)), path) })
	})
}

func (e entry) contains(path string) bool { return within(fspath.Real(e.Path), path) }

func (e entry) is(other entry) bool { return e.Path == other.Path }

// within ignores case, as some file systems do.
func within(dir, path string) bool {
	spell := func(path string) string {
		return strings.TrimSuffix(strings.ToLower(filepath.ToSlash(path)), "/") + "/"
	}
	return strings.HasPrefix(spell(path), spell(dir))
}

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

// reaches reports whether a command may have written in a folder, given without links.
func (m mark) reaches(dir string) bool {
	return m != homeMark && (within(string(m), dir) || within(dir, string(m)))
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
