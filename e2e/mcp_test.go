package e2e

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kalo/actors/tool/mcp"
	"kalo/e2e/harness"
	"kalo/internal/llm/llmtest"
	"kalo/internal/rpc"
)

// referenceServers is a folder in which the protocol's own servers are installed.
type referenceServers string

func installReferenceServers(t *testing.T) referenceServers {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/mcp")); err != nil {
		t.Fatal(err)
	}
	npm := exec.CommandContext(t.Context(), "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline")
	npm.Dir = dir
	if out, err := npm.CombinedOutput(); err != nil {
		t.Fatalf("npm ci: %v\n%s", err, out)
	}
	return referenceServers(dir)
}

func (r referenceServers) script(name string) string {
	return filepath.Join(string(r), "node_modules", "@modelcontextprotocol", "server-"+name, "dist", "index.js")
}

func (r referenceServers) stdio(name, arg string) harness.Params {
	return harness.Params{"command": "node", "args": []string{r.script(name), arg}, "env": harness.Params{"DEMO": "s3cret-of-the-server"}}
}

func (r referenceServers) everythingOverHTTP(t *testing.T) harness.Params {
	node := exec.CommandContext(t.Context(), "node", "--require", filepath.Join(string(r), "loopback.cjs"), r.script("everything"), "streamableHttp")
	stderr, err := node.StderrPipe()
	if err == nil {
		err = node.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = node.Wait() }) // the test's context has killed it
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "http://") {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			return harness.Params{"type": "http", "url": lines.Text()}
		}
	}
	t.Fatal("server-everything printed no address")
	return nil
}

// obeyCalls is a model that reads "TOOL {arguments}" as an order, and repeats the result.
func obeyCalls(r llmtest.Request) llmtest.Reply {
	if last := r.Last(); last.Role == "tool" {
		return llmtest.Say(last.Text)
	}
	_, order, _ := strings.Cut(r.LastUser(), "Call ")
	order, _, _ = strings.Cut(order, "\n")
	name, arguments, _ := strings.Cut(order, " ")
	return llmtest.Use(name, arguments)
}

