package walk

import (
	"os"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const maxRuleFileSize = 4 << 20

// ruleFile is the rules of one ignore file, which outrank those of its parent.
// A nil ruleFile ignores nothing.
type ruleFile struct {
	parent *ruleFile
	folder string // what the patterns are relative to, ending in a slash
	rules  []rule
	index  *index // of the repository, if there is one
	all    bool   // the folder is ignored, which no rule inside can take back
}

type rule struct {
	pattern     string // in doublestar's syntax
	head, tail  string // plain text that every match starts and ends with
	negated     bool
	foldersOnly bool
	anchored    bool // matches the path from the rule's folder, and not just a name
}

// with returns f, overlaid by the rules in a file.
func (f *ruleFile) with(folder, file string) *ruleFile {
	if f != nil && f.all {
		return f
	}
	var rules []rule
	for line := range strings.Lines(strings.TrimPrefix(readSmall(file), "\uFEFF")) {
		if r, ok := parseRule(line); ok {
			rules = append(rules, r)
		}
	}
	if rules == nil {
		return f
	}
	slices.Reverse(rules) // the last match decides
	overlay := &ruleFile{parent: f, folder: folder, rules: rules}
	if f != nil {
		overlay.index = f.index
	}
	return overlay
}

// inside returns the rules that a subfolder inherits.
func (f *ruleFile) inside(folder string) *ruleFile {
	if f.ignore(folder, true) {
		return &ruleFile{index: f.index, all: true}
	}
	return f
}

func (f *ruleFile) hides(path string, isFolder bool) bool {
	return f.ignore(path, isFolder) && !f.index.tracks(path)
}

// readSmall returns a regular file's text, or nothing: like git, it follows no link.
func readSmall(path string) string {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxRuleFileSize {
		return ""
	}
	data, _ := os.ReadFile(path)
	return string(data)
}

func (f *ruleFile) ignore(path string, isFolder bool) bool {
	if f != nil && f.all {
		return true
	}
	name := path[strings.LastIndexByte(path, '/')+1:]
	for ; f != nil; f = f.parent {
		for i := range f.rules {
			r, subject := &f.rules[i], name
			if r.anchored {
				subject = path[len(f.folder):]
			}
			if (isFolder || !r.foldersOnly) && strings.HasSuffix(subject, r.tail) && strings.HasPrefix(subject, r.head) &&
				doublestar.MatchUnvalidated(r.pattern, subject) {
				return !r.negated
			}
		}
	}
	return false
}

func parseRule(line string) (r rule, ok bool) {
	line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
	pattern := strings.TrimRight(line, " ")
	if escapes := len(pattern) - len(strings.TrimRight(pattern, `\`)); escapes%2 == 1 && pattern != line {
		pattern += " "
	}
	if strings.HasPrefix(pattern, "#") {
		return r, false
	}
	pattern, r.negated = strings.CutPrefix(pattern, "!")
	pattern, r.foldersOnly = strings.CutSuffix(pattern, "/")
	r.anchored = strings.Contains(pattern, "/")
	pattern = strings.TrimPrefix(pattern, "/")

	const special = `*?[]\`
	r.head, r.tail = pattern, pattern
	if i := strings.IndexAny(pattern, special); i >= 0 {
		r.head, r.tail = pattern[:i], pattern[strings.LastIndexAny(pattern, special+"/")+1:]
	}
	r.pattern, ok = translate(pattern)
	return r, ok && pattern != ""
}
