package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"kalo/internal/fault"
	"kalo/internal/jsonfile"
)

// MCPEdit changes a server, or adds one. An absent field keeps what is stored.
type MCPEdit struct {
	Name      string   `json:"name"`
	Transport *string  `json:"transport,omitempty"`
	Command   *string  `json:"command,omitempty"`
	Args      []string `json:"args,omitzero"`
	Cwd       *string  `json:"cwd,omitempty"`
	URL       *string  `json:"url,omitempty"`
	// Env and Headers each replace the stored set, in which a masked value stays as it is.
	Env     map[string]string `json:"env,omitzero"`
	Headers map[string]string `json:"headers,omitzero"`
	Enabled *bool             `json:"enabled,omitempty"`
}

// editMCP saves what change does to the file as it is now, unless either is unsound.
func (s *Source) editMCP(change func(d *document, servers []MCPServer) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	d, err := s.mcp.edit()
	if err != nil {
		return err
	}
	if err := cmp.Or(change(d, s.mcp.value), d.err); err != nil {
		return err
	}
	if _, err := parseMCP(d.text); err != nil {
		return fault.Invalid.Errorf("nothing was saved to %s: %w", s.mcp.path, err)
	}
	return d.save(s.mcp.path)
}

// sectionForNew follows the spelling that the file already has.
func sectionForNew(d *document) string {
	if _, entries := d.locate("mcpServers"); entries.IsObject() {
		return "mcpServers"
	}
	return "servers"
}

func putMCP(d *document, section, name string, entry []byte) error {
	if problem := readMCPServer(name, gjson.ParseBytes(entry)).Problem; problem != "" {
		return fault.Invalid.Errorf("the server %q cannot be used: %s", name, problem)
	}
	if bytes.Contains(entry, []byte(maskMark)) {
		return fault.Invalid.Errorf("the server %q has a masked value; enter the real one", name)
	}
	d.set(json.RawMessage(entry), section, name)
	return nil
}

// AddMCP adds the servers in JSON from another client, all or none, and
// returns their names. The name is for a lone entry, which has none of its own.
func (s *Source) AddMCP(pasted, name string) (names []string, err error) {
	entries, err := pastedMCP(pasted, strings.TrimSpace(name))
	if err != nil {
		return nil, err
	}
	err = s.editMCP(func(d *document, servers []MCPServer) error {
		for name, entry := range entries.ForEach {
			if indexOfMCP(servers, name.Str) >= 0 {
				return fault.Conflict.Errorf("there is already a server called %q; edit or remove it, or use another name", name.Str)
			}
			if err := putMCP(d, sectionForNew(d), name.Str, []byte(entry.Raw)); err != nil {
				return err
			}
			names, servers = append(names, name.Str), append(servers, MCPServer{Name: name.Str})
		}
		return nil
	})
	return names, err
}

// pastedMCP finds the entries by name in a whole file, or in as much of one as people copy.
func pastedMCP(pasted, name string) (entries gjson.Result, err error) {
	text := bytes.TrimSpace(jsonfile.Plain([]byte(strings.TrimPrefix(pasted, "\uFEFF"))))
	if bytes.HasPrefix(text, []byte(`"`)) {
		text = jsonfile.Plain(fmt.Appendf(nil, "{%s}", text))
	}
	if err := jsonfile.Decode(text, &struct{}{}); err != nil {
		return entries, fault.Invalid.Errorf("the pasted JSON cannot be read: %w", err)
	}
	entries = gjson.ParseBytes(text)
	if isMCPEntry(entries) {
		if name = cmp.Or(name, field(entries, "name").Str); name == "" {
			return entries, fault.Invalid.Errorf("the pasted server has no name; give it one")
		}
		named := newDocument("")
		named.set(json.RawMessage(text), name)
		return gjson.ParseBytes(named.text), named.err
	}
	for _, wrapper := range append([]string{"mcp"}, mcpSections()...) {
		if inner := field(entries, wrapper); inner.IsObject() && !isMCPEntry(inner) {
			entries = inner
		}
	}
	switch count := len(entries.Map()); {
	case count == 0:
		return entries, fault.Invalid.Errorf(`the pasted JSON has no server; it should look like {"mcpServers": {"NAME": {"command": "…"}}}`)
	case count > maxMCPServers:
		return entries, fault.TooLarge.Errorf("the pasted JSON has more than the limit of %d servers", maxMCPServers)
	}
	return entries, nil
}

