//go:build linux || darwin

package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"kalo/internal/fspath"
)

// access is what a child may do with a path, from most to least.
type access int

const (
	writable access = iota
	readOnly
	hidden
)

// rules gives the access beneath each of some real, absolute paths.
type rules map[string]access

// rulesOf completes a policy with the defaults, in the child's environment.
func rulesOf(policy Policy) rules {
	r := rules{}
	r.add(writable, policy.Writable)
	r.add(writable, existing("/tmp", "/var/tmp", "/dev/shm"))
	r.add(readOnly, policy.ReadOnly)
	r.add(hidden, policy.Hidden)
	if policy.Network {
		r.add(writable, packageStores())
	} else {
		r.add(hidden, credentials())
	}
	for path := range r {
		if r.above(path, hidden) != "" {
			delete(r, path)
		}
	}
	return r
}

func (r rules) add(a access, paths []string) {
	for _, path := range paths {
		if path != "" {
			path = fspath.Real(path)
			r[path] = max(r[path], a)
		}
	}
}

// paths returns the paths with any of these kinds of access, parents first.
func (r rules) paths(kinds ...access) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r)), func(path string) bool {
		return !slices.Contains(kinds, r[path])
	})
}

// above returns the outermost folder around path that has access a, or "".
func (r rules) above(path string, a access) (outermost string) {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		if given, ruled := r[dir]; ruled && given == a {
			outermost = dir
		}
	}
	return outermost
}

// nested returns, parents first, the paths that have a rule and lie in a
// writable folder, with the folders on the way to them. A child that could
// rename one of these would move files out from under the next child's rules.
func (r rules) nested() []string {
	var paths []string
	for path := range r {
		for top := r.above(path, writable); top != "" && path != top; path = filepath.Dir(path) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// inside reports whether path lies strictly beneath dir.
func inside(path, dir string) bool { return path != dir && fspath.Within(dir, path) }

func existing(paths ...string) []string {
	return slices.DeleteFunc(paths, func(path string) bool {
		_, err := os.Stat(path)
		return err != nil
	})
}
