package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"time"
)

const (
	commandTimeout  = 10 * time.Second
	commandLifetime = 5 * time.Minute // short, since some commands print tokens that expire
)

var (
	referencePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$(?:[$!]|[A-Za-z_]\w*|\{[A-Za-z_]\w*\})`) })
	bareNamePattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$`) })
)

// expand returns what a key or header value in a file stands for.
func (s *Source) expand(value string) (string, error) {
	if command, ok := strings.CutPrefix(strings.TrimSpace(value), "!"); ok {
		return s.commands.output(command)
	}
	var missing error
	expanded := interpolate(value, func(name string) string {
		if os.Getenv(name) == "" {
			// The name is not quoted, since it may be part of a key that happens to hold a $.
			missing = errors.New("it names an environment variable that is not set; set it, or write $$ for a plain $")
		}
		return os.Getenv(name)
	})
	return expanded, missing
}

// interpolate replaces $NAME and ${NAME}, and a value that is just the name of a variable that is set.
func interpolate(value string, lookUp func(name string) string) string {
	value = strings.TrimSpace(value)
	if os.Getenv(value) != "" && bareNamePattern().MatchString(value) {
		value = "$" + value
	}
	if !strings.Contains(value, "$") {
		return value
	}
	return strings.TrimSpace(referencePattern().ReplaceAllStringFunc(value, func(reference string) string {
		if reference == "$$" || reference == "$!" {
			return reference[1:]
		}
		return lookUp(strings.Trim(reference, "${}"))
	}))
}

// commandCache keeps what key commands printed, so that a password manager is not asked on every request.
type commandCache struct {
	results sync.Map // command to *commandResult
}

type commandResult struct {
	running sync.Mutex // callers wait for one run

	mu      sync.Mutex
	output  string
	expires time.Time
}

func (c *commandCache) output(command string) (string, error) {
	stored, _ := c.results.LoadOrStore(command, &commandResult{})
	r, _ := stored.(*commandResult)
	r.running.Lock()
	defer r.running.Unlock()
	if time.Now().Before(r.expires) {
		return r.output, nil
	}
	output, err := run(command)
	if err != nil {
		return "", err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.output, r.expires = output, time.Now().Add(commandLifetime)
	return output, nil
}

// last returns what a command last printed, without running it.
func (c *commandCache) last(command string) string {
	stored, _ := c.results.Load(command)
	r, ok := stored.(*commandResult)
	if !ok {
		return ""
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.output
}

// run keeps the command and its output out of errors, as either may hold the key.
func run(command string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", "-c", command)
	if runtime.GOOS == "windows" && cmd.Err != nil {
		cmd = exec.CommandContext(ctx, "powershell", "-NoProfile", "-Command", command)
	}
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	text := strings.TrimSpace(string(output))
	switch {
	case err != nil && !errors.Is(err, exec.ErrWaitDelay): // it may leave an agent running
		return "", fmt.Errorf("its command failed (%w); try it in a terminal", cmp.Or(ctx.Err(), err))
	case text == "":
		return "", errors.New("its command printed nothing")
	}
	return text, nil
}
