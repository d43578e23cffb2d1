package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"

	"kalo/internal/jsonfile"
)

func TestFindHome(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("HOME", dir)
	t.Setenv("USERPROFILE", dir)
	for _, tt := range []struct{ flag, variable, want string }{{"a", "b", "a"}, {"", "b", "b"}, {"", "", ".kalo"}} {
		t.Setenv("KALO_HOME", tt.variable)
		home, err := FindHome(tt.flag)
		must(t, err)
		if _, err := os.Stat(string(home)); err != nil || string(home) != filepath.Join(dir, tt.want) {
			t.Errorf("home = %s (%v), want %s", home, err, tt.want)
		}
	}
}

func TestSettings(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("mode: plan\r\n")
	must(t, err)
	plan := func(s *Settings, _ Home) { s.Mode = "plan" }
	tests := []struct {
		name  string
		given setup
		want  func(*Settings, Home)
	}{
		{"an empty value keeps the default", setup{configYAML: "# note\nlisten:\nretry:\n"}, func(*Settings, Home) {}},
		{"a BOM, CRLF and other case read as usual", setup{configYAML: "\ufeff---\r\nMode: PLAN\r\n"}, plan},
		{"a file from PowerShell reads as usual", setup{configYAML: utf16}, plan},
		{"config.yaml wins over settings.json", setup{configYAML: "mode: plan", settingsJSON: `{"defaultPermissionMode": "full-auto"}`}, plan},
		{"a variable wins over config.yaml", setup{configYAML: "mode: bypass", "$KALO_MODE": "plan"}, plan},
		{"keys may be nested or dotted", setup{configYAML: "budget:\n  daily_cost: 2.5\nretry.delay: 3s\nreflect: no"}, func(s *Settings, _ Home) {
			s.Budget.DailyCost, s.Retry.Delay, s.Reflect = 2.5, 3*time.Second, false
		}},
		{"variables reach nested keys and lists", setup{"$KALO_WECHAT_BASE_URL": "http://127.0.0.1:1/", "$KALO_FALLBACK_MODELS": "a/B, c/d"}, func(s *Settings, _ Home) {
			s.WeChat.BaseURL, s.FallbackModels = "http://127.0.0.1:1", []string{"a/B", "c/d"}
		}},
		{"a relative path starts at the home", setup{configYAML: "sandbox:\n  writable: [Cache]"}, func(s *Settings, h Home) {
			s.Sandbox.Writable = []string{h.Join("Cache")}
		}},
		{"an existing settings.json counts", setup{settingsJSON: `{"defaultProvider": "p", "defaultModel": "m", "defaultThinkingLevel": "low",
			"defaultPermissionMode": "read-only", "retry": {"maxRetries": 2, "baseDelayMs": 50}, "theme": "dark"}`}, func(s *Settings, _ Home) {
			s.Model, s.Thinking, s.Mode, s.Retry.Attempts, s.Retry.Delay = "p/m", "low", "plan", 3, 50*time.Millisecond
		}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			s := newSource(t, tt.given)
			want := defaultSettings(s.home)
			tt.want(&want, s.home)
			if got, err := s.Settings(); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("got  %+v, %v\nwant %+v", got, err, want)
			}
			if problems := s.Problems(); len(problems) > 0 {
				t.Errorf("problems: %v", problems)
			}
		})
	}
}

