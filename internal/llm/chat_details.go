package llm

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// reasoningDetails gathers OpenRouter's reasoning_details, joining the fragments of each.
type reasoningDetails struct {
	part  *part
	items []*reasoningDetail
}

type reasoningDetail struct {
	identity  string
	fields    map[string]json.RawMessage
	textField string // "" for one that comes whole
	text      strings.Builder
}

// add takes a fragment and returns its readable text.
func (d *reasoningDetails) add(fragment gjson.Result) string {
	if !fragment.IsObject() {
		return ""
	}
	kind := fragment.Get("type").Str
	identity := kind + " " + fragment.Get("index").Raw
	last := len(d.items) - 1
	if last < 0 || d.items[last].textField == "" || d.items[last].identity != identity {
		item := &reasoningDetail{identity: identity, fields: map[string]json.RawMessage{}}
		if name := strings.TrimPrefix(kind, "reasoning."); slices.Contains([]string{"text", "summary"}, name) {
			item.textField = name
		}
		d.items, last = append(d.items, item), last+1
	}
	item, text := d.items[last], ""
	for key, value := range fragment.ForEach {
		if key.Str == item.textField {
			text = value.Str
		} else if item.fields[key.Str] == nil || value.String() != "" {
			item.fields[key.Str] = json.RawMessage(value.Raw)
		}
	}
	item.text.WriteString(text)
	return text
}

func (d *reasoningDetails) end() {
	var list []map[string]json.RawMessage
	for _, item := range d.items {
		if item.textField != "" {
			item.fields[item.textField] = marshal(item.text.String())
		}
		list = append(list, item.fields)
	}
	if list != nil {
		d.part.ThinkingSignature = string(marshal(list))
	}
}
