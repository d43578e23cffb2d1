package config

import (
	"slices"
	"testing"
)

func TestTheSecretsOfFeedsAndWebhooksAreKnownEvenOnceTheirFileBreaks(t *testing.T) {
	for _, name := range []string{"feeds/secrets.json", "agent/schedule-hooks.json"} {
		s := newSource(t, nil)
		for _, content := range []string{`{"a": "secret-by-name"}`, `{"a": "secret-by-name",`} {
			if write(t, s, name, content); !slices.Contains(s.Secrets(), "secret-by-name") {
				t.Errorf("with %s in %s the secrets are %v", content, name, s.Secrets())
			}
		}
	}
}
