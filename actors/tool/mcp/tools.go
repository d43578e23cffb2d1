package mcp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kalo/internal/mask"
	"kalo/internal/toolspec"
)

const (
	namePrefix     = "mcp_"
	maxName        = 64 // what every provider accepts
	maxDescription = 8 << 10
)

var unsafeRun = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^A-Za-z0-9_-]+`) })

// toolName depends on nothing but its arguments, so a grant or a switch never
// passes to another tool. A name that another pair could share ends in a hash.
func toolName(server, tool string) string {
	plain := namePrefix + server + "_" + tool
	if len(plain) <= maxName && !unsafeRun().MatchString(plain) && !strings.Contains(server, "_") {
		return plain
	}
	sum := sha256.Sum256([]byte(server + "\x00" + tool))
	suffix := fmt.Sprintf("_%x", sum[:4])
	server, tool = unsafeRun().ReplaceAllString(server, "_"), unsafeRun().ReplaceAllString(tool, "_")
	room := maxName - len(namePrefix+"_"+suffix)
	server = server[:min(len(server), max(room-len(tool), room/3))]
	return namePrefix + server + "_" + tool[:min(len(tool), room-len(server))] + suffix
}

// adopt sorts a server's tools, as some list them in a new order each time.
func (v *Service) adopt(server string, remote []*sdk.Tool) (tools []toolspec.Tool) {
	for _, r := range remote {
		schema, _ := json.Marshal(r.InputSchema) // it was decoded from JSON
		// A hint may add a question, but never spares one: the server says it of itself.
		destroys := r.Annotations != nil && r.Annotations.DestructiveHint != nil && *r.Annotations.DestructiveHint
		t := toolspec.Tool{
			Name:        toolName(server, r.Name),
			Description: toolspec.Clip(cmp.Or(r.Description, r.Title), maxDescription),
			Schema:      schema,
			Source:      string(pathOf(server)),
			Assess:      toolspec.Always(toolspec.Risk{Class: toolspec.Command, Deletes: destroys}),
			Run: func(ctx context.Context, call toolspec.Call) (toolspec.Result, error) {
				return v.call(ctx, server, &sdk.CallToolParams{Name: r.Name, Arguments: call.Arguments})
			},
		}
		if !strings.Contains(t.Name, server+"_"+r.Name) {
			t.Description = toolspec.Clip(fmt.Sprintf("[%s: %s] %s", server, r.Name, t.Description), maxDescription)
		}
		tools = append(tools, t)
	}
	slices.SortStableFunc(tools, func(a, b toolspec.Tool) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(tools, func(a, b toolspec.Tool) bool { return a.Name == b.Name })
}

func (v *Service) call(ctx context.Context, server string, params *sdk.CallToolParams) (toolspec.Result, error) {
	for again := true; ; again = false {
		conn, err := v.await(ctx, server)
		if err != nil {
			return toolspec.Result{}, fmt.Errorf("the call was not made; go on without it, or tell the user that the MCP server %q is down: %w", server, err)
		}
		result, err := conn.call(ctx, params)
		switch {
		case err == nil:
			converted := convert(result)
			if l := v.link(server); l == nil || l.session != "" {
				// The toolbox masks only the secrets in Kalo's files.
				converted.Text = mask.Text(converted.Text, conn.entry.Secrets())
			}
			return converted, nil
		case ctx.Err() != nil:
			return toolspec.Result{}, errors.New("the call was interrupted, and its outcome is unknown")
		case !again || !errors.Is(err, errExpired):
			return toolspec.Result{}, fmt.Errorf("the call to the MCP server %q failed; check what it did before you repeat it: %s", server, v.explain(conn, err).describe())
		}
	}
}

// All implements toolspec.Catalog.
func (v *Service) All() []toolspec.Tool { return toolsOf(v.linksOf("")) }

func toolsOf(links []*link) (tools []toolspec.Tool) {
	for _, l := range links {
		tools = append(tools, l.now().tools...)
	}
	return tools
}

func (v *Service) switchedOn() []toolspec.Tool {
	tools := v.All()
	if len(tools) == 0 {
		return nil
	}
	on, _ := v.config.ToolsOn() // tools.list reports it
	return slices.DeleteFunc(tools, func(t toolspec.Tool) bool { return !on(t.Name) })
}

// Tools implements toolspec.Source.
func (v *Service) Tools() []toolspec.Tool {
	tools := v.switchedOn()
	if tooMany(tools) {
		return []toolspec.Tool{v.searchTool(tools), v.callTool()}
	}
	return tools
}

// Find implements toolspec.Catalog.
func (v *Service) Find(name string) (toolspec.Tool, bool) {
	switch {
	case !strings.HasPrefix(name, namePrefix):
		return toolspec.Tool{}, false
	case name == searchName:
		return v.searchTool(v.switchedOn()), true
	case name == callName:
		return v.callTool(), true
	}
	t, err := v.known(name)
	if err != nil && v.starting() {
		return toolspec.Tool{
			Name:   name,
			Assess: func(toolspec.Call) (toolspec.Risk, error) { return toolspec.Risk{}, errStarting },
			Run:    func(ctx context.Context, call toolspec.Call) (toolspec.Result, error) { return v.run(ctx, name, call) },
		}, true
	}
	return t, err == nil
}

var errStarting = errors.New("an MCP server is still starting; make the call again")

func (v *Service) known(name string) (toolspec.Tool, error) {
	for _, t := range v.switchedOn() {
		if t.Name == name {
			return t, nil
		}
	}
	return toolspec.Tool{}, fmt.Errorf("there is no MCP tool called %q; %s finds those that there are", name, searchName)
}

// starting reports whether any server has yet to finish its first attempt.
func (v *Service) starting() bool {
	return !v.started() || slices.ContainsFunc(v.linksOf(""), func(l *link) bool { return l.now().next == l.tried })
}

// run waits for a tool to be listed, since a call may be approved just after a restart of Kalo.
func (v *Service) run(ctx context.Context, name string, call toolspec.Call) (toolspec.Result, error) {
	v.align()
	for tick := time.Tick(50 * time.Millisecond); ; {
		waiting := v.starting()
		t, err := v.known(name)
		switch {
		case err == nil:
			return t.Run(ctx, call)
		case !waiting:
			return toolspec.Result{}, err
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return toolspec.Result{}, errStarting
		}
	}
}
