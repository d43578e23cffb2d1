package mcp

import (
	"context"

	"kalo/config"
	"kalo/internal/fault"
	"kalo/internal/rpc"
)

// MCPInfo describes a server on the settings page.
type MCPInfo struct {
	Server config.MCPServer `json:"server"` // masked
	Health MCPHealth        `json:"health"`
}

// MCPList is the result of mcp.list.
type MCPList struct {
	Servers []MCPInfo `json:"servers"`
	// OnDemand reports that the model reaches the tools through mcp_search and mcp_call.
	OnDemand bool   `json:"on_demand"`
	Problem  string `json:"problem,omitempty"` // with the file
}

// MCPPaste is the parameters of mcp.add.
type MCPPaste struct {
	JSON string `json:"json"`
	Name string `json:"name,omitempty"` // for a lone entry
}

// MCPAdded is the result of mcp.add.
type MCPAdded struct {
	Names []string `json:"names"`
}

// MCPName names a server.
type MCPName struct {
	Name string `json:"name"`
}

// MCPSwitch is the parameters of mcp.enable.
type MCPSwitch struct {
	Name    string `json:"name"`
	Enabled bool   `json:"enabled"`
}

// Register adds the methods and the event.
func (v *Service) Register(r *rpc.Registry) {
	rpc.EventType[MCPHealth](r, EventStatus)
	rpc.Method(r, "mcp.list", v.list)
	rpc.Method(r, "mcp.lend", v.lend)
	rpc.Method(r, "mcp.restart", v.restart)
	rpc.Method(r, "mcp.add", func(_ context.Context, p MCPPaste) (MCPAdded, error) {
		names, err := v.config.AddMCP(p.JSON, p.Name)
		v.catchUp()
		return MCPAdded{names}, err
	})
	rpc.Method(r, "mcp.save", func(_ context.Context, p config.MCPEdit) (rpc.Empty, error) {
		defer v.catchUp()
		return rpc.Empty{}, v.config.SaveMCP(p)
	})
	rpc.Method(r, "mcp.enable", func(_ context.Context, p MCPSwitch) (rpc.Empty, error) {
		defer v.catchUp()
		return rpc.Empty{}, v.config.EnableMCP(p.Name, p.Enabled)
	})
	rpc.Method(r, "mcp.remove", func(_ context.Context, p MCPName) (rpc.Empty, error) {
		defer v.catchUp()
		return rpc.Empty{}, v.config.RemoveMCP(p.Name)
	})
}

// catchUp applies the file now, but starts no server for a command that only edits it.
func (v *Service) catchUp() {
	if v.started() {
		v.align()
	}
}

func (v *Service) list(context.Context, rpc.Empty) (MCPList, error) {
	v.catchUp()
	list := MCPList{Servers: []MCPInfo{}, OnDemand: tooMany(v.switchedOn())}
	entries, err := v.config.MCPServers()
	if err != nil {
		list.Problem = err.Error()
	}
	for _, entry := range entries {
		health, err := v.health(entry)
		if err != nil {
			return list, err
		}
		list.Servers = append(list.Servers, MCPInfo{entry.Masked(), health})
	}
	return list, nil
}

func (v *Service) health(entry config.MCPServer) (MCPHealth, error) {
	l := v.link(entry.Name)
	switch {
	case entry.Enabled && entry.Problem != "":
		return MCPHealth{Name: entry.Name, Status: Invalid, Reason: entry.Problem}, nil
	case l == nil:
		return MCPHealth{Name: entry.Name, Status: Stopped}, nil
	}
	var state server
	if _, err := v.system.Inspect(pathOf(entry.Name), &state); err != nil || state.Key != l.key {
		return MCPHealth{Name: entry.Name, Status: Connecting}, err
	}
	return state.Health, nil
}

func (v *Service) restart(_ context.Context, p MCPName) (rpc.Empty, error) {
	if v.align(p.Name); v.link(p.Name) == nil {
		return rpc.Empty{}, fault.NotFound.Errorf("no MCP server called %q is switched on; mcp.list shows them", p.Name)
	}
	return rpc.Empty{}, nil
}
