package config

import (
	"slices"
	"strings"
	"testing"
)

func TestACopyMadeWhileKaloRunsIsSecret(t *testing.T) {
	s := newSource(t, nil)
	s.SecretPaths()
	write(t, s, "agent/auth.json~", "")
	if !slices.Contains(s.SecretPaths(), s.home.Join("agent/auth.json~")) {
		t.Errorf("got %q", s.SecretPaths())
	}
}

func TestSettingsTypedWithAChineseKeyboard(t *testing.T) {
	s := newSource(t, setup{configYAML: "fallback_models: [a/1，b/2]\nhosts: a、b\nsearch:\n  key: “abc”\n"})
	got, err := s.Settings()
	if err != nil || !slices.Equal(got.FallbackModels, []string{"a/1", "b/2"}) || !slices.Equal(got.Hosts, []string{"a", "b"}) {
		t.Errorf("got %q, %q, %v", got.FallbackModels, got.Hosts, err)
	}
	if problems := strings.Join(s.Problems(), "\n"); !strings.Contains(problems, "line 4: the curly quotes count as part of search.key") {
		t.Errorf("problems: %s", problems)
	}
}
