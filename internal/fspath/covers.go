package fspath

import (
	"path/filepath"
	"strings"
)

// Covers reports whether path is dir or lies below it. It goes by names alone and
// ignores case, as some file systems do, so it suits a refusal and not a grant.
func Covers(dir, path string) bool {
	dir, path = strings.TrimSuffix(filepath.ToSlash(dir), "/"), filepath.ToSlash(path)
	n := len(dir)
	return len(path) >= n && (len(path) == n || path[n] == '/') && strings.EqualFold(path[:n], dir)
}
