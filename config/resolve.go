package config

import (
	"cmp"
	"fmt"
	"strings"

	"kalo/internal/fault"
)

// ErrNoModel means that nothing has been set up yet.
var ErrNoModel error = noModel{}

type noModel struct{}

func (noModel) Error() string {
	return "no model is set up; open the page of `kalo serve`, set a key such as DEEPSEEK_API_KEY, or add a provider to agent/models.json in Kalo's home"
}

func (noModel) Unwrap() error { return fault.Unavailable }

// ModelInfo describes a model in a list.
type ModelInfo struct {
	Ref           string `json:"ref"`
	Name          string `json:"name"`
	ContextWindow int    `json:"context_window"`
}

// Model resolves "provider/model", or the default model if ref is empty.
// A model that its provider does not list gets default limits.
func (s *Source) Model(ref string) (Model, error) {
	m, k, err := s.lookUp(strings.TrimSpace(ref))
	if err != nil {
		return Model{}, err
	}
	return s.authorize(m, k) // outside the lock, as a key's command may be slow
}

func (s *Source) lookUp(ref string) (Model, storedKey, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	providers := s.refreshProviders()
	// Guessing past a file that was never read could send the conversation to the wrong provider.
	if err := s.models.unusable(); err != nil {
		return Model{}, storedKey{}, err
	}
	if ref == "" {
		if ref = cmp.Or(s.loadSettings().Model, s.firstModel(providers)); ref == "" {
			return Model{}, storedKey{}, cmp.Or(s.models.err, s.auth.err, ErrNoModel)
		}
	}
	return s.describe(providers, ref)
}

func (s *Source) describe(providers []provider, ref string) (Model, storedKey, error) {
	providerID, id, split := strings.Cut(ref, "/")
	if !split {
		return Model{}, storedKey{}, fault.Invalid.Errorf("the model %q names no provider; write it as provider/model", ref)
	}
	p, ok := findProvider(providers, providerID)
	if !ok {
		return Model{}, storedKey{}, cmp.Or(s.models.err, fault.NotFound.Errorf("there is no provider %q; add it in the settings or to %s", providerID, s.models.path))
	}
	if ids := p.modelIDs(); id == "" && len(ids) > 0 {
		id = ids[0]
	}
	if id == "" {
		return Model{}, storedKey{}, fault.Invalid.Errorf("%q names no model; write it as provider/model", ref)
	}
	m, err := p.model(id)
	if err != nil {
		return Model{}, storedKey{}, fmt.Errorf("%s: %w", s.models.path, err)
	}
	k := s.keyOf(p)
	switch {
	case k.origin == "" && s.auth.unusable() != nil: // the key may be in there
		err = s.auth.err
	case k.origin == "" && p.needsKey():
		err = cmp.Or(s.auth.err, fault.Invalid.Errorf("%s has no API key; enter one in the settings, or set %s", p.preset.Name, p.preset.KeyVars[0]))
	}
	return m, k, err
}

// firstModel returns the first in models.json, else that of a preset with a saved key, else with a key in the environment.
func (s *Source) firstModel(providers []provider) string {
	for _, eligible := range []func(provider) bool{
		func(p provider) bool { return len(p.Models) > 0 },
		func(p provider) bool { return p.listed && s.ready(p) },
		func(p provider) bool { return s.keyOf(p).origin == KeyInAuth },
		func(p provider) bool { return s.auth.unusable() == nil && s.ready(p) },
	} {
		for _, p := range providers {
			if ids := p.modelIDs(); len(ids) > 0 && eligible(p) {
				return p.id + "/" + ids[0]
			}
		}
	}
	return ""
}

func (s *Source) ready(p provider) bool {
	return s.keyOf(p).origin != "" || p.listed && !p.needsKey()
}

// authorize fills in m's key and headers.
func (s *Source) authorize(m Model, k storedKey) (Model, error) {
	m.Key = k.value
	err := k.err
	if k.template {
		m.Key, err = s.expand(k.value)
	}
	if err == nil {
		err = checkHeaderValue(m.Key)
	}
	if err != nil {
		return Model{}, fault.Invalid.Errorf("the key of provider %q cannot be used: %w", m.Provider, err)
	}
	for name, value := range m.Headers {
		if m.Headers[name], err = s.expand(value); err != nil {
			return Model{}, fault.Invalid.Errorf("the header %s of provider %q cannot be used: %w", name, m.Provider, err)
		}
	}
	return m, nil
}

// Models returns the models whose providers have a key, or need none.
func (s *Source) Models() []ModelInfo {
	s.mu.Lock()
	defer s.mu.Unlock()
	infos := []ModelInfo{}
	for _, p := range s.refreshProviders() {
		if !s.ready(p) {
			continue
		}
		for _, id := range p.modelIDs() {
			if m, err := p.model(id); err == nil {
				infos = append(infos, ModelInfo{m.Ref(), cmp.Or(p.ModelOverrides[id].Name, p.modelSpec(id).Name, id), m.ContextWindow})
			}
		}
	}
	return infos
}
