package mcp

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"kalo/config"
	"kalo/internal/clip"
	"kalo/internal/fault"
	"kalo/internal/toolspec"
)

// LoanTerm is how long lent servers run unless they are lent again. It ends
// those of a client that was killed.
const LoanTerm = 90 * time.Second

const (
	maxLent     = 64 // servers, to all sessions together
	maxLentName = 40 // bytes
	lentTimeout = 2 * time.Minute
	// maxWithLent bounds a session's MCP tools, listed and lent. The rest of a provider's 128 are for Kalo's own.
	maxWithLent = 96
)

// MCPLoan is the parameters of mcp.lend: stdio servers whose tools only one
// session and its subagents get. It replaces that session's last, and is never stored.
type MCPLoan struct {
	Session   string    `json:"session"`
	Workspace string    `json:"workspace"` // where they run
	Servers   []MCPLent `json:"servers"`
}

// MCPLent is one server of a loan.
type MCPLent struct {
	Name    string            `json:"name"`
	Command string            `json:"command"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
}

// MCPLoanState is the result of mcp.lend.
type MCPLoanState struct {
	Problems []string `json:"problems"`
}

type loan struct {
	entries []config.MCPServer
	expiry  *time.Timer
}

// entries are named after the session too, as two may be lent servers of one name.
func (p MCPLoan) entries() (entries []config.MCPServer, err error) {
	if p.Session == "" || len(p.Servers) > 0 && !filepath.IsAbs(p.Workspace) {
		return nil, fault.Invalid.Errorf("a loan needs a session, and the absolute path of a workspace")
	}
	for _, s := range p.Servers {
		words := strings.FieldsFunc(s.Name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		sum := sha256.Sum256([]byte(p.Session + "\x00" + s.Name))
		name := fmt.Sprintf("%s-%x", clip.Head(strings.Join(words, "-"), maxLentName), sum[:4])
		if s.Command == "" || slices.ContainsFunc(entries, func(e config.MCPServer) bool { return e.Name == name }) {
			return nil, fault.Invalid.Errorf("the MCP server %q needs a command, and a name of its own", s.Name)
		}
		entries = append(entries, config.MCPServer{
			Name: name, Transport: config.MCPStdio, Command: s.Command, Args: s.Args, Env: s.Env,
			Cwd: p.Workspace, Enabled: true, Timeout: lentTimeout,
		})
	}
	return entries, nil
}

// lend waits for new servers as long as a model request would.
func (v *Service) lend(ctx context.Context, p MCPLoan) (MCPLoanState, error) {
	state := MCPLoanState{Problems: []string{}}
	if len(p.Servers) > maxLent {
		return state, fault.TooLarge.Errorf("at most %d MCP servers can be lent", maxLent)
	}
	entries, err := p.entries()
	if err == nil {
		err = v.setLoan(p.Session, entries)
	}
	if err != nil {
		return state, err
	}
	v.align()
	links := v.linksOf(p.Session)
	v.waitFor(ctx, links)
	for _, l := range links {
		if now := l.now(); now.failure.Reason != "" {
			state.Problems = append(state.Problems, fmt.Sprintf("The MCP server %s is down: %s", l.entry.Name, now.failure.describe()))
		}
	}
	if all := len(toolsOf(links)); all > len(v.Lent(p.Session)) {
		state.Problems = append(state.Problems, fmt.Sprintf(
			"These MCP servers have %d tools, too many to offer them all; move the large ones to agent/mcp.json in Kalo's home.", all))
	}
	return state, nil
}

func (v *Service) setLoan(session string, entries []config.MCPServer) error {
	v.aligning.Lock()
	defer v.aligning.Unlock()
	if others := len(v.current()) - len(v.linksOf("")) - len(v.linksOf(session)); others+len(entries) > maxLent {
		return fault.TooLarge.Errorf("at most %d MCP servers can be lent at a time; close some of the editor's windows", maxLent)
	}
	if old := v.loans[session]; old != nil {
		old.expiry.Stop()
		delete(v.loans, session)
	}
	if len(entries) > 0 {
		made := &loan{entries: entries}
		made.expiry = time.AfterFunc(v.limits.loan, func() { v.expire(session, made) })
		v.loans[session] = made
	}
	return nil
}

func (v *Service) expire(session string, expired *loan) {
	v.aligning.Lock()
	if v.loans[session] == expired {
		delete(v.loans, session)
	}
	v.aligning.Unlock()
	v.align()
}

// Lent implements toolspec.Lender. It gives as many tools as a request can bear.
func (v *Service) Lent(session string) (tools []toolspec.Tool) {
	if session == "" {
		return nil
	}
	lent := toolsOf(v.linksOf(session))
	if len(lent) == 0 {
		return nil
	}
	room := maxWithLent - len(v.Tools())
	for _, t := range lent[:min(len(lent), room)] {
		if tooMany(append(tools, t)) {
			break
		}
		tools = append(tools, t)
	}
	return tools
}
