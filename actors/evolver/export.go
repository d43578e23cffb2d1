package evolver

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"kalo/actors/evolver/experiment"
	"kalo/actors/evolver/program"
	"kalo/actors/evolver/trace"
	"kalo/internal/atomicfile"
	"kalo/internal/fault"
)

// chosen is a node's program, which is still the one that was scored.
type chosen struct {
	candidate
	place   place
	node    int
	path    string // in the run's folder
	seedDir string // of node 0
}

func (v *Service) choose(p SearchApplyParams) (c chosen, err error) {
	if c.place, err = find(p.SearchRef); err != nil {
		return c, err
	}
	var hash string
	var refusal error
	err = v.look(c.place, func(t *trace.Tree, _ bool) {
		n := t.Best
		if p.Node != nil {
			n = t.Node(*p.Node)
		}
		switch {
		case n == nil && p.Node != nil:
			refusal = errNoNode(c.place, *p.Node)
		case n == nil:
			refusal = fault.NotFound.Errorf("no program of the run %s has a score yet", c.place.Name)
		case n.Source() != n || n.State == trace.Evaluating:
			refusal = fault.Conflict.Errorf("node %d has no finished program", n.ID)
		default:
			c.node, c.path, hash = n.ID, n.Path, n.Program
			c.dir, c.seedDir = c.place.path(n.Path), c.place.path(t.Nodes[0].Path)
		}
	})
	if err = cmp.Or(err, refusal); err == nil {
		c.files, err = program.Scan(c.dir)
	}
	if err == nil && hash != "" && hash != c.files.Hash() {
		err = fault.Conflict.Errorf("%s has been changed since it was scored; copy it by hand if you still want it", c.dir)
	}
	return c, err
}

func (v *Service) export(_ context.Context, p SearchExportParams) (SearchFiles, error) {
	if !filepath.IsAbs(p.To) {
		return SearchFiles{}, fault.Invalid.Errorf("the folder to export to must be a full path, not %.200q", p.To)
	}
	c, err := v.choose(p.SearchApplyParams)
	if err != nil {
		return SearchFiles{}, err
	}
	if held, _ := os.ReadDir(p.To); len(held) > 0 {
		return SearchFiles{}, fault.Conflict.Errorf("%s is not empty; export to a new folder", p.To)
	}
	return SearchFiles{c.node, p.To, c.files.Files()}, c.files.Copy(c.dir, p.To)
}

// apply loses nothing: node 0 keeps the seed as it was.
func (v *Service) apply(_ context.Context, p SearchApplyParams) (SearchFiles, error) {
	c, err := v.choose(p)
	if err != nil {
		return SearchFiles{}, err
	}
	spec, err := experiment.ReadSpec(c.place.Dir)
	if err != nil {
		return SearchFiles{}, fault.Invalid.Errorf("%w", err)
	}
	applied := SearchFiles{c.node, experiment.Resolve(c.place.Dir, spec.Seed), []string{}}
	changes, err := c.changesToSeed()
	if err != nil {
		return applied, err
	}
	for _, change := range changes {
		applied.Files = append(applied.Files, change.Path)
	}
	if err := program.Apply(changes, c.dir, applied.Dir, c.place.objects()); err != nil {
		return applied, fault.Conflict.Errorf("%w", err)
	}
	return applied, atomicfile.Write(c.place.path(appliedFile), []byte(c.path), 0o644)
}

// changesToSeed returns the node's changes, and takes back the others of the node that was applied before it.
func (c chosen) changesToSeed() ([]program.Change, error) {
	changes, err := program.Compare(c.seedDir, c.dir)
	earlier, _ := os.ReadFile(c.place.path(appliedFile)) // missing before the first
	if err != nil || !filepath.IsLocal(string(earlier)) {
		return changes, err
	}
	more, err := program.Compare(c.place.path(string(earlier)), c.dir)
	changes = append(changes, more...)
	slices.SortStableFunc(changes, func(a, b program.Change) int { return cmp.Compare(a.Path, b.Path) })
	return slices.CompactFunc(changes, func(a, b program.Change) bool { return a.Path == b.Path }), err
}
