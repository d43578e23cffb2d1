package webui

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"kalo/internal/fault"
	"kalo/internal/rpc"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const testToken = "a-token-for-the-tests"

type text struct {
	Text string `json:"text"`
}

// A fixture is a running server with an echo method.
type fixture struct {
	*Server
	url    string
	client rpc.Client
}

func start(t *testing.T, o Options) fixture {
	t.Helper()
	o.Token = cmp.Or(o.Token, testToken)
	o.Registry = cmp.Or(o.Registry, rpc.NewRegistry())
	rpc.Method(o.Registry, "echo", func(_ context.Context, p text) (text, error) { return p, nil })
	s := New(o)
	listener, url, err := s.Listen("127.0.0.1:0")
	must(t, err)
	served := make(chan error, 1)
	go func() { served <- s.Serve(listener) }()
	t.Cleanup(func() { must(t, errors.Join(s.Shutdown(context.Background()), <-served)) })
	return fixture{s, url, rpc.Remote(url, o.Token)}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type headers = map[string]string

type reply struct {
	status int
	header http.Header
	body   string
}

// fetch makes one request, and follows no redirect.
func (f fixture) fetch(t *testing.T, method, path, body string, h headers) reply {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, f.url+path, strings.NewReader(body))
	must(t, err)
	for name, value := range h {
		req.Header.Set(name, value)
	}
	req.Host = cmp.Or(h["Host"], req.Host)
	transport := &http.Transport{}
	defer transport.CloseIdleConnections()
	resp, err := transport.RoundTrip(req)
	must(t, err)
	defer resp.Body.Close()
	if resp.StatusCode == http.StatusSwitchingProtocols {
		return reply{status: resp.StatusCode}
	}
	content, err := io.ReadAll(resp.Body)
	must(t, err)
	return reply{resp.StatusCode, resp.Header, string(content)}
}

func TestRemoteCalls(t *testing.T) {
	f := start(t, Options{})
	gone := start(t, Options{})
	must(t, gone.Shutdown(t.Context()))
	tests := []struct {
		name   string
		client rpc.Client
		method string
		text   string
		want   error
	}{
		{"a call gets its result", f.client, "echo", "你好 <b>", nil},
		{"an error keeps its code", f.client, "nope", "", fault.NotFound},
		{"subscribing over HTTP is invalid", f.client, "events.subscribe", "", fault.Invalid},
		{"a wrong token is refused", rpc.Remote(f.url, "wrong"), "echo", "", fault.Invalid},
		{"a request past the limit is too large", f.client, "echo", strings.Repeat("x", MaxRequest), fault.TooLarge},
		{"a stopped server is unavailable", gone.client, "echo", "", fault.Unavailable},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var got text
			err := tt.client.Call(t.Context(), tt.method, text{tt.text}, &got)
			if !errors.Is(err, tt.want) || err == nil && got.Text != tt.text {
				t.Errorf("got %.40q, %v; want %v", got.Text, err, tt.want)
			}
		})
	}
}

func TestListen(t *testing.T) {
	taken := strings.TrimPrefix(start(t, Options{}).url, "http://")
	tests := []struct{ name, address, want string }{
		{"every interface is reached through loopback", "0.0.0.0:0", "ok"},
		{"so is a missing host", ":0", "ok"},
		{"a taken port comes with its remedy", taken, taken + " is already in use; stop the program that has it, or choose another port with --listen"},
		{"a bare port is explained", "7421", `listen is "7421"; write a host and a port, such as 127.0.0.1:7421`},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			s := New(Options{})
			defer func() { must(t, s.Shutdown(t.Context())) }()
			listener, url, err := s.Listen(tt.address)
			if err != nil {
				if err.Error() != tt.want {
					t.Errorf("got %q, want %q", err, tt.want)
				}
				return
			}
			go func() { _ = s.Serve(listener) }()
			got := fixture{url: url}.fetch(t, http.MethodGet, "/healthz", "", nil)
			if !strings.HasPrefix(url, "http://127.0.0.1:") || got.body != tt.want+"\n" {
				t.Errorf("%s answered %q, want %q", url, got.body, tt.want)
			}
		})
	}
}

func TestShutdownAnswersRunningCalls(t *testing.T) {
	entered, release := make(chan struct{}), make(chan struct{})
	registry := rpc.NewRegistry()
	rpc.Method(registry, "slow", func(context.Context, rpc.Empty) (string, error) {
		entered <- struct{}{}
		<-release
		return "done", nil
	})
	f := start(t, Options{Registry: registry})
	spare, err := net.Dial("tcp", strings.TrimPrefix(f.url, "http://"))
	must(t, err)
	defer spare.Close()
	socket := f.dial(t)
	send(t, socket, 1, "slow", nil)
	posted := make(chan error)
	go func() { posted <- f.client.Call(t.Context(), "slow", nil, nil) }()
	<-entered
	<-entered

	stopped := make(chan error)
	go func() { stopped <- f.Shutdown(t.Context()) }()
	_, _ = spare.Read(make([]byte, 1)) // returns once the shutdown has begun
	close(release)

	must(t, <-posted)
	if got := receive(t, socket); string(got.Result) != `"done"` {
		t.Errorf("the websocket got %+v, want its result", got)
	}
	if _, _, err := socket.ReadMessage(); err == nil || !strings.Contains(err.Error(), "1001") {
		t.Errorf("the websocket ended with %v, want 1001 (going away)", err)
	}
	must(t, <-stopped)
}

func TestShutdownCutsOffCallsWhenItsTimeIsUp(t *testing.T) {
	ctx, expire := context.WithCancel(t.Context())
	registry := rpc.NewRegistry()
	rpc.Method(registry, "endless", func(call context.Context, _ rpc.Empty) (rpc.Empty, error) {
		expire()
		<-call.Done()
		return rpc.Empty{}, call.Err()
	})
	f := start(t, Options{Registry: registry})
	posted := make(chan error)
	go func() { posted <- f.client.Call(t.Context(), "endless", nil, nil) }()
	<-ctx.Done()
	if err := f.Shutdown(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("Shutdown gave %v, want its context's error", err)
	}
	if err := <-posted; err == nil {
		t.Error("the call succeeded")
	}
}
