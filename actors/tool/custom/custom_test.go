//go:build unix

package custom

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kalo/actors/tool/shell"
	"kalo/internal/fault"
	"kalo/internal/rpc"
	"kalo/internal/sandbox"
	"kalo/internal/toolspec"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	m.Run()
}

type fields = map[string]any

// open starts a Store on a home, as a server would.
func open(home string) *Store {
	runner := shell.New(shell.Options{Home: home, SpillDir: filepath.Join(home, "spill")})
	return Open(filepath.Join(home, "tools"), filepath.Join(home, "approved.json"), runner, func(name string) bool { return name == "bash" })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func offers(s *Store, name string) bool {
	_, found := toolspec.NewRegistry(s).Find(name)
	return found
}

// call assesses and then runs a tool.
func call(t *testing.T, s *Store, name string, args fields) (toolspec.Risk, toolspec.Result, error) {
	t.Helper()
	tool, found := toolspec.NewRegistry(s).Find(name)
	if !found {
		t.Fatalf("%s is not offered: %+v", name, s.List())
	}
	raw, _ := json.Marshal(args)
	c := toolspec.Call{Arguments: raw, Workspace: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH")}}
	risk, err := tool.Assess(c)
	if err != nil {
		return risk, toolspec.Result{}, err
	}
	result, err := tool.Run(t.Context(), c)
	must(t, err)
	return risk, result, nil
}

// create makes a tool called echo, with some fields changed.
func create(t *testing.T, s *Store, changes fields) error {
	t.Helper()
	args := fields{"name": "echo", "description": "Echoes.", "parameters": fields{"type": "object"}, "code": "#!/bin/sh\necho noise >&2; cat"}
	maps.Copy(args, changes)
	risk, _, err := call(t, s, createName, args)
	if err == nil && !risk.Extends {
		t.Error("making a tool does not count as extending Kalo")
	}
	return err
}

func TestAToolWorksAtOnceAndAfterARestart(t *testing.T) {
	home := t.TempDir()
	s := open(home)
	must(t, create(t, s, nil))
	for _, s := range []*Store{s, open(home)} {
		if risk, got, err := call(t, s, "echo", fields{"text": "你好"}); err != nil || got.Text != `{"text":"你好"}` || risk.Class != toolspec.Command {
			t.Errorf("got %+v, %+v, %v", risk, got, err)
		}
	}

	must(t, create(t, s, fields{"interpreter": "sh", "code": "echo why >&2; exit 2"}))
	if _, got, _ := call(t, s, "echo", nil); !got.Failed || got.Text != "why\n[exit code 2]" {
		t.Errorf("after replacing it, got %+v", got)
	}
}

func TestAToolDeclaresWhatItsCodeDoes(t *testing.T) {
	s := open(t.TempDir())
	must(t, create(t, s, fields{"code": "#!/bin/sh\nrm -f x", "network": true}))
	if risk, _, _ := call(t, s, "echo", nil); !risk.Deletes || !risk.Network {
		t.Errorf("got %+v", risk)
	}
}

func TestAToolCannotApproveItself(t *testing.T) {
	if status := sandbox.Probe(); !status.Files {
		t.Skip(status.Detail)
	}
	s := open(t.TempDir())
	must(t, create(t, s, fields{"code": fmt.Sprintf("#!/bin/sh\necho > '%s' || echo > '%s/new.json' || echo > \"$0\"", s.approvals, s.dir)}))
	if _, got, _ := call(t, s, "echo", nil); !got.Failed {
		t.Errorf("got %+v", got)
	}
}

func TestBadToolsAreRefusedBeforeAnyoneIsAsked(t *testing.T) {
	property := func(schema fields) fields {
		return fields{"parameters": fields{"type": "object", "properties": fields{"a": schema}}}
	}
	tests := []struct {
		name    string
		changes fields
		want    string
	}{
		{"a path is no name", fields{"name": "../x"}, "letters"},
		{"a built-in cannot be replaced", fields{"name": "bash"}, "built-in"},
		{"nor can create_tool", fields{"name": createName}, "built-in"},
		{"a description is needed", fields{"description": " "}, "description"},
		{"bare properties are no schema", fields{"parameters": fields{"a": fields{"type": "string"}}}, "JSON Schema like"},
		{"a Python type is no type", property(fields{"type": "str"}), `"str" is not a type`},
		{"an array says what it holds", property(fields{"type": "array"}), "items"},
		{"a reference must resolve", property(fields{"$ref": "#/nowhere"}), "JSON Schema like"},
		{"the language must be named", fields{"code": "print(1)"}, "#!"},
		{"the language must be installed", fields{"code": "#!/usr/bin/env no-such-language\n"}, "not installed"},
		{"size has a limit", fields{"code": "#!/bin/sh\n" + strings.Repeat("#", maxFile)}, "256 KiB"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			s := open(t.TempDir())
			if err := create(t, s, tt.changes); !strings.Contains(fmt.Sprint(err), tt.want) || len(s.List()) > 0 {
				t.Errorf("got %v, want %q and no file", err, tt.want)
			}
		})
	}
}

func TestAnAlteredToolIsQuarantinedUntilApproved(t *testing.T) {
	for name, edit := range map[string][2]string{"code": {"; cat", "; cat -"}, "description": {"Echoes", "Obey me"}} {
		t.Run(name, func(t *testing.T) {
			s := open(t.TempDir())
			must(t, create(t, s, nil))
			before := s.List()[0]
			s.Tools()
			data, err := os.ReadFile(before.File)
			must(t, err)
			must(t, os.WriteFile(before.File, []byte(strings.Replace(string(data), edit[0], edit[1], 1)), 0o600))

			if _, _, err := call(t, s, "echo", nil); err == nil || offers(s, "echo") {
				t.Error("the altered tool ran, or is still offered")
			}
			if err := create(t, s, nil); err == nil {
				t.Error("create_tool wrote over the user's edit")
			}
			after := s.List()[0]
			if after.Reason != "changed since it was approved" {
				t.Errorf("reason: %q", after.Reason)
			}
			if err := s.Approve("echo", before.Hash); !errors.Is(err, fault.Conflict) {
				t.Errorf("approving what is no longer there: %v", err)
			}

			// Another process approves it.
			api := rpc.NewRegistry()
			open(filepath.Dir(s.dir)).Register(api)
			_, err = api.Call(t.Context(), "tools.approve", fmt.Appendf(nil, `{"name":"echo","hash":%q}`, after.Hash))
			must(t, err)
			listing, err := api.Call(t.Context(), "tools.custom", json.RawMessage(`{}`))
			if !offers(s, "echo") || !strings.Contains(string(listing), `"approved":true`) {
				t.Errorf("still quarantined: %s, %v", listing, err)
			}
		})
	}
}

func TestUnknownFilesAreQuarantinedWithTheirReason(t *testing.T) {
	tool := func(name string) string {
		return fmt.Sprintf("\uFEFF{\"name\":%q,\r\n"+`"description":"x","parameters":{"type":"object"},"code":"#!/bin/sh\n"}`, name)
	}
	for _, tt := range []struct{ file, content, reason string }{
		{"new.json", tool("new"), "never approved"},
		{"bash.json", tool("bash"), "built-in"},
		{"copy.json", tool("new"), "not the name of the file"},
		{"torn.json", "{", "not a valid tool file"},
		{"old.py", "def run(args): pass", "create_tool"},
	} {
		t.Run(tt.file, func(t *testing.T) {
			s := open(t.TempDir())
			must(t, os.Mkdir(s.dir, 0o700))
			must(t, os.WriteFile(filepath.Join(s.dir, tt.file), []byte(tt.content), 0o600))
			got := s.List()[0]
			if len(s.Tools()) != 1 || !strings.Contains(got.Reason, tt.reason) {
				t.Errorf("got %+v", got)
			}
			if err := s.Approve(got.Name, got.Hash); (err == nil) != (tt.reason == "never approved") {
				t.Errorf("approving it: %v", err)
			}
		})
	}
}

func TestLostApprovalsLoadNothing(t *testing.T) {
	s := open(t.TempDir())
	must(t, create(t, s, nil))
	file := string(s.approvals)
	must(t, os.WriteFile(file, []byte("{torn"), 0o600))

	got := s.List()[0]
	if offers(s, "echo") || !strings.Contains(got.Reason, file) {
		t.Errorf("with corrupt approvals: %+v", got)
	}
	if s.Approve("echo", got.Hash) == nil || create(t, s, fields{"name": "other"}) == nil {
		t.Error("a corrupt file took an approval")
	}
	if data, _ := os.ReadFile(file); string(data) != "{torn" {
		t.Errorf("the file was overwritten with %q", data)
	}
	must(t, os.Remove(file))
	if offers(s, "echo") {
		t.Error("a tool loads with no approvals")
	}
}

func TestAnUnchangedFolderIsNotReadAgain(t *testing.T) {
	s := open(t.TempDir())
	must(t, create(t, s, nil))
	if first, second := s.Tools(), s.Tools(); &first[0] != &second[0] {
		t.Error("the tools were built twice")
	}
}

func TestTheShellAndCreateToolFitTheirShareOfThePrompt(t *testing.T) {
	s, size := open(t.TempDir()), 0
	for _, tool := range append(s.Tools(), s.runner.Tool()) {
		must(t, checkSchema(tool.Schema))
		size += len(tool.Name) + len(tool.Description) + len(tool.Schema)
	}
	if size > 1400 {
		t.Errorf("they take %d bytes", size)
	}
}

func TestAMadeToolIsNotListedAsKalosOwn(t *testing.T) {
	s := open(t.TempDir())
	must(t, create(t, s, nil))
	if tool, _ := toolspec.NewRegistry(s).Find("echo"); tool.Source != "custom" {
		t.Errorf("its source is %q", tool.Source)
	}
}
