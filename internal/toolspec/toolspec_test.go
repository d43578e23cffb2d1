package toolspec

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

const testSchema = `{"type":"object","required":["path"],"properties":{"path":{"type":"string"},
	"any":true,"limit":{"type":"integer"},"scale":{"type":"number"},"tag":{"type":["string","array"]}}}`

func TestCheck(t *testing.T) {
	tests := []struct{ name, arguments, want string }{
		{"fitting arguments pass", `{"path": "a", "limit": -3, "scale": 2, "tag": [], "any": {}}`, ""},
		{"a null optional counts as absent", `{"path":"a","limit":null}`, ""},
		{"an unknown argument is left alone", `{"path":"a","other":1}`, ""},
		{"a missing argument is named", `{}`, `"path" is required`},
		{"null does not fill a required argument", `{"path": null}`, `"path" is required`},
		{"a quoted number is not a number", `{"path":"a","limit":"3"}`, `"limit" must be of type integer, not string`},
		{"a fraction is not an integer", `{"path":"a","limit":1.5}`, `not number`},
		{"every problem is told at once", `{"tag":true}`, `"path" is required; "tag" must be of type string or array`},
		{"an array is not an object", `[]`, "JSON object"},
		{"null is not an object", `null`, "JSON object"},
		{"cut-off JSON is refused", `{"path":"a`, "JSON object"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			err := Tool{Name: "t", Schema: json.RawMessage(testSchema)}.Check(json.RawMessage(tt.arguments))
			if (err == nil) != (tt.want == "") || !strings.Contains(fmt.Sprint(err), tt.want) {
				t.Errorf("Check(%s) = %v, want %q", tt.arguments, err, tt.want)
			}
		})
	}
}

func BenchmarkCheck(b *testing.B) {
	tool := Tool{Schema: json.RawMessage(testSchema)}
	for b.Loop() {
		if err := tool.Check(json.RawMessage(`{"path":"main.go","limit":10}`)); err != nil {
			b.Fatal(err)
		}
	}
}

func TestRegistryKeepsOrderAndTheFirstOfAName(t *testing.T) {
	registry := NewRegistry(Fixed{{Name: "b", Description: "built in"}, {Name: "a"}})
	registry.Add(Fixed{{Name: "b", Description: "impostor"}, {Name: "c"}})
	names := ""
	for _, tool := range registry.Tools() {
		names += tool.Name
	}
	if names != "bac" {
		t.Errorf("tools are %q, want bac", names)
	}
	if tool, _ := registry.Find("b"); tool.Description != "built in" {
		t.Errorf("found the %s b", tool.Description)
	}
	if _, ok := registry.Find("d"); ok {
		t.Error("found a tool that nobody offers")
	}
}

func TestClipKeepsBothEndsAndCountsTheRest(t *testing.T) {
	text := "头" + strings.Repeat("a中😀", 100) + "尾"
	for limit := 50; limit < len(text); limit++ {
		got := Clip(text, limit)
		parts := strings.Split(got, "\n")
		head, tail := parts[0], parts[2]
		if len(got) > limit || !utf8.ValidString(got) || !strings.HasPrefix(head, "头") || !strings.HasSuffix(tail, "尾") ||
			!strings.Contains(got, fmt.Sprintf(" %d bytes", len(text)-len(head)-len(tail))) {
			t.Fatalf("Clip(text, %d) = %q", limit, got)
		}
	}
	if Clip(text, len(text)) != text {
		t.Error("a text that fits was changed")
	}
	if got := Clip("abc", 0); got != omission(3) {
		t.Errorf("Clip with no room = %q", got)
	}
}
