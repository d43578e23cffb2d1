package skills

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kalo/internal/fspath"
	"kalo/internal/skills/scan"
)

const (
	maxSkills   = 1000 // on one shelf
	maxFindings = 100  // for one skill
)

// shelf is a folder of skills: dir, inside base. A project's shelf follows no link out of base.
type shelf struct {
	base, dir string
	project   bool
	builtin   *bundle // on the user's shelf only
}

// folder is what os.Root and the whole file system have in common.
type folder interface {
	FS() fs.FS
	OpenRoot(name string) (*os.Root, error)
	Close() error
}

// openFolder follows links anywhere, since people link their own skills in from where they keep them.
type openFolder string

func (d openFolder) FS() fs.FS  { return os.DirFS(string(d)) }
func (openFolder) Close() error { return nil }
func (d openFolder) OpenRoot(name string) (*os.Root, error) {
	return os.OpenRoot(filepath.Join(string(d), name))
}

func (s shelf) path(name string) string { return filepath.Join(s.base, s.dir, name) }

// workspace returns a project's folder without links, or "" for the user's shelf.
func (s shelf) workspace() string {
	if !s.project {
		return ""
	}
	return fspath.Real(s.base)
}

func (s shelf) open() (folder, error) {
	if s.project {
		return os.OpenRoot(s.base)
	}
	return openFolder(s.base), nil
}

// names lists what may be skills. With an error, it may still return some.
func (s shelf) names() ([]string, error) {
	if info, err := os.Stat(s.path("")); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, nil
	}
	base, err := s.open()
	if err != nil {
		return nil, err
	}
	defer base.Close()
	entries, err := fs.ReadDir(base.FS(), s.dir)
	var names []string
	for _, e := range entries {
		name := e.Name()
		if name[0] != '.' && !isLitter(name) && !strings.EqualFold(name, "README.md") && (!e.Type().IsRegular() || isMarkdown(name)) {
			names = append(names, name)
		}
	}
	if len(names) > maxSkills {
		return names[:maxSkills], fmt.Errorf("only its first %d skills are read", maxSkills)
	}
	return names, err
}

func isMarkdown(name string) bool { return strings.EqualFold(filepath.Ext(name), ".md") }

// entry is a skill, and what it takes to notice that it has changed.
type entry struct {
	Skill
	shelf    shelf
	name     string // on the shelf
	lone     bool   // one file, with no folder of its own
	seen     []sighting
	innocent bool   // it is an empty folder, or Kalo's own words
	version  string // what a review goes by: the hash of the files that the model is offered

	// Set by a review.
	key  string // its path without links, or from the home
	held bool
}

func (e entry) current() bool {
	return len(e.seen) > 0 && !slices.ContainsFunc(e.seen, sighting.outdated)
}

// content is all that a skill holds.
type content struct {
	main  file
	body  string
	files []file
}

// read reads a skill afresh. It scans the files unless they are those of known.
func (s shelf) read(name string, known Skill) (entry, content) {
	e := entry{shelf: s, name: name, Skill: Skill{Name: name, Path: s.path(name), Origin: User, Findings: []scan.Finding{}}}
	c, err := e.load()

	if s.project {
		e.Origin = Project
	} else if original, ok := s.builtin.get(name); ok {
		e.Origin, e.Edited = Builtin, !bytes.Equal(c.main.data, original)
	}
	e.innocent = len(c.files) == 0 && len(e.seen) <= 1 || e.Origin == Builtin && !e.Edited && len(c.files) == 1
	e.Hash = hashOf(c.files)
	if e.version = e.Hash; slices.ContainsFunc(c.files, isHidden) {
		e.version = hashOf(slices.DeleteFunc(slices.Clone(c.files), isHidden))
	}
	switch e.Status = Ready; {
	case err != nil:
		e.Status, e.Error = Broken, fmt.Sprintf("%s: %v", e.Path, err)
	case e.innocent:
	case e.Hash == known.Hash && known.Status != Broken:
		e.Findings = known.Findings
	default:
		e.Findings = findingsIn(c.files)
	}
	if len(e.Findings) > 0 {
		e.Status = Flagged
	}
	return e, c
}

// load fills in what the files say.
func (e *entry) load() (c content, err error) {
	if c.files, err = e.readFiles(); err != nil {
		return c, err
	}
	if e.lone {
		c.main, e.Name = c.files[0], strings.TrimSuffix(e.name, filepath.Ext(e.name))
	} else if c.main, err = mainOf(c.files); err != nil {
		return c, err
	}
	h, err := parse(c.main.data, e.Name)
	if err == nil {
		// Cloned, or the cache would keep the whole file alive.
		e.Name, e.Description, e.Manual, c.body = strings.Clone(h.name), strings.Clone(h.description), h.manual, h.body
	}
	return c, err
}

func (e *entry) readFiles() (files []file, err error) {
	e.seen = []sighting{sight(e.Path)}
	base, err := e.shelf.open()
	if err != nil {
		return nil, err
	}
	defer base.Close()
	name := e.shelf.dir + "/" + e.name
	switch info, err := fs.Stat(base.FS(), name); {
	case err != nil:
		return nil, fmt.Errorf("it cannot be reached (%w)", errors.Unwrap(err))
	case info.Mode().IsRegular() && isMarkdown(name):
		e.lone = true
		data, err := readFile(base.FS(), name)
		return []file{{name: e.name, data: data}}, err
	case !info.IsDir():
		return nil, errors.New("it is neither a folder nor a Markdown file")
	}
	root, err := base.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	files, e.seen, err = readFolder(root, e.Path)
	return files, err
}

func findingsIn(files []file) []scan.Finding {
	findings := []scan.Finding{}
	for _, f := range files {
		if f.unread != "" {
			findings = append(findings, scan.Finding{File: f.name, Reason: f.unread})
		}
		if findings = append(findings, scan.File(f.name, f.data)...); len(findings) >= maxFindings {
			return findings[:maxFindings]
		}
	}
	return findings
}
