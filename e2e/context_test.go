//go:build unix

package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"kalo/e2e/harness"
)

func TestAFoldedTaskStaysFoldedAcrossAKill(t *testing.T) {
	t.Parallel()
	k := harness.New(t)
	model := k.Script(harness.Rules(`Count => call bash {"command": "seq 100000 130000; exit 3"}
100001 => I counted.`))
	k.Start("--mode", "bypass")
	latest := func() string {
		requests := model.Requests()
		return gjson.GetBytes(requests[len(requests)-1].Body, "messages").Raw
	}
	k.Ask("s", "Count")
	k.Ask("s", "/context fold")
	k.Restart()
	k.Ask("s", "What now?")
	folded := latest()
	if strings.Contains(folded, "129000") || strings.Contains(folded, "tool_call") || !strings.Contains(folded, "I counted.") || !strings.Contains(folded, "exit code 3") {
		t.Fatalf("the model saw %.3000s", folded)
	}
	kept := regexp.MustCompile(`Long output is kept in: \\"(.*?)\\"`).FindStringSubmatch(folded)
	if kept == nil || !strings.Contains(harness.ReadFile(t, kept[1]), "115000") {
		t.Fatalf("the summary does not lead to the whole output: %s", folded)
	}

	k.Restart()
	k.Ask("s", "And then?")
	if !strings.HasPrefix(latest(), strings.TrimSuffix(folded, "]")) {
		t.Errorf("after a kill the request does not extend the last: %s", latest())
	}
}
