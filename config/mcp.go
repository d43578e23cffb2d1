package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"kalo/internal/jsonfile"
)

// The transports of an MCP server.
const (
	MCPStdio = "stdio"
	MCPHTTP  = "http"
	MCPSSE   = "sse" // what servers spoke before streamable HTTP
)

const (
	maxMCPServers  = 100
	maxMCPName     = 100 // bytes
	mcpCallTimeout = 2 * time.Minute
)

// MCPServer is one entry of agent/mcp.json.
type MCPServer struct {
	Name      string            `json:"name"`
	Transport string            `json:"transport"`
	Command   string            `json:"command,omitempty"`
	Args      []string          `json:"args,omitempty"`
	Cwd       string            `json:"cwd,omitempty"`
	Env       map[string]string `json:"env,omitempty"`
	URL       string            `json:"url,omitempty"`
	Headers   map[string]string `json:"headers,omitempty"`
	Enabled   bool              `json:"enabled"`

	Timeout time.Duration `json:"-"` // of one call
	Problem string        `json:"-"` // why the entry cannot be used
	section string
}

// MCPServers returns the servers in the file's order, secrets included, for
// reading only. Beside an error it returns what the file last said.
func (s *Source) MCPServers() ([]MCPServer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mcp.refresh()
	return s.mcp.value, s.mcp.err
}

// mcpSections returns the keys under which clients list their servers.
func mcpSections() []string { return []string{"servers", "mcpServers"} }

func parseMCP(text []byte) (servers []MCPServer, err error) {
	var shape struct{ Servers, McpServers map[string]any }
	if err := jsonfile.Decode(text, &shape); err != nil {
		return nil, err
	}
	for _, section := range mcpSections() {
		_, entries := member(gjson.ParseBytes(text), section)
		for name, entry := range entries.ForEach {
			switch {
			case !entries.IsObject():
			case len(servers) == maxMCPServers:
				return nil, fmt.Errorf("it lists more than the limit of %d servers", maxMCPServers)
			case indexOfMCP(servers, name.Str) >= 0:
				return nil, fmt.Errorf("the server %q appears twice; remove one", name.Str)
			default:
				server := readMCPServer(name.Str, entry)
				server.section = section
				servers = append(servers, server)
			}
		}
	}
	if len(servers) == 0 {
		for name, entry := range gjson.ParseBytes(text).ForEach {
			if isMCPEntry(entry) {
				return nil, fmt.Errorf(`put %q inside "mcpServers": { }`, name.Str)
			}
		}
	}
	return servers, nil
}

func indexOfMCP(servers []MCPServer, name string) int {
	return slices.IndexFunc(servers, func(s MCPServer) bool { return strings.EqualFold(s.Name, name) })
}

func isMCPEntry(entry gjson.Result) bool {
	return field(entry, "command", "url", "serverUrl", "httpUrl").Type == gjson.String
}

// field returns the first of the names that an object has.
func field(object gjson.Result, names ...string) gjson.Result {
	for _, name := range names {
		if _, value := member(object, name); value.Type != gjson.Null {
			return value
		}
	}
	return gjson.Result{}
}

// readMCPServer never fails, so that one bad entry stops no other server.
func readMCPServer(name string, entry gjson.Result) MCPServer {
	enabled := field(entry, "enabled")
	m := MCPServer{
		Name:    name,
		Command: strings.TrimSpace(field(entry, "command").Str),
		Cwd:     field(entry, "cwd").Str,
		Env:     textMap(field(entry, "env")),
		URL:     strings.TrimSpace(field(entry, "url", "serverUrl", "httpUrl").Str),
		Headers: textMap(field(entry, "headers")),
		Enabled: (!enabled.Exists() || enabled.Bool()) && !field(entry, "disabled").Bool(),
		Timeout: mcpTimeout(field(entry, "timeout").Float()),
	}
	for _, arg := range field(entry, "args").Array() {
		m.Args = append(m.Args, arg.String())
	}
	switch kind := strings.ToLower(field(entry, "type", "transport").Str); {
	case kind == "" && m.Command == "" && m.URL != "", strings.HasSuffix(kind, MCPHTTP):
		m.Transport = MCPHTTP
	default:
		m.Transport = cmp.Or(kind, MCPStdio)
	}
	if err := m.check(entry); err != nil {
		m.Problem = err.Error()
	}
	return m
}

// mcpTimeout reads seconds, as some clients write, or from 1000 up milliseconds, as others do.
func mcpTimeout(n float64) time.Duration {
	if n >= 1000 {
		n /= 1000
	}
	if n <= 0 {
		return mcpCallTimeout
	}
	return time.Duration(min(n, (24*time.Hour).Seconds()) * float64(time.Second))
}

func textMap(object gjson.Result) map[string]string {
	if !object.IsObject() {
		return nil
	}
	values := map[string]string{}
	for name, value := range object.ForEach {
		if value.Type != gjson.Null {
			values[name.Str] = value.String()
		}
	}
	return values
}

func (m MCPServer) check(entry gjson.Result) error {
	if strings.TrimSpace(m.Name) == "" || len(m.Name) > maxMCPName || strings.ContainsFunc(m.Name, unicode.IsControl) {
		return fmt.Errorf("a server's name must be one line of 1 to %d bytes", maxMCPName)
	}
	if args := field(entry, "args"); args.Exists() && !args.IsArray() {
		return errors.New("args must be a list in [ ]")
	}
	for _, name := range []string{"env", "headers"} {
		if value := field(entry, name); value.Exists() && !value.IsObject() {
			return fmt.Errorf("%s must be an object in { }", name)
		}
	}
	for name, value := range m.Headers {
		if err := checkHeaderValue(strings.TrimSpace(value)); err != nil {
			return fmt.Errorf("the header %s cannot be used: %w", name, err)
		}
	}
	switch m.Transport {
	case MCPStdio:
		if m.Command == "" {
			return errors.New("give it a command or a url, as text in quotes")
		}
	case MCPHTTP, MCPSSE:
		if !strings.Contains(m.URL, "${") {
			return checkMCPURL(m.URL)
		}
	default:
		return fmt.Errorf("its type is %q; use stdio, http or sse", m.Transport)
	}
	return nil
}

func checkMCPURL(address string) error {
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("its url must be a whole address that starts with http:// or https://")
	}
	return nil
}
