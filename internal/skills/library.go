package skills

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"kalo/internal/fault"
	"kalo/internal/fspath"
)

// maxShelves bounds how many folders of skills are remembered. One command may reach those of many projects.
const maxShelves = 512

var projectShelves = [...]string{".kalo/skills", ".agents/skills"}

// Library is the skills of one home, and of any workspace. It is safe for concurrent use.
type Library struct {
	user      shelf
	trust     trustFile
	oversight Oversight

	changing sync.Mutex // held across a change to the user's shelf or the trust file

	reviewing sync.Mutex
	record    recordFile

	mu    sync.Mutex
	cache map[shelf]map[string]entry
}

// Open returns the skills in dir, without reading anything yet. No tool may be able to write trustPath.
func Open(dir, trustPath string) *Library {
	return &Library{
		user:  shelf{base: filepath.Dir(dir), dir: filepath.Base(dir), builtin: newBundle()},
		trust: trustFile(trustPath),
		cache: map[shelf]map[string]entry{},
	}
}

// shelves returns the user's, then those of a workspace, which may be empty.
func (l *Library) shelves(workspace string) []shelf {
	shelves := []shelf{l.user}
	if workspace == "" {
		return shelves
	}
	// In the folder above the home, .kalo/skills is the user's own.
	base, own := fspath.Real(workspace), filepath.Join(fspath.Real(l.user.base), l.user.dir)
	for _, dir := range projectShelves {
		if filepath.Join(base, dir) != own {
			shelves = append(shelves, shelf{base: workspace, dir: dir, project: true})
		}
	}
	return shelves
}

// entries returns every skill of a workspace, by name, with its status.
// A skill that has not changed costs a stat for each of its files and folders.
func (l *Library) entries(workspace string) []entry {
	all, _ := l.gather(workspace, false)
	return all
}

// gather is entries for a person, who may also be shown what is held in other workspaces.
func (l *Library) gather(workspace string, elsewhere bool) (all []entry, problems []string) {
	all, err := l.reviewed(workspace, elsewhere)
	if err != nil {
		problems = append(problems, err.Error())
	}
	var trusted map[string]string
	if slices.ContainsFunc(all, func(e entry) bool { return e.Status == Flagged }) {
		if trusted, err = l.trust.read(); err != nil {
			problems = append(problems, err.Error())
		}
	}
	for i, e := range all {
		if _, ok := trusted[e.Hash]; ok && e.Status == Flagged {
			all[i].Status = Ready
		} else if e.held && e.Status == Ready {
			all[i].Status = Held
		}
	}
	rank(all)
	return all, problems
}

// rank sorts skills by name, and lets only the first of a name stay ready.
func rank(all []entry) {
	origins := []Origin{Project, User, Builtin}
	slices.SortStableFunc(all, func(a, b entry) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), slices.Index(origins, a.Origin)-slices.Index(origins, b.Origin))
	})
	var taken string
	for i, e := range all {
		switch {
		case e.Status != Ready:
		case strings.EqualFold(e.Name, taken):
			all[i].Status = Shadowed
		default:
			taken = e.Name
		}
	}
}

func (l *Library) refresh(s shelf) ([]entry, error) {
	names, err := s.names()
	l.mu.Lock()
	defer l.mu.Unlock()
	entries := make([]entry, 0, len(names))
	known, now := l.cache[s], make(map[string]entry, len(names))
	for _, name := range names {
		e := known[name]
		if !e.current() {
			e, _ = s.read(name, e.Skill)
		}
		entries, now[name] = append(entries, e), e
	}
	if delete(l.cache, s); len(l.cache) >= maxShelves {
		clear(l.cache)
	}
	if len(now) > 0 {
		l.cache[s] = now
	}
	return entries, err
}

// called returns the skills that have a name, or the one that has a path.
func called(all []entry, name string) ([]entry, error) {
	name = strings.TrimSpace(name)
	found := slices.DeleteFunc(slices.Clone(all), func(e entry) bool { return !strings.EqualFold(e.Name, name) && e.Path != name })
	if len(found) == 0 {
		return nil, fault.NotFound.Errorf("there is no skill called %.80q; use a name from the list of skills", name)
	}
	return found, nil
}

// fetch reads the skill of that name afresh, preferring one that is ready. The
// status is of the very bytes returned, since a file's time can be forged.
func (l *Library) fetch(all []entry, name string) (entry, content, error) {
	found, err := called(all, name)
	if err != nil {
		return entry{}, content{}, err
	}
	listed := found[max(0, slices.IndexFunc(found, func(e entry) bool { return e.Status == Ready }))]
	e, c := listed.shelf.read(listed.name, listed.Skill)
	if e.Hash == listed.Hash {
		e.Status = listed.Status
		return e, c, nil
	}
	if e.Status == Ready && l.overseen() {
		e.Status = Held // until the next look tells who changed it
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.cache[e.shelf], e.name)
	return e, c, nil
}

// use is fetch for content that will reach the model.
func (l *Library) use(all []entry, name string) (entry, content, error) {
	e, c, err := l.fetch(all, name)
	if err == nil && e.Status != Ready {
		return entry{}, content{}, fault.Invalid.Errorf("the skill %s is %s", e.Name, e.obstacle())
	}
	return e, c, err
}

// folder is where the skill's relative paths start.
func (e entry) folder() string {
	if e.lone {
		return filepath.Dir(e.Path)
	}
	return e.Path
}
