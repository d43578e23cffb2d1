// Package extract turns a reply into lines of text, by a recipe that is only data.
//
// A recipe cuts the reply into rows, takes fields from each, formats them and
// fills a template. There is deliberately no evaluator. Numbers, white space
// and regular expressions behave as they do in JavaScript.
package extract

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"kalo/internal/clip"
)

const (
	maxFields   = 64
	maxTemplate = 2000 // bytes
	maxItems    = 1000
	maxText     = 2000 // characters of a field or an item; the rest is cut
)

var (
	fieldName   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w{1,32}$`) })
	placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\w+\}`) })
)

// Recipe says how to make items of a reply.
type Recipe struct {
	Rows       Rows             `json:"rows,omitzero"`
	Fields     map[string]Field `json:"fields"`
	Template   string           `json:"template"`
	TrendField string           `json:"trendField,omitempty"`
}

// Item is what one row became.
type Item struct {
	Text  string
	Trend Trend
	Row   int // its index among the rows
}

// Check says what, if anything, makes a recipe unusable.
func (r Recipe) Check() error {
	switch {
	case len(r.Fields) == 0:
		return errors.New(`fields is missing; add one such as "fields": {"price": {"path": "data.price"}}`)
	case len(r.Fields) > maxFields:
		return fmt.Errorf("there are more than %d fields", maxFields)
	case trim(r.Template) == "":
		return errors.New(`template is missing; add one such as "template": "Price {price}"`)
	case len(r.Template) > maxTemplate:
		return fmt.Errorf("template is longer than %d bytes", maxTemplate)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Fields)) {
		f := r.Fields[name]
		switch {
		case !fieldName().MatchString(name):
			return fmt.Errorf("a field cannot be called %q; use 1 to 32 ASCII letters, digits and _", name)
		case f.Const == "" && f.Path == "" && f.Regex == "" && f.Index == nil:
			return fmt.Errorf("the field %s needs one of const, path, regex and index", name)
		case len(f.Regex) > maxRegex:
			return fmt.Errorf("the regex of the field %s is longer than %d bytes", name, maxRegex)
		}
	}
	return nil
}

// Warnings lists the likely mistakes that give an empty field rather than an error.
func (r Recipe) Warnings() (warnings []string) {
	for _, name := range slices.Sorted(maps.Keys(r.Fields)) {
		if _, err := compile(r.Fields[name].Regex); err != nil {
			warnings = append(warnings, fmt.Sprintf("the regex of the field %s is invalid: %v", name, err))
		}
	}
	for _, use := range slices.Compact(placeholder().FindAllString(r.Template, -1)) {
		if _, ok := r.Fields[strings.Trim(use, "{}")]; !ok {
			warnings = append(warnings, fmt.Sprintf("the template has %s, but there is no such field", use))
		}
	}
	if _, ok := r.Fields[r.TrendField]; !ok && r.TrendField != "" {
		warnings = append(warnings, fmt.Sprintf("trendField is %q, but there is no such field", r.TrendField))
	}
	return warnings
}

// Apply cuts a reply into rows, and renders them.
func (r Recipe) Apply(reply string) ([]Item, error) {
	rows, err := r.Rows.Cut(reply)
	if err != nil {
		return nil, err
	}
	return r.Render(rows)
}

// Render makes an item of each row, and drops the empty ones.
func (r Recipe) Render(rows []Row) (items []Item, err error) {
	reader, values := NewReader(), make(map[string]string, len(r.Fields))
	for i := range rows {
		for name, field := range r.Fields {
			value, err := reader.Read(field, &rows[i])
			if err != nil {
				return nil, fmt.Errorf("the field %s: %w", name, err)
			}
			values[name] = shorten(value)
		}
		if text := Fill(r.Template, values); text != "" {
			items = append(items, Item{Text: shorten(text), Trend: TrendOf(values[r.TrendField]), Row: i})
		}
		if len(items) > maxItems {
			return nil, fmt.Errorf("the reply gives more than %d items; ask the source for fewer", maxItems)
		}
	}
	return items, nil
}

// Fill replaces each {name} in a template, and collapses white space.
func Fill(template string, values map[string]string) string {
	text := placeholder().ReplaceAllStringFunc(template, func(use string) string { return values[use[1:len(use)-1]] })
	return strings.Join(strings.FieldsFunc(text, isSpace), " ")
}

// shorten returns a copy, so that an item does not keep a whole reply in memory.
func shorten(text string) string { return strings.Clone(clip.Runes(text, maxText)) }
