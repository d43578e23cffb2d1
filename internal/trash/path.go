package trash

import (
	"os"
	"path/filepath"

	"kalo/internal/fspath"
)

// reach returns all that a write to path may alter: the path, what it links
// to, and the folders that would have to be made.
func reach(path string) []string {
	const maxLinks = 40
	var paths []string
	for range maxLinks {
		path = filepath.Join(fspath.Real(filepath.Dir(path)), filepath.Base(path))
		paths = append(paths, path)
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if _, err := os.Lstat(dir); err == nil {
			break
		}
		paths = append(paths, dir)
	}
	return paths
}

// display returns path as people see it: relative, if it is in the workspace.
func display(root, path string) string {
	if rel, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return path
}

// throughLink reports whether a link now stands in for dir or a folder above it.
func throughLink(dir string) bool {
	for parent := filepath.Dir(dir); parent != dir; dir, parent = parent, filepath.Dir(parent) {
		if _, err := os.Readlink(dir); err == nil {
			return true
		}
	}
	return false
}
