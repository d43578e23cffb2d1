package editor

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/coder/acp-go-sdk"

	"kalo/actors/session"
	"kalo/actors/tool/mcp"
	"kalo/internal/command"
	"kalo/internal/fault"
)

// maxReplay is how many of a session's newest lines a load shows.
const maxReplay = 2000

// thread is a session that the editor has opened.
type thread struct {
	agent    *agent
	id       acp.SessionId
	commands command.Table
	servers  []mcp.MCPLent

	turn           sync.Mutex // held through a prompt; guards the next two
	warning        string     // shown with the next prompt
	serverProblems string     // as last shown

	mu        sync.Mutex
	workspace string
	mode      acp.SessionModeId // as the editor shows it
	picked    bool              // the editor has set it since the last message
	// exists is false until the first message, so that an unused thread leaves no session.
	exists bool
}

// NewSession implements acp.Agent.
func (a *agent) NewSession(ctx context.Context, p acp.NewSessionRequest) (acp.NewSessionResponse, error) {
	if info, err := os.Stat(p.Cwd); err != nil || !info.IsDir() || !filepath.IsAbs(p.Cwd) {
		return acp.NewSessionResponse{}, requestError(fault.Invalid.Errorf("cwd must be the absolute path of a folder, not %q", p.Cwd))
	}
	var server struct{ Mode string }
	if err := a.client.Call(ctx, "server.info", nil, &server); err != nil {
		return acp.NewSessionResponse{}, requestError(err)
	}
	mode, err := findMode(cmp.Or(a.options.Mode, server.Mode))
	if err != nil {
		return acp.NewSessionResponse{}, requestError(err)
	}
	t := &thread{agent: a, id: acp.SessionId(session.NewID()), workspace: p.Cwd, mode: mode}
	t.servers, t.warning = serversOf(p.McpServers)
	if err := a.client.Call(ctx, "commands.list", nil, &t.commands); err != nil {
		return acp.NewSessionResponse{}, requestError(err)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.threads[t.id], a.untold = t, append(a.untold, t)
	return acp.NewSessionResponse{SessionId: t.id, Modes: modeState(mode)}, nil
}

// LoadSession implements acp.AgentLoader. The session keeps its own workspace.
func (a *agent) LoadSession(ctx context.Context, p acp.LoadSessionRequest) (acp.LoadSessionResponse, error) {
	t := &thread{agent: a, id: p.SessionId, exists: true}
	t.servers, t.warning = serversOf(p.McpServers)
	var view session.View
	if err := a.client.Call(ctx, "session.get", session.GetParams{Ref: t.ref(), Limit: new(maxReplay)}, &view); err != nil {
		return acp.LoadSessionResponse{}, requestError(err)
	}
	if err := a.client.Call(ctx, "commands.list", nil, &t.commands); err != nil {
		return acp.LoadSessionResponse{}, requestError(err)
	}
	t.workspace, t.mode = view.Workspace, modeOf(view)
	newDisplay(t.send, view.Workspace).replay(view)
	t.showCommands()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.threads[t.id] = t
	return acp.LoadSessionResponse{Modes: modeState(modeOf(view))}, nil
}

// ListSessions implements acp.Agent, in one page.
func (a *agent) ListSessions(ctx context.Context, p acp.ListSessionsRequest) (acp.ListSessionsResponse, error) {
	var list session.SessionList
	err := a.client.Call(ctx, "session.list", nil, &list)
	infos := []acp.SessionInfo{}
	for _, s := range list.Sessions {
		if p.Cwd == nil || filepath.Clean(*p.Cwd) == s.Workspace {
			infos = append(infos, acp.SessionInfo{
				SessionId: acp.SessionId(s.ID), Cwd: s.Workspace, Title: &s.Title, UpdatedAt: new(s.Updated.Format(time.RFC3339)),
			})
		}
	}
	return acp.ListSessionsResponse{Sessions: infos}, requestError(err)
}

func (a *agent) thread(id acp.SessionId) (*thread, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if t, ok := a.threads[id]; ok {
		return t, nil
	}
	return nil, fault.NotFound.Errorf("session %q is not open; load it, or start a new one", id)
}

func (t *thread) ref() session.Ref { return session.Ref{Session: string(t.id)} }

// send outlasts a cancelled prompt, whose last updates must still be shown.
func (t *thread) send(update acp.SessionUpdate) {
	// A failure means that the editor has gone, which Serve sees for itself.
	_ = t.agent.conn().SessionUpdate(t.agent.life, acp.SessionNotification{SessionId: t.id, Update: update})
}

// leavesThread reports whether a command moves to another session, which a thread cannot.
func leavesThread(c command.Command) bool {
	return slices.Contains([]string{"new", "resume", "delete"}, c.Name)
}

func (t *thread) showCommands() {
	commands := []acp.AvailableCommand{}
	for _, c := range t.commands.Commands {
		if leavesThread(c) {
			continue
		}
		available := acp.AvailableCommand{Name: c.Name, Description: c.Help}
		if c.Usage != "" {
			available.Input = &acp.AvailableCommandInput{Unstructured: &acp.UnstructuredCommandInput{Hint: c.Usage}}
		}
		commands = append(commands, available)
	}
	t.send(acp.SessionUpdate{AvailableCommandsUpdate: &acp.SessionAvailableCommandsUpdate{AvailableCommands: commands}})
}
