package jsonfile

import (
	"strings"
	"testing"
)

func TestAnErrorNamesWhatWasTyped(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"a full-width comma", "{\"a\": 1，\n\"b\": 2}", "line 1: ， is full-width; type a plain ,"},
		{"a full-width colon", "{\n\"a\"：1}", "line 2: ： is full-width; type a plain :"},
		{"curly quotes", `{“a”: 1}`, `“ stands where a plain " should`},
		{"Python's quotes", `{'a': 1}`, `' stands where a plain " should`},
		{"a space copied from a web page", "{\u00a0\"a\": 1}", "invisible character U+00A0"},
		{"a full-width space", "{\u3000\"a\": 1}", "invisible character U+3000"},
		{"a word with no quotes", `{"a": 是}`, "是 stands outside quotes"},
		{"a Windows path", `{"a": "C:\Users"}`, "a backslash must be doubled"},
		{"a Windows path that looks like an escape", `{"a": "C:\users"}`, "a backslash must be doubled"},
		{"a line break in a text", "{\"a\": \"one\ntwo\"}", "line 1: a closing quote is missing"},
		{"a missing comma", "{\"a\": 1\n\"b\": 2}", "line 2: a comma is missing"},
		{"a fence from a chat", "```json\n{}\n```", "remove the ``` lines"},
		{"half a file", `{"a": [1,`, "it ends too soon"},
		{"a time in quotes", `{"At": "1"}`, "a whole number is expected in at"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if err := Decode([]byte(tt.text), &struct{ At int64 }{}); err == nil || !strings.Contains(err.Error(), tt.want) {
				t.Errorf("got %v, want %s", err, tt.want)
			}
		})
	}
}
