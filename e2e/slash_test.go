//go:build unix

package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"kalo/actors/gateway/feishu/feishutest"
	"kalo/e2e/harness"
	"kalo/internal/command"
	"kalo/internal/llm/llmtest"
)

// slashUse is one step of a tour of the commands, which the browser's tests take too.
type slashUse struct {
	Type, Shows  string
	TerminalOnly bool
}

// slashTour makes the session that the tour refers to. It fails if the server has a command that the tour lacks.
func slashTour(t *testing.T, k *harness.Kalo) (tour []slashUse) {
	check(t, json.Unmarshal([]byte(harness.ReadFile(t, "testdata/slash.json")), &tour))
	var table command.Table
	k.Call("commands.list", harness.Params{"interface": "terminal"}, &table)
	for _, c := range table.Commands {
		if !slices.ContainsFunc(tour, func(use slashUse) bool { return strings.Fields(use.Type)[0] == "/"+c.Name }) {
			t.Errorf("testdata/slash.json does not use /%s", c.Name)
		}
	}
	k.Ask("elsewhere", "A far question")
	return tour
}

func bonjour(llmtest.Request) llmtest.Reply { return llmtest.Say("Bonjour") }

func TestEverySlashCommandWorksInTheTerminal(t *testing.T) {
	t.Parallel()
	k := harness.New(t)
	k.Setenv("KALO_REFLECT", "true")
	k.Script(bonjour)
	k.Start()
	tour := slashTour(t, k)
	s := openChat(t, k)
	for _, use := range append([]slashUse{{Type: "hello", Shows: "Bonjour"}}, tour...) {
		// Without white space, since the answer may be wrapped anywhere.
		squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
		times := func() int { return strings.Count(squeeze(s.text()), squeeze(use.Shows)) }
		before := times()
		s.press("\x1b[200~" + use.Type + " \x1b[201~\r") // pasted, so that no list of commands opens
		for times() <= before {
			harness.Await(k, use.Type+" to show "+use.Shows+" in\n"+s.text(), s.changed)
		}
	}
	check(t, s.cmd.Wait())
}

func TestEverySlashCommandWorksOrIsRefusedInAChat(t *testing.T) {
	k, feishu, _ := onFeishu(t, bonjour)
	k.Setenv("KALO_REFLECT", "true")
	channelOnce(k, "feishu", stateIs("connected"))
	k.Restart()
	feishu.AwaitConnection(2)
	opening := []slashUse{{Type: "/undo", Shows: "no conversation here yet"}, {Type: "hello", Shows: "Bonjour"}}
	for _, use := range append(opening, slashTour(t, k)...) {
		if use.TerminalOnly {
			use.Shows = "works only in: terminal"
		}
		earlier := feishu.Messages()
		feishu.Say(use.Type)
		feishu.Until(use.Type+" to show "+use.Shows, func(m feishutest.Message) bool {
			return strings.Contains(m.Text, use.Shows) && !slices.ContainsFunc(earlier, func(old feishutest.Message) bool { return old.ID == m.ID })
		})
	}
}
