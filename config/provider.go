package config

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"kalo/internal/fault"
)

const (
	defaultContextWindow = 128_000
	defaultMaxTokens     = 16_384
	maxOllamaContext     = 128 << 10
)

// provider is an entry of models.json laid over the preset with its id. Either may be absent.
type provider struct {
	providerSpec
	preset Preset
	listed bool // in models.json
}

// refreshProviders brings the provider files up to date, and returns them merged with the
// presets: those of models.json first, in its order.
func (s *Source) refreshProviders() []provider {
	s.models.refresh()
	s.auth.refresh()
	s.master.refresh()
	presets := Presets()
	providers := make([]provider, 0, len(s.models.value.providers)+len(presets))
	for _, spec := range s.models.value.providers {
		p := provider{providerSpec: spec, listed: true}
		if i := slices.IndexFunc(presets, func(preset Preset) bool { return preset.ID == spec.id }); i >= 0 {
			p.preset = presets[i]
			presets = slices.Delete(presets, i, i+1)
		}
		providers = append(providers, p)
	}
	for _, preset := range presets {
		providers = append(providers, provider{providerSpec: providerSpec{id: preset.ID}, preset: preset})
	}
	return providers
}

// findProvider prefers the exact id, then one in another case.
func findProvider(providers []provider, id string) (provider, bool) {
	i := slices.IndexFunc(providers, func(p provider) bool { return p.id == id })
	if i < 0 {
		i = slices.IndexFunc(providers, func(p provider) bool { return strings.EqualFold(p.id, id) })
	}
	if i < 0 {
		return provider{providerSpec: providerSpec{id: id}}, false
	}
	return providers[i], true
}

func (p provider) baseURL() string { return cmp.Or(trimURL(p.BaseURL), p.preset.BaseURL) }

func (p provider) api() string { return cmp.Or(p.API, p.preset.API, APICompletions) }

// needsKey is true of a hosted preset at its own address. Any other server may well be open.
func (p provider) needsKey() bool {
	return len(p.preset.KeyVars) > 0 && p.baseURL() == p.preset.BaseURL && len(p.Headers) == 0
}

// modelIDs returns the models that models.json lists, else the preset's.
func (p provider) modelIDs() []string {
	var ids []string
	for _, spec := range p.Models {
		if id := strings.TrimSpace(spec.ID); id != "" {
			ids = append(ids, id)
		}
	}
	if ids == nil {
		return append([]string{}, p.preset.Models...)
	}
	return ids
}

func (p provider) modelSpec(id string) modelSpec {
	if i := slices.IndexFunc(p.Models, func(m modelSpec) bool { return strings.TrimSpace(m.ID) == id }); i >= 0 {
		return p.Models[i]
	}
	return modelSpec{}
}

// model describes one model. It has no key yet, and its headers are as they were written.
func (p provider) model(id string) (Model, error) {
	m := Model{
		Provider: p.id, ID: id, API: p.api(), AuthHeader: p.AuthHeader,
		ContextWindow: cmp.Or(p.preset.ContextWindow, defaultContextWindow),
		Reasoning:     p.preset.Reasoning, Vision: p.preset.Vision, Compat: p.preset.Compat,
	}
	for _, layer := range []modelSpec{{Headers: p.Headers, Compat: p.Compat}, p.modelSpec(id), p.ModelOverrides[id]} {
		layer.applyTo(&m)
	}
	var err error
	if m.BaseURL, err = baseURL(p.baseURL()); err != nil {
		return Model{}, fault.Invalid.Errorf("the baseUrl of provider %q %w", p.id, err)
	}
	if m.API, err = oneOf(APICompletions, APIResponses, APIAnthropic, APIGoogle, APIOllama)(m.API); err != nil {
		return Model{}, fault.Invalid.Errorf("the api of provider %q %w", p.id, err)
	}
	// Only Ollama's own API can set the context size; through /v1 it silently drops history.
	if m.API == APIOllama || m.API == APICompletions && strings.Contains(strings.ToLower(p.id), "ollama") {
		m.API, m.BaseURL = APIOllama, strings.TrimSuffix(m.BaseURL, "/v1")
		m.ContextWindow = min(m.ContextWindow, maxOllamaContext)
	}
	// The window holds the reply too, so a small one needs a smaller default.
	m.MaxTokens = cmp.Or(m.MaxTokens, min(defaultMaxTokens, max(m.ContextWindow/4, 1)))
	return m, nil
}

func (spec modelSpec) applyTo(m *Model) {
	m.API = cmp.Or(spec.API, m.API)
	m.ContextWindow = cmp.Or(tokens(spec.ContextWindow), m.ContextWindow)
	m.MaxTokens = cmp.Or(tokens(spec.MaxTokens), m.MaxTokens)
	override(&m.Reasoning, spec.Reasoning)
	override(&m.Price, spec.Cost)
	if spec.Input != nil {
		m.Vision = slices.ContainsFunc(spec.Input, func(kind string) bool { return strings.EqualFold(kind, "image") })
	}
	m.Headers = overlay(m.Headers, spec.Headers)
	m.Sampling = overlay(m.Sampling, spec.SamplingParams)
	m.ThinkingLevels = overlay(m.ThinkingLevels, spec.ThinkingLevelMap)
	spec.Compat.applyTo(&m.Compat)
}

func (spec compatSpec) applyTo(c *Compat) {
	c.SupportsReasoningEffort = cmp.Or(spec.SupportsReasoningEffort, c.SupportsReasoningEffort)
	c.SupportsUsageInStreaming = cmp.Or(spec.SupportsUsageInStreaming, c.SupportsUsageInStreaming)
	c.MaxTokensField = cmp.Or(spec.MaxTokensField, c.MaxTokensField)
	c.ThinkingFormat = cmp.Or(spec.ThinkingFormat, c.ThinkingFormat)
	override(&c.RequiresToolResultName, spec.RequiresToolResultName)
	override(&c.RequiresAssistantAfterToolResult, spec.RequiresAssistantAfterToolResult)
	override(&c.RequiresThinkingAsText, spec.RequiresThinkingAsText)
	override(&c.RequiresReasoningContent, spec.RequiresReasoningContent)
}

func tokens(n float64) int { return int(min(max(n, 0), math.MaxInt32)) }

func override[T any](into, value *T) {
	if value != nil {
		*into = *value
	}
}

func overlay[V any](base, top map[string]V) map[string]V {
	if base == nil {
		return maps.Clone(top)
	}
	maps.Copy(base, top)
	return base
}
