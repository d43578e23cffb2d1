package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kalo/actors"
	"kalo/config"
	"kalo/internal/atomicfile"
	"kalo/internal/rpc"
	"kalo/internal/sandbox"
	"kalo/internal/toolspec"
	"kalo/persistence"
)

// TestMain lets the test binary stand in for a stdio server.
func TestMain(m *testing.M) {
	sandbox.Main()
	switch os.Getenv("MOCK_SERVER") {
	case "":
		m.Run()
	case "mute":
		time.Sleep(time.Hour)
	case "many":
		s := newServer(nil)
		for i := range maxOffered {
			addTool(s, fmt.Sprint("t", i), func(context.Context) string { return "" })
		}
		_ = s.Run(context.Background(), &sdk.StdioTransport{})
	case "dying":
		fmt.Fprintln(os.Stderr, "bad token", os.Getenv("API_TOKEN"))
		os.Exit(3)
	default:
		fmt.Println("Server ready!\n{\"level\":\"info\"}")
		_ = faultyServer().Run(context.Background(), &sdk.StdioTransport{})
	}
}

func faultyServer() *sdk.Server {
	s := newServer(nil)
	addTool(s, "pid", func(context.Context) string { return fmt.Sprint(os.Getpid()) })
	addTool(s, "env", func(context.Context) string { return strings.Join(os.Environ(), "\n") })
	addTool(s, "flood", func(context.Context) string {
		fmt.Fprintln(os.Stderr, strings.Repeat("e", 256<<10))
		return strings.Repeat("r", 1<<20)
	})
	addTool(s, "exit", func(context.Context) string {
		fmt.Fprintln(os.Stderr, "last words")
		os.Exit(7)
		return ""
	})
	frozen := make(chan struct{}, 1)
	addTool(s, "freeze", func(context.Context) string {
		frozen <- struct{}{}
		time.Sleep(time.Hour)
		return ""
	})
	s.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, r sdk.Request) (sdk.Result, error) {
			if len(frozen) > 0 {
				time.Sleep(time.Hour)
			}
			return next(ctx, method, r)
		}
	})
	return s
}

func newServer(options *sdk.ServerOptions, tools ...string) *sdk.Server {
	s := sdk.NewServer(&sdk.Implementation{Name: "mock"}, options)
	for _, name := range tools {
		addTool(s, name, func(context.Context) string { return "ran " + name })
	}
	return s
}

func addTool(s *sdk.Server, name string, run func(context.Context) string) {
	s.AddTool(&sdk.Tool{Name: name, Description: "Does " + name, InputSchema: object{"type": "object"}},
		func(ctx context.Context, _ *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: run(ctx)}}}, nil
		})
}

type object = map[string]any

func stdio(kind string) object {
	self, _ := os.Executable()
	return object{"command": self, "env": object{"MOCK_SERVER": kind, "API_TOKEN": "tok-0123456789"}}
}

func handlerOf(s *sdk.Server) http.Handler {
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s }, nil)
}

func serve(t *testing.T, h http.Handler) object {
	server := httptest.NewServer(h)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return object{"url": server.URL + "/mcp"}
}

type rig struct {
	*Service
	t       *testing.T
	ctx     context.Context
	tools   *toolspec.Registry
	methods *rpc.Registry
	events  rpc.Stream
}

// newRig returns a Service that has not started.
func newRig(t *testing.T, servers object) *rig {
	t.Setenv("KALO_OFFLINE", "1")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	store, err := persistence.Open(persistence.Options{Dir: "state", Memory: persistence.NewMemory(), Fatal: func(err error) { panic(err) }})
	must(t, err)
	system, source := actors.New(store, actors.Options{}), config.NewSource(config.Home(t.TempDir()), nil)
	r := &rig{Service: New(system, source, "test"), t: t, ctx: ctx, methods: rpc.NewRegistry()}
	r.limits.firstRequest = time.Minute
	r.tools = toolspec.NewRegistry(r.Service)
	r.tools.Obey(source, r.methods)
	r.Register(r.methods)
	must(t, system.Start(r.Kind()))
	r.events, err = system.Subscribe(rpc.Subscription{Prefix: "mcp/"})
	must(t, err)
	t.Cleanup(func() {
		r.events.Close()
		must(t, system.Stop())
		r.Close()
		must(t, store.Close())
	})
	r.write(servers)
	return r
}

func started(t *testing.T, servers object) *rig {
	r := newRig(t, servers)
	r.Wait(r.ctx)
	return r
}

func (r *rig) write(servers object) {
	text, err := json.Marshal(object{"mcpServers": servers})
	must(r.t, err)
	r.writeText(string(text))
}

func (r *rig) writeText(text string) {
	must(r.t, atomicfile.Write(r.config.Home().Join("agent", "mcp.json"), []byte(text), 0o600))
}

func (r *rig) rpc(method string, params, result any) {
	r.t.Helper()
	must(r.t, rpc.Local(r.methods, r.system.Subscribe).Call(r.ctx, method, params, result))
}

// until returns the next event that gives a server this status.
func (r *rig) until(name, status string) MCPHealth {
	r.t.Helper()
	for {
		event, err := r.events.Next(r.ctx)
		if err != nil {
			r.t.Fatalf("waiting for %s to be %s: %v", name, status, err)
		}
		var health MCPHealth
		must(r.t, json.Unmarshal(event.Data, &health))
		if health.Name == name && health.Status == status {
			return health
		}
	}
}

func (r *rig) find(name string) toolspec.Tool {
	r.t.Helper()
	tool, ok := r.tools.Find(name)
	if !ok {
		r.t.Fatalf("no tool %s among %s", name, r.offered())
	}
	return tool
}

// use returns what the model would read.
func (r *rig) use(name, arguments string) string {
	r.t.Helper()
	result, err := r.find(name).Run(r.ctx, toolspec.Call{Arguments: json.RawMessage(arguments)})
	if err != nil {
		return "error: " + err.Error()
	}
	return result.Text
}

func (r *rig) offered() string {
	var names []string
	for _, tool := range r.tools.Tools() {
		names = append(names, tool.Name)
	}
	return strings.Join(names, " ")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %.500q, want %.500q", got, want)
	}
}

func wantIn(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from %.3000q", part, got)
		}
	}
}
