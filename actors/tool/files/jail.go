package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"kalo/internal/fspath"
	"kalo/internal/toolspec"
)

const (
	maxPathLength = 4096
	maxLinks      = 40
)

// locate resolves a path from the model, and refuses one that the call may not touch.
func (t *toolbox) locate(call toolspec.Call, name string, class toolspec.Class) (*place, error) {
	if len(name) > maxPathLength || strings.ContainsRune(name, 0) {
		return nil, fmt.Errorf("a path has at most %d bytes, and none of them is NUL", maxPathLength)
	}
	if name == "" {
		name = "."
	}
	p := &place{name: name, asked: absolute(call.Workspace, name), workspace: resolve(call.Workspace)}
	p.real = resolve(p.asked)
	p.guard = newGuard(pathsOf(t.Secret), call.Unconfined)
	if err := p.guard.admit(p); err != nil {
		return nil, err
	}
	if call.Unconfined {
		p.base = p.workspace
		if !within(p.base, p.real) {
			p.base = existingParent(p.real)
		}
		return p, nil
	}

	bases := []string{p.workspace}
	if class == toolspec.Read && !within(p.workspace, p.real) {
		for _, folder := range t.Readable {
			bases = append(bases, resolve(folder))
		}
	}
	i := slices.IndexFunc(bases, func(base string) bool { return within(base, p.real) })
	if i < 0 {
		return nil, fmt.Errorf("%s leads outside the workspace %s; use a path inside it, or ask the user to change the workspace", name, call.Workspace)
	}
	p.base = bases[i]
	if class == toolspec.Edit && t.protects(p) {
		return nil, fmt.Errorf("%s belongs to Kalo's own home, which the file tools do not change; ask the user to edit it", name)
	}
	return p, nil
}

func (t *toolbox) protects(p *place) bool {
	return slices.ContainsFunc(pathsOf(t.Protected), func(folder string) bool {
		folder = resolve(folder)
		return covers(folder, p.real) && !covers(folder, filepath.Dir(p.workspace))
	})
}

func pathsOf(list func() []string) []string {
	if list == nil {
		return nil
	}
	return list()
}

func absolute(workspace, name string) string {
	name = native(runtime.GOOS, name)
	if expanded, err := fspath.Expand(name); err == nil {
		name = expanded
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	// Models repeat the name of the default workspace, and then get lost in nested copies.
	if rest, ok := strings.CutPrefix(name, "workspace/"); ok && filepath.Base(workspace) == "workspace" {
		if _, err := os.Lstat(filepath.Join(workspace, "workspace")); err != nil {
			name = rest
		}
	}
	return filepath.Join(workspace, name)
}

// resolve follows the links in a path whose end need not exist, a dangling
// link included. What cannot be resolved is left for os.Root to refuse.
func resolve(path string) string {
	missing := ""
	for links := 0; links < maxLinks; {
		if found, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Join(found, missing)
		}
		parent := filepath.Dir(path)
		target, err := os.Readlink(path)
		switch {
		case err == nil && filepath.IsAbs(target):
			path, links = filepath.Clean(target), links+1
		case err == nil:
			path, links = filepath.Join(resolve(parent), target), links+1
		case parent == path:
			return filepath.Join(path, missing)
		default:
			path, missing = parent, filepath.Join(filepath.Base(path), missing)
		}
	}
	return filepath.Join(path, missing)
}

func existingParent(path string) string {
	for {
		parent := filepath.Dir(path)
		if _, err := os.Stat(parent); parent == path || !errors.Is(err, fs.ErrNotExist) {
			return parent
		}
		path = parent
	}
}

// within reports whether path is folder or lies below it, going by names alone.
func within(folder, path string) bool {
	rel, err := filepath.Rel(folder, path)
	return err == nil && (rel == "." || filepath.IsLocal(rel))
}

// covers is within for refusing: it also sees through another case, and through
// any other second name that the file system has for the folder.
func covers(folder, path string) bool {
	var existing []fs.FileInfo
	if info, err := os.Stat(folder); err == nil {
		existing = append(existing, info)
	}
	return anyCovers([]string{folder}, existing, path)
}

// anyCovers is covers for several folders, given those of them that exist.
func anyCovers(folders []string, existing []fs.FileInfo, path string) bool {
	for at, below := path, ""; at != below; at, below = filepath.Dir(at), at {
		info, err := os.Stat(at)
		if err == nil && slices.ContainsFunc(existing, func(folder fs.FileInfo) bool { return os.SameFile(folder, info) }) {
			return true
		}
	}
	path = strings.ToLower(path)
	return slices.ContainsFunc(folders, func(folder string) bool { return within(strings.ToLower(folder), path) })
}
