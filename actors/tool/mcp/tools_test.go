package mcp

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kalo/internal/toolspec"
)

func TestNamesAreSafeAndUnique(t *testing.T) {
	wantText(t, toolName("github", "create_issue"), "mcp_github_create_issue")
	wantIn(t, toolName("my_server", "files.read"), "mcp_my_server_files_read_")
	long := strings.Repeat("n", 128)
	parts := []string{"a", "a_b", "a.b", "a b", "b_c", "c", "9", "天气", "地图", long, long + "2"}
	safe, seen := regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_-]{0,63}$`), map[string]bool{}
	for _, server := range parts {
		for _, tool := range parts {
			name := toolName(server, tool)
			if !safe.MatchString(name) || seen[name] {
				t.Errorf("toolName(%q, %q) = %q, which is unsafe or taken", server, tool, name)
			}
			seen[name] = true
		}
	}
}

func TestHintsNeverSpareAnApproval(t *testing.T) {
	tools := (&Service{}).adopt("s", []*sdk.Tool{
		{Name: "a", Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}},
		{Name: "b"},
		{Name: "c", Annotations: &sdk.ToolAnnotations{DestructiveHint: new(true)}},
	})
	for i, deletes := range []bool{false, false, true} {
		if risk, _ := tools[i].Assess(toolspec.Call{}); risk.Class != toolspec.Command || risk.Deletes != deletes {
			t.Errorf("%s has the risk %+v", tools[i].Name, risk)
		}
	}
}

func TestResults(t *testing.T) {
	const image = `{"type":"image","mimeType":"image/png","data":"AAAA"}`
	tests := []struct {
		name, result, text string
		images             int
		failed             bool
	}{
		{"an error is a failed result", `{"isError":true,"content":[{"type":"text","text":"no"}]}`, "no", 0, true},
		{"nothing is said to be nothing", `{"content":[]}`, "[The tool returned nothing.]", 0, false},
		{"an image is an image", `{"content":[` + image + `],"structuredContent":{"data":"AAAA"}}`, "[Image 1]", 1, false},
		{"audio is not shown as base64", `{"content":[{"type":"audio","mimeType":"audio/wav","data":"AAAA"}]}`, "[3 bytes of audio/wav, which cannot be shown.]", 0, false},
		{"a link keeps its address", `{"content":[{"type":"resource_link","uri":"x://1","name":"One"}]}`, "[Resource x://1: One]", 0, false},
		{"a text blob is decoded", `{"content":[{"type":"resource","resource":{"uri":"x://1","mimeType":"text/plain","blob":"aGk="}}]}`, "[Resource x://1]\nhi", 0, false},
		{"structure follows a summary", `{"content":[{"type":"text","text":"Found"}],"structuredContent":{"n":1}}`, "Found\n{\"n\":1}", 0, false},
		{"structure is not said twice", `{"content":[{"type":"text","text":"{\"n\": 1}"}],"structuredContent":{"n":1}}`, `{"n": 1}`, 0, false},
		{"nor is wrapped text", `{"content":[{"type":"text","text":"hi"}],"structuredContent":{"content":"hi"}}`, "hi", 0, false},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var result sdk.CallToolResult
			must(t, json.Unmarshal([]byte(tt.result), &result))
			if got := convert(&result); got.Text != tt.text || len(got.Images) != tt.images || got.Failed != tt.failed {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestManyToolsAreOfferedOnDemand(t *testing.T) {
	names := []string{"weather"}
	for i := range maxOffered {
		names = append(names, fmt.Sprint("t", i))
	}
	r := started(t, object{"s": serve(t, handlerOf(newServer(nil, names...)))})
	wantText(t, r.offered(), "mcp_search mcp_call")
	wantIn(t, r.use(searchName, `{"query":"Weather forecast"}`), "## mcp_s_weather", `{"type":"object"}`)
	for _, arguments := range []string{``, `,"arguments":{}`, `,"arguments":"{}"`, `,"arguments":null`} {
		wantText(t, r.use(callName, `{"tool":"mcp_s_weather"`+arguments+`}`), "ran weather")
	}
	call := toolspec.Call{Arguments: json.RawMessage(`{"tool":"mcp_s_weather"}`)}
	if risk, err := r.find(callName).Assess(call); err != nil || risk.Tool != "mcp_s_weather" || risk.Class != toolspec.Command {
		t.Errorf("risk = %+v, %v", risk, err)
	}

	r.rpc("tools.switch", toolspec.ToolSwitch{Name: "mcp_s_weather"}, nil)
	if got := len(r.tools.Tools()); got != maxOffered {
		t.Errorf("%d tools are offered, want all that are still on", got)
	}
	if _, found := r.tools.Find("mcp_s_weather"); found {
		t.Error("a tool that is off can be called")
	}
	wantIn(t, r.use(callName, string(call.Arguments)), "error: there is no MCP tool")
	wantIn(t, r.use(searchName, `{"query":"weather"}`), "No tool matches")
	var list toolspec.ToolList
	r.rpc("tools.list", nil, &list)
	wantText(t, fmt.Sprint(list.Tools[maxOffered]), "{mcp_s_weather mcp/s Does weather false}")
}
