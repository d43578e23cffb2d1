package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"kalo/internal/toolspec"
)

// Past either limit, the tools are offered on demand. Providers refuse more
// than 128 tools, Kalo's own included, and every schema is paid for in every request.
const (
	maxOffered      = 64
	maxOfferedBytes = 64 << 10
)

const (
	searchName = "mcp_search"
	callName   = "mcp_call"

	maxHits       = 8
	maxHitBytes   = 32 << 10
	maxIndexBytes = 6 << 10
	maxQueryWords = 32
)

func tooMany(tools []toolspec.Tool) bool {
	size := 0
	for _, t := range tools {
		size += len(t.Name) + len(t.Description) + len(t.Schema)
	}
	return len(tools) > maxOffered || size > maxOfferedBytes
}

func (v *Service) searchTool(tools []toolspec.Tool) toolspec.Tool {
	return toolspec.Tool{
		Name: searchName,
		Description: "Find tools of the user's MCP servers, and get their descriptions and argument schemas. " +
			"Then use one with " + callName + ". The tools are:\n" + index(tools, maxIndexBytes),
		Schema: json.RawMessage(`{"type":"object","properties":{"query":{"type":"string",` +
			`"description":"Tool names, or a few keywords in the language of the tools"}},"required":["query"]}`),
		Assess: toolspec.Always(toolspec.Risk{Class: toolspec.Read}),
		Run: func(_ context.Context, call toolspec.Call) (toolspec.Result, error) {
			args, err := toolspec.Args[struct{ Query string }](call)
			return toolspec.Result{Text: search(v.switchedOn(), args.Query)}, err
		},
	}
}

// index names the tools of each server, in an equal share of the room.
func index(tools []toolspec.Tool, room int) string {
	var sources []string
	names := map[string][]string{}
	for _, t := range tools {
		if names[t.Source] == nil {
			sources = append(sources, t.Source)
		}
		names[t.Source] = append(names[t.Source], t.Name)
	}
	var text strings.Builder
	for _, source := range sources {
		end, rest := text.Len()+room/len(sources), names[source]
		fmt.Fprintf(&text, "%s:", source)
		for ; len(rest) > 0 && text.Len() < end; rest = rest[1:] {
			fmt.Fprintf(&text, " %s", rest[0])
		}
		if len(rest) > 0 {
			fmt.Fprintf(&text, " and %d more", len(rest))
		}
		text.WriteByte('\n')
	}
	return text.String()
}

func search(tools []toolspec.Tool, query string) string {
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",，、", r) })
	words = words[:min(len(words), maxQueryWords)]
	scores := map[string]int{}
	var hits []toolspec.Tool
	for _, t := range tools {
		if scores[t.Name] = score(t, words); scores[t.Name] > 0 {
			hits = append(hits, t)
		}
	}
	if len(hits) == 0 {
		return "No tool matches. Search for one of these by name:\n" + index(tools, maxHitBytes)
	}
	slices.SortStableFunc(hits, func(a, b toolspec.Tool) int { return cmp.Compare(scores[b.Name], scores[a.Name]) })
	var text strings.Builder
	for i, t := range hits {
		if i == maxHits || text.Len() > maxHitBytes {
			fmt.Fprintf(&text, "More tools match; search by name for a schema:\n%s", index(hits[i:], maxIndexBytes))
			break
		}
		fmt.Fprintf(&text, "## %s\n%s\nArguments: %s\n\n", t.Name, t.Description, t.Schema)
	}
	return text.String()
}

func score(t toolspec.Tool, words []string) (points int) {
	name, description := strings.ToLower(t.Name), strings.ToLower(t.Description)
	for _, word := range words {
		switch {
		case name == word:
			points += 100
		case strings.Contains(name, word):
			points += 3
		case strings.Contains(description, word):
			points++
		}
	}
	return points
}

func (v *Service) callTool() toolspec.Tool {
	return toolspec.Tool{
		Name:        callName,
		Description: "Call a tool of the user's MCP servers. Get its schema from " + searchName + " first.",
		// Text, as some providers fill an object that has no listed properties with nothing.
		Schema: json.RawMessage(`{"type":"object","properties":{"tool":{"type":"string","description":"Its whole name"},` +
			`"arguments":{"type":["string","object"],"description":"Its arguments, as a JSON object"}},"required":["tool"]}`),
		Assess: func(outer toolspec.Call) (toolspec.Risk, error) {
			name, call := unwrap(outer)
			t, err := v.known(name)
			if err != nil {
				return toolspec.Risk{}, err
			}
			if err := t.Check(call.Arguments); err != nil {
				return toolspec.Risk{}, err
			}
			risk, err := t.Assess(call)
			risk.Tool = t.Name
			return risk, err
		},
		Run: func(ctx context.Context, outer toolspec.Call) (toolspec.Result, error) {
			name, call := unwrap(outer)
			return v.run(ctx, name, call)
		},
	}
}

// unwrap returns the call inside a call of mcp_call.
func unwrap(call toolspec.Call) (name string, inner toolspec.Call) {
	args, _ := toolspec.Args[struct {
		Tool      string
		Arguments json.RawMessage
	}](call) // it fits the schema
	call.Arguments = args.Arguments
	var text string
	if len(args.Arguments) == 0 || json.Unmarshal(args.Arguments, &text) == nil {
		call.Arguments = json.RawMessage(cmp.Or(text, "{}"))
	}
	return args.Tool, call
}
