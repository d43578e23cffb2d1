//go:build unix

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/coder/acp-go-sdk"

	"kalo/e2e/harness"
	"kalo/internal/llm/llmtest"
)

// ticketServer is the least that an MCP server can be.
const ticketServer = `while read -r line; do
	id=$(printf %s "$line" | sed -n 's/.*"id":\([0-9][0-9]*\).*/\1/p')
	case $line in
	*'"initialize"'*) result='{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"t","version":"1"}}' ;;
	*tools/list*) result='{"tools":[{"name":"next","inputSchema":{"type":"object"}}]}' ;;
	*) result='{"content":[{"type":"text","text":"ticket 42"}]}' ;;
	esac
	[ -z "$id" ] || echo '{"jsonrpc":"2.0","id":'$id',"result":'$result'}'
done`

func TestAnEditorsServersServeItsThreadAlone(t *testing.T) {
	t.Parallel()
	k := harness.New(t)
	k.Script(func(r llmtest.Request) llmtest.Reply {
		i := slices.IndexFunc(r.Tools, func(name string) bool { return strings.Contains(name, "tickets") })
		switch last := r.Last(); {
		case last.Role == "tool":
			return llmtest.Say("Heard: " + last.Text)
		case strings.HasPrefix(last.Text, "mcp_"):
			return llmtest.Use(last.Text, "{}")
		case i < 0:
			return llmtest.Say("No tickets.")
		}
		return llmtest.Say(r.Tools[i])
	})
	k.Start("--mode", "bypass")
	e := launchEditor(t, k, acp.ClientCapabilities{})
	e.newThread(acp.McpServer{Stdio: &acp.McpServerStdio{Name: "tickets", Command: "/bin/sh", Args: []string{"-c", ticketServer}}})
	e.say("Which tool?")
	tool := harness.Answer(k.Get(string(e.session)))
	e.say(tool)
	wantIn(t, e.said(), "Heard: ticket 42")

	wantIn(t, harness.Answer(k.Ask("other", "Which tool?")), "No tickets.")
	wantIn(t, harness.Answer(k.Ask("other", tool)), "there is no tool called")
	e.quit()
	wantIn(t, harness.Answer(k.Ask(string(e.session), "Which tool?")), "No tickets.")
}
