package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kalo/internal/toolspec"
)

func TestAServerThatExitsInACallIsExplainedAndRestarted(t *testing.T) {
	r := started(t, object{"s": stdio("faulty")})
	offered, pid := r.offered(), r.use("mcp_s_pid", "{}")
	wantText(t, r.use("mcp_s_flood", "{}"), strings.Repeat("r", 1<<20))
	wantIn(t, r.use("mcp_s_exit", "{}"), "error:", "exited with code 7", "last words")
	wantText(t, r.offered(), offered)
	if next := r.use("mcp_s_pid", "{}"); next == pid || strings.HasPrefix(next, "error") {
		t.Errorf("process %s was followed by %s", pid, next)
	}
	wantText(t, r.offered(), offered)
}

func TestAServerThatFreezesIsReplaced(t *testing.T) {
	entry := stdio("faulty")
	entry["timeout"] = 2
	r := newRig(t, object{"s": entry})
	r.limits.ping = 100 * time.Millisecond
	r.Wait(r.ctx)
	wantIn(t, r.use("mcp_s_freeze", "{}"), "no answer in 2s")
	wantIn(t, r.until("s", Retrying).Reason, "no answer")
	r.until("s", Connected)
	wantIn(t, r.use("mcp_s_env", "{}"), "MOCK_SERVER=faulty")
}

func TestFailuresAreData(t *testing.T) {
	refusing := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	hangingUp := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	tests := []struct {
		name  string
		entry object
		want  []string
	}{
		{"an exit shows its code and stderr, without the secret", stdio("dying"), []string{"code 3", "bad token [secret]"}},
		{"a missing command is named, with the PATH", object{"command": "no-such-program"}, []string{"no-such-program", "PATH is "}},
		{"a missing folder is named", object{"command": "x", "cwd": t.TempDir() + "/gone"}, []string{"gone, is not a folder"}},
		{"a missing variable is named", object{"command": "x", "env": object{"A": "${env:NOT_SET}"}}, []string{"NOT_SET"}},
		{"a 401 points to the headers", refusing, []string{"token in its headers"}},
		{"a key in the address is not shown", object{"url": fmt.Sprint(hangingUp["url"], "/tok-0123456789")}, []string{"EOF"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			health := started(t, object{"s": tt.entry}).until("s", Retrying)
			wantIn(t, health.Reason+health.Stderr, tt.want...)
			if health.Failures != 1 || health.RetryAt.IsZero() || strings.Contains(fmt.Sprint(health), "tok-0123") {
				t.Errorf("health = %+v", health)
			}
		})
	}
}

func TestAMuteServerHoldsUpNoOtherAndIsTriedAgain(t *testing.T) {
	r := newRig(t, object{"a": stdio("mute"), "b": serve(t, handlerOf(newServer(nil, "x")))})
	r.limits.firstRequest, r.limits.handshake = 0, 2*time.Second
	r.Wait(r.ctx)
	wantText(t, r.use("mcp_b_x", "{}"), "ran x")
	wantIn(t, r.until("a", Retrying).Reason, "no answer")
	wantIn(t, r.until("a", Connecting).Reason, "no answer")
}

func TestAServerGetsItsOwnSecretsAndNoOthers(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sk-provider-key")
	env := started(t, object{"s": stdio("faulty")}).use("mcp_s_env", "{}")
	wantIn(t, env, "API_TOKEN=tok-0123456789", "PATH=")
	if strings.Contains(env, "sk-provider-key") {
		t.Error("the server was given a provider's key")
	}
}

func TestTheFileIsFollowed(t *testing.T) {
	entry := serve(t, handlerOf(newServer(nil, "x")))
	r := started(t, object{})
	r.write(object{"名字/a": entry, "b": entry, "bad": object{"args": []string{}}})
	r.until("b", Connected)
	r.write(object{"b": entry, "bad": object{}})
	r.until("名字/a", Stopped)
	r.writeText(`{"mcpServers": {`)
	var list MCPList
	r.rpc("mcp.list", nil, &list)
	wantIn(t, list.Problem, "mcp.json", "line 1")
	wantText(t, list.Servers[0].Health.Status+" "+list.Servers[1].Health.Status, "connected invalid")
	wantText(t, r.offered(), "mcp_b_x")
	wantText(t, r.use("mcp_b_x", "{}"), "ran x")
}

func TestAServerSurvivesBeingSwitchedAndRestartedQuickly(t *testing.T) {
	r := started(t, object{"s": stdio("faulty")})
	pid := r.use("mcp_s_pid", "{}")
	r.rpc("mcp.restart", MCPName{"s"}, nil)
	if next := r.use("mcp_s_pid", "{}"); next == pid || strings.HasPrefix(next, "error") {
		t.Errorf("process %s was followed by %s", pid, next)
	}
	for range 10 {
		r.rpc("mcp.enable", MCPSwitch{"s", false}, nil)
		wantText(t, r.offered(), "")
		r.rpc("mcp.enable", MCPSwitch{"s", true}, nil)
	}
	pid = r.use("mcp_s_pid", "{}")
	must(t, r.system.Crash("mcp/s"))
	wantIn(t, r.use("mcp_s_env", "{}"), "MOCK_SERVER")
	wantText(t, r.use("mcp_s_pid", "{}"), pid)
}

