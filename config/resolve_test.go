package config

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestDefaultModel(t *testing.T) {
	const two = `{"providers": {"z": {"baseUrl": "http://127.0.0.1:1", "models": [{"id": "org/m"}]}, "a": {"baseUrl": "http://127.0.0.1:2", "models": [{"id": "m"}]}}}`
	tests := []struct {
		name  string
		given setup
		want  string
	}{
		{"the first in the file, not the alphabet", setup{modelsJSON: two, "$DEEPSEEK_API_KEY": "k"}, "z/org/m"},
		{"the setting, even if it is not listed", setup{modelsJSON: two, configYAML: "model: A/other"}, "a/other"},
		{"a key variable is enough", setup{"$OPENAI_API_KEY": "k"}, "openai/gpt-5.5"},
		{"a saved key comes before a variable", setup{"$DEEPSEEK_API_KEY": "k", authJSON: `{"kimi-coding": {"type": "api_key", "key": "k"}}`}, "kimi-coding/kimi-for-coding"},
		{"a BOM and other case read as usual", setup{modelsJSON: "\ufeff" + strings.ReplaceAll(local(""), "providers", "Providers")}, "local/small"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := model(t, newSource(t, tt.given), "").Ref(); got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
	if _, err := newSource(t, setup{modelsJSON: ""}).Model(""); !errors.Is(err, ErrNoModel) {
		t.Errorf("with nothing set up: %v", err)
	}
}

func TestModelLayers(t *testing.T) {
	s := newSource(t, setup{"$TEAM": "blue", modelsJSON: `{"providers": {"deepseek": {
		"apiKey": "k", "authHeader": true, "headers": {"X-Team": "${TEAM}", "X-A": "1"},
		"compat": {"requiresReasoningContent": false, "requiresToolResultName": true},
		"models": [{"id": "m", "name": "M", "contextWindow": 8000.0, "input": ["text", "image"], "cost": {"input": 2},
			"headers": {"X-A": "2"}, "samplingParams": {"top_k": 5}, "thinkingLevelMap": {"max": null}}],
		"modelOverrides": {"m": {"reasoning": false}}}}}`})
	want := Model{
		Provider: "deepseek", ID: "m", API: APICompletions, BaseURL: "https://api.deepseek.com", Key: "k", AuthHeader: true,
		Headers: map[string]string{"X-Team": "blue", "X-A": "2"}, ContextWindow: 8000, MaxTokens: 2000, Vision: true, Price: Price{Input: 2},
		Compat:   Compat{MaxTokensField: "max_tokens", ThinkingFormat: "deepseek", RequiresToolResultName: true},
		Sampling: map[string]json.RawMessage{"top_k": json.RawMessage("5")}, ThinkingLevels: map[string]*string{"max": nil},
	}
	if got := model(t, s, ""); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	if got := model(t, s, "deepseek/other"); got.Headers["X-A"] != "1" || got.MaxTokens != defaultMaxTokens {
		t.Errorf("an unlisted model is %+v, want the provider's defaults", got)
	}
	if got := s.Models(); !slices.Equal(got, []ModelInfo{{"deepseek/m", "M", 8000}}) {
		t.Errorf("models = %v", got)
	}
}

func TestOllamaIsServedNatively(t *testing.T) {
	s := newSource(t, setup{modelsJSON: `{"providers": {"ollama": {"baseUrl": "http://localhost:11434/v1", "api": "openai-completions",
		"apiKey": "anonymous", "models": [{"id": "qwen3:8b", "contextWindow": 200000}]}}}`})
	if m := model(t, s, ""); m.API != APIOllama || m.BaseURL != "http://localhost:11434" || m.ContextWindow != 131072 || m.Key != "" {
		t.Errorf("got %+v", m)
	}
}

func TestEveryPresetResolves(t *testing.T) {
	for _, preset := range Presets() {
		s := newSource(t, setup{authJSON: `{"` + preset.ID + `": {"key": "k"}}`})
		if m := model(t, s, preset.ID+"/any"); m.BaseURL != preset.BaseURL || m.API != preset.API || m.Key != "k" {
			t.Errorf("%s resolves to %+v", preset.ID, m)
		}
	}
}

func TestKeys(t *testing.T) {
	const inModels = `{"providers": {"deepseek": {"apiKey": "models"}}}`
	keyed := func(value string) setup {
		return setup{modelsJSON: local(`"apiKey": "` + value + `",`), "$MY_KEY": "abc\r"}
	}
	tests := []struct {
		name  string
		given setup
		want  string
	}{
		{"auth.json comes first", setup{modelsJSON: inModels, "$DEEPSEEK_API_KEY": "env", authJSON: `{"deepseek": {"key": "auth"}}`}, "auth"},
		{"then the environment", setup{modelsJSON: inModels, "$DEEPSEEK_API_KEY": "env", authJSON: `{"deepseek": {"type": "oauth"}}`}, "env"},
		{"then models.json", setup{modelsJSON: inModels}, "models"},
		{"a variable is filled in", keyed("sk-$MY_KEY"), "sk-abc"},
		{"so is one in braces", keyed("${MY_KEY}"), "abc"},
		{"so is a bare name", keyed("MY_KEY"), "abc"},
		{"escapes are literal", keyed("$!a$$MY_KEY$1$"), "!a$MY_KEY$1$"},
		{"a command is run", keyed("!echo from-command"), "from-command"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := model(t, newSource(t, tt.given), "").Key; got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestKeyCommandRunsOnceAndOnlyForACall(t *testing.T) {
	s := newSource(t, setup{modelsJSON: local(`"apiKey": "!echo x >> runs; echo secret-from-command",`)})
	t.Chdir(string(s.home))
	s.Models()
	s.Secrets()
	if _, err := s.Providers(); err != nil || read(s, "runs") != "" {
		t.Errorf("listing ran the command, or failed: %v", err)
	}
	model(t, s, "")
	model(t, s, "")
	if runs := strings.Count(read(s, "runs"), "x"); runs != 1 || !slices.Contains(s.Secrets(), "secret-from-command") {
		t.Errorf("%d runs; secrets %v", runs, s.Secrets())
	}
}

func TestModelErrors(t *testing.T) {
	tests := []struct {
		name      string
		given     setup
		ref, want string
	}{
		{"a provider is never guessed", nil, "gpt-5.5", "provider/model"},
		{"an unknown provider is named", nil, "nope/m", `no provider "nope"`},
		{"a missing key names its variable", nil, "openai/m", "OPENAI_API_KEY"},
		{"a broken file is not passed over", setup{modelsJSON: "{\n\"providers\": {}\n]", "$OPENAI_API_KEY": "k"}, "", "models.json: line 3"},
		{"nor is a broken auth.json", setup{authJSON: "{", "$OPENAI_API_KEY": "k"}, "", "auth.json: line 1"},
		{"a wrong type is named", setup{modelsJSON: local("\n\"apiKey\": 12,")}, "", "line 2: text in quotes is expected in apiKey"},
		{"a repeated provider is named", setup{modelsJSON: "{\"providers\": {\"a\": {},\n\"a\": {}}}"}, "", `line 2: "a" appears twice`},
		{"an unknown api is named", setup{modelsJSON: local(`"api": "grpc",`)}, "", `is "grpc"; use one of`},
		{"an address needs its scheme", setup{modelsJSON: `{"providers": {"a": {"baseUrl": "localhost:1"}}}`}, "a/m", "starts with http"},
		{"an unset variable is no empty key", setup{modelsJSON: local(`"apiKey": "$NOT_SET",`)}, "", "not set"},
		{"a failed command is no empty key", setup{modelsJSON: local(`"apiKey": "!exit 3",`)}, "", "exit status 3"},
		{"a badly pasted key is caught", setup{modelsJSON: local(`"apiKey": "sk-1\u200b",`)}, "", "copy it again"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			_, err := newSource(t, tt.given).Model(tt.ref)
			wantError(t, err, tt.want)
		})
	}
}

func TestLastGoodModelsOutliveATypo(t *testing.T) {
	s := newSource(t, setup{modelsJSON: local("")})
	model(t, s, "")
	write(t, s, modelsJSON, "{oops")
	if got := model(t, s, "").Ref(); got != "local/small" || len(s.Problems()) != 1 {
		t.Errorf("got %s with problems %v", got, s.Problems())
	}
}

func TestSecretsStayOutOfChildren(t *testing.T) {
	s := newSource(t, setup{
		modelsJSON: local(`"apiKey": "$RELAY", "headers": {"Authorization": "Bearer header-token", "X-Title": "My own assistant"},`),
		authJSON:   `{"other": {"key": "plain-key"}, "open": {"key": "x"}}`,
		configYAML: "search:\n  key: the-search-key",
		"$RELAY":   "relay-key-value-1", "$OPENAI_API_KEY": "key-from-variable-2",
	})
	must(t, s.SaveProvider(ProviderEdit{ID: "deepseek", Key: "encrypted-on-the-disk"}))
	want := []string{"encrypted-on-the-disk", "key-from-variable-2", "relay-key-value-1", "the-search-key", "header-token", "plain-key"}
	if got := s.Secrets(); !slices.Equal(got, want) {
		t.Errorf("secrets = %q, want %q", got, want)
	}
	harmless := []string{"PATH=/bin", "KALO_HOME=/h", "KALO_BUDGET_DAILY_TOKENS=5", "SHORT=x"}
	secret := []string{"RELAY=1", "ANTHROPIC_API_KEY=1", "KALO_SEARCH_KEY=1", "COPY=plain-key"}
	if got := s.ChildEnv(slices.Concat(secret, harmless)); !slices.Equal(got, harmless) {
		t.Errorf("environment = %q, want %q", got, harmless)
	}
	if s.ChildEnv(secret) == nil {
		t.Error("a nil environment would be inherited whole")
	}
	for _, name := range []string{"run", "state", "master.key", configYAML, authJSON, modelsJSON, "agent/mcp.json"} {
		if !slices.Contains(s.SecretPaths(), s.home.Join(name)) {
			t.Errorf("%s is not a secret path", name)
		}
	}
}
