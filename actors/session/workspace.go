package session

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kalo/internal/fault"
	"kalo/internal/fspath"
)

// Folder returns the folder that a session would work in if given this workspace.
func (v *Service) Folder(workspace string) (string, error) {
	return v.findFolder(workspace, v.settings().Workspace)
}

// findFolder makes a typed path absolute, and checks that it can be a workspace.
func (v *Service) findFolder(path, base string) (string, error) {
	path, err := fspath.Expand(path)
	if err != nil {
		return "", fault.Invalid.Errorf("%w", err)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return "", fault.Invalid.Errorf("the workspace %s is not a folder", path)
	}
	if v.holdsOwnFiles(path) {
		return "", fault.Invalid.Errorf("%s holds Kalo's own files, so it cannot be a workspace", path)
	}
	return filepath.Clean(path), nil
}

// holdsOwnFiles keeps approvals and transcripts from being made writable.
func (v *Service) holdsOwnFiles(folder string) bool {
	inside, _ := filepath.Rel(fspath.Real(string(v.Config.Home())), fspath.Real(folder))
	top, _, _ := strings.Cut(strings.ToLower(inside), string(filepath.Separator))
	return slices.Contains([]string{"agent", "cache", "run", "state", "trash"}, top)
}
