package screentrace

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kalo/internal/desktop"
	"kalo/internal/fault"
	"kalo/internal/jsonfile"
)

const maxExcluded = 200

// TraceSettings is settings.json.
type TraceSettings struct {
	Enabled     bool      `json:"enabled"`
	PausedUntil time.Time `json:"pausedUntil,omitzero"`
	// Model is the only one that captures are sent to. With none, they stay on this machine.
	Model         string   `json:"model"`
	EverySeconds  int      `json:"everySeconds"`
	CallsPerHour  int      `json:"callsPerHour"`
	DigestMinutes int      `json:"digestMinutes"`
	Notes         bool     `json:"notes"` // whether digests go into notes
	KeepDays      int      `json:"keepDays"`
	MaxMB         int      `json:"maxMB"`
	Excluded      []string `json:"excluded"`
}

// TraceChange is the parameters of screentrace.configure. What is left out stays as it is.
type TraceChange struct {
	Enabled       *bool     `json:"enabled,omitempty"`
	Model         *string   `json:"model,omitempty"`
	EverySeconds  *int      `json:"everySeconds,omitempty"`
	CallsPerHour  *int      `json:"callsPerHour,omitempty"`
	DigestMinutes *int      `json:"digestMinutes,omitempty"`
	Notes         *bool     `json:"notes,omitempty"`
	KeepDays      *int      `json:"keepDays,omitempty"`
	MaxMB         *int      `json:"maxMB,omitempty"`
	Excluded      *[]string `json:"excluded,omitempty"`
}

func defaults() TraceSettings {
	return TraceSettings{
		EverySeconds: 15, CallsPerHour: 60, DigestMinutes: 15, Notes: true, KeepDays: 7, MaxMB: 2048,
		Excluded: []string{"1Password", "Bitwarden", "KeePass", "Keychain Access", "Private Browsing", "Incognito", "InPrivate", "隐私浏览", "无痕"},
	}
}

func parseSettings(text []byte) (TraceSettings, error) {
	s := defaults()
	if err := jsonfile.Decode(text, &s); err != nil {
		return s, err
	}
	for _, limit := range []struct {
		name               string
		value, least, most int
	}{
		{"everySeconds", s.EverySeconds, 1, 3600},
		{"callsPerHour", s.CallsPerHour, 1, 600},
		{"digestMinutes", s.DigestMinutes, 5, 240},
		{"keepDays", s.KeepDays, 1, 365},
		{"maxMB", s.MaxMB, 1, 100_000},
		{"the length of excluded", len(s.Excluded), 0, maxExcluded},
	} {
		if limit.value < limit.least || limit.value > limit.most {
			return s, fmt.Errorf("%s is %d; it must be from %d to %d", limit.name, limit.value, limit.least, limit.most)
		}
	}
	words := []string{}
	for _, word := range s.Excluded {
		if word = strings.TrimSpace(word); word != "" {
			words = append(words, word)
		}
	}
	s.Model, s.Excluded = strings.TrimSpace(s.Model), words
	return s, nil
}

func (s TraceSettings) recording(now time.Time) bool { return s.Enabled && !now.Before(s.PausedUntil) }

func (s TraceSettings) period() time.Duration { return time.Duration(s.DigestMinutes) * time.Minute }

func (s TraceSettings) excludes(w desktop.Window) bool {
	return slices.ContainsFunc(s.Excluded, w.Mentions)
}

func (v *Service) settingsFile() string { return filepath.Join(v.archive.dir, "settings.json") }

// settings returns, beside an error, the defaults, which are off.
func (v *Service) settings() (s TraceSettings, err error) {
	text, err := jsonfile.Read(v.settingsFile())
	if err == nil {
		s, err = parseSettings(jsonfile.Plain(text))
	}
	if err != nil {
		return defaults(), fault.Invalid.Errorf("%s: %w; ScreenTrace is off until that is mended", v.settingsFile(), err)
	}
	return s, nil
}

// amend writes the fields that change has in JSON, and leaves the rest of the file as it is.
func (v *Service) amend(change any) error {
	v.saving.Lock()
	defer v.saving.Unlock()
	if _, err := v.settings(); err != nil {
		return err
	}
	old, err := jsonfile.Read(v.settingsFile())
	if err != nil {
		return err
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(jsonfile.Encode(change)), &fields); err != nil {
		return err
	}
	text := cmp.Or(strings.TrimSpace(string(jsonfile.Plain(old))), jsonfile.Encode(defaults()))
	for key, value := range fields {
		if text, err = jsonfile.Set(text, key, value); err != nil {
			return err
		}
	}
	if _, err := parseSettings([]byte(text)); err != nil {
		return fault.Invalid.Errorf("%w", err)
	}
	if err := jsonfile.Save(v.settingsFile(), []byte(text)); err != nil {
		return err
	}
	return v.tell(reload{})
}
