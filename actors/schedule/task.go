package schedule

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"kalo/actors/tool"
	"kalo/internal/calendar"
	"kalo/internal/fault"
)

// The kinds of task.
const (
	kindWatch = "watch"
	kindAgent = "agent"
)

// The sandboxes of a script. With neither, it runs as the user's own shell would run it.
const (
	sandboxOffline = "offline"
	sandboxNetwork = "network"
)

// manual stands in place of a cron expression, for a task that only a person or a webhook starts.
const manual = "@manual"

const (
	maxNameRunes   = 200
	maxTextBytes   = 100_000 // below the 128 KiB that Linux allows for one argument
	maxTimeoutSec  = 24 * 60 * 60
	maxCooldownMin = 366 * 24 * 60

	scriptTimeout = time.Minute
	agentTimeout  = 30 * time.Minute
)

var validID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w-]{1,64}$`) })

// Schedule is a task as schedules.json describes it.
type Schedule struct {
	ID          string  `json:"id"`
	Name        string  `json:"name"`
	Kind        string  `json:"kind"`
	Cron        string  `json:"schedule"`
	Timezone    string  `json:"timezone,omitempty"`
	Cwd         string  `json:"cwd,omitempty"`
	Script      string  `json:"script,omitempty"`
	Sandbox     string  `json:"sandbox,omitempty"`
	Prompt      string  `json:"prompt,omitempty"`
	Model       string  `json:"model,omitempty"`
	Mode        string  `json:"mode,omitempty"`
	CooldownMin float64 `json:"cooldownMin,omitempty"`
	TimeoutSec  float64 `json:"timeoutSec,omitempty"`
	Enabled     *bool   `json:"enabled,omitempty"`
}

func (t Schedule) enabled() bool { return t.Enabled == nil || *t.Enabled }

func (t Schedule) title() string { return cmp.Or(t.Name, t.ID) }

func (t Schedule) timeout() time.Duration {
	switch {
	case t.TimeoutSec > 0:
		return time.Duration(t.TimeoutSec * float64(time.Second))
	case t.Kind == kindWatch:
		return scriptTimeout
	default:
		return agentTimeout
	}
}

// check puts each field in its usual form, or says what is wrong with it.
func (t *Schedule) check() error {
	for _, word := range []*string{&t.Kind, &t.Cron, &t.Sandbox} {
		*word = strings.ToLower(strings.TrimSpace(*word))
	}
	t.Name, t.Timezone = strings.Join(strings.Fields(t.Name), " "), strings.TrimSpace(t.Timezone)
	field, text := "script", t.Script
	if t.Kind == kindAgent {
		field, text = "prompt", t.Prompt
	}
	invalid := fault.Invalid.Errorf
	switch {
	case !validID().MatchString(t.ID):
		return invalid("id is %.80q; use 1 to 64 letters, digits, dashes or underscores", t.ID)
	case utf8.RuneCountInString(t.Name) > maxNameRunes:
		return invalid("name may have at most %d characters", maxNameRunes)
	case t.Kind != kindWatch && t.Kind != kindAgent:
		return invalid("kind is %.80q; use watch or agent", t.Kind)
	case strings.TrimSpace(text) == "":
		return invalid("%s is empty, and a task of kind %s needs one", field, t.Kind)
	case len(text) > maxTextBytes || strings.ContainsRune(text, 0):
		return invalid("%s may have at most %d bytes, and no NUL character", field, maxTextBytes)
	case t.Sandbox != "" && t.Sandbox != sandboxOffline && t.Sandbox != sandboxNetwork:
		return invalid("sandbox is %.80q; use offline or network, or leave it out", t.Sandbox)
	case t.TimeoutSec < 0 || t.TimeoutSec > maxTimeoutSec:
		return invalid("timeoutSec is %v; use at most %d", t.TimeoutSec, maxTimeoutSec)
	case t.CooldownMin < 0 || t.CooldownMin > maxCooldownMin:
		return invalid("cooldownMin is %v; use 0 to %d", t.CooldownMin, maxCooldownMin)
	}
	if t.Mode != "" {
		mode, err := tool.ParseMode(t.Mode)
		if err != nil {
			return err
		}
		t.Mode = string(mode)
	}
	if t.Cron == manual {
		return nil
	}
	_, err := parseCron(t.Cron, t.Timezone)
	return err
}

func parseCron(expression, zoneName string) (calendar.Cron, error) {
	zone, err := calendar.Zone(zoneName)
	if err != nil {
		return calendar.Cron{}, err
	}
	return calendar.ParseCron(expression, zone)
}