func TestFlagWinsOnlyWhenGiven(t *testing.T) {
	flags := pflag.NewFlagSet("kalo", pflag.ContinueOnError)
	flags.String("mode", "", "")
	flags.String("model", "flag/default", "")
	s := NewSource(newSource(t, setup{"$KALO_MODE": "bypass", configYAML: "model: a/b"}).home, flags)
	must(t, flags.Parse([]string{"--mode", "plan"}))
	if got, err := s.Settings(); err != nil || got.Mode != "plan" || got.Model != "a/b" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBrokenSettings(t *testing.T) {
	tests := []struct {
		name  string
		given setup
		want  string
	}{
		{"a tab is named", setup{configYAML: "retry:\n\tdelay: 1s"}, "config.yaml: line 2: found character that cannot start any token; indent with spaces"},
		{"an error in the first line has its number", setup{configYAML: "a: b: c"}, "config.yaml: line 1"},
		{"a full-width colon is named", setup{configYAML: "mode：plan"}, "plain colon"},
		{"a non-breaking space is named", setup{configYAML: "mode:\u00a0plan\noffline: true"}, "plain space"},
		{"a duration needs a unit", setup{configYAML: "\nstream_idle: 30"}, `line 2: stream_idle is "30"; use a duration`},
		{"a mode must exist", setup{configYAML: "mode: yolo"}, "use one of plan, default"},
		{"an address needs a port", setup{configYAML: "listen: 7421"}, "a host and a port"},
		{"a time zone must exist", setup{configYAML: "timezone: Beijing"}, "IANA"},
		{"a count is not rounded", setup{configYAML: "max_steps: 1.500"}, "whole number"},
		{"a network needs its length", setup{configYAML: "web:\n  allow_networks: [lan]"}, "line 2: web.allow_networks"},
		{"a key may not repeat", setup{configYAML: "mode: plan\nMODE: bypass"}, "line 2: mode appears twice"},
		{"another encoding is named", setup{configYAML: "mode: plan\n# \xd6\xd0\xce\xc4"}, "line 2 is not UTF-8"},
		{"a huge file is refused", setup{configYAML: strings.Repeat("#", jsonfile.MaxSize+1)}, "limit of 8 MB"},
		{"a bad variable is named", setup{"$KALO_REFLECT": "maybe"}, `KALO_REFLECT is "maybe"`},
		{"settings.json is named", setup{settingsJSON: "{\n\"a\": 1\n]"}, "settings.json: line 3"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			tt.given["$KALO_OFFLINE"] = "true"
			s := newSource(t, tt.given)
			got, err := s.Settings()
			wantError(t, err, tt.want)
			want := defaultSettings(s.home)
			if want.Offline = true; !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want the defaults and the environment", got)
			}
			if problems := s.Problems(); len(problems) != 1 {
				t.Errorf("problems = %v, want one", problems)
			}
		})
	}
}

func TestLastGoodSettingsOutliveATypo(t *testing.T) {
	s := newSource(t, nil)
	for _, step := range []struct {
		file, mode string
		broken     bool
	}{{"mode: plan", "plan", false}, {"mode: [", "plan", true}, {"mode: bypass", "bypass", false}} {
		write(t, s, configYAML, step.file)
		if got, err := s.Settings(); got.Mode != step.mode || (err != nil) != step.broken {
			t.Errorf("after %q: mode %q, error %v", step.file, got.Mode, err)
		}
	}
}

func TestUnknownKeysAreProblemsNotErrors(t *testing.T) {
	s := newSource(t, setup{configYAML: "ofline: true\nbugdet:\n  daily_cost: 1\nmode: plan", modelsJSON: local("\n\"api_key\": \"k\", \"oauth\": {},")})
	if got, err := s.Settings(); err != nil || got.Mode != "plan" {
		t.Errorf("got %+v, %v", got, err)
	}
	problems := s.Problems()
	if len(problems) != 3 {
		t.Fatalf("problems = %q, want three", problems)
	}
	for i, want := range [][2]string{{"line 1", `"offline"`}, {"line 2", `"budget.daily_cost"`}, {"models.json: line 2", `"apiKey"`}} {
		if !strings.Contains(problems[i], want[0]) || !strings.HasSuffix(problems[i], want[1]) {
			t.Errorf("%q does not say %q", problems[i], want)
		}
	}
}

func TestEverySettingIsDocumented(t *testing.T) {
	manual, err := os.ReadFile("../docs/settings.md")
	must(t, err)
	names := settingKeys()
	for _, preset := range Presets() {
		names = append(append(names, preset.ID), preset.KeyVars...)
	}
	for _, name := range names {
		if !strings.Contains(string(manual), "`"+name+"`") {
			t.Errorf("docs/settings.md does not mention %s", name)
		}
	}
}
