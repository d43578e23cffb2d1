package eval

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/tidwall/gjson"
)

// maxInspectedBytes bounds a file or a command's output that a check looks at.
const maxInspectedBytes = MaxDatasetBytes

// Check inspects a file, or the output of a shell command that must succeed.
type Check struct {
	File    string `json:"file"`
	Command string `json:"command"`
	// JSON, if set, reads the text as JSON and picks a value by its GJSON path.
	JSON   string `json:"json"`
	Expect any    `json:"expect"`
	Judge  Rule   `json:"judge"`
}

func (c Check) String() string { return strings.TrimSpace(c.File + c.Command + " " + c.JSON) }

// exitOnly reports whether a command's success is all that is asked.
func (c Check) exitOnly() bool {
	return c.Command != "" && c.JSON == "" && c.Expect == nil && c.Judge == ""
}

func (c Check) validate() error {
	if (c.File == "") == (strings.TrimSpace(c.Command) == "") {
		return errors.New("give either a file or a command")
	}
	if c.File != "" {
		if err := checkPath(c.File); err != nil {
			return err
		}
	}
	if c.exitOnly() {
		return nil
	}
	return c.Judge.validate(c.Expect)
}

// check returns passed, or why not.
func (r *Runner) check(ctx context.Context, c Check, workspace *os.Root) string {
	var text string
	var err error
	if c.File != "" {
		text, err = readFile(workspace, c.File)
	} else {
		text, err = r.output(ctx, workspace.Name(), c.Command)
	}
	switch {
	case err != nil:
		return err.Error()
	case c.exitOnly():
		return passed
	case c.JSON == "":
		return c.Judge.judge(text, asText(c.Expect))
	case !gjson.Valid(text):
		return "it is not JSON: " + quote(text)
	default:
		return c.Judge.judge(gjson.Get(text, c.JSON).Value(), c.Expect)
	}
}

// asText lets a number be expected of plain text.
func asText(want any) any {
	list, ok := want.([]any)
	if !ok {
		return textOf(want)
	}
	texts := make([]any, len(list))
	for i, item := range list {
		texts[i] = textOf(item)
	}
	return texts
}

func (r *Runner) output(ctx context.Context, dir, script string) (string, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout, stderr := &capped{stop: stop}, &capped{stop: stop}
	cmd := r.Shell(ctx, dir, script)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	err := cmd.Run()
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err != nil:
		return "", fmt.Errorf("%w: %s", err, quote(strings.TrimSpace(stderr.text.String()+stdout.text.String())))
	}
	return stdout.text.String(), nil
}

// capped collects output, and stops a command that prints too much.
type capped struct {
	text strings.Builder
	stop context.CancelCauseFunc
}

func (c *capped) Write(p []byte) (int, error) {
	if c.text.Len()+len(p) > maxInspectedBytes {
		c.stop(fmt.Errorf("it printed more than %d MB", maxInspectedBytes>>20))
		return len(p), nil
	}
	return c.text.Write(p)
}

// readFile trusts nothing that the model left: a link may lead outside, and a pipe never end.
func readFile(workspace *os.Root, name string) (string, error) {
	info, err := workspace.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", errors.New("there is no such file")
	case err != nil:
		return "", err
	case !info.Mode().IsRegular() || info.Size() > maxInspectedBytes:
		return "", fmt.Errorf("it is not a plain file of at most %d MB", maxInspectedBytes>>20)
	}
	data, err := workspace.ReadFile(name)
	return string(data), err
}

// writeFiles replaces whatever has the name, so that nothing is written through a link.
func writeFiles(workspace *os.Root, files map[string]string) error {
	for name, content := range files {
		perm := fs.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			perm = 0o755
		}
		err := errors.Join(workspace.MkdirAll(path.Dir(name), 0o755), workspace.RemoveAll(name))
		if err == nil {
			err = workspace.WriteFile(name, []byte(content), perm)
		}
		if err != nil {
			return fmt.Errorf("cannot put %s in the workspace: %w", name, err)
		}
	}
	return nil
}
