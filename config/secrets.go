package config

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"kalo/internal/jsonfile"
)

// minSecret keeps stand-ins such as "x" and "ollama" from being masked wherever they occur.
const minSecret = 8

// Secrets returns every key that Kalo knows, longest first, so that masking one spoils no other.
func (s *Source) Secrets() []string {
	values, _ := s.secrets()
	return slices.SortedFunc(maps.Keys(values), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
}

// SecretPaths returns the files and folders that tools must never read, and the
// copies that editors have left of those files. They need not exist, and may be links.
func (s *Source) SecretPaths() []string {
	files := []string{
		s.config.path, s.master.path, s.auth.path, s.models.path, s.options.path, s.mcp.path,
		s.home.Join("agent", "feishu.json"), s.home.Join("agent", "jobs", "endpoint.json"),
		s.feedKeys.path, s.hookKeys.path, s.channels.path, s.joinSecret.path,
	}
	paths := append([]string{s.home.Run(), s.home.State(), s.home.DamagedState(), s.ChannelNotes(), s.ScreenTraceDir()}, files...)
	for i := range s.copies {
		paths = append(paths, s.copies[i].find(files)...)
	}
	return paths
}

// ScreenTraceDir holds the captures of the screen, and the switch that allows them. It is one of the SecretPaths.
func (s *Source) ScreenTraceDir() string { return s.home.Join("screentrace") }

// ChildEnv returns env without the variables that hold keys. It is never nil,
// which to os/exec would mean the whole environment.
func (s *Source) ChildEnv(env []string) []string {
	values, names := s.secrets()
	kept := make([]string, 0, len(env))
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		if name = strings.ToUpper(name); !names[name] && !isOwnSecret(name) && !values[strings.TrimSpace(value)] {
			kept = append(kept, variable)
		}
	}
	return kept
}

// secrets returns the known keys, and the upper-case names of the variables that may hold one.
func (s *Source) secrets() (values, names map[string]bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := collector{values: map[string]bool{}, names: map[string]bool{}, commands: &s.commands}
	for _, p := range s.refreshProviders() {
		c.addProvider(p)
	}
	for _, credential := range s.auth.value {
		c.addTemplate(credential.Key, true)
		key, _ := s.decrypt(credential.EncryptedKey) // what cannot be decrypted cannot leak
		c.add(key, credential.Access, credential.Refresh)
	}
	s.mcp.refresh()
	for _, server := range s.mcp.value {
		c.addMCP(server)
	}
	for _, keys := range []*file[map[string]string]{&s.feedKeys, &s.hookKeys} {
		keys.refresh()
		c.add(slices.Collect(maps.Values(keys.value))...)
	}
	s.joinSecret.refresh()
	c.add(s.joinSecret.value)
	s.channels.refresh()
	for _, entry := range s.channels.value {
		c.add(slices.Collect(maps.Values(s.openChannel(entry).Secrets))...)
	}
	settings := s.loadSettings()
	c.add(settings.Search.Key, settings.Notify.Webhook)
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); isOwnSecret(name) {
			c.add(value)
		}
	}
	return c.values, c.names
}

func parseNamedKeys(text []byte) (keys map[string]string, err error) {
	err = jsonfile.Decode(text, &keys)
	return keys, err
}

type collector struct {
	values, names map[string]bool
	commands      *commandCache
}

func (c collector) add(values ...string) {
	for _, value := range values {
		value = strings.TrimPrefix(strings.TrimSpace(value), "Bearer ")
		if len(value) >= minSecret && !isStandIn(value) {
			c.values[value] = true
		}
	}
}

func (c collector) addProvider(p provider) {
	for _, name := range p.preset.KeyVars {
		c.names[name] = true
		c.add(os.Getenv(name))
	}
	c.addTemplate(p.APIKey, true)
	c.addHeaders(p.Headers)
	for _, m := range p.Models {
		c.addHeaders(m.Headers)
	}
	for _, m := range p.ModelOverrides {
		c.addHeaders(m.Headers)
	}
}

func (c collector) addHeaders(headers map[string]string) {
	for name, value := range headers {
		c.addTemplate(value, soundsSecret(name))
	}
}

func (c collector) addTemplate(template string, secret bool) {
	if command, ok := strings.CutPrefix(strings.TrimSpace(template), "!"); ok {
		c.add(c.commands.last(command))
		return
	}
	value := interpolate(template, func(name string) string {
		c.names[strings.ToUpper(name)] = true
		if secret {
			c.add(os.Getenv(name))
		}
		return os.Getenv(name)
	})
	if secret {
		c.add(value)
	}
}

// isStandIn knows the words that people give to servers which want no key.
func isStandIn(key string) bool {
	return slices.Contains([]string{noKey, "lm-studio", "lmstudio", "not-needed", "placeholder"}, strings.ToLower(key))
}

func isOwnSecret(variable string) bool {
	return strings.HasPrefix(variable, "KALO_") && variable != "KALO_BUDGET_DAILY_TOKENS" && soundsSecret(variable)
}

func soundsSecret(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{"key", "token", "secret", "password", "auth", "cookie", "webhook"}, func(word string) bool {
		return strings.Contains(name, word)
	})
}
