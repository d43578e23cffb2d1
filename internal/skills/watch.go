package skills

import (
	"fmt"
	"log/slog"
	"os"
	"slices"

	"github.com/gofrs/flock"

	"kalo/internal/fspath"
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
func (l *Library) Oversee(o Oversight) { l.oversight, l.record.path = o, o.Record }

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
			if slices.ContainsFunc(paths, e.contains) && !slices.ContainsFunc(waited, e.is) {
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
		places := []string{s.path("")}
		entries, _ := os.ReadDir(s.path("")) // what cannot be listed is no skill
		for _, e := range entries {
			if !e.IsDir() && !e.Type().IsRegular() {
				places = append(places, s.path(e.Name()))
			}
		}
		return slices.ContainsFunc(places, func(place string) bool { return fspath.Covers(fspath.Real(place), path) })
	})
}

func (e entry) contains(path string) bool { return fspath.Covers(fspath.Real(e.Path), path) }

func (e entry) is(other entry) bool { return e.Path == other.Path }
