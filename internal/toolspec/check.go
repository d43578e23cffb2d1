package toolspec

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Check reports whether arguments fit the top level of the tool's schema. A
// null counts as absent. The error tells the model all that it has to fix.
func (t Tool) Check(arguments json.RawMessage) error {
	var given map[string]json.RawMessage
	if err := json.Unmarshal(arguments, &given); err != nil || given == nil {
		return fmt.Errorf("the arguments of %s must be one complete JSON object; call it again", t.Name)
	}
	var schema struct {
		Required   []string
		Properties map[string]struct{ Type any }
	}
	// Schemas also come from other programs. A part in an unexpected shape is
	// left out here, for the tool itself to enforce.
	_ = json.Unmarshal(t.Schema, &schema)

	var problems []string
	for _, name := range schema.Required {
		value, present := given[name]
		if !present || typeOf(value) == "null" && !slices.Contains(typeNames(schema.Properties[name].Type), "null") {
			problems = append(problems, fmt.Sprintf("%q is required", name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		want, got := typeNames(schema.Properties[name].Type), typeOf(given[name])
		if !fits(got, want) {
			problems = append(problems, fmt.Sprintf("%q must be of type %s, not %s", name, strings.Join(want, " or "), got))
		}
	}
	if len(problems) > 0 {
		return fmt.Errorf("fix the arguments and call %s again: %s", t.Name, strings.Join(problems, "; "))
	}
	return nil
}

func fits(got string, want []string) bool {
	return len(want) == 0 || got == "null" || slices.Contains(want, got) ||
		got == "integer" && slices.Contains(want, "number")
}

// typeNames reads a schema's "type", which is a name or a list of names.
func typeNames(declared any) []string {
	list, ok := declared.([]any)
	if !ok {
		list = []any{declared}
	}
	var names []string
	for _, item := range list {
		if name, ok := item.(string); ok {
			names = append(names, name)
		}
	}
	return names
}

// typeOf names the schema type of a valid JSON value.
func typeOf(value json.RawMessage) string {
	switch value[0] {
	case '"':
		return "string"
	case '{':
		return "object"
	case '[':
		return "array"
	case 't', 'f':
		return "boolean"
	case 'n':
		return "null"
	}
	if bytes.ContainsAny(value, ".eE") {
		return "number"
	}
	return "integer"
}
