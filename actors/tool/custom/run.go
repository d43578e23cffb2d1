package custom

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"kalo/actors/tool/shell"
	"kalo/internal/shellrisk"
	"kalo/internal/toolspec"
)

const timeout = 2 * time.Minute

// tool offers an approved file.
func (s *Store) tool(f file) toolspec.Tool {
	return toolspec.Tool{
		Name:        f.Name,
		Source:      "custom",
		Description: f.Description,
		Schema:      f.definition.Parameters,
		Assess: func(toolspec.Call) (toolspec.Risk, error) {
			interpreter, err := s.ready(f)
			risk := shellrisk.ClassifyProgram(interpreter, f.Code)
			return toolspec.Risk{Class: toolspec.Command, Network: f.Network || risk.Network, Deletes: risk.Deletes}, err
		},
		Run: func(ctx context.Context, call toolspec.Call) (toolspec.Result, error) {
			return s.run(ctx, f, call)
		},
	}
}

// ready returns a tool's interpreter, unless its file is no longer as it was read.
func (s *Store) ready(f file) ([]string, error) {
	if data, err := readSmall(f.File); err != nil || hashOf(data) != f.Hash {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.offered = nil
		return nil, fmt.Errorf("%s has changed since it was approved, and was not run; the user can review it with kalo tools approve", f.Name)
	}
	return f.definition.interpreter()
}

func (s *Store) run(ctx context.Context, f file, call toolspec.Call) (toolspec.Result, error) {
	interpreter, err := s.ready(f)
	if err != nil {
		return toolspec.Result{}, err
	}
	script, err := s.writeScript(f.Code)
	if err != nil {
		return toolspec.Result{}, fmt.Errorf("prepare %s: %w", f.Name, err)
	}
	defer func() { _ = os.Remove(script) }() // one left behind is never run

	return s.runner.Exec(ctx, call, shell.Program{
		Argv:        append(interpreter, script),
		Stdin:       call.Arguments,
		Timeout:     timeout,
		QuietStderr: true,
	})
}

// writeScript puts code where an interpreter can read it. That is not temp,
// where another command could swap it, or plant a module beside it.
func (s *Store) writeScript(code string) (string, error) {
	dir, err := filepath.Abs(filepath.Join(s.dir, ".run"))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	script := filepath.Join(dir, rand.Text())
	return script, os.WriteFile(script, []byte(code), 0o600)
}
