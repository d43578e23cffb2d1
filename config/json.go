package config

import (
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"kalo/internal/jsonfile"
)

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

// fromJSON lets a parser's file have comments and trailing commas.
func fromJSON[T any](parse func([]byte) (T, error)) func([]byte) (T, error) {
	return func(text []byte) (T, error) { return parse(jsonfile.Plain(text)) }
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
	return newDocument(string(jsonfile.Plain(text))), nil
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
	return jsonfile.Save(path, d.text)
}
