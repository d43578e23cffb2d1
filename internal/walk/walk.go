// Package walk lists the files of a project as git would see them.
//
// It honours .gitignore files, those of parent folders up to the top of the
// repository, and .git/info/exclude. A file that git tracks is never ignored.
// It does not read git's configuration, and so knows no global excludes.
package walk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Options adjusts a walk. The zero value walks everything that is not ignored.
type Options struct {
	// Ignored includes the files that git would ignore.
	Ignored bool

	// Top is a folder above the root whose rules apply, with those in between,
	// when no repository does.
	Top string

	// Enter, if set, says whether to go into a folder.
	Enter func(path string) bool
}

// Files calls fn for everything under root but folders, in order of name. Paths
// are relative to root and use slashes. Links are reported and never followed.
// Anything named .git is left out, and so are subfolders that cannot be read.
// An error from fn ends the walk, and is returned unless it is fs.SkipAll.
func Files(ctx context.Context, root string, opts Options, fn func(path string, entry fs.DirEntry) error) error {
	root, err := filepath.Abs(root)
	if err != nil {
		return err
	}
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return err
	}
	w := walker{Options: opts, visit: fn, rootLength: len(prefixOf(root))}
	var inherited *ruleFile
	if !opts.Ignored {
		inherited = rulesAbove(root, opts.Top)
	}
	if err = w.walk(ctx, prefixOf(root), inherited); errors.Is(err, fs.SkipAll) {
		return nil
	}
	return err
}

type walker struct {
	Options
	visit      func(string, fs.DirEntry) error
	rootLength int
}

// prefixOf spells a folder so that a name can be appended: slashes, and one at the end.
func prefixOf(folder string) string {
	return strings.TrimSuffix(filepath.ToSlash(folder), "/") + "/"
}

func (w *walker) walk(ctx context.Context, folder string, rules *ruleFile) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	entries, err := os.ReadDir(folder)
	if err != nil && len(folder) == w.rootLength {
		return err
	}
	if !w.Ignored {
		if has(entries, ".git") {
			rules = repositoryRules(folder)
		}
		if has(entries, ".gitignore") {
			rules = rules.with(folder, folder+".gitignore")
		}
	}
	for _, entry := range entries {
		path := folder + entry.Name()
		switch {
		case entry.Name() == ".git" || rules.hides(path, entry.IsDir()):
			continue
		case !entry.IsDir():
			err = w.visit(path[w.rootLength:], entry)
		case w.Enter == nil || w.Enter(path[w.rootLength:]):
			err = w.walk(ctx, path+"/", rules.inside(path))
		default:
			continue
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func has(sorted []fs.DirEntry, name string) bool {
	_, found := slices.BinarySearchFunc(sorted, name, func(entry fs.DirEntry, name string) int {
		return strings.Compare(entry.Name(), name)
	})
	return found
}

// rulesAbove gathers the rules that root inherits. A root that is itself ignored
// was asked for on purpose, so the rules that would hide it are dropped.
func rulesAbove(root, top string) *ruleFile {
	chain := []string{root} // from root upwards
	var rules *ruleFile
	outermost := 0
	for {
		folder := chain[len(chain)-1]
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			rules, outermost = repositoryRules(prefixOf(folder)), len(chain)-1
			break
		}
		if folder == top {
			outermost = len(chain) - 1
		}
		if folder == filepath.Dir(folder) {
			break
		}
		chain = append(chain, filepath.Dir(folder))
	}
	for i := outermost; i > 0; i-- {
		folder := prefixOf(chain[i])
		rules = rules.with(folder, folder+".gitignore")
		if rules.ignore(filepath.ToSlash(chain[i-1]), true) {
			rules = nil
		}
	}
	return rules
}

// repositoryRules reads info/exclude for the repository whose top is folder.
// In a submodule or a worktree, .git is a file that points elsewhere.
func repositoryRules(folder string) *ruleFile {
	follow := func(from, to string) string {
		if to = strings.TrimSpace(to); filepath.IsAbs(to) {
			return to
		}
		return filepath.Join(from, to)
	}
	gitDir := folder + ".git"
	if target, ok := strings.CutPrefix(readSmall(gitDir), "gitdir:"); ok {
		gitDir = follow(folder, target)
	}
	common := follow(gitDir, readSmall(filepath.Join(gitDir, "commondir")))
	return (&ruleFile{index: newIndex(folder, gitDir)}).with(folder, filepath.Join(common, "info", "exclude"))
}
