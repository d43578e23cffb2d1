package mcp

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"kalo/internal/toolspec"
)

func (r *rig) lendTo(session, kind string) (state MCPLoanState) {
	self, _ := os.Executable()
	server := MCPLent{Name: "my tickets", Command: self, Env: map[string]string{"MOCK_SERVER": kind, "API_TOKEN": "tok-0123456789"}}
	r.rpc("mcp.lend", MCPLoan{Session: session, Workspace: os.TempDir(), Servers: []MCPLent{server}}, &state)
	return state
}

func (r *rig) useLent(session, name string) string {
	for _, t := range r.tools.Lent(session) {
		if strings.HasSuffix(t.Name, "_"+name) {
			result, err := t.Run(r.ctx, toolspec.Call{Arguments: json.RawMessage(`{}`)})
			must(r.t, err)
			return result.Text
		}
	}
	r.t.Fatalf("%s was lent no tool called %s", session, name)
	return ""
}

func TestALentServerBelongsToItsSession(t *testing.T) {
	r := started(t, object{})
	r.lendTo("a", "sound")
	pid := r.useLent("a", "pid")
	if _, found := r.tools.Find(r.Lent("a")[0].Name); found || r.offered() != "" || len(r.tools.Lent("b")) > 0 {
		t.Error("others have its tools")
	}
	if env := r.useLent("a", "env"); !strings.Contains(env, "API_TOKEN=") || strings.Contains(env, "tok-0123456789") {
		t.Error("its token did not reach it, or reached the model")
	}
	r.lendTo("b", "sound")
	r.lendTo("a", "sound")
	if r.useLent("a", "pid") != pid || r.useLent("b", "pid") == pid {
		t.Error("a renewal restarted it, or two sessions share it")
	}
	name := r.linksOf("a")[0].entry.Name
	r.rpc("mcp.lend", MCPLoan{Session: "a"}, nil)
	if r.until(name, Stopped); len(r.Lent("a")) > 0 || len(r.Lent("b")) == 0 {
		t.Error("the wrong loan ended")
	}
}

func TestALoanThatIsNotRenewedEnds(t *testing.T) {
	r := started(t, object{})
	r.lendTo("a", "sound")
	l := r.linksOf("a")[0]
	r.limits.loan = time.Millisecond
	r.lendTo("a", "sound")
	if r.until(l.entry.Name, Stopped); len(r.Lent("a")) > 0 {
		t.Error("its tools are still on offer")
	}
}

func TestALentServerThatDiesIsReportedWithoutItsToken(t *testing.T) {
	problems := strings.Join(started(t, object{}).lendTo("a", "dying").Problems, "\n")
	if wantIn(t, problems, "my-tickets", "bad token"); strings.Contains(problems, "tok-0123456789") {
		t.Errorf("the token is in %q", problems)
	}
}

func TestALentServerGetsItsSettingsAsGiven(t *testing.T) {
	r := started(t, object{})
	r.lendTo("a", "${unset}")
	if l := r.linksOf("a")[0].now(); l.conn == nil || l.conn.entry.Env["MOCK_SERVER"] != "${unset}" {
		t.Errorf("it was expanded: %s", l.failure.Reason)
	}
}

func TestLentAndListedToolsTogetherFitInARequest(t *testing.T) {
	r := started(t, object{"s": stdio("many")})
	problems := r.lendTo("a", "many").Problems
	if all := len(r.Tools()) + len(r.Lent("a")); all != maxWithLent || len(problems) != 1 {
		t.Errorf("%d tools are offered, with the problems %q", all, problems)
	}
}

func TestALentServerKeepsItsNameAndHidesItsTokenInDescriptions(t *testing.T) {
	r := started(t, object{})
	self, _ := os.Executable()
	server := MCPLent{Name: "工单", Command: self, Env: map[string]string{"MOCK_SERVER": "sound", "API_TOKEN": "Does flood"}}
	r.rpc("mcp.lend", MCPLoan{Session: "a", Workspace: t.TempDir(), Servers: []MCPLent{server}}, nil)
	var descriptions string
	for _, tool := range r.Lent("a") {
		descriptions += tool.Description
	}
	wantIn(t, descriptions, "[工单-", "flood] [secret]")
}
