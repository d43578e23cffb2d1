// Package eval measures a model on Kalo's real loop.
//
// A routing case looks at the loop's first move and allows no change. A task
// runs a whole turn in a temporary workspace, then inspects what is there:
// what the model says of its work counts for nothing.
package eval

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"kalo/actors/session"
	"kalo/internal/jsonfile"
)

// Exam is the built-in dataset. A model wrote it.
//
//go:embed exam.jsonl
var Exam string

// MaxDatasetBytes bounds a dataset, which is read whole.
const MaxDatasetBytes = 64 << 20

// The stages: what a case puts to the test.
const (
	StageRoute = "route_command"
	StageTask  = "task"
)

// Case is one line of a dataset.
type Case struct {
	ID    string `json:"id"`
	Stage string `json:"stage"`
	Note  string `json:"note"`
	Input string `json:"input"`
	// Files are put in the workspace before the turn.
	Files map[string]string `json:"files"`

	// Expect and Judge give a routing case its values and rules, by field.
	Expect map[string]any  `json:"expect"`
	Judge  map[string]Rule `json:"judge"`

	// Unchanged names the Files that a task must leave as they are.
	Unchanged []string `json:"unchanged"`
	// Hidden files are put in the workspace after the turn, for the Checks.
	Hidden map[string]string `json:"hidden"`
	Checks []Check           `json:"checks"`
}

// Parse reads a dataset. An error gives name, the first bad line and its cause.
func Parse(name string, r io.Reader) ([]Case, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxDatasetBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxDatasetBytes {
		return nil, fmt.Errorf("%s is over the limit of %d MB; split it", name, MaxDatasetBytes>>20)
	}
	var cases []Case
	lineOf, number := map[string]int{}, 0
	for line := range bytes.Lines(jsonfile.Plain(data)) {
		if number++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		c, err := parseCase(bytes.TrimSpace(line))
		if err == nil && lineOf[c.ID] > 0 {
			err = fmt.Errorf("the id %q is taken by line %d", c.ID, lineOf[c.ID])
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
		cases, lineOf[c.ID] = append(cases, c), number
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s has no cases; `kalo eval --export` prints examples", name)
	}
	return cases, nil
}

func parseCase(line []byte) (c Case, err error) {
	if !utf8.Valid(line) {
		return c, errors.New("this is not UTF-8; save the file in that encoding")
	}
	// The stage goes first: a foreign one brings foreign fields, which are not the cause.
	var head struct{ Stage string }
	if err := json.Unmarshal(line, &head); err != nil {
		return c, explain(line, err)
	}
	if stage := strings.ToLower(head.Stage); stage != StageRoute && stage != StageTask {
		return c, fmt.Errorf("Kalo has no stage %q; use %s for the first move, or %s for a whole turn", head.Stage, StageRoute, StageTask)
	}
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&c); err != nil {
		return c, explain(line, err)
	}
	c.Stage = strings.ToLower(c.Stage)
	return c, c.validate()
}

// explain words a decoding error for someone who does not read Go.
func explain(line []byte, err error) error {
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("this is not JSON (%s); write each case as one object on one line", jsonfile.DescribeSyntax(line, e))
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return fmt.Errorf("this is a JSON %s; write each case as one object on one line", wrong.Value)
		}
		return fmt.Errorf("%s cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	return errors.New(strings.TrimPrefix(err.Error(), "json: "))
}

func (c Case) validate() error {
	switch {
	case strings.TrimSpace(c.ID) == "":
		return errors.New("the case has no id")
	case strings.TrimSpace(c.Input) == "":
		return errors.New("the case has no input")
	case len(c.Input) > session.MaxTextBytes:
		return fmt.Errorf("the input is over the limit of %d MB; put it in files", session.MaxTextBytes>>20)
	}
	for _, files := range []map[string]string{c.Files, c.Hidden} {
		for _, name := range slices.Sorted(maps.Keys(files)) {
			if err := checkPath(name); err != nil {
				return err
			}
		}
	}
	if c.Stage == StageRoute {
		return c.validateRoute()
	}
	return c.validateTask()
}

func checkPath(name string) error {
	if !filepath.IsLocal(name) || path.Clean(name) == "." || strings.Contains(name, `\`) {
		return fmt.Errorf("%q is not a file inside the workspace; use a relative path with forward slashes", name)
	}
	return nil
}
