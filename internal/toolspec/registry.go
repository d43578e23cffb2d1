package toolspec

import (
	"context"
	"slices"
	"sync"
)

// Source offers tools. It is asked at every model request, so it must be cheap.
type Source interface {
	Tools() []Tool
}

// Starter is a Source that learns its tools some time after Kalo starts. Wait
// is called before every model request, so it must soon return at once.
type Starter interface {
	Wait(context.Context)
}

// Fixed is a Source whose tools never change.
type Fixed []Tool

// Tools returns the tools.
func (f Fixed) Tools() []Tool { return f }

// Registry joins sources into one. It is safe for concurrent use.
type Registry struct {
	mu      sync.Mutex
	sources []Source
}

// NewRegistry returns a registry of the given sources.
func NewRegistry(sources ...Source) *Registry {
	return &Registry{sources: slices.Clone(sources)}
}

// Add puts a source after those already there.
func (r *Registry) Add(source Source) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sources = append(r.sources, source)
}

// Clone returns a registry of the sources added so far.
func (r *Registry) Clone() *Registry {
	r.mu.Lock()
	defer r.mu.Unlock()
	return NewRegistry(r.sources...)
}

// Wait returns once each Starter among the sources is ready, or has stopped waiting.
func (r *Registry) Wait(ctx context.Context) {
	for _, source := range r.Clone().sources {
		if starter, ok := source.(Starter); ok {
			starter.Wait(ctx)
		}
	}
}

// Tools lists the tools in the order of their sources, which keeps a request
// cacheable. The first of a name wins, so nothing can replace a built-in.
func (r *Registry) Tools() []Tool {
	r.mu.Lock()
	sources := r.sources
	r.mu.Unlock()

	var tools []Tool
	seen := map[string]bool{}
	for _, source := range sources {
		for _, tool := range source.Tools() {
			if !seen[tool.Name] {
				seen[tool.Name] = true
				tools = append(tools, tool)
			}
		}
	}
	return tools
}

// Find returns the tool with the given name.
func (r *Registry) Find(name string) (Tool, bool) {
	for _, tool := range r.Tools() {
		if tool.Name == name {
			return tool, true
		}
	}
	return Tool{}, false
}
