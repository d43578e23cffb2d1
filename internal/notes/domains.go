package notes

import (
	"cmp"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"kalo/internal/fold"
	"kalo/internal/frontmatter"
)

// NoteDomain is a folder at the top of the library, as _types/ describes it.
type NoteDomain struct {
	Name        string `json:"name"`
	Label       string `json:"label,omitempty"`
	Icon        string `json:"icon,omitempty"`
	Color       string `json:"color,omitempty"`
	Description string `json:"description,omitempty"`
	Notes       int    `json:"notes"`

	order uint64
}

// NoteOverview is the library at a glance.
type NoteOverview struct {
	Domains    []NoteDomain `json:"domains"`
	Notes      int          `json:"notes"`
	Unreviewed int          `json:"unreviewed"`
	Orphans    int          `json:"orphans"`
	Problems   []string     `json:"problems"`
}

const maxProblems = 20

// Overview counts the notes.
func (l *Library) Overview() (NoteOverview, error) {
	c, err := l.current()
	if err != nil {
		return NoteOverview{}, err
	}
	o := NoteOverview{Domains: l.domains(c), Notes: len(c.notes), Problems: append([]string{}, c.skipped...)}
	for _, e := range slices.Concat(c.notes, c.types) {
		if e.Problem != "" {
			o.Problems = append(o.Problems, e.Problem)
		}
	}
	for _, e := range c.notes {
		if e.Unreviewed {
			o.Unreviewed++
		}
		if c.graph().isOrphan(e) {
			o.Orphans++
		}
	}
	slices.Sort(o.Problems)
	o.Problems = o.Problems[:min(len(o.Problems), maxProblems)]
	return o, nil
}

func (l *Library) domains(c *catalog) []NoteDomain {
	counts := map[string]int{}
	folders, _ := os.ReadDir(l.dir) // the catalog reports one that cannot be read
	for _, folder := range folders {
		if folder.IsDir() && holdsNotes(folder.Name()) {
			counts[folder.Name()] = 0
		}
	}
	for _, e := range c.notes {
		counts[e.Domain]++
	}
	types := map[string]string{}
	for _, e := range c.types {
		types[e.name] = e.Path
	}
	domains := make([]NoteDomain, 0, len(counts))
	for name := range counts {
		domain := NoteDomain{Name: name, Notes: counts[name], order: math.MaxUint64}
		if file := types[fold.String(name)]; file != "" {
			saved, _ := l.read(file) // likewise
			domain.describe(saved.data)
		}
		domains = append(domains, domain)
	}
	slices.SortFunc(domains, func(a, b NoteDomain) int {
		return cmp.Or(cmp.Compare(a.order, b.order), strings.Compare(a.Name, b.Name))
	})
	return domains
}

func (d *NoteDomain) describe(data []byte) {
	text, _ := decode(data)
	doc := frontmatter.Parse(string(text))
	d.Label, d.Icon, d.Color = Excerpt(doc.Get("_label"), maxTitle), Excerpt(doc.Get("_icon"), 8), Excerpt(doc.Get("_color"), 30)
	d.Description = Excerpt(doc.Body, maxTitle)
	if order, err := strconv.ParseUint(fold.String(doc.Get("_order")), 10, 64); err == nil {
		d.order = order
	}
}

// AddDomain makes a domain's folder, unless it is there in any case, and returns the name that it has.
func (l *Library) AddDomain(typed string) (string, error) {
	name, err := CleanDomain(typed)
	if err != nil {
		return "", err
	}
	err = l.change(func(d disk) error {
		if _, err := d.Stat(name); err != nil {
			folders, _ := os.ReadDir(l.dir) // Mkdir gives the cause
			if i := slices.IndexFunc(folders, func(f os.DirEntry) bool { return fold.String(f.Name()) == fold.String(name) }); i >= 0 {
				name = folders[i].Name()
			}
		}
		return d.MkdirAll(name, 0o700)
	})
	l.changed()
	return name, err
}
