package eval

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"kalo/internal/jsonfile"
)

// Rule says how a value is compared with the expected one. Empty is Exact.
type Rule string

// The rules.
const (
	Exact       Rule = "exact"
	Contains    Rule = "contains"
	ContainsAll Rule = "contains_all"
	OneOf       Rule = "one_of"
	NonEmpty    Rule = "non_empty"
)

const (
	// passed is the verdict of a field that holds. Any other is a reason.
	passed = "pass"

	maxQuotedRunes = 300
)

// UnmarshalText reads a rule's name in any case.
func (r *Rule) UnmarshalText(name []byte) error {
	*r = Rule(strings.ToLower(strings.TrimSpace(string(name))))
	return nil
}

// validate refuses, among other things, a rule that could never fail.
func (r Rule) validate(want any) error {
	list, isList := want.([]any)
	switch r = cmp.Or(r, Exact); r {
	case NonEmpty:
	case Exact:
		if want == nil {
			return fmt.Errorf("%s needs an expected value", r)
		}
	case Contains:
		if isList || textOf(want) == "" {
			return fmt.Errorf("%s needs one expected text; for a list, use %s", r, ContainsAll)
		}
	case ContainsAll, OneOf:
		if len(list) == 0 || r == ContainsAll && slices.ContainsFunc(list, func(item any) bool { return textOf(item) == "" }) {
			return fmt.Errorf("%s needs a list of expected values", r)
		}
	default:
		return fmt.Errorf("there is no rule %q; use exact, contains, contains_all, one_of or non_empty", r)
	}
	return nil
}

// judge returns passed, or why not. Both values are as encoding/json decodes them.
func (r Rule) judge(got, want any) string {
	list, _ := want.([]any)
	text := textOf(got)
	var holds bool
	switch r = cmp.Or(r, Exact); r {
	case Exact:
		holds = equal(got, want)
	case Contains:
		holds = strings.Contains(text, textOf(want))
	case ContainsAll:
		holds = !slices.ContainsFunc(list, func(item any) bool { return !strings.Contains(text, textOf(item)) })
	case OneOf:
		holds = slices.ContainsFunc(list, func(item any) bool { return equal(got, item) })
	case NonEmpty:
		if holds = text != "" && text != "{}"; !holds {
			return "it is empty"
		}
	}
	if holds {
		return passed
	}
	return fmt.Sprintf("got %s, want %s %s", quote(got), r, quote(want))
}

func equal(got, want any) bool {
	_, gotText := got.(string)
	if _, wantText := want.(string); gotText && wantText {
		return textOf(got) == textOf(want)
	}
	return reflect.DeepEqual(got, want)
}

// textOf returns a value as text, without the space around it, and a list as an item a line.
func textOf(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case string:
		return strings.TrimSpace(strings.ReplaceAll(v, "\r\n", "\n"))
	case []any:
		items := make([]string, len(v))
		for i, item := range v {
			items[i] = textOf(item)
		}
		return strings.Join(items, "\n")
	default:
		return jsonfile.Encode(v)
	}
}

func quote(value any) string {
	text := jsonfile.Encode(value)
	if clipped := fmt.Sprintf("%.*s", maxQuotedRunes, text); clipped != text {
		return clipped + "…"
	}
	return text
}
