package evolver

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"kalo/internal/fault"
	"kalo/internal/jsonfile"
)

// catalog is the content of agent/evolve.json. It is in the home because no
// tool can write there: a trace alone is no proof that a person approved a run.
type catalog struct {
	Experiments []string `json:"experiments"`
	Runs        []ticket `json:"runs"`
}

func (v *Service) catalogFile() string { return v.Config.Home().Join("agent", "evolve.json") }

func (v *Service) catalog() (c catalog, text string, err error) {
	data, err := jsonfile.Load(v.catalogFile(), &c)
	if err != nil {
		return catalog{}, "", fault.Invalid.Errorf("%s: %w", v.catalogFile(), err)
	}
	return c, string(data), nil
}

func (v *Service) amendCatalog(change func(*catalog)) error {
	if err := os.MkdirAll(v.Config.Home().Run(), 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(v.Config.Home().Run(), "evolve.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	c, text, err := v.catalog()
	if err != nil {
		return err
	}
	change(&c)
	text, errExperiments := jsonfile.Set(text, "experiments", append([]string{}, c.Experiments...))
	text, errRuns := jsonfile.Set(text, "runs", append([]ticket{}, c.Runs...))
	if err := cmp.Or(errExperiments, errRuns); err != nil {
		return fmt.Errorf("%s: %w", v.catalogFile(), err)
	}
	return jsonfile.Save(v.catalogFile(), []byte(text))
}

// Problems returns a sentence if the list of experiments cannot be read.
func (v *Service) Problems() []string {
	if _, _, err := v.catalog(); err != nil {
		return []string{err.Error()}
	}
	return nil
}

func (c *catalog) list(dir string) {
	if !slices.Contains(c.Experiments, dir) {
		c.Experiments = slices.Insert(c.Experiments, 0, dir)
	}
}

func (c *catalog) approve(t ticket) {
	c.list(t.Dir)
	c.Runs = slices.Insert(slices.DeleteFunc(c.Runs, func(earlier ticket) bool {
		_, err := os.Stat(earlier.path())
		return errors.Is(err, fs.ErrNotExist) || t.sameRun(earlier)
	}), 0, t)
}

func (p place) sameRun(t ticket) bool { return p.Name == t.Name && p.id() == t.id() }
