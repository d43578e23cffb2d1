package toolspec

import (
	"cmp"
	"context"
	"slices"

	"kalo/internal/fault"
	"kalo/internal/rpc"
)

// Switches keeps which tools a person has switched off.
type Switches interface {
	// ToolsOn returns a test that is usable even beside an error.
	ToolsOn() (func(name string) bool, error)
	SwitchTool(name string, on bool) error
}

// ToolInfo describes a tool on the tools page.
type ToolInfo struct {
	Name        string `json:"name"`
	Source      string `json:"source"`
	Description string `json:"description"`
	Enabled     bool   `json:"enabled"`
}

// ToolList is the result of tools.list.
type ToolList struct {
	Tools   []ToolInfo `json:"tools"`
	Problem string     `json:"problem,omitempty"` // with the file of switches
}

// ToolSwitch is the parameters of tools.switch.
type ToolSwitch struct {
	Name    string `json:"name"`
	Enabled bool   `json:"enabled"`
}

// Obey makes the registry neither offer nor find a tool that is switched off,
// and adds the methods that work the switches. Call it before the registry is in use.
func (r *Registry) Obey(switches Switches, methods *rpc.Registry) {
	r.switches = switches
	rpc.Method(methods, "tools.list", r.list)
	rpc.Method(methods, "tools.switch", r.flip)
}

func (r *Registry) switchedOn() func(name string) bool {
	if r.switches == nil {
		return func(string) bool { return true }
	}
	on, _ := r.switches.ToolsOn() // tools.list reports it
	return on
}

func (r *Registry) everything(ctx context.Context) []Tool {
	r.Wait(ctx)
	return r.join(func(source Source) []Tool {
		if catalog, ok := source.(Catalog); ok {
			return catalog.All()
		}
		return source.Tools()
	})
}

func (r *Registry) list(ctx context.Context, _ rpc.Empty) (ToolList, error) {
	tools, list := r.everything(ctx), ToolList{Tools: []ToolInfo{}}
	on, err := r.switches.ToolsOn()
	if err != nil {
		list.Problem = err.Error()
	}
	for _, t := range tools {
		list.Tools = append(list.Tools, ToolInfo{t.Name, cmp.Or(t.Source, "kalo"), t.Description, on(t.Name)})
	}
	return list, nil
}

func (r *Registry) flip(ctx context.Context, p ToolSwitch) (rpc.Empty, error) {
	// One that is off can be switched on even while its server is away.
	if r.switchedOn()(p.Name) && !slices.ContainsFunc(r.everything(ctx), func(t Tool) bool { return t.Name == p.Name }) {
		return rpc.Empty{}, fault.NotFound.Errorf("there is no tool called %q; tools.list shows them", p.Name)
	}
	return rpc.Empty{}, r.switches.SwitchTool(p.Name, p.Enabled)
}
