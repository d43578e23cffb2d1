//go:build unix

package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"kalo/actors/session"
	"kalo/e2e/harness"
)

func TestHistoryPagesAndExport(t *testing.T) {
	k := harness.New(t)
	k.Script(harness.Rules("Q => A"))
	k.Start()
	var view session.View
	for n := range 4 {
		view = k.Ask("s", fmt.Sprint("Q", n))
	}
	id := func(n int) string { return view.Messages[n].ID }
	tests := []struct {
		name, reach, want string
		earlier           int
	}{
		{"a page ends before the line that it is given", "", "Q2 A", 4},
		{"a page grows to reach a line", id(2), "Q1 A Q2 A", 2},
		{"a line that is gone is not reached for", "gone", "Q2 A", 4},
	}
	for _, tt := range tests {
		var page session.LinePage
		k.Call("session.history", harness.Params{"session": "s", "before": id(6), "limit": 2, "reach": tt.reach}, &page)
		var texts []string
		for _, line := range page.Messages {
			texts = append(texts, line.Text)
		}
		if got := strings.Join(texts, " "); got != tt.want || page.Earlier != tt.earlier {
			t.Errorf("%s: got %q after %d, want %q after %d", tt.name, got, page.Earlier, tt.want, tt.earlier)
		}
	}

	k.Call("session.rename", harness.Params{"session": "s", "title": "../计划: a/b?"}, nil)
	for format, name := range map[string]string{"markdown": "计划 a b.md", "json": "计划 a b.json"} {
		var file session.ChatExport
		k.Call("session.export", harness.Params{"session": "s", "format": format}, &file)
		if file.Name != name || !strings.Contains(file.Text, "Q0") || !strings.Contains(file.Text, "Q3") {
			t.Errorf("the export is %+v, want %s with every message", file, name)
		}
	}
}

func TestTheArchiveOutlivesTheStoreAndSparesABrokenFile(t *testing.T) {
	k := harness.New(t)
	k.Script(harness.Rules(""))
	file := k.InHome("agent/archived.json")
	harness.WriteFile(t, file, "\ufeff{\r\n\"note\": \"mine\", \"Sessions\": [\"old\"]}\r\n")
	k.Start()
	k.Ask("s", "Hello")
	k.Call("session.archive", harness.Params{"session": "s", "archived": true}, nil)
	k.Kill()
	if err := os.RemoveAll(k.InHome("state")); err != nil {
		t.Fatal(err)
	}
	k.Start()
	var archived session.ArchivedChats
	k.Call("session.archived", nil, &archived)
	if text := harness.ReadFile(t, file); !slices.Equal(archived.Sessions, []string{"old", "s"}) || !strings.Contains(text, "mine") {
		t.Errorf("the archive has %v, and its file is %s", archived.Sessions, text)
	}

	const broken = `{"sessions": ["s"`
	harness.WriteFile(t, file, broken)
	err := k.Try("session.archive", harness.Params{"session": "s", "archived": false}, nil)
	if err == nil || !strings.Contains(err.Error(), "archived.json") || harness.ReadFile(t, file) != broken {
		t.Errorf("with a broken file, archiving gave %v and left %s", err, harness.ReadFile(t, file))
	}
}
