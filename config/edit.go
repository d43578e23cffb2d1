package config

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"kalo/internal/fault"
)

// ProviderInfo describes a provider on a settings page.
type ProviderInfo struct {
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	BaseURL string   `json:"base_url"`
	API     string   `json:"api"`
	Models  []string `json:"models"`
	Key     string   `json:"key"` // masked
	// KeySource is KeyInAuth, KeyInEnvironment or KeyInModels, or empty if there is no key.
	KeySource string `json:"key_source"`
	KeyVar    string `json:"key_var,omitempty"` // the variable, for a key in the environment
}

// ProviderEdit changes a provider, or adds one. An empty field keeps what is stored, or what the preset says.
type ProviderEdit struct {
	ID      string `json:"id"`
	Name    string `json:"name,omitempty"`
	BaseURL string `json:"base_url,omitempty"`
	API     string `json:"api,omitempty"`
	// Key is taken literally, never as a variable or command. A masked one counts as empty.
	Key string `json:"key,omitempty"`
	// Models replaces the list. Those that stay keep their other fields.
	Models []string `json:"models,omitempty"`
	// ContextWindow applies to each of Models.
	ContextWindow int `json:"context_window,omitempty"`
}

// Providers returns those in models.json, then the presets that have a key.
// Beside an error it returns what the files last said.
func (s *Source) Providers() ([]ProviderInfo, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	infos := []ProviderInfo{}
	for _, p := range s.refreshProviders() {
		if k := s.keyOf(p); p.listed || k.origin != "" {
			infos = append(infos, ProviderInfo{
				ID: p.id, Name: cmp.Or(p.Name, p.preset.Name, p.id), BaseURL: p.baseURL(), API: p.api(),
				Models: p.modelIDs(), Key: k.masked(), KeySource: k.origin, KeyVar: k.variable,
			})
		}
	}
	return infos, cmp.Or(s.models.err, s.auth.err)
}

// Preview returns the first model of a provider as edit would leave it; its ID is empty if
// there is none yet. A stored key or header goes only to the base URL that it was stored with.
func (s *Source) Preview(edit ProviderEdit) (Model, error) {
	s.mu.Lock()
	c, err := s.plan(edit)
	s.mu.Unlock()
	if err != nil {
		return Model{}, err
	}
	if c.moved {
		c.model.Headers, c.stored = nil, storedKey{}
	}
	if c.Key != "" {
		c.stored = storedKey{value: c.Key}
	}
	return s.authorize(c.model, c.stored)
}

// change is an edit that has been tidied and checked.
type change struct {
	ProviderEdit
	before provider
	stored storedKey
	moved  bool  // to another base URL
	model  Model // the first, afterwards
}

func (s *Source) plan(edit ProviderEdit) (change, error) {
	before, known := findProvider(s.refreshProviders(), strings.TrimSpace(edit.ID))
	if !known && (before.id == "" || strings.ContainsFunc(before.id, notInID)) {
		return change{}, fault.Invalid.Errorf("a provider's id is %q; use letters, digits, dots, hyphens and underscores", edit.ID)
	}
	edit = edit.tidy()
	edit.ID = before.id
	if err := checkHeaderValue(edit.Key); err != nil {
		return change{}, fault.Invalid.Errorf("the key cannot be used: %w", err)
	}
	after := before
	after.BaseURL, after.API = cmp.Or(edit.BaseURL, before.BaseURL), cmp.Or(edit.API, before.API)
	first := ""
	if ids := slices.Concat(edit.Models, before.modelIDs()); len(ids) > 0 {
		first = ids[0]
	}
	m, err := after.model(first)
	if err != nil {
		return change{}, err
	}
	m.ContextWindow = cmp.Or(edit.ContextWindow, m.ContextWindow)
	c := change{ProviderEdit: edit, before: before, stored: s.keyOf(before), moved: after.baseURL() != before.baseURL(), model: m}
	if c.Key == "" && c.stored.origin == "" && after.needsKey() {
		return change{}, cmp.Or(s.auth.err, fault.Invalid.Errorf("%s needs an API key", before.preset.Name))
	}
	return c, nil
}

func notInID(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
}

func (e ProviderEdit) tidy() ProviderEdit {
	e.Name, e.BaseURL, e.API, e.Key = strings.TrimSpace(e.Name), trimURL(e.BaseURL), strings.TrimSpace(e.API), strings.TrimSpace(e.Key)
	e.ContextWindow = max(e.ContextWindow, 0)
	if strings.Contains(e.Key, maskMark) {
		e.Key = ""
	}
	var models []string
	for _, id := range e.Models {
		if id = strings.TrimSpace(id); id != "" && !slices.Contains(models, id) {
			models = append(models, id)
		}
	}
	e.Models = models
	return e
}

