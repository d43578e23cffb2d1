package config

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

var (
	// A bare $NAME is left alone, as other clients leave it: passwords hold dollars.
	mcpVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{(env:|input:)?([\w.-]+)(:-[^}]*)?\}`) })
	// urlCredential matches what comes before the @ of an address, and each value of its query.
	urlCredential = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(://)[^/?@]+(@)|([?&][^=&]*=)[^&]+`) })
)

// ResolveMCP fills in a server's variables, and makes its folder absolute.
//
// That folder is by default one of its own, not the workspace, where the model
// could plant code for npx or python to run outside the sandbox.
func (s *Source) ResolveMCP(m MCPServer) (MCPServer, error) {
	settings, _ := s.Settings() // usable even beside an error
	m, err := m.expand(settings.Workspace)
	if err == nil && m.Transport != MCPStdio {
		err = checkMCPURL(m.URL)
	}
	if err != nil || m.Transport != MCPStdio || filepath.IsAbs(m.Cwd) {
		return m, err
	}
	m.Cwd = s.home.Join("mcp", m.Cwd)
	return m, os.MkdirAll(m.Cwd, 0o700)
}

func (m MCPServer) expand(workspace string) (MCPServer, error) {
	var missing error
	userHome, _ := os.UserHomeDir() // without one, the variable is reported as not set
	known := map[string]string{"userHome": userHome, "workspaceFolder": workspace}
	fill := func(text, where string) string {
		if !strings.Contains(text, "${") {
			return text
		}
		return mcpVariable().ReplaceAllStringFunc(text, func(reference string) string {
			parts := mcpVariable().FindStringSubmatch(reference)
			scope, name, fallback := parts[1], parts[2], parts[3]
			switch value := cmp.Or(known[name], os.Getenv(name)); {
			case scope == "input:":
				missing = fmt.Errorf("%s has %s, which only VS Code asks for; write the value in its place", where, reference)
			case value != "" || fallback != "":
				return cmp.Or(value, strings.TrimPrefix(fallback, ":-"))
			case where != "args" || scope != "": // in args it may be meant for a shell
				missing = fmt.Errorf("%s needs the variable %s, which is not set for Kalo", where, name)
			}
			return reference
		})
	}
	m.Command, m.Cwd, m.URL, m.Args = fill(m.Command, "command"), fill(m.Cwd, "cwd"), fill(m.URL, "url"), slices.Clone(m.Args)
	for i, arg := range m.Args {
		m.Args[i] = fill(arg, "args")
	}
	m.Env = mapValues(m.Env, func(value string) string { return fill(value, "env") })
	m.Headers = mapValues(m.Headers, func(value string) string { return strings.TrimSpace(fill(value, "headers")) })
	return m, missing
}

// Masked returns the server as a settings page may show it.
func (m MCPServer) Masked() MCPServer {
	hide := func(string) string { return maskMark }
	m.Env, m.Headers = mapValues(m.Env, hide), mapValues(m.Headers, hide)
	m.URL = urlCredential().ReplaceAllString(m.URL, "${1}${3}"+maskMark+"${2}")
	return m
}

func mapValues(values map[string]string, change func(string) string) map[string]string {
	changed := make(map[string]string, len(values))
	for name, value := range values {
		changed[name] = change(value)
	}
	return changed
}

func (c collector) addMCP(m MCPServer) {
	m, _ = m.expand("") // a variable that is not set holds no secret
	for name, value := range m.Env {
		c.addSetting(name, value)
	}
	for name, value := range m.Headers {
		c.addSetting(name, value)
	}
	if u, err := url.Parse(m.URL); err == nil {
		password, _ := u.User.Password()
		c.add(password)
		for name, values := range u.Query() {
			c.addSetting(name, values[0])
		}
	}
}

func (c collector) addSetting(name, value string) {
	if soundsSecret(name) || strings.Contains(strings.ToLower(name), "pass") || !isCommonplace(name, value) {
		c.add(value)
	}
}

// isCommonplace knows settings such as a path or "production". As secrets they
// would be blanked in every file that the model reads, and taken from its commands.
func isCommonplace(name, value string) bool {
	const longestWord = 16
	if u, err := url.Parse(value); err == nil && u.Host != "" {
		return u.User == nil && u.RawQuery == "" && len(u.Path) <= longestWord
	}
	isWord := len(value) <= longestWord && !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLower(r) })
	return isWord || filepath.IsAbs(value) ||
		slices.Contains([]string{"PATH", "LANG", "LC_ALL", "TZ", "TERM", "NO_PROXY", "ACCEPT", "CONTENT-TYPE"}, strings.ToUpper(name))
}

// Secrets returns the values of m that are to be masked.
func (m MCPServer) Secrets() []string {
	found := collector{values: map[string]bool{}}
	found.addMCP(m)
	return slices.Sorted(maps.Keys(found.values))
}
