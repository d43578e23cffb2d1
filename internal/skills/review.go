package skills

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"kalo/internal/fault"
	"kalo/internal/fspath"
)

// review is one turn at the record, which other processes wait for.
type review struct {
	record
	lib     *Library
	marks   []mark
	ended   []string // files of marks, to remove once what they cover has been looked at and saved
	fresh   mark     // a workspace in which a tool is about to run
	known   int      // how many of Workspaces were there before it
	session string
	news    []entry // held, and perhaps untold
}

// inReview runs do, which must look before it returns.
func (l *Library) inReview(do func(*review) error) (err error) {
	l.reviewing.Lock() // each that waited for the file's lock would take a thread
	defer l.reviewing.Unlock()
	o := l.oversight
	if err := os.MkdirAll(o.Marks, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(o.Marks, "lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	r := &review{lib: l}
	if r.record, err = l.record.load(); err != nil {
		return o.unreadable(err)
	}
	r.known = len(r.Workspaces)
	if r.marks, r.ended, err = o.marks(); err != nil {
		return err
	}
	if err := do(r); err != nil {
		return err
	}
	return r.save()
}

func (o Oversight) unreadable(cause error) error {
	return fault.Invalid.Errorf("%s cannot be read (%w); mend it, or delete it to pass every skill as it is", o.Record, cause)
}

// overseen reports whether any tool has run yet. Until then there is nothing to review.
func (l *Library) overseen() bool {
	_, err := os.Stat(l.oversight.Record)
	return !errors.Is(err, fs.ErrNotExist)
}

func (r *review) save() error {
	var held []Skill
	for _, e := range r.news {
		if h := r.Held[e.key]; h.Untold && e.Status != Broken {
			h.Untold = false
			r.Held[e.key], held = h, append(held, e.Skill)
		}
	}
	if r.news = nil; len(held) > 0 {
		r.lib.oversight.Held(held, r.session)
	}
	r.trim()
	if err := r.lib.record.save(r.record); err != nil {
		return err
	}
	for _, file := range r.ended {
		_ = os.Remove(file) // one that stays can only hold too much
	}
	r.ended = nil
	return nil
}

// enrol has the next look take the skills that a tool is about to reach as they are.
func (r *review) enrol(workspace string) {
	if r.fresh = mark(fspath.Real(workspace)); !slices.Contains(r.Workspaces, string(r.fresh)) {
		r.Workspaces = append(r.Workspaces, string(r.fresh))
	}
}

// look brings the record up to date wherever a tool has been, and returns the skills of a workspace.
func (r *review) look(workspace string) []entry {
	own := shelf{base: workspace, project: workspace != ""}.workspace()
	for _, dir := range r.Workspaces {
		if dir != own && (r.reached(dir) || r.fresh.reaches(dir)) {
			r.sift(r.lib.shelves(dir)[1:])
		}
	}
	return r.sift(r.lib.shelves(workspace))
}

func (r *review) reached(dir string) bool {
	return slices.ContainsFunc(r.marks, func(m mark) bool { return m.reaches(dir) })
}

// sift holds what has changed under a mark. What has changed under none is the user's doing.
func (r *review) sift(shelves []shelf) (all []entry) {
	for _, s := range shelves {
		entries, _ := r.lib.refresh(s) // List reports it
		if len(entries) == 0 && len(r.Held) == 0 {
			continue
		}
		dir := s.workspace()
		at := slices.Index(r.Workspaces, dir)
		for i := range entries {
			e := &entries[i]
			switch e.key = filepath.Join(dir, s.dir, e.name); {
			case e.innocent || slices.Contains(r.Passed[e.key], e.version):
				delete(r.Held, e.key)
			case r.holds(*e) || r.isCopyOfHeld(*e):
				r.Held[e.key], r.news = hold{dir, e.version, r.Held[e.key].Untold}, append(r.news, *e)
			case s.project && at < 0: // no tool has run there yet
			case s.project && at < r.known && r.reached(dir), !s.project && r.reachedAtHome(*e):
				r.Held[e.key], r.news = hold{dir, e.version, true}, append(r.news, *e)
			default:
				r.pass(*e)
			}
		}
		r.freeNames(s, filepath.Join(dir, s.dir))
		all = append(all, entries...)
	}
	return all
}

// freeNames lets the user write a skill where a held one was. Its content stays held, since /undo or git may bring it back.
func (r *review) freeNames(s shelf, keyDir string) {
	for key, h := range r.Held {
		if filepath.Dir(key) != keyDir {
			continue
		}
		if _, err := os.Lstat(s.path(filepath.Base(key))); errors.Is(err, fs.ErrNotExist) {
			delete(r.Held, key)
			r.Held[h.Version] = hold{Version: h.Version}
		}
	}
}

// reachedAtHome also counts a skill that is linked in from a workspace.
func (r *review) reachedAtHome(e entry) bool {
	place := fspath.Real(e.Path)
	return slices.Contains(r.marks, homeMark) || !fspath.Covers(fspath.Real(r.lib.user.base), place) && r.reached(place)
}

// reviewed returns the skills of a workspace, and marks those that wait. If that cannot be told, all do.
func (l *Library) reviewed(workspace string, elsewhere bool) (all []entry, err error) {
	if l.overseen() {
		err = l.inReview(func(r *review) error {
			if all = r.look(workspace); elsewhere {
				all = r.withAllHeld(all)
			}
			for i, e := range all {
				all[i].held = r.holds(e)
			}
			return nil
		})
		if err == nil {
			return all, nil
		}
	}
	all = nil
	for _, s := range l.shelves(workspace) {
		entries, _ := l.refresh(s) // List reports it
		all = append(all, entries...)
	}
	for i, e := range all {
		all[i].held = err != nil && !e.innocent
	}
	return all, err
}

// withAllHeld adds the skills that are held in any other workspace.
func (r *review) withAllHeld(all []entry) []entry {
	workspaces := map[string]bool{}
	for _, h := range r.Held {
		workspaces[h.Workspace] = true
	}
	for _, dir := range slices.Sorted(maps.Keys(workspaces)) {
		for _, e := range r.sift(r.lib.shelves(dir)[1:]) {
			if r.holds(e) && !slices.ContainsFunc(all, func(other entry) bool { return other.key == e.key }) {
				all = append(all, e)
			}
		}
	}
	return all
}

// vouch makes a person's change to a skill in the home, which needs no review unless the skill already did.
func (l *Library) vouch(name string, change func() error) error {
	if !l.overseen() {
		return change()
	}
	return l.inReview(func(r *review) error {
		r.look("")
		if err := change(); err != nil {
			return err
		}
		e, _ := l.user.read(name, Skill{})
		if e.key = filepath.Join(l.user.dir, name); !r.holds(e) {
			r.pass(e)
		}
		return nil
	})
}
