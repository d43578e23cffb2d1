package config

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"kalo/internal/jsonfile"
)

func FuzzAnyTextIsReadOrRefusedInOneLine(f *testing.F) {
	f.Add("mode: plan\nretry: &a\n  delay: 1s\nbudget: *a\nhosts: [a, b]\n---\n")
	f.Add(local(`"apiKey": "$K", "headers": {"a": "b"}, "compat": {"maxTokensField": "n"}, `))
	f.Add(`{"mcpServers": {"a": {"command": "x", "args": [1], "env": {"A": 1}, "timeout": 1e999}}}`)
	f.Add(`{"telegram": {"owner": 1.0, "allow": ["a"], "secrets": {"token": "t"}}}`)
	f.Add(`{"defaultModel": "m", "retry": {"maxRetries": 1}, "off": ["bash"]}`)
	f.Add("a: [")
	s := NewSource("/home", nil)
	f.Fuzz(func(t *testing.T, file string) {
		text, err := jsonfile.Text([]byte(file))
		if err != nil {
			return
		}
		for _, err := range []error{
			errorOf(s.config.parse(text)), errorOf(s.options.parse(text)), errorOf(s.models.parse(text)), errorOf(s.auth.parse(text)),
			errorOf(s.mcp.parse(text)), errorOf(s.switches.parse(text)), errorOf(s.channels.parse(text)), errorOf(pastedMCP(file, "name")),
		} {
			if err != nil && (strings.Contains(err.Error(), "\n") || strings.Contains(err.Error(), "Go ")) {
				t.Errorf("%q gives %q", file, err)
			}
		}
	})
}

func errorOf[T any](_ T, err error) error { return err }

// People name providers, servers and headers, and sjson's paths give many characters a meaning.
func FuzzAnyNameCanBeSetAndRemoved(f *testing.F) {
	for _, name := range []string{"a.b", "0", "-1", "文件", `a\`, "*", "#", "@this", "a|b", `"`, ":a", "<a>"} {
		f.Add(name, name)
	}
	f.Fuzz(func(t *testing.T, outer, inner string) {
		if outer == "" || inner == "" || !utf8.ValidString(outer) || !utf8.ValidString(inner) || strings.EqualFold(outer, "other") {
			return
		}
		d := newDocument(`{"other": {"k": 1}}`)
		d.set(2, outer, inner)
		d.set(3, outer, inner)
		var got map[string]map[string]int
		if d.err != nil || jsonfile.Decode(d.text, &got) != nil || len(got) != 2 || got[outer][inner] != 3 || got["other"]["k"] != 1 {
			t.Fatalf("setting %q in %q gives %s, %v", inner, outer, d.text, d.err)
		}
		d.remove(outer)
		if d.err != nil || !json.Valid(d.text) || len(gjson.ParseBytes(d.text).Map()) != 1 {
			t.Errorf("removing %q gives %s, %v", outer, d.text, d.err)
		}
	})
}

func FuzzADoubledDollarIsPlain(f *testing.F) {
	f.Add("sk-$HOME${HOME}$$!$")
	f.Fuzz(func(t *testing.T, key string) {
		got := interpolate("$$"+strings.ReplaceAll(key, "$", "$$"), func(name string) string { return "<" + name + ">" })
		if want := strings.TrimSpace("$" + key); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
