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

// Catalog is a Source that has more tools than it offers in every request.
type Catalog interface {
	// All returns the tools that a person can switch, offered or not.
	All() []Tool
	// Find returns any tool that can be called.
	Find(name string) (Tool, bool)
}

// Lender is a Source that has further tools for some sessions alone.
type Lender interface {
	Lent(session string) []Tool
}

// Fixed is a Source whose tools never change.
type Fixed []Tool

// Tools returns the tools.
func (f Fixed) Tools() []Tool { return f }

// Registry joins sources into one. It is safe for concurrent use.
type Registry struct {
	mu       sync.Mutex
	sources  []Source
	switches Switches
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

// Clone returns a registry of the sources added so far, with every tool switched on.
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
	on := r.switchedOn()
	return slices.DeleteFunc(r.join(Source.Tools), func(t Tool) bool { return !on(t.Name) })
}

// Lent lists the tools that a session has beside those of Tools. Find does not know them.
func (r *Registry) Lent(session string) []Tool {
	return r.join(func(source Source) []Tool {
		if lender, ok := source.(Lender); ok {
			return lender.Lent(session)
		}
		return nil
	})
}

func (r *Registry) join(toolsOf func(Source) []Tool) (tools []Tool) {
	seen := map[string]bool{}
	for _, source := range r.Clone().sources {
		for _, tool := range toolsOf(source) {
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
	if !r.switchedOn()(name) {
		return Tool{}, false
	}
	for _, source := range r.Clone().sources {
		if tool, ok := findIn(source, name); ok {
			return tool, true
		}
	}
	return Tool{}, false
}

func findIn(source Source, name string) (Tool, bool) {
	if catalog, ok := source.(Catalog); ok {
		return catalog.Find(name)
	}
	for _, tool := range source.Tools() {
		if tool.Name == name {
			return tool, true
		}
	}
	return Tool{}, false
}
