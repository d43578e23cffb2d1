package config

import (
	"cmp"
	"os"
	"strings"
	"time"

	"github.com/spf13/viper"

	"kalo/internal/fault"
)

// Settings are the options in config.yaml; docs/settings.md explains each.
// Its slices are shared, and must not be changed.
type Settings struct {
	Listen    string
	Hosts     []string // extra Host names that the server answers to
	Mode      string
	Workspace string // absolute
	Timezone  string // an IANA name; empty is the system's
	Reflect   bool
	Offline   bool
	Proxy     string `json:"-"` // see ProxyFor

	Model          string
	FallbackModels []string
	Thinking       string // empty is the provider's own level
	MaxSteps       int    // model calls in one turn
	Retry          struct {
		Attempts int
		Delay    time.Duration
	}
	StreamIdle time.Duration
	Budget     struct { // zero is no limit
		DailyTokens int
		DailyCost   float64
	}

	AutoTest   string
	AutoCommit bool
	Trash      struct{ MaxMB int }
	Sandbox    struct{ Writable []string } // absolute
	Search     struct {
		Provider, URL string
		Key           string `json:"-"`
	}
	Web     struct{ AllowNetworks []string } // CIDRs
	Workers struct {
		Listen   string // empty lets none join
		Patience time.Duration
	}

	Notify                   struct{ Webhook string }
	WeChat, Feishu, Telegram Gateway
	TranscriptionModel       string // "provider/model", for voice messages
}

// Gateway is where a messaging service is reached.
type Gateway struct {
	BaseURL string // empty is the service's own
}

func defaultSettings(home Home) Settings {
	s := Settings{
		Listen:     "127.0.0.1:7421",
		Mode:       "default",
		Workspace:  home.Workspace(),
		Reflect:    true,
		MaxSteps:   1000,
		StreamIdle: 5 * time.Minute,
	}
	s.Retry.Attempts, s.Retry.Delay = 5, time.Second
	s.Trash.MaxMB = 1024
	s.Workers.Patience = 20 * time.Second
	return s
}

// setters maps each key to what checks a value and stores it in s. Relative paths start at base.
func (s *Settings) setters(base string) map[string]setter {
	return map[string]setter{
		"listen":              one(&s.Listen, address),
		"hosts":               names(&s.Hosts, anyText),
		"mode":                one(&s.Mode, oneOf("plan", "default", "acceptEdits", "bypass")),
		"workspace":           one(&s.Workspace, pathFrom(base)),
		"timezone":            one(&s.Timezone, timezone),
		"reflect":             one(&s.Reflect, boolean),
		"offline":             one(&s.Offline, boolean),
		"proxy":               one(&s.Proxy, proxyAddress),
		"model":               one(&s.Model, anyText),
		"fallback_models":     names(&s.FallbackModels, anyText),
		"thinking":            one(&s.Thinking, oneOf("off", "minimal", "low", "medium", "high", "xhigh", "max")),
		"max_steps":           one(&s.MaxSteps, atLeast(1)),
		"retry.attempts":      one(&s.Retry.Attempts, atLeast(1)),
		"retry.delay":         one(&s.Retry.Delay, duration),
		"stream_idle":         one(&s.StreamIdle, duration),
		"budget.daily_tokens": one(&s.Budget.DailyTokens, atLeast(0)),
		"budget.daily_cost":   one(&s.Budget.DailyCost, amount),
		"auto_test":           one(&s.AutoTest, anyText),
		"auto_commit":         one(&s.AutoCommit, boolean),
		"trash.max_mb":        one(&s.Trash.MaxMB, atLeast(0)),
		"sandbox.writable":    list(&s.Sandbox.Writable, pathFrom(base)),
		"search.provider":     one(&s.Search.Provider, anyText),
		"search.url":          one(&s.Search.URL, webAddress),
		"search.key":          one(&s.Search.Key, anyText),
		"web.allow_networks":  names(&s.Web.AllowNetworks, network),
		"workers.listen":      one(&s.Workers.Listen, address),
		"workers.patience":    one(&s.Workers.Patience, duration),
		"notify.webhook":      one(&s.Notify.Webhook, webAddress),
		"transcription_model": one(&s.TranscriptionModel, anyText),
		"wechat.base_url":     one(&s.WeChat.BaseURL, baseURL),
		"feishu.base_url":     one(&s.Feishu.BaseURL, baseURL),
		"telegram.base_url":   one(&s.Telegram.BaseURL, baseURL),
	}
}

// Settings merges the flags, KALO_* variables, config.yaml, agent/settings.json and the defaults,
// the first winning. The result is usable even beside an error: a broken file counts for what
// it last said, and a bad flag or variable for nothing.
func (s *Source) Settings() (Settings, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	loaded := s.loadSettings()
	return loaded.Settings, cmp.Or(loaded.err, s.config.err, s.options.err)
}

type loadedSettings struct {
	Settings
	err error // of a flag or variable
}

func (s *Source) loadSettings() *loadedSettings {
	configChanged, optionsChanged := s.config.refresh(), s.options.refresh()
	if configChanged || optionsChanged || s.settings == nil {
		s.settings = s.mergeSettings()
	}
	return s.settings
}

func (s *Source) mergeSettings() *loadedSettings {
	v := viper.New()
	for _, layer := range []map[string]any{s.options.value, s.config.value.values} {
		for key, value := range layer {
			v.SetDefault(key, value)
		}
	}
	loaded := &loadedSettings{Settings: defaultSettings(s.home)}
	fromHome, fromHere := loaded.setters(string(s.home)), loaded.setters("")
	for _, key := range settingKeys() {
		// The files go first, so that they still count if what overrides them is refused.
		if v.IsSet(key) {
			_ = fromHome[key](v.Get(key)) // checked when its file was read
		}
		if origin := s.bindOverride(v, key); origin != "" {
			if err := fromHere[key](v.Get(key)); err != nil {
				loaded.err = cmp.Or(loaded.err, fault.Invalid.Errorf("%s %w", origin, err))
			}
		}
	}
	return loaded
}

// bindOverride binds key to the flag or variable that sets it, if any, and returns its name.
func (s *Source) bindOverride(v *viper.Viper, key string) string {
	switch key {
	case "listen", "model", "mode", "workspace":
		if s.flags != nil && s.flags.Changed(key) && v.BindPFlag(key, s.flags.Lookup(key)) == nil {
			return "--" + key
		}
	}
	variable := "KALO_" + strings.ToUpper(strings.ReplaceAll(key, ".", "_"))
	if os.Getenv(variable) == "" {
		return ""
	}
	v.MustBindEnv(key, variable)
	return variable
}
