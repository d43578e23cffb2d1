package evolver

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"kalo/actors/evolver/example"
	"kalo/actors/evolver/experiment"
	"kalo/internal/fault"
	"kalo/internal/rpc"
)

func describeExperiment(dir string) Experiment {
	e := Experiment{Dir: dir}
	if _, err := folderOf(dir); err != nil {
		e.Problem = err.Error()
	} else if _, err := os.Stat(filepath.Join(dir, experiment.SpecFile)); err == nil {
		spec, err := experiment.ReadSpec(dir)
		if e.HasSpec, e.Task = true, spec.Task; err != nil {
			e.Problem = err.Error()
		}
	}
	return e
}

func (v *Service) experiments(context.Context, rpc.Empty) (ExperimentList, error) {
	c, _, err := v.catalog()
	list := ExperimentList{Experiments: []Experiment{}, Examples: example.Names()}
	for _, dir := range c.Experiments {
		list.Experiments = append(list.Experiments, describeExperiment(dir))
	}
	return list, err
}

func (v *Service) add(_ context.Context, p ExperimentRef) (Experiment, error) {
	dir, err := folderOf(p.Dir)
	if err != nil {
		return Experiment{}, err
	}
	return describeExperiment(dir), v.amendCatalog(func(c *catalog) { c.list(dir) })
}

func (v *Service) create(ctx context.Context, p ExperimentRef) (Experiment, error) {
	if filepath.IsAbs(p.Dir) { // add refuses any other
		if err := os.MkdirAll(p.Dir, 0o700); err != nil {
			return Experiment{}, fault.Invalid.Errorf("the experiment's folder cannot be made: %w", err)
		}
	}
	return v.add(ctx, p)
}

func (v *Service) forget(_ context.Context, p ExperimentRef) (rpc.Empty, error) {
	return rpc.Empty{}, v.amendCatalog(func(c *catalog) {
		c.Experiments = slices.DeleteFunc(c.Experiments, func(dir string) bool { return dir == filepath.Clean(p.Dir) })
	})
}

func (v *Service) example(ctx context.Context, p ExampleParams) (Experiment, error) {
	name := cmp.Or(p.Name, example.Names()[0])
	dir := cmp.Or(p.Dir, v.Config.Home().Join("era-examples", name))
	if !filepath.IsAbs(dir) {
		return Experiment{}, fault.Invalid.Errorf("the example's folder must be a full path, not %.200q", dir)
	}
	if err := example.Write(name, dir); err != nil {
		return Experiment{}, err
	}
	return v.add(ctx, ExperimentRef{dir})
}
