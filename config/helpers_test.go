package config

import (
	"os"
	"strings"
	"testing"

	"kalo/internal/atomicfile"
)

const (
	configYAML   = "config.yaml"
	modelsJSON   = "agent/models.json"
	authJSON     = "agent/auth.json"
	settingsJSON = "agent/settings.json"
)

// setup maps the home's files to their content, and variables, marked with $, to their values.
type setup map[string]string

// newSource returns a source that sees none of the developer's own settings or keys.
func newSource(t *testing.T, given setup) *Source {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "KALO_") || strings.HasSuffix(name, "_API_KEY") {
			t.Setenv(name, "")
		}
	}
	s := NewSource(Home(t.TempDir()), nil)
	for name, content := range given {
		if variable, ok := strings.CutPrefix(name, "$"); ok {
			t.Setenv(variable, content)
		} else {
			write(t, s, name, content)
		}
	}
	return s
}

func write(t *testing.T, s *Source, name, content string) {
	t.Helper()
	must(t, atomicfile.Write(s.home.Join(name), []byte(content), 0o600))
}

// read returns "" for a missing file.
func read(s *Source, name string) string {
	content, _ := os.ReadFile(s.home.Join(name))
	return string(content)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func model(t *testing.T, s *Source, ref string) Model {
	t.Helper()
	m, err := s.Model(ref)
	must(t, err)
	return m
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
			t.Errorf("error = %v, want one line with %q", err, part)
		}
	}
}

// local is a models.json with one provider, which has these extra fields.
func local(fields string) string {
	return `{"providers": {"local": {"baseUrl": "http://127.0.0.1:1/v1/", ` + fields + `"models": [{"id": "small"}]}}}`
}
