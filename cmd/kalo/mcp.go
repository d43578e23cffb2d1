package main

import "kalo/actors/tool/mcp"

// wireMCP adds the MCP servers' tools, and the switches for all tools.
func (a *app) wireMCP() {
	servers := mcp.New(a.system, a.source, version)
	servers.Register(a.methods)
	a.tools.Add(servers)
	a.tools.Obey(a.source, a.methods)
	a.kinds = append(a.kinds, servers.Kind())
	a.onStop = append(a.onStop, servers.Close)
	// A command starts them only if it comes to need tools.
	if a.serving() {
		a.onStart = append(a.onStart, servers.Start)
	}
}