// SaveProvider writes edit to models.json, and its key, encrypted, to auth.json.
func (s *Source) SaveProvider(edit ProviderEdit) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	models, auth, err := s.editProviders()
	if err != nil {
		return err
	}
	c, err := s.plan(edit)
	if err != nil {
		return err
	}
	if c.moved && c.Key == "" && c.stored.origin != "" {
		return fault.Invalid.Errorf("the key of %q was meant for another address; enter the key for the new one", c.ID)
	}
	c.writeTo(models)
	if c.Key != "" {
		models.remove("providers", c.ID, "apiKey")
		if err := s.writeKey(auth, c); err != nil {
			return err
		}
	}
	// The key goes first: if only it is saved, the old key is not sent to the new address.
	if err := auth.save(s.auth.path); err != nil {
		return err
	}
	return models.save(s.models.path)
}

func (s *Source) editProviders() (models, auth *document, err error) {
	if models, err = s.models.edit(); err == nil {
		auth, err = s.auth.edit()
	}
	return models, auth, err
}

func (s *Source) writeKey(auth *document, c change) error {
	auth.remove(c.ID, "key")
	if c.Key == c.before.environmentKey().value { // it is kept out of files on purpose
		auth.remove(c.ID, "encryptedKey")
		return nil
	}
	encrypted, err := s.encrypt(c.Key)
	auth.set("api_key", c.ID, "type")
	auth.set(encrypted, c.ID, "encryptedKey")
	return err
}

func (c change) writeTo(models *document) {
	if !c.before.listed {
		models.set(struct{}{}, "providers", c.ID)
	}
	for _, field := range [][2]string{{"name", c.Name}, {"baseUrl", c.BaseURL}, {"api", c.API}} {
		if field[1] != "" {
			models.set(field[1], "providers", c.ID, field[0])
		}
	}
	if len(c.Models) == 0 {
		return
	}
	existing := map[string]string{}
	_, old := models.locate("providers", c.ID, "models")
	for _, model := range old.Array() {
		_, id := member(model, "id")
		existing[strings.TrimSpace(id.Str)] = model.Raw
	}
	list := make([]json.RawMessage, len(c.Models))
	for i, id := range c.Models {
		model := newDocument(existing[id])
		model.set(id, "id")
		if c.ContextWindow > 0 {
			model.set(c.ContextWindow, "contextWindow")
		}
		list[i], models.err = model.text, cmp.Or(models.err, model.err)
	}
	models.set(list, "providers", c.ID, "models")
}

// DeleteProvider removes a provider and its key, and the saved default model if it was this provider's.
func (s *Source) DeleteProvider(id string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	models, auth, err := s.editProviders()
	if err != nil {
		return err
	}
	p, _ := findProvider(s.refreshProviders(), id)
	models.remove("providers", p.id)
	auth.remove(p.id)
	if !models.changed && !auth.changed {
		if k := p.environmentKey(); k.origin != "" {
			return fault.Conflict.Errorf("%q comes from the variable %s; unset that and restart Kalo", id, k.variable)
		}
		return fault.NotFound.Errorf("there is no provider %q", id)
	}
	options, err := s.options.edit()
	if err != nil {
		return err
	}
	if _, provider := options.locate("defaultProvider"); strings.EqualFold(provider.Str, p.id) {
		options.remove("defaultProvider")
		options.remove("defaultModel")
	}
	if err := options.save(s.options.path); err != nil {
		return err
	}
	if err := models.save(s.models.path); err != nil {
		return err
	}
	return auth.save(s.auth.path)
}

// SetDefaultModel saves ref in agent/settings.json. It is a fault.Conflict
// if a flag, a variable or config.yaml names another model, since those win.
func (s *Source) SetDefaultModel(ref string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	options, err := s.options.edit()
	if err != nil {
		return err
	}
	m, _, err := s.describe(s.refreshProviders(), strings.TrimSpace(ref))
	if err != nil {
		return err
	}
	options.set(m.Provider, "defaultProvider")
	options.set(m.ID, "defaultModel")
	if err := options.save(s.options.path); err != nil {
		return err
	}
	if winner := s.loadSettings().Model; winner != m.Ref() {
		return fault.Conflict.Errorf("the default stays %s, which --model, KALO_MODEL or %s sets; change it there", winner, s.config.path)
	}
	return nil
}
