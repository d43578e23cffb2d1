package custom

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"kalo/internal/jsonfile"
)

const (
	extension = ".json"

	maxFile   = 256 << 10
	maxPrompt = 8 << 10 // description and schema, which go with every request
)

// definition is all that makes a tool, and the content of its file.
type definition struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
	Network     bool            `json:"network,omitempty"`
	Code        string          `json:"code"` // starts with a #! line
}

func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func readSmall(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxFile) {
		return nil, fmt.Errorf("not a plain file of at most %d KiB", maxFile>>10)
	}
	return jsonfile.Bytes(path)
}

// encode writes JSON for people to read, with < and & as they are.
func encode(value any) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return b.Bytes(), err
}

func decode(fileName string, data []byte) (definition, error) {
	var d definition
	if !strings.HasSuffix(fileName, extension) {
		return d, errors.New("not a .json tool file; ask Kalo to make a tool of it with create_tool")
	}
	text, err := jsonfile.Text(data)
	if err == nil {
		err = jsonfile.Unmarshal(jsonfile.Plain(text), &d)
	}
	if err != nil {
		return d, fmt.Errorf("not a valid tool file: %w", err)
	}
	if d.Name+extension != fileName {
		return d, fmt.Errorf("the name in it, %q, is not the name of the file", d.Name)
	}
	return d, nil
}

func (d definition) check(reserved func(string) bool) error {
	valid, _ := regexp.MatchString(`^[A-Za-z_]\w{0,63}$`, d.Name)
	var schema bytes.Buffer
	_ = json.Compact(&schema, d.Parameters) // checkSchema tells what is wrong with it
	switch {
	case !valid:
		return fmt.Errorf("the name %.80q must be 1 to 64 ASCII letters, digits and underscores, not starting with a digit", d.Name)
	case d.Name == createName || reserved(d.Name):
		return fmt.Errorf("%s is the name of a built-in tool; choose another", d.Name)
	case strings.TrimSpace(d.Description) == "":
		return errors.New("the description is empty; say what the tool does")
	case len(d.Description)+schema.Len() > maxPrompt:
		return fmt.Errorf("the description and parameters are over %d KiB together; shorten them", maxPrompt>>10)
	}
	if err := checkSchema(d.Parameters); err != nil {
		return fmt.Errorf(`parameters must be a JSON Schema like {"type":"object","properties":{"path":{"type":"string"}}}: %w`, err)
	}
	_, err := d.interpreter()
	return err
}

// checkSchema is strict because a provider refuses every request, whatever it
// is about, while one of its tools has a bad schema.
func checkSchema(raw json.RawMessage) error {
	var schema jsonschema.Schema
	if err := json.Unmarshal(raw, &schema); err != nil {
		return err
	}
	if schema.Type != "object" {
		return errors.New(`its type is not "object"`)
	}
	if _, err := schema.Resolve(nil); err != nil {
		return err
	}
	return checkTypes(&schema)
}

func checkTypes(schema *jsonschema.Schema) error {
	if schema == nil {
		return nil
	}
	for _, name := range append([]string{schema.Type}, schema.Types...) {
		if !slices.Contains([]string{"", "string", "number", "integer", "boolean", "object", "array", "null"}, name) {
			return fmt.Errorf("%q is not a type", name)
		}
		if name == "array" && schema.Items == nil {
			return errors.New(`an array needs "items"`)
		}
	}
	parts := slices.Concat(schema.AnyOf, schema.OneOf, schema.AllOf, []*jsonschema.Schema{schema.Items})
	for _, property := range schema.Properties {
		parts = append(parts, property)
	}
	for _, part := range parts {
		if err := checkTypes(part); err != nil {
			return err
		}
	}
	return nil
}

// interpreter returns the command that the #! line names. Kalo reads the line
// itself, so that it means the same on every system.
func (d definition) interpreter() ([]string, error) {
	line, _, _ := strings.Cut(d.Code, "\n")
	line, found := strings.CutPrefix(line, "#!")
	argv := strings.Fields(line)
	for len(argv) > 0 && (path.Base(argv[0]) == "env" || argv[0] == "-S") {
		argv = argv[1:]
	}
	if !found || len(argv) == 0 {
		return nil, errors.New("the code must start with a line such as #!/usr/bin/env python3")
	}
	for _, name := range []string{argv[0], path.Base(argv[0])} {
		if _, err := exec.LookPath(name); err == nil {
			return append([]string{name}, argv[1:]...), nil
		}
	}
	return nil, fmt.Errorf("%.80s is not installed on this machine; use a language that is", argv[0])
}
