package config

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/pretty"

	"kalo/internal/fault"
)

const longKey = "sk-0123456789abcdefghijklmn"

func wantJSON(t *testing.T, s *Source, name, want string) {
	t.Helper()
	if got := string(pretty.Ugly([]byte(read(s, name)))); got != want {
		t.Errorf("%s is\n%s, want\n%s", name, got, want)
	}
}

func TestSavingKeepsOrderAndUnknownFields(t *testing.T) {
	s := newSource(t, setup{modelsJSON: `{"z":1,"providers":{"v1.5":{"oauth":{},"baseURL":"http://127.0.0.1:1","models":[{"id":"gone"},{"mine":1e3,"id":"kept"}]},"a":{}}}`})
	must(t, s.SaveProvider(ProviderEdit{ID: "v1.5", BaseURL: "http://127.0.0.1:2/", Models: []string{"kept", "new"}}))
	must(t, s.SaveProvider(ProviderEdit{ID: "302", BaseURL: "http://127.0.0.1:3", Models: []string{"m"}, ContextWindow: 9}))
	wantJSON(t, s, modelsJSON, `{"z":1,"providers":{"v1.5":{"oauth":{},"baseURL":"http://127.0.0.1:2","models":[{"mine":1e3,"id":"kept"},{"id":"new"}]},"a":{},`+
		`"302":{"baseUrl":"http://127.0.0.1:3","models":[{"id":"m","contextWindow":9}]}}}`)
}

func TestSavedKeyIsEncryptedAndMasked(t *testing.T) {
	s := newSource(t, setup{modelsJSON: local(`"apiKey": "the-old-key",`)})
	const key = "!$" + longKey // taken literally
	must(t, s.SaveProvider(ProviderEdit{ID: "local", Key: key + "\n"}))
	if files := read(s, modelsJSON) + read(s, authJSON); strings.Contains(files, longKey) || strings.Contains(files, "the-old-key") {
		t.Errorf("a key is readable:\n%s", files)
	}
	info, err := os.Stat(s.home.Join("master.key"))
	must(t, err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("master.key has mode %v", info.Mode())
	}
	providers, err := s.Providers()
	must(t, err)
	if p := providers[0]; p.Key != "****klmn" || p.KeySource != KeyInAuth {
		t.Errorf("shown as %+v", p)
	}
	must(t, s.SaveProvider(ProviderEdit{ID: "local", Key: providers[0].Key}))
	if got := model(t, NewSource(s.home, nil), "").Key; got != key {
		t.Errorf("after saving the mask and restarting, the key is %q", got)
	}

	must(t, os.Remove(s.home.Join("master.key")))
	_, err = s.Model("")
	wantError(t, err, "master.key", "enter the key again")
}

func TestEnvironmentKeyIsNeverWritten(t *testing.T) {
	s := newSource(t, setup{"$DEEPSEEK_API_KEY": longKey})
	for _, key := range []string{"", "****klmn", longKey} {
		must(t, s.SaveProvider(ProviderEdit{ID: "deepseek", Key: key}))
		wantJSON(t, s, modelsJSON, `{"providers":{"deepseek":{}}}`)
		wantJSON(t, s, authJSON, "")
	}
}

func TestBrokenFileIsNeverOverwritten(t *testing.T) {
	for _, name := range []string{modelsJSON, authJSON, "master.key"} {
		s := newSource(t, setup{name: "{oops"})
		wantError(t, s.SaveProvider(ProviderEdit{ID: "deepseek", Key: longKey}), s.home.Join(name))
		if got := read(s, modelsJSON) + read(s, authJSON) + read(s, "master.key"); got != "{oops" {
			t.Errorf("with %s broken, the files hold %q", name, got)
		}
	}
	s := newSource(t, setup{modelsJSON: local(""), settingsJSON: "{oops"})
	wantError(t, s.SetDefaultModel("local/small"), "settings.json: line 1")
	if got := read(s, settingsJSON); got != "{oops" {
		t.Errorf("settings.json holds %q", got)
	}
}

func TestStoredKeyStaysWithItsAddress(t *testing.T) {
	s := newSource(t, setup{modelsJSON: local(`"apiKey": "stored", "headers": {"X-Token": "t"},`), "$OPENAI_API_KEY": "env"})
	const elsewhere = "http://127.0.0.1:2"
	tests := []struct {
		name    string
		edit    ProviderEdit
		key     string
		headers int
	}{
		{"the same address reuses it", ProviderEdit{ID: "local", BaseURL: "http://127.0.0.1:1/v1", Key: "****"}, "stored", 1},
		{"another address does not", ProviderEdit{ID: "local", BaseURL: elsewhere}, "", 0},
		{"nor does it get a variable's key", ProviderEdit{ID: "openai", BaseURL: elsewhere}, "", 0},
		{"a typed key is not a command", ProviderEdit{ID: "new", BaseURL: elsewhere, Key: "!echo ran"}, "!echo ran", 0},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if m, err := s.Preview(tt.edit); err != nil || m.Key != tt.key || len(m.Headers) != tt.headers {
				t.Errorf("got %+v, %v", m, err)
			}
		})
	}
	wantError(t, s.SaveProvider(ProviderEdit{ID: "local", BaseURL: elsewhere}), "another address")
	wantError(t, s.SaveProvider(ProviderEdit{ID: "openai", BaseURL: elsewhere}), "another address")
}

func TestBadEditsAreRefused(t *testing.T) {
	s := newSource(t, nil)
	for _, edit := range []ProviderEdit{
		{},
		{ID: "a/b", BaseURL: "http://127.0.0.1:1"},
		{ID: "no-address"},
		{ID: "ollama", API: "grpc"},
		{ID: "deepseek"},
		{ID: "deepseek", Key: "two\nlines"},
	} {
		if err := s.SaveProvider(edit); !errors.Is(err, fault.Invalid) || read(s, modelsJSON) != "" {
			t.Errorf("saving %+v: %v", edit, err)
		}
	}
}

func TestDefaultModelAndDeletion(t *testing.T) {
	s := newSource(t, setup{modelsJSON: local(""), settingsJSON: `{"theme":"dark"}`, "$OPENAI_API_KEY": "k"})
	must(t, s.SaveProvider(ProviderEdit{ID: "openrouter", Key: longKey}))
	must(t, s.SetDefaultModel("openrouter/org/m"))
	wantJSON(t, s, settingsJSON, `{"theme":"dark","defaultProvider":"openrouter","defaultModel":"org/m"}`)

	must(t, s.DeleteProvider("openrouter"))
	wantJSON(t, s, authJSON, "{}")
	if got := model(t, s, "").Ref(); got != "local/small" {
		t.Errorf("after deleting the default, it is %s", got)
	}
	wantError(t, s.DeleteProvider("openrouter"), "no provider")
	wantError(t, s.DeleteProvider("openai"), "OPENAI_API_KEY")

	write(t, s, configYAML, "model: local/small")
	wantError(t, s.SetDefaultModel("local/other"), "stays local/small")
}
