package skills

import (
	"bytes"
	"maps"
	"slices"

	"kalo/internal/atomicfile"
	"kalo/internal/fspath"
	"kalo/internal/jsonfile"
)

const (
	maxWorkspaces = 1000
	// maxVersions of one skill stay passed, so that going back to a branch asks nothing.
	maxVersions = 8
)

// record is the file of reviews. Its keys are those of entry.key, or the version of a held skill that has gone.
type record struct {
	Workspaces []string            `json:"workspaces"` // where a tool has run, without links
	Passed     map[string][]string `json:"passed"`     // versions, the latest last
	Held       map[string]hold     `json:"held"`
}

// hold stays with a skill through later edits, or a small one that is approved would let all the rest through.
type hold struct {
	Workspace string `json:"workspace,omitempty"`
	Version   string `json:"hash"`
	// Untold lasts while the skill is broken, as one that is half made is.
	Untold bool `json:"untold,omitempty"`
}

func (r record) holds(e entry) bool {
	_, held := r.Held[e.key]
	return held
}

// isCopyOfHeld follows a project that has been moved or cloned.
func (r record) isCopyOfHeld(e entry) bool {
	for _, h := range r.Held {
		if h.Version == e.version && e.Status != Broken {
			return true
		}
	}
	return false
}

func (r record) pass(e entry) {
	delete(r.Held, e.version)
	if delete(r.Held, e.key); !e.innocent && !slices.Contains(r.Passed[e.key], e.version) {
		versions := append(slices.Clip(r.Passed[e.key]), e.version)
		r.Passed[e.key] = versions[max(0, len(versions)-maxVersions):]
	}
}

// trim forgets the oldest workspaces, and what was passed in them.
func (r *record) trim() {
	for ; len(r.Workspaces) > maxWorkspaces; r.Workspaces = r.Workspaces[1:] {
		for _, dir := range projectShelves {
			s := shelf{base: r.Workspaces[0], dir: dir}
			maps.DeleteFunc(r.Passed, func(key string, _ []string) bool { return fspath.Covers(s.path(""), key) })
		}
	}
}

func (r record) clone() record {
	c := record{slices.Clone(r.Workspaces), make(map[string][]string, len(r.Passed)), map[string]hold{}}
	maps.Copy(c.Passed, r.Passed)
	maps.Copy(c.Held, r.Held)
	return c
}

func (r record) equal(other record) bool {
	return slices.Equal(r.Workspaces, other.Workspaces) && maps.Equal(r.Held, other.Held) && maps.EqualFunc(r.Passed, other.Passed, slices.Equal)
}

// recordFile remembers what the file held last, which spares each call a parse.
type recordFile struct {
	path   string
	text   []byte
	parsed record
}

func (f *recordFile) load() (record, error) {
	text, err := jsonfile.Bytes(f.path)
	if err == nil && !bytes.Equal(text, f.text) {
		var parsed record
		if _, err = jsonfile.Load(f.path, &parsed); err == nil {
			f.text, f.parsed = text, parsed
		}
	}
	return f.parsed.clone(), err
}

func (f *recordFile) save(r record) error {
	if r.equal(f.parsed) {
		return nil
	}
	text := encodeJSON(r)
	if err := atomicfile.Write(f.path, text, 0o600); err != nil {
		return err
	}
	f.text, f.parsed = text, r.clone()
	return nil
}