func asJSON(t *testing.T, value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// addMCP pastes servers into a running Kalo, and waits until they are connected.
func addMCP(t *testing.T, k *harness.Kalo, servers harness.Params) {
	t.Helper()
	events := k.Subscribe(rpc.Subscription{Prefix: "mcp/"})
	k.Call("mcp.add", harness.Params{"json": asJSON(t, harness.Params{"mcpServers": servers})}, nil)
	for connected := map[string]bool{}; len(connected) < len(servers); {
		var health mcp.MCPHealth
		switch events.Next(mcp.EventStatus, &health); health.Status {
		case mcp.Connected:
			connected[health.Name] = true
		case mcp.Retrying:
			t.Fatalf("%+v", health)
		}
	}
}

func wantInAnswer(t *testing.T, answer, want string) {
	t.Helper()
	if !strings.Contains(answer, want) {
		t.Errorf("the answer lacks %q: %s", want, answer)
	}
}

func TestMCPReferenceServers(t *testing.T) {
	servers := installReferenceServers(t)
	for transport, entry := range map[string]func(*testing.T) harness.Params{
		"stdio": func(*testing.T) harness.Params { return servers.stdio("everything", "stdio") },
		"http":  servers.everythingOverHTTP,
	} {
		t.Run("every kind of result arrives over "+transport, func(t *testing.T) { testMCPResults(t, entry(t), transport == "stdio") })
	}
	t.Run("an approval outlives a crash", func(t *testing.T) { testMCPApproval(t, servers) })
	t.Run("a grant on demand covers one tool", func(t *testing.T) { testMCPOnDemand(t, servers) })
	t.Run("kalo run has the tools in its first request", func(t *testing.T) {
		k := harness.New(t)
		model := k.Script(obeyCalls)
		harness.WriteFile(t, k.InHome("agent/mcp.json"), asJSON(t, harness.Params{"servers": harness.Params{"fs": servers.stdio("filesystem", k.Project)}}))
		wantInAnswer(t, k.Run("run", "--mode", "bypass", "Call mcp_fs_list_allowed_directories {}").Stdout, k.Project)
		if tools := model.Requests()[0].Tools; !slices.Contains(tools, "mcp_fs_read_text_file") {
			t.Errorf("the first request offered %v", tools)
		}
	})
}

func testMCPResults(t *testing.T, entry harness.Params, hasEnv bool) {
	k := harness.New(t)
	k.Script(obeyCalls)
	k.Start("--mode", "bypass")
	addMCP(t, k, harness.Params{"e": entry})
	wants := map[string]string{
		`echo {"message":"你好"}`:                         "Echo: 你好",
		`get-structured-content {"location":"Chicago"}`: `"humidity"`,
		`get-resource-links {"count":1}`:                "[Resource demo://",
		`get-resource-reference {"resourceId":2}`:       "Resource 2",
		`get-resource-links {"count":99}`:               "validation error",
		`get-tiny-image {}`:                             "[Image 1]",
	}
	if hasEnv {
		wants[`get-env {}`] = `"DEMO": "[secret]"`
	}
	for order, want := range wants {
		wantInAnswer(t, harness.Answer(k.Ask("s", "Call mcp_e_"+order)), want)
	}
	k.Stop()
	transcript := harness.ReadFile(t, k.TranscriptFile("s"))
	if !strings.Contains(transcript, `"image/png"`) || !strings.Contains(transcript, `"isError":true`) || strings.Contains(transcript+k.Log(), "s3cret") {
		t.Errorf("want an image, a failure and no secret in %s", transcript)
	}
}

func testMCPApproval(t *testing.T, servers referenceServers) {
	k := harness.New(t)
	model := k.Script(obeyCalls)
	k.Start()
	addMCP(t, k, harness.Params{"fs": servers.stdio("filesystem", k.Project)})
	order := "Call mcp_fs_write_file " + asJSON(t, harness.Params{"path": k.InProject("a.txt"), "content": "written"})
	if approval := k.Ask("s", order).Approval; approval == nil || approval.Tool != "mcp_fs_write_file" || approval.Grantable {
		t.Fatalf("approval = %+v", approval)
	}
	k.Restart()
	wantInAnswer(t, harness.Answer(k.Approve("s")), "a.txt")
	wantInAnswer(t, harness.ReadFile(t, k.InProject("a.txt")), "written")
	if requests := model.Requests(); !slices.Equal(requests[0].Tools, requests[1].Tools) {
		t.Errorf("the tools changed from %v to %v", requests[0].Tools, requests[1].Tools)
	}

	for _, name := range []string{"bash", "mcp_fs_write_file"} {
		k.Call("tools.switch", harness.Params{"name": name, "enabled": false}, nil)
		wantInAnswer(t, harness.Answer(k.Ask("s", "Call "+name+" {}")), "there is no tool")
		if requests := model.Requests(); slices.Contains(requests[len(requests)-1].Tools, name) {
			t.Errorf("%s is off, but on offer", name)
		}
	}
}

func testMCPOnDemand(t *testing.T, servers referenceServers) {
	k := harness.New(t)
	k.Script(obeyCalls)
	k.Start()
	entry := servers.everythingOverHTTP(t)
	addMCP(t, k, harness.Params{"a": entry, "b": entry, "c": entry, "d": entry, "e": entry, "f": entry})
	wantInAnswer(t, harness.Answer(k.Ask("s", `Call mcp_search {"query":"mcp_c_echo"}`)), `"required":["message"]`)

	const echo = `Call mcp_call {"tool":"mcp_c_echo","arguments":{"message":"hi"}}`
	approval := k.Ask("s", echo).Approval
	if approval == nil || approval.Tool != "mcp_c_echo" {
		t.Fatalf("approval = %+v", approval)
	}
	k.Call("session.approve", harness.Params{"session": "s", "approval": approval.ID, "allow": true, "remember": true}, nil)
	if view := k.Ask("s", echo); view.Approval != nil || harness.Answer(view) != "Echo: hi" {
		t.Fatalf("the granted tool gave %+v", view)
	}
	if k.Ask("s", strings.Replace(echo, "mcp_c_", "mcp_d_", 1)).Approval == nil {
		t.Error("the grant covered another tool")
	}
}
