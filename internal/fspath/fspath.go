// Package fspath says where a path really leads.
package fspath

import (
	"os"
	"path/filepath"
	"strings"
)

// Real returns the absolute path without links, as far as it exists.
func Real(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if _, err := os.Lstat(path); err == nil { // one call, where a walk would take one for each folder to fail
		if target, err := filepath.EvalSymlinks(path); err == nil {
			return target
		}
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Real(parent), filepath.Base(path))
	}
	return path
}

// Expand replaces a leading ~ by the user's home folder.
func Expand(path string) (string, error) {
	if path != "~" && !strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return path, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, path[1:]), err
}

// Within reports whether path is dir or lies under it. Both are clean.
// Unlike Covers it minds case, so it suits a grant.
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && dir != "" && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(dir[len(dir)-1]))
}