// SaveMCP writes an edit, and keeps the fields that it does not name.
func (s *Source) SaveMCP(edit MCPEdit) error {
	return s.editMCP(func(d *document, servers []MCPServer) error {
		before := MCPServer{Name: strings.TrimSpace(edit.Name), section: sectionForNew(d)}
		if i := indexOfMCP(servers, edit.Name); i >= 0 {
			before = servers[i]
		}
		_, stored := d.locate(before.section, before.Name)
		entry := newDocument(stored.Raw)
		if err := edit.writeTo(entry, before); err != nil {
			return err
		}
		return putMCP(d, before.section, before.Name, entry.text)
	})
}

func (e MCPEdit) writeTo(entry *document, before MCPServer) error {
	setText := func(key string, value *string, shown string) {
		if value != nil && *value != shown {
			entry.set(*value, key)
		}
	}
	setText("type", e.Transport, before.Transport)
	setText("command", e.Command, before.Command)
	setText("cwd", e.Cwd, before.Cwd)
	setText("url", e.URL, before.Masked().URL)
	if e.Args != nil {
		entry.set(e.Args, "args")
	}
	if e.Enabled != nil && *e.Enabled != before.Enabled {
		setEnabled(entry, *e.Enabled)
	}
	if e.Headers == nil {
		e.Headers = before.Masked().Headers
	}
	if after := readMCPServer(before.Name, gjson.ParseBytes(entry.text)); hostOf(after.URL) != hostOf(before.URL) {
		before.Headers = nil // they were meant for the old address
	}
	return cmp.Or(setSecrets(entry, "env", e.Env, before.Env), setSecrets(entry, "headers", e.Headers, before.Headers), entry.err)
}

// hostOf returns an address up to its path. The address may hold variables.
func hostOf(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	host, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + host
}

func setSecrets(entry *document, key string, given, stored map[string]string) error {
	if given == nil || len(given)+len(stored) == 0 {
		return nil
	}
	values := map[string]string{}
	for name, value := range given {
		if strings.Contains(value, maskMark) {
			var known bool
			if value, known = stored[name]; !known {
				return fault.Invalid.Errorf("enter the value of %s again: a stored one is not carried to a new name or address", name)
			}
		}
		values[name] = value
	}
	entry.set(values, key)
	return nil
}

// setEnabled leaves one switch, in the spelling that the entry has.
func setEnabled(entry *document, enabled bool) {
	if _, disabled := entry.locate("disabled"); disabled.Exists() {
		entry.set(!enabled, "disabled")
		entry.remove("enabled")
	} else {
		entry.set(enabled, "enabled")
	}
}

// EnableMCP switches a server on or off, even one whose entry is faulty.
func (s *Source) EnableMCP(name string, enabled bool) error {
	return s.editMCPEntry(name, func(d *document, m MCPServer) {
		_, stored := d.locate(m.section, m.Name)
		entry := newDocument(stored.Raw)
		setEnabled(entry, enabled)
		d.err = entry.err
		d.set(json.RawMessage(entry.text), m.section, m.Name)
	})
}

// RemoveMCP removes a server.
func (s *Source) RemoveMCP(name string) error {
	return s.editMCPEntry(name, func(d *document, m MCPServer) { d.remove(m.section, m.Name) })
}

func (s *Source) editMCPEntry(name string, change func(*document, MCPServer)) error {
	return s.editMCP(func(d *document, servers []MCPServer) error {
		i := indexOfMCP(servers, name)
		if i < 0 {
			return fault.NotFound.Errorf("there is no MCP server called %q", name)
		}
		change(d, servers[i])
		return nil
	})
}
