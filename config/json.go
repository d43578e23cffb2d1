package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
	"github.com/tidwall/sjson"

	"kalo/internal/atomicfile"
)

// decodeJSON reads a whole file; a blank one is empty. Errors give the line, and quote no value, which may be a key.
func decodeJSON(text []byte, into any) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	err := json.Unmarshal(text, into)
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		hint := ""
		if json.Valid(pretty.Spec(text)) {
			hint = "; JSON allows no comments, and no comma before a closing bracket"
		}
		return fmt.Errorf("line %d: %w%s", lineAt(text, int(e.Offset)-1), err, hint)
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: %s is expected%s", lineAt(text, int(e.Offset)-1), describeType(e.Type), describeField(e.Field))
	}
	if err != nil {
		return err
	}
	return checkRepeats(text, gjson.ParseBytes(text), 3)
}

// checkRepeats refuses a repeated key, since readers disagree on which of the two counts.
func checkRepeats(text []byte, object gjson.Result, depth int) error {
	if !object.IsObject() || depth == 0 {
		return nil
	}
	var err error
	seen := map[string]bool{}
	object.ForEach(func(key, value gjson.Result) bool {
		if seen[key.Str] {
			err = fmt.Errorf("line %d: %q appears twice; remove one", lineAt(text, key.Index), key.Str)
		} else {
			seen[key.Str], err = true, checkRepeats(text, value, depth-1)
		}
		return err == nil
	})
	return err
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(max(offset, 0), len(text))], []byte("\n"))
}

// describeField turns the Go path "Providers.Models.MaxTokens" into " in maxTokens".
func describeField(path string) string {
	name := path[strings.LastIndex(path, ".")+1:]
	if name == "" {
		return ""
	}
	name = strings.NewReplacer("API", "Api", "URL", "Url", "HTTP", "Http", "ID", "Id").Replace(name)
	return " in " + strings.ToLower(name[:1]) + name[1:]
}

func describeType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "text in quotes"
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		return "a list in [ ]"
	default:
		return "an object in { }"
	}
}

// member finds a key in any case, as encoding/json does, and returns it as it is spelled.
func member(object gjson.Result, name string) (spelled string, value gjson.Result) {
	spelled = name
	object.ForEach(func(k, v gjson.Result) bool {
		if strings.EqualFold(k.Str, name) {
			spelled, value = k.Str, v
		}
		return spelled != name || !value.Exists()
	})
	return spelled, value
}

// document is a JSON object being edited, with its order and unknown fields intact.
// The first error sticks.
type document struct {
	text    []byte
	changed bool
	err     error
}

// edit returns the file as it is now, or the reason why it must be left alone.
func (f *file[T]) edit() (*document, error) {
	text, err := f.read()
	if err != nil {
		return nil, fmt.Errorf("nothing was saved: %w", err)
	}
	return newDocument(string(text)), nil
}

func newDocument(text string) *document {
	if !gjson.Parse(text).IsObject() {
		text = "{}"
	}
	return &document{text: []byte(text)}
}

// locate returns the sjson path to keys, and the value there.
func (d *document) locate(keys ...string) (path string, value gjson.Result) {
	value = gjson.ParseBytes(d.text)
	steps := make([]string, len(keys))
	for i, key := range keys {
		key, value = member(value, key)
		steps[i] = ":" + gjson.Escape(key) // the colon keeps a numeric key from being an index
	}
	return strings.Join(steps, "."), value
}

func (d *document) set(value any, keys ...string) {
	if d.err == nil {
		path, _ := d.locate(keys...)
		d.text, d.err = sjson.SetBytes(d.text, path, value)
		d.changed = true
	}
}

func (d *document) remove(keys ...string) {
	if path, value := d.locate(keys...); d.err == nil && value.Exists() {
		d.text, d.err = sjson.DeleteBytes(d.text, path)
		d.changed = true
	}
}

func (d *document) save(path string) error {
	if d.err != nil || !d.changed {
		return d.err
	}
	return atomicfile.Write(path, pretty.Pretty(d.text), 0o600)
}
