// Package source fetches market data from sources that are described as data.
//
// The built-in descriptions are in macro.json and stock.json, and the home's
// sources.json overrides them. Requests are spaced out for each host, retried
// and cached. A reply that is not as described is an error, never an empty answer.
package source

import (
	"cmp"
	_ "embed" // for the built-in sources
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"kalo/internal/fault"
	"kalo/internal/jsonfile"
)

const maxSources = 100

var (
	//go:embed macro.json
	macroSources []byte
	//go:embed stock.json
	stockSources []byte
)

// Catalog is the sources as they stood when it was opened.
type Catalog struct {
	// Mirror, if set, is asked for MIRROR/HOST/PATH in place of each host.
	Mirror  string   `json:"mirror,omitempty"`
	Sources []Source `json:"sources"`

	client *Client
}

// BuiltIn returns Kalo's own sources, for looking at.
func BuiltIn() (*Catalog, error) {
	catalog := &Catalog{}
	for _, text := range [][]byte{macroSources, stockSources} {
		var sources []Source
		if err := json.Unmarshal(text, &sources); err != nil {
			return catalog, err
		}
		for _, s := range sources {
			s.completeFallbacks()
		}
		catalog.Sources = append(catalog.Sources, sources...)
	}
	return catalog, nil
}

// Open reads the sources. Beside an error it returns the built-in ones.
func (c *Client) Open() (*Catalog, error) {
	catalog, err := BuiltIn()
	if catalog.client = c; err != nil {
		return catalog, err
	}
	path := filepath.Join(c.Dir, "sources.json")
	var own Catalog
	if _, err = jsonfile.Load(path, &own); err == nil {
		err = catalog.override(own)
	}
	if err != nil {
		return catalog, fault.Invalid.Errorf("%s: %w", path, err)
	}
	return catalog, nil
}

// Find returns the source with an id.
func (c *Catalog) Find(id string) (Source, error) {
	var ids []string
	for _, s := range c.Sources {
		if strings.EqualFold(s.ID, strings.TrimSpace(id)) {
			return s, nil
		}
		ids = append(ids, s.ID)
	}
	return Source{}, fault.NotFound.Errorf("there is no source called %.40q; use one of %s", id, strings.Join(ids, ", "))
}

// Of returns the sources of one kind that are in use.
func (c *Catalog) Of(kind string) []Source {
	return slices.DeleteFunc(slices.Clone(c.Sources), func(s Source) bool { return s.Kind != kind || !s.On() })
}

func (c *Catalog) override(own Catalog) error {
	if len(own.Sources) > maxSources {
		return fmt.Errorf("it has %d sources, and the limit is %d", len(own.Sources), maxSources)
	}
	mirror := strings.TrimRight(strings.TrimSpace(own.Mirror), "/")
	if mirror != "" && !isWebAddress(mirror) {
		return errors.New("mirror must start with http:// or https://")
	}
	sources := slices.Clone(c.Sources)
	for _, change := range own.Sources {
		id := keyword(change.ID)
		i := slices.IndexFunc(sources, func(s Source) bool { return s.ID == id })
		if i < 0 {
			i, sources = len(sources), append(sources, Source{ID: id, Kind: Macro, CacheSec: new(300), StaleDays: 6})
		}
		sources[i].take(change)
		if err := sources[i].check(); err != nil {
			return fmt.Errorf("source %.40q: %w", change.ID, err)
		}
	}
	c.Mirror, c.Sources = mirror, sources
	return nil
}

// take replaces what change sets.
func (s *Source) take(change Source) {
	s.Enabled, s.Strict = cmp.Or(change.Enabled, s.Enabled), cmp.Or(change.Strict, s.Strict)
	s.CacheSec, s.StaleDays = cmp.Or(change.CacheSec, s.CacheSec), cmp.Or(change.StaleDays, s.StaleDays)
	if change.Units != nil {
		s.Units = change.Units
	}
	if change.Endpoints != nil {
		s.Endpoints = change.Endpoints
	}
	if change.History != nil {
		s.History = change.History
	}
	s.completeFallbacks()
}
