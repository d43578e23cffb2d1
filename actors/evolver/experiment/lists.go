package experiment

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"kalo/internal/jsonfile"
)

// Patterns name files of a program: by path, by a folder above them or by a
// glob. Case does not count, since on many disks it does not.
type Patterns struct {
	exact map[string]bool
	globs []string
}

func readPatterns(file string) (p Patterns, err error) {
	text, err := jsonfile.Read(file)
	for _, line := range lines(string(text)) {
		if err == nil {
			err = p.add(line)
		}
	}
	if err != nil {
		return p, fmt.Errorf("%s: %w", file, err)
	}
	return p, nil
}

// Clean spells a path that a person wrote as a manifest does.
func Clean(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }

func (p *Patterns) add(name string) error {
	clean := strings.ToLower(Clean(name))
	if clean == "." || !filepath.IsLocal(clean) {
		return fmt.Errorf("%.200q is not a path inside the seed; give it as it reads from the seed's folder", name)
	}
	if p.exact == nil {
		p.exact = map[string]bool{}
	}
	if p.exact[clean] = true; strings.ContainsAny(clean, "*?[{") {
		p.globs = append(p.globs, clean)
	}
	return nil
}

// Match reports whether the patterns name a path.
func (p Patterns) Match(name string) bool {
	for name = strings.ToLower(name); name != path.Dir(name); name = path.Dir(name) {
		if p.exact[name] || slices.ContainsFunc(p.globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) }) {
			return true
		}
	}
	return false
}

// unmatched returns the patterns that name none of the paths.
func (p Patterns) unmatched(paths []string) (unused []string) {
	present := map[string]bool{}
	for _, name := range paths {
		present[strings.ToLower(name)] = true
	}
	for pattern := range p.exact {
		glob := Patterns{globs: []string{pattern}}
		if !present[pattern] && !slices.ContainsFunc(paths, glob.Match) {
			unused = append(unused, pattern)
		}
	}
	slices.Sort(unused)
	return unused
}

// lines returns those that are neither blank nor comments.
func lines(text string) (kept []string) {
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			kept = append(kept, line)
		}
	}
	return kept
}

// parseIdeas reads a JSON list of texts, or else an idea on each line.
func parseIdeas(name, text string) (ideas []string, err error) {
	if strings.EqualFold(filepath.Ext(name), ".json") {
		err = jsonfile.Decode(jsonfile.Plain([]byte(text)), &ideas)
		return ideas, err
	}
	for _, line := range lines(text) {
		ideas = append(ideas, strings.TrimPrefix(strings.TrimPrefix(line, "- "), "* "))
	}
	return ideas, nil
}
