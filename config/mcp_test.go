package config

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/pretty"

	"kalo/internal/atomicfile"
)

func mcpSource(t *testing.T, text string) *Source {
	t.Helper()
	s := NewSource(Home(t.TempDir()), nil)
	if err := atomicfile.Write(s.mcp.path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return s
}

func describeMCP(s *Source) string {
	servers, err := s.MCPServers()
	if err != nil {
		return err.Error()
	}
	var text string
	for _, m := range servers {
		text += fmt.Sprintln(m.Name, m.Transport, m.Command+m.URL, m.Args, m.Env, m.Enabled, m.Timeout, m.Problem)
	}
	return text
}

func TestMCPFilesAsOtherClientsWriteThem(t *testing.T) {
	tests := []struct{ name, text, want string }{
		{"Claude Desktop's", `{"mcpServers":{"a":{"command":"npx","args":["-y",8],"env":{"PORT":80}}}}`, "a stdio npx [-y 8] map[PORT:80] true 2m0s \n"},
		{"VS Code's, with a BOM and comments", "\uFEFF{// mine\r\n\"servers\":{\"a\":{\"type\":\"http\",\"url\":\"http://h/x\",},},\"inputs\":[]}", "a http http://h/x"},
		{"a url alone means HTTP", `{"mcpServers":{"a":{"url":"http://h"}}}`, "a http"},
		{"disabled switches off", `{"servers":{"a":{"type":"streamableHttp","url":"http://h","disabled":true,"timeout":60}}}`, "a http http://h [] map[] false 1m0s"},
		{"enabled switches off", `{"servers":{"a":{"command":"x","enabled":false,"timeout":30000}}}`, "false 30s"},
		{"a bad entry spoils no other", `{"servers":{"a":{"command":"x","args":"-y"},"b":{"command":"y"}}}`, "args must be a list in [ ]\nb stdio y"},
		{"a name under both keys is refused", `{"servers":{"a":{}},"mcpServers":{"a":{}}}`, "appears twice"},
		{"a server outside both is pointed out", `{"a":{"command":"x"}}`, `put "a" inside`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := describeMCP(mcpSource(t, tt.text)); !strings.Contains(got, tt.want) {
				t.Errorf("got %q, want %q in it", got, tt.want)
			}
		})
	}
}

func TestMCPEdits(t *testing.T) {
	const (
		entry  = `{"url":"http://h/x?key=k1","headers":{"X":"k2"},"disabled":false,"mine":1}`
		before = `{"theme":1,"mcpServers":{"a":` + entry + `}}`
		added  = `{"theme":1,"mcpServers":{"a":` + entry + `,"b.c":{"command":"x"}}}`
	)
	paste := func(text, name string) func(*Source) error {
		return func(s *Source) error {
			_, err := s.AddMCP(text, name)
			return err
		}
	}
	save := func(e MCPEdit) func(*Source) error { return func(s *Source) error { return s.SaveMCP(e) } }
	tests := []struct {
		name          string
		edit          func(*Source) error
		want, refusal string
	}{
		{"a whole file is pasted", paste(`{"servers":{"b.c":{"command":"x"}}}`, ""), added, ""},
		{"VS Code's settings are pasted", paste(`{"mcp":{"servers":{"b.c":{"command":"x"}}}}`, ""), added, ""},
		{"a fragment is pasted", paste(` "b.c":{"command":"x"}, // it`, ""), added, ""},
		{"a lone entry is pasted", paste(`{"command":"x"}`, "b.c"), added, ""},
		{"a paste replaces nothing", paste(`{"z":{"command":"x"},"A":{"command":"x"}}`, ""), before, "already"},
		{"a paste of no server says so", paste(`{"mcpServers":{}}`, ""), before, "no server"},
		{"a masked value is not pasted", paste(`{"z":{"command":"x","env":{"K":"`+maskMark+`"}}}`, ""), before, "masked"},
		{"saving what was shown changes nothing", func(s *Source) error {
			servers, _ := s.MCPServers()
			m := servers[0].Masked()
			if shown := fmt.Sprint(m); strings.Contains(shown, "k1") || strings.Contains(shown, "k2") {
				return fmt.Errorf("a secret is in %s", shown)
			}
			return s.SaveMCP(MCPEdit{Name: m.Name, Transport: &m.Transport, URL: &m.URL, Headers: m.Headers, Env: m.Env, Enabled: &m.Enabled})
		}, before, ""},
		{"saving makes a new server", save(MCPEdit{Name: "b.c", Command: new("x")}), added, ""},
		{"a stored header does not follow to another host", save(MCPEdit{Name: "a", URL: new("http://other/x")}), before, "again"},
		{"a switch keeps its spelling", func(s *Source) error { return s.EnableMCP("a", false) }, strings.Replace(before, "false", "true", 1), ""},
		{"removing keeps the rest", func(s *Source) error { return s.RemoveMCP("a") }, `{"theme":1,"mcpServers":{}}`, ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			s := mcpSource(t, before)
			if err := tt.edit(s); (err == nil) != (tt.refusal == "") || !strings.Contains(fmt.Sprint(err), tt.refusal) {
				t.Errorf("error = %v, want %q", err, tt.refusal)
			}
			if text, _ := os.ReadFile(s.mcp.path); string(pretty.Ugly(text)) != tt.want {
				t.Errorf("the file holds %s", text)
			}
		})
	}
}

func TestSavingMCPLosesNothingThatAPersonWrote(t *testing.T) {
	for text, sound := range map[string]bool{`{"servers": {`: false, "// a note\n": true} {
		s := mcpSource(t, text)
		_, err := s.AddMCP(`{"command":"x"}`, "a")
		if kept, _ := os.ReadFile(s.mcp.path); !strings.HasSuffix(string(kept), text) || (err == nil) != sound {
			t.Errorf("%q became %q, with the error %v", text, kept, err)
		}
	}
}

func TestMCPValuesAreSecretsUnlessCommonplace(t *testing.T) {
	t.Setenv("ELSEWHERE", "secret-1-referred")
	secrets := mcpSource(t, `{"servers":{
		"a":{"command":"x","env":{"A":"${ELSEWHERE}","DB":"pg://u:secret-2@h/db","DB_PASS":"lowercaseword","NODE_ENV":"production","API":"http://localhost:80/v1"}},
		"b":{"url":"http://h/?k=secret-3-query","headers":{"Authorization":"Bearer secret-4-header","Accept":"application/json"}}}}`).Secrets()
	for value, want := range map[string]bool{
		"secret-1-referred": true, "pg://u:secret-2@h/db": true, "secret-3-query": true, "secret-4-header": true, "lowercaseword": true,
		"production": false, "http://localhost:80/v1": false, "application/json": false,
	} {
		if slices.Contains(secrets, value) != want {
			t.Errorf("%q is a secret: %t, want %t", value, !want, want)
		}
	}
}

func TestABrokenFileOfSwitchesSwitchesNothingOn(t *testing.T) {
	s := mcpSource(t, "")
	if err := s.SwitchTool("bash", false); err != nil {
		t.Fatal(err)
	}
	if on, err := s.ToolsOn(); err != nil || on("bash") || !on("grep") {
		t.Fatalf("bash: %t, grep: %t, error: %v", on("bash"), on("grep"), err)
	}
	if err := atomicfile.Write(s.switches.path, []byte(`{"off": ["bash"`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, source := range []*Source{s, NewSource(s.home, nil)} {
		if on, err := source.ToolsOn(); err == nil || on("bash") || source.SwitchTool("bash", true) == nil {
			t.Errorf("bash: %t, error: %v", on("bash"), err)
		}
	}
}
