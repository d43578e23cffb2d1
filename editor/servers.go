package editor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/coder/acp-go-sdk"

	"kalo/actors/tool/mcp"
)

// returnWait bounds the ending of a loan, which would soon expire anyway.
const returnWait = 2 * time.Second

// serversOf returns the editor's stdio servers, and a warning of any others, which Initialize did not offer to take.
func serversOf(given []acp.McpServer) (servers []mcp.MCPLent, warning string) {
	var others []string
	for _, server := range given {
		switch {
		case server.Stdio != nil:
			env := map[string]string{}
			for _, variable := range server.Stdio.Env {
				env[variable.Name] = variable.Value
			}
			servers = append(servers, mcp.MCPLent{Name: server.Stdio.Name, Command: server.Stdio.Command, Args: server.Stdio.Args, Env: env})
		case server.Http != nil:
			others = append(others, server.Http.Name)
		case server.Sse != nil:
			others = append(others, server.Sse.Name)
		}
	}
	if len(others) > 0 {
		warning = fmt.Sprintf("Kalo takes only stdio MCP servers from an editor. To use %s, add it to agent/mcp.json in Kalo's home.", strings.Join(others, " or "))
	}
	return servers, warning
}

// lendServers gives the thread's session the editor's servers, from its first
// prompt until the editor leaves. It returns what is wrong with them, if that is news.
func (t *thread) lendServers(ctx context.Context, workspace string) string {
	if len(t.servers) == 0 {
		return ""
	}
	loan := mcp.MCPLoan{Session: string(t.id), Workspace: workspace, Servers: t.servers}
	var state mcp.MCPLoanState
	if err := t.agent.client.Call(ctx, "mcp.lend", loan, &state); err != nil {
		state.Problems = []string{"The editor's MCP servers were not started: " + err.Error()}
	}
	t.agent.keepLending(loan)
	problems := strings.Join(state.Problems, "\n")
	if problems == t.serverProblems {
		return ""
	}
	t.serverProblems = problems
	return problems
}

func (a *agent) keepLending(loan mcp.MCPLoan) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.loans[loan.Session] = loan
}

func (a *agent) openLoans() []mcp.MCPLoan {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Collect(maps.Values(a.loans))
}

// renewLoans returns when the editor has left. The next prompt reports a loan that fails.
func (a *agent) renewLoans() {
	for tick := time.Tick(mcp.LoanTerm / 3); ; {
		select {
		case <-tick:
			for _, loan := range a.openLoans() {
				_ = a.client.Call(a.life, "mcp.lend", loan, nil)
			}
		case <-a.life.Done():
			return
		}
	}
}

func (a *agent) endLoans() {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(a.life), returnWait)
	defer cancel()
	for _, loan := range a.openLoans() {
		_ = a.client.Call(ctx, "mcp.lend", mcp.MCPLoan{Session: loan.Session}, nil)
	}
}
