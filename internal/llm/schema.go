package llm

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Past these limits a part of a schema accepts anything. References can make a short schema endless.
const (
	maxSchemaDepth = 32
	maxSchemaNodes = 10000
)

// cleanSchema rewrites a tool's JSON Schema in the subset that every provider
// takes, since one schema that is refused fails the whole request.
func cleanSchema(raw json.RawMessage, gemini bool) json.RawMessage {
	c := schemaCleaner{gemini: gemini}
	if json.Valid(raw) {
		c.root = gjson.ParseBytes(raw)
	}
	s := c.clean(c.root, 0)
	for _, variant := range s.anyOf {
		variant.required = nil // it binds only that variant
		s.merge(variant)
	}
	s.kind, s.anyOf, s.items = "object", nil, nil
	s.other = slices.DeleteFunc(s.other, func(f field) bool { return f.name == "enum" })
	if s.properties == nil {
		s.properties = fields{}
	}
	return marshal(s.fields())
}

type schema struct {
	kind       string
	properties fields // of *schema
	required   []string
	items      *schema
	anyOf      []*schema
	other      fields
}

type schemaCleaner struct {
	root   gjson.Result
	gemini bool
	nodes  int
	inside []string // the references being inlined
}

func (c *schemaCleaner) clean(node gjson.Result, depth int) *schema {
	s := &schema{}
	if c.nodes++; !node.IsObject() || depth > maxSchemaDepth || c.nodes > maxSchemaNodes {
		return s
	}
	var bases []*schema
	for key, value := range node.ForEach {
		switch key.Str {
		case "$ref":
			bases = append(bases, c.inline(value.Str, depth+1))
		case "allOf":
			bases = append(bases, c.cleanAll(value, depth+1)...)
		case "anyOf", "oneOf":
			s.anyOf = slices.DeleteFunc(c.cleanAll(value, depth+1), func(v *schema) bool { return v.kind == "null" })
		default:
			c.keyword(s, key.Str, value, depth+1)
		}
	}
	if len(s.anyOf) == 1 {
		bases, s.anyOf = append(bases, s.anyOf[0]), nil
	}
	for _, base := range bases {
		s.merge(base)
	}
	return s
}

func (c *schemaCleaner) keyword(s *schema, name string, value gjson.Result, depth int) {
	switch name {
	case "type":
		for _, kind := range value.Array() {
			if s.kind == "" || s.kind == "null" {
				s.kind = kind.Str
			}
		}
	case "properties":
		s.properties = fields{}
		for key, property := range value.ForEach {
			if value.IsObject() {
				s.properties = append(s.properties, field{key.Str, c.clean(property, depth)})
			}
		}
	case "required":
		for _, property := range value.Array() {
			s.required = append(s.required, property.Str)
		}
	case "items", "prefixItems":
		if items := value.Array(); len(items) > 0 {
			s.items = c.clean(items[0], depth)
		}
	case "const":
		s.other.add("enum", []json.RawMessage{json.RawMessage(value.Raw)})
	case "additionalProperties":
		switch {
		case c.gemini:
		case value.IsObject():
			s.other.add(name, c.clean(value, depth))
		case value.IsBool():
			s.other.add(name, value.Bool())
		}
	case "description", "title", "enum", "default", "pattern",
		"minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems":
		if value.Type != gjson.Null {
			s.other.add(name, json.RawMessage(value.Raw))
		}
	case "format", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "examples":
		if !c.gemini && !value.IsBool() {
			s.other.add(name, json.RawMessage(value.Raw))
		}
	}
}

func (c *schemaCleaner) cleanAll(list gjson.Result, depth int) []*schema {
	var out []*schema
	for _, node := range list.Array() {
		out = append(out, c.clean(node, depth))
	}
	return out
}

// inline returns what ref points to; one that leads back to itself is just an object.
func (c *schemaCleaner) inline(ref string, depth int) *schema {
	pointer, local := strings.CutPrefix(ref, "#/")
	pointer, err := url.PathUnescape(pointer)
	if !local || err != nil || slices.Contains(c.inside, ref) {
		return &schema{kind: "object"}
	}
	target := c.root
	for step := range strings.SplitSeq(pointer, "/") {
		step = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
		target = target.Get(gjson.Escape(step))
	}
	c.inside = append(c.inside, ref)
	defer func() { c.inside = c.inside[:len(c.inside)-1] }()
	return c.clean(target, depth)
}

// merge adds to s whatever base says and s does not.
func (s *schema) merge(base *schema) {
	if s.kind == "" {
		s.kind = base.kind
	}
	if s.items == nil {
		s.items = base.items
	}
	if s.anyOf == nil {
		s.anyOf = base.anyOf
	}
	for _, f := range base.properties {
		s.properties.add(f.name, f.value)
	}
	for _, f := range base.other {
		s.other.add(f.name, f.value)
	}
	s.required = append(s.required, base.required...)
}

func (s *schema) MarshalJSON() ([]byte, error) { return s.fields().MarshalJSON() }

func (s *schema) fields() fields {
	var out fields
	if len(s.anyOf) > 0 {
		// Kimi refuses a type beside anyOf.
		for _, variant := range s.anyOf {
			variant.merge(&schema{kind: s.kind, items: s.items})
		}
		out.add("anyOf", s.anyOf)
	} else if s.kind != "" {
		out.add("type", s.kind)
	}
	out = append(out, s.other...)
	if s.properties != nil {
		out.add("properties", s.properties)
	}
	var required []string
	for _, f := range s.properties {
		if slices.Contains(s.required, f.name) {
			required = append(required, f.name)
		}
	}
	if required != nil {
		out.add("required", required)
	}
	if s.kind == "array" && len(s.anyOf) == 0 {
		out.add("items", cmp.Or(s.items, &schema{}))
	}
	return out
}

// fields is a JSON object that keeps its order: models write arguments in the order of the schema.
type fields []field

type field struct {
	name  string
	value any
}

// add appends a field, unless there is one of that name.
func (fs *fields) add(name string, value any) {
	if !slices.ContainsFunc(*fs, func(f field) bool { return f.name == name }) {
		*fs = append(*fs, field{name, value})
	}
}

func (fs fields) MarshalJSON() ([]byte, error) {
	out := []byte("{")
	for i, f := range fs {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, marshal(f.name)...), ':'), marshal(f.value)...)
	}
	return append(out, '}'), nil
}
