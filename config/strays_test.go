package config

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestACopyMadeWhileKaloRunsIsSecret(t *testing.T) {
	s := newSource(t, nil)
	now := time.Now()
	for _, name := range []string{"agent/auth.json~", "agent/mcp.json.commented"} {
		write(t, s, name, "")
		if err := os.Chtimes(s.home.Join("agent"), now, now); err != nil { // all in one tick of the disk's clock
			t.Fatal(err)
		}
		if !slices.Contains(s.SecretPaths(), s.home.Join(name)) {
			t.Errorf("%s is not among %q", name, s.SecretPaths())
		}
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
