package walk

import (
	"os"
	"path/filepath"
)

// Rules tells of single paths whether a walk from a root would leave them out.
// It reads each file once, so it is good for one look at the disk.
type Rules struct {
	root    string
	folders map[string]*ruleFile
}

// RulesFor returns the rules under root, which is absolute and has no links.
func RulesFor(root string) *Rules { return &Rules{root, map[string]*ruleFile{}} }

// Ignored reports whether a path under the root is left out.
func (r *Rules) Ignored(path string, isFolder bool) bool {
	return r.in(filepath.Dir(path)).hides(filepath.ToSlash(path), isFolder)
}

func (r *Rules) in(folder string) *ruleFile {
	rules, known := r.folders[folder]
	if known {
		return rules
	}
	prefix := prefixOf(folder)
	if _, err := os.Lstat(prefix + ".git"); err == nil {
		rules = repositoryRules(prefix)
	} else if parent := filepath.Dir(folder); folder == r.root || parent == folder {
		rules = rulesAbove(folder, folder)
	} else {
		rules = r.in(parent).inside(filepath.ToSlash(folder))
	}
	r.folders[folder] = rules.with(prefix, prefix+".gitignore")
	return r.folders[folder]
}