func TestEditingStartsNoServerUntilToolsAreNeeded(t *testing.T) {
	r := newRig(t, object{})
	text, _ := json.Marshal(stdio("faulty"))
	r.rpc("mcp.add", MCPPaste{string(text), "s"}, nil)
	var list json.RawMessage
	r.rpc("mcp.list", nil, &list)
	wantIn(t, string(list), `"status":"stopped"`, "API_TOKEN")
	if infos, _ := r.system.List(""); len(infos) > 0 || strings.Contains(string(list), "tok-") {
		t.Errorf("actors = %v, list = %s", infos, list)
	}
	// As a call does that was approved just after a restart.
	wantIn(t, r.use("mcp_s_env", "{}"), "MOCK_SERVER")
}

func refuseHandshake(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, r sdk.Request) (sdk.Result, error) {
		if method == "initialize" {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "no handshake here"}
		}
		return next(ctx, method, r)
	}
}

func TestPagedListsAndTheirChangesArriveOverEveryHTTPTransport(t *testing.T) {
	tests := map[string]func(*testing.T, *sdk.Server) object{
		"streamable": func(t *testing.T, s *sdk.Server) object { return serve(t, handlerOf(s)) },
		"sse": func(t *testing.T, s *sdk.Server) object {
			entry := serve(t, sdk.NewSSEHandler(func(*http.Request) *sdk.Server { return s }, nil))
			entry["type"] = "sse"
			return entry
		},
		"sse, in an entry that gives no type": func(t *testing.T, s *sdk.Server) object {
			return serve(t, sdk.NewSSEHandler(func(*http.Request) *sdk.Server { return s }, nil))
		},
		"the revision without a handshake": func(t *testing.T, s *sdk.Server) object {
			s.AddReceivingMiddleware(refuseHandshake)
			return serve(t, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s }, &sdk.StreamableHTTPOptions{Stateless: true}))
		},
	}
	for name, entryOf := range tests {
		t.Run(name, func(t *testing.T) {
			s := newServer(&sdk.ServerOptions{PageSize: 2}, "e", "d", "c", "b", "a")
			r := started(t, object{"s": entryOf(t, s)})
			wantText(t, r.offered(), "mcp_s_a mcp_s_b mcp_s_c mcp_s_d mcp_s_e")
			wantText(t, r.use("mcp_s_e", "{}"), "ran e")
			must(t, r.link("s").now().conn.ping(r.ctx, time.Minute))
			s.RemoveTools("a", "b", "c")
			for r.until("s", Connected).Tools != 2 {
				continue
			}
			wantText(t, r.offered(), "mcp_s_d mcp_s_e")
		})
	}
}

func TestARepeatedCursorEndsTheList(t *testing.T) {
	s := newServer(nil, "x")
	s.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, r sdk.Request) (sdk.Result, error) {
			if method == "tools/list" {
				return &sdk.ListToolsResult{NextCursor: "again", Tools: []*sdk.Tool{{Name: "x", InputSchema: object{}}}}, nil
			}
			return next(ctx, method, r)
		}
	})
	wantText(t, started(t, object{"s": serve(t, handlerOf(s))}).offered(), "mcp_s_x")
}

func TestAnExpiredSessionIsRenewedAndTheCallRunsOnce(t *testing.T) {
	var runs atomic.Int32
	var handler atomic.Value
	s := newServer(nil)
	addTool(s, "count", func(context.Context) string { return fmt.Sprint(runs.Add(1)) })
	handler.Store(handlerOf(s))
	entry := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer from-the-environment" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.Load().(http.Handler).ServeHTTP(w, r)
	}))
	t.Setenv("SERVICE_TOKEN", "from-the-environment")
	entry["headers"] = object{"Authorization": "Bearer ${SERVICE_TOKEN}"}
	r := started(t, object{"s": entry})
	wantText(t, r.use("mcp_s_count", "{}"), "1")
	handler.Store(handlerOf(s))
	wantText(t, r.use("mcp_s_count", "{}"), "2")
}

func TestStoppingACallCancelsItOnTheServer(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	cancelled := make(chan struct{})
	s := newServer(nil, "x")
	addTool(s, "slow", func(ctx context.Context) string {
		stop()
		<-ctx.Done()
		close(cancelled)
		return ""
	})
	r := started(t, object{"s": serve(t, handlerOf(s))})
	_, err := r.find("mcp_s_slow").Run(ctx, toolspec.Call{Arguments: json.RawMessage("{}")})
	wantIn(t, fmt.Sprint(err), "interrupted")
	select {
	case <-cancelled:
	case <-r.ctx.Done():
		t.Fatal("the server never heard")
	}
	wantText(t, r.use("mcp_s_x", "{}"), "ran x")
}
