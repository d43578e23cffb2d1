package skills

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"kalo/internal/atomicfile"
	"kalo/internal/fault"
)

const stagingPrefix = ".import-"

// ImportSkill is the parameters of skills.import: either a path, or data with its file name.
type ImportSkill struct {
	Path     string `json:"path,omitempty"` // absolute, of a zip or a folder
	Data     []byte `json:"data,omitempty"` // a zip
	FileName string `json:"fileName,omitempty"`
}

// Import copies a skill into the home: all of it, or nothing.
func (l *Library) Import(p ImportSkill) (Skill, error) {
	folder, files, err := p.read()
	if err == nil {
		var skill Skill
		if skill, err = l.add(folder, files); err == nil {
			return skill, nil
		}
	} else if fault.CodeOf(err) == fault.Internal {
		err = fault.Invalid.Errorf("%w", err)
	}
	return Skill{}, fmt.Errorf("cannot import %s: %w", cmp.Or(p.Path, p.FileName, "the skill"), err)
}

// read returns the skill's files, and the name of the folder that they came in, if any.
func (p ImportSkill) read() (folder string, files []file, err error) {
	if (p.Path == "") == (len(p.Data) == 0) {
		return "", nil, errors.New("give either the path of a zip or folder, or the data of a zip")
	}
	if p.Path == "" {
		return unzip(cmp.Or(p.FileName, ".zip"), p.Data)
	}
	info, err := os.Stat(p.Path)
	switch {
	case !filepath.IsAbs(p.Path):
		return "", nil, errors.New("give its full path")
	case errors.Is(err, fs.ErrNotExist):
		return "", nil, fault.NotFound.Errorf("there is no such file or folder")
	case err != nil:
		return "", nil, err
	case info.IsDir():
		return copyFolder(p.Path)
	case !info.Mode().IsRegular():
		return "", nil, errors.New("it is neither a zip nor a folder")
	case info.Size() > maxBytes:
		return "", nil, errTooLarge()
	}
	data, err := os.ReadFile(p.Path)
	if err != nil {
		return "", nil, err
	}
	return unzip(p.Path, data)
}

func copyFolder(dir string) (string, []file, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", nil, err
	}
	defer root.Close()
	files, _, err := readFolder(root, dir)
	if err != nil {
		return "", nil, err
	}
	if i := slices.IndexFunc(files, func(f file) bool { return f.unread != "" }); i >= 0 {
		return "", nil, fmt.Errorf("%s %s; take it out", files[i].name, files[i].unread)
	}
	top, files, err := unwrap(files)
	return cmp.Or(top, filepath.Base(dir)), files, err
}

// unwrap finds the one SKILL.md, and takes the files out of their top folder if it is in one.
func unwrap(files []file) (top string, _ []file, _ error) {
	mains := slices.DeleteFunc(slices.Clone(files), func(f file) bool { return !strings.EqualFold(path.Base(f.name), mainFile) })
	if len(mains) != 1 {
		return "", nil, fmt.Errorf("it must hold exactly one %s, and holds %d", mainFile, len(mains))
	}
	if top = path.Dir(mains[0].name); top == "." {
		return "", files, nil
	}
	if strings.Contains(top, "/") {
		return "", nil, fmt.Errorf("%s is too deep; it must be at the top, or in the one top folder", mains[0].name)
	}
	for i, f := range files {
		name, inside := strings.CutPrefix(f.name, top+"/")
		if !inside {
			return "", nil, fmt.Errorf("%s lies outside the skill's folder, %s; move it in or take it out", f.name, top)
		}
		files[i].name = name
	}
	return top, files, nil
}

// isPlainName reports whether every system takes name for one file or folder inside another.
func isPlainName(name string) bool {
	return strings.Trim(name, ". ") != "" && len(name) <= 255 && filepath.IsLocal(name) &&
		!strings.ContainsAny(name, `/\:`) && !strings.ContainsFunc(name, unicode.IsControl)
}

// add makes a new skill of files. An empty folder name means the skill's own.
func (l *Library) add(folder string, files []file) (Skill, error) {
	main, err := mainOf(files)
	if err != nil {
		return Skill{}, err
	}
	h, err := parse(main.data, "")
	if err != nil {
		return Skill{}, fault.Invalid.Errorf("%s: %w", main.name, err)
	}
	if folder = cmp.Or(folder, h.name); !isPlainName(folder) || folder[0] == '.' || isLitter(folder) {
		return Skill{}, fault.Invalid.Errorf("%q cannot name a skill's folder; use letters, digits and hyphens", folder)
	}
	l.changing.Lock()
	defer l.changing.Unlock()
	if err := l.nameIsFree(h.name, ""); err != nil {
		return Skill{}, err
	}
	target := l.user.path(folder)
	if _, err := os.Lstat(target); err == nil {
		return Skill{}, fault.Conflict.Errorf("%s already exists; delete it first, or use another name", target)
	}
	if names, _ := l.user.names(); len(names) >= maxSkills {
		return Skill{}, fault.TooLarge.Errorf("there are already %d skills; delete some first", maxSkills)
	}
	if err := l.vouch(folder, func() error { return l.place(target, files) }); err != nil {
		return Skill{}, err
	}
	e, _, err := l.own(target)
	return e.Skill, err
}

// place writes files in a hidden folder, which then becomes target in one step.
func (l *Library) place(target string, files []file) error {
	dir := filepath.Dir(target)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	sweep(dir)
	staging, err := os.MkdirTemp(dir, stagingPrefix)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }() // if this fails, a later sweep tries again
	for _, f := range files {
		perm := fs.FileMode(0o600)
		if f.executable {
			perm = 0o700
		}
		if err := atomicfile.Write(filepath.Join(staging, f.name), f.data, perm); err != nil {
			return err
		}
	}
	if err := os.Rename(staging, target); err != nil {
		return err
	}
	return atomicfile.SyncDir(dir)
}

// sweep removes what a killed import left. A recent one may be another process's.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), stagingPrefix) {
			continue
		}
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.RemoveAll(filepath.Join(dir, e.Name()))
		}
	}
}
