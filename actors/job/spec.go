package job

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"time"

	"kalo/actors/tool/shell"
	"kalo/internal/fault"
)

const (
	defaultInterval = 30
	maxInterval     = 24 * 60 * 60

	maxRules   = 16
	maxPattern = 1000
	maxName    = 64
)

// JobSpec says what a job runs, and how it is watched.
type JobSpec struct {
	Command string `json:"command"`
	Label   string `json:"label,omitempty"`
	// Gate holds the command back until it passes.
	Gate *JobProbe `json:"gate,omitempty"`
	// Health runs beside the command. A failure is shown, and ends nothing.
	Health *JobProbe `json:"health,omitempty"`
	Rules  []JobRule `json:"rules,omitempty"`
}

// JobProbe is a script that is run again and again. It passes by exiting with 0.
type JobProbe struct {
	Script      string  `json:"script"`
	IntervalSec float64 `json:"intervalSec,omitempty"`
}

// JobRule reads a metric from each line of the log that it matches: the first group, or else the whole match.
type JobRule struct {
	Match  string `json:"match"`
	Metric string `json:"metric,omitempty"`
}

func (s JobSpec) check() error {
	_, badRule := compile(s.Rules)
	if err := cmp.Or(shell.Check("command", s.Command), s.Gate.check("gate"), s.Health.check("health"), badRule); err != nil {
		return fault.Invalid.Errorf("%w", err)
	}
	return nil
}

// scripts returns all that the job would run.
func (s JobSpec) scripts() []string {
	scripts := []string{s.Command}
	for _, probe := range []*JobProbe{s.Gate, s.Health} {
		if probe != nil {
			scripts = append(scripts, probe.Script)
		}
	}
	return scripts
}

func (p *JobProbe) check(name string) error {
	switch {
	case p == nil:
		return nil
	case p.IntervalSec != 0 && (p.IntervalSec < 1 || p.IntervalSec > maxInterval):
		return fmt.Errorf("the interval of %s is in seconds, from 1 to %d; %v is outside that", name, maxInterval, p.IntervalSec)
	}
	return shell.Check(name, p.Script)
}

func (p *JobProbe) interval() time.Duration {
	return time.Duration(cmp.Or(p.IntervalSec, defaultInterval) * float64(time.Second))
}

// masked returns the probe as its record shows it.
func (p *JobProbe) masked(mask func(string) string) *JobProbe {
	if p == nil {
		return nil
	}
	return &JobProbe{mask(p.Script), p.interval().Seconds()}
}

// matcher is a JobRule made ready.
type matcher struct {
	metric  string
	pattern *regexp.Regexp
}

func compile(rules []JobRule) (matchers []matcher, err error) {
	if len(rules) > maxRules {
		return nil, fmt.Errorf("a job may read at most %d metrics, not %d", maxRules, len(rules))
	}
	for _, rule := range rules {
		if rule.Match == "" {
			return nil, errors.New(`a metric needs a regular expression, such as loss: (\S+)`)
		}
		if len(rule.Match) > maxPattern || len(rule.Metric) > maxName {
			return nil, fmt.Errorf("a metric's name may have at most %d bytes, and its regular expression %d", maxName, maxPattern)
		}
		m := matcher{metric: cmp.Or(rule.Metric, "match")}
		if m.pattern, err = regexp.Compile(rule.Match); err != nil {
			return nil, fmt.Errorf("metric %q needs a regular expression in RE2 syntax: %w", m.metric, err)
		}
		matchers = append(matchers, m)
	}
	return matchers, nil
}
