// Package browse shows a person the files of a workspace: a folder at a time,
// one file's content, and the paths that match what they have typed.
//
// It only reads. No path or link leads out of the workspace, and Kalo's own
// secrets stay hidden even in a workspace that contains its home.
package browse

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"kalo/internal/fault"
	"kalo/internal/fold"
	"kalo/internal/fspath"
	"kalo/internal/rpc"
	"kalo/internal/walk"
)

// maxEntries is how much of one folder is listed.
const maxEntries = 5000

// Browser serves the workspace methods.
type Browser struct {
	// Folder turns a workspace, as typed, into a folder.
	Folder func(workspace string) (string, error)
	// Secret lists the files and folders that are never shown.
	Secret func() []string
	// Mask hides keys in a file's text.
	Mask func(text string) string
}

// WorkspacePath names a file or folder. Both fields may be empty, for the top of the default workspace.
type WorkspacePath struct {
	Workspace string `json:"workspace,omitempty"`
	Path      string `json:"path,omitempty"` // relative, with slashes
}

// FolderEntry is a file or folder in a listing.
type FolderEntry struct {
	Name    string `json:"name"`
	Folder  bool   `json:"folder"`
	Ignored bool   `json:"ignored"` // by git
}

// FolderListing is the result of workspace.list: folders first, then by name.
type FolderListing struct {
	Entries []FolderEntry `json:"entries"`
	More    int           `json:"more"` // how many the limit left out
}

// Register adds the workspace methods.
func (b Browser) Register(r *rpc.Registry) {
	rpc.Method(r, "workspace.list", b.List)
	rpc.Method(r, "workspace.read", b.Read)
	rpc.Method(r, "workspace.find", b.Find)
}

// List returns what a folder holds.
func (b Browser) List(_ context.Context, p WorkspacePath) (FolderListing, error) {
	w, name, err := b.open(p)
	if err != nil {
		return FolderListing{}, err
	}
	defer w.Close()
	if info, err := w.Stat(name); err == nil && !info.IsDir() {
		return FolderListing{}, fault.Invalid.Errorf("%s is not a folder", p.Path)
	}
	found, err := fs.ReadDir(w.FS(), filepath.ToSlash(name))
	if err != nil {
		return FolderListing{}, explain(p.Path, err)
	}
	var folders, files []FolderEntry
	rules := walk.RulesFor(w.Name())
	for _, entry := range found {
		path, isFolder := filepath.Join(name, entry.Name()), entry.IsDir()
		if entry.Name() == ".git" || w.hides(path) {
			continue
		}
		if entry.Type() == fs.ModeSymlink {
			target, err := w.Stat(path)
			isFolder = err == nil && target.IsDir()
		}
		listed := FolderEntry{entry.Name(), isFolder, rules.Ignored(filepath.Join(w.Name(), path), isFolder)}
		if isFolder {
			folders = append(folders, listed)
		} else {
			files = append(files, listed)
		}
	}
	entries := append(byName(folders), byName(files)...)
	shown := min(len(entries), maxEntries)
	return FolderListing{append([]FolderEntry{}, entries[:shown]...), len(entries) - shown}, nil
}

func byName(entries []FolderEntry) []FolderEntry {
	slices.SortStableFunc(entries, func(a, b FolderEntry) int { return cmp.Compare(fold.String(a.Name), fold.String(b.Name)) })
	return entries
}

// workspace is an open folder, whose name has no links.
type workspace struct {
	*os.Root
	secrets []string
}

// open returns the workspace, and the name in it that the path really leads to.
func (b Browser) open(p WorkspacePath) (w workspace, name string, err error) {
	folder, err := b.Folder(p.Workspace)
	if err != nil {
		return w, "", err
	}
	folder = fspath.Real(folder)
	for _, secret := range b.Secret() {
		w.secrets = append(w.secrets, fspath.Real(secret))
	}
	if w.Root, err = os.OpenRoot(folder); err != nil {
		return w, "", explain(folder, err)
	}
	path := filepath.FromSlash(p.Path)
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	name, err = filepath.Rel(folder, fspath.Real(path))
	switch {
	case err != nil || !filepath.IsLocal(name):
		err = fault.Invalid.Errorf("%s is outside the workspace", p.Path)
	case w.hides(name):
		err = fault.Invalid.Errorf("%s holds Kalo's secrets, so it is not shown", p.Path)
	}
	if err != nil {
		_ = w.Close()
	}
	return w, name, err
}

func (w workspace) hides(name string) bool {
	path := filepath.Join(w.Name(), name)
	return slices.ContainsFunc(w.secrets, func(secret string) bool { return fspath.Covers(secret, path) })
}

func explain(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fault.NotFound.Errorf("%s does not exist; it may have been moved or deleted", path)
	}
	return fault.Invalid.Errorf("%s cannot be read: %w", path, cmp.Or(errors.Unwrap(err), err))
}
