package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"kalo/internal/jsonfile"
)

// configFile is what config.yaml says. It is read as YAML nodes, since viper keeps no line numbers.
type configFile struct {
	values   map[string]any // by dotted key
	warnings []string
}

func settingKeys() []string { return slices.Sorted(maps.Keys(new(Settings).setters(""))) }

func (s *Source) parseConfig(text []byte) (configFile, error) {
	c := configFile{values: map[string]any{}}
	setters := new(Settings).setters(string(s.home))
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return c, nil
		}
		if err != nil {
			return c, describeYAMLError(err)
		}
		if err := c.readSection("", document.Content[0], setters); err != nil {
			return c, err
		}
	}
}

func describeYAMLError(err error) error {
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.Contains(cause, "cannot start any token") || strings.Contains(cause, "tab character") {
		cause += "; indent with spaces, and put a value that starts with a symbol in quotes"
	}
	if strings.Contains(cause, "mapping values") || strings.Contains(cause, "expected ':'") {
		cause += "; check the indentation, and that each key above ends in a plain colon and a plain space"
	}
	if !strings.HasPrefix(cause, "line ") && !strings.Contains(cause, "anchor") && !strings.Contains(cause, "control characters") {
		cause = "line 1: " + cause // the library leaves the first line unnumbered
	}
	return errors.New(cause)
}

func (c *configFile) readSection(prefix string, section *yaml.Node, setters map[string]setter) error {
	if section.Tag == "!!null" {
		return nil
	}
	if section.Kind != yaml.MappingNode {
		return fmt.Errorf(`line %d: "%skey: value" is expected, with a plain colon and a space after it`, section.Line, prefix)
	}
	keys := slices.Sorted(maps.Keys(setters))
	for pair := range slices.Chunk(section.Content, 2) {
		key, line, node := prefix+strings.ToLower(pair[0].Value), pair[0].Line, dealias(pair[1])
		switch {
		case setters[key] != nil:
			if err := c.readValue(key, node, setters[key]); err != nil {
				return fmt.Errorf("line %d: %s %w", line, key, err)
			}
			if node.Style == 0 && strings.IndexAny(node.Value, "“”‘’") == 0 {
				c.warnings = append(c.warnings, fmt.Sprintf("line %d: the curly quotes count as part of %s; type plain ones", line, key))
			}
		case slices.ContainsFunc(keys, func(known string) bool { return strings.HasPrefix(known, key+".") }):
			if err := c.readSection(key+".", node, setters); err != nil {
				return err
			}
		default:
			if node.Kind == yaml.MappingNode && len(node.Content) > 0 {
				key += "." + node.Content[0].Value // a misspelt section is told by what is in it
			}
			known, _ := nearest(key, keys)
			c.warnings = append(c.warnings, fmt.Sprintf("line %d: %q is not a setting, and is ignored; the nearest is %q", line, key, known))
		}
	}
	return nil
}

func (c *configFile) readValue(key string, node *yaml.Node, check setter) error {
	if _, repeated := c.values[key]; repeated {
		return errors.New("appears twice; remove one")
	}
	var value any = node.Value
	switch {
	case node.Tag == "!!null":
		return nil
	case node.Kind == yaml.MappingNode:
		return errors.New("takes a value, not keys of its own")
	case node.Kind == yaml.SequenceNode:
		var items []string
		if node.Decode(&items) != nil {
			return errors.New("takes plain values, not nested ones")
		}
		value = items
	}
	c.values[key] = value
	return check(value)
}

func dealias(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

// parseOptions translates agent/settings.json into the keys of config.yaml.
func (s *Source) parseOptions(text []byte) (map[string]any, error) {
	var o struct {
		DefaultProvider, DefaultModel               string
		DefaultThinkingLevel, DefaultPermissionMode string
		HTTPProxy                                   string
		HTTPIdleTimeoutMs                           int
		Retry                                       struct {
			Enabled     *bool
			MaxRetries  *int
			BaseDelayMs int
		}
	}
	if err := jsonfile.Decode(text, &o); err != nil {
		return nil, err
	}
	for _, word := range []*string{&o.DefaultProvider, &o.DefaultModel, &o.DefaultPermissionMode} {
		*word = strings.TrimSpace(*word)
	}
	modes := map[string]string{"": "", "read-only": "plan", "workspace-write": "acceptEdits", "full-auto": "bypass"}
	mode, ok := modes[strings.ToLower(o.DefaultPermissionMode)]
	if !ok {
		return nil, fmt.Errorf("defaultPermissionMode is %q; use read-only, workspace-write or full-auto", o.DefaultPermissionMode)
	}
	if err := new(Settings).setters(string(s.home))["thinking"](o.DefaultThinkingLevel); err != nil {
		return nil, fmt.Errorf("defaultThinkingLevel %w", err)
	}
	if err := new(Settings).setters(string(s.home))["proxy"](o.HTTPProxy); err != nil {
		return nil, fmt.Errorf("httpProxy %w", err)
	}
	values := map[string]any{"mode": mode, "proxy": o.HTTPProxy, "thinking": o.DefaultThinkingLevel, "model": o.DefaultModel}
	if o.DefaultProvider != "" {
		values["model"] = o.DefaultProvider + "/" + o.DefaultModel
	}
	if o.Retry.MaxRetries != nil {
		values["retry.attempts"] = strconv.Itoa(max(*o.Retry.MaxRetries, 0) + 1)
	}
	if o.Retry.Enabled != nil && !*o.Retry.Enabled {
		values["retry.attempts"] = "1"
	}
	for key, ms := range map[string]int{"retry.delay": o.Retry.BaseDelayMs, "stream_idle": o.HTTPIdleTimeoutMs} {
		if ms > 0 {
			values[key] = strconv.Itoa(ms) + "ms"
		}
	}
	return values, nil
}
