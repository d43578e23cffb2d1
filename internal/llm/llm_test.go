package llm

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"kalo/config"
	"kalo/internal/llm/llmtest"
	"kalo/internal/transcript"
)

func allAPIs() []string {
	return []string{config.APICompletions, config.APIResponses, config.APIAnthropic, config.APIGoogle, config.APIOllama}
}

func model(api string) config.Model {
	return config.Model{
		Provider: "mock", ID: "small", API: api, BaseURL: "http://127.0.0.1:1/v1", Key: llmtest.Key,
		ContextWindow: 128000, MaxTokens: 16384,
	}
}

func user(text string) *transcript.Message {
	return &transcript.Message{Role: transcript.RoleUser, Content: transcript.Text(text)}
}

// assistant returns a message made by some other model.
func assistant(blocks ...transcript.Block) *transcript.Message {
	return &transcript.Message{Role: transcript.RoleAssistant, Content: blocks, Provider: "other", Model: "big"}
}

func call(id string) transcript.Block {
	return transcript.Block{Type: transcript.BlockToolCall, ID: id, Name: "read_file", Arguments: []byte(`{"path":"a.txt"}`)}
}

func result(id, text string) *transcript.Message {
	return &transcript.Message{Role: transcript.RoleToolResult, ToolCallID: id, ToolName: "read_file", Content: transcript.Text(text)}
}

func ask(m config.Model) Request {
	return Request{Model: m, Messages: []*transcript.Message{user("hi")}}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// answering returns a client that gets its responses from a function, with no network.
func answering(body func(*http.Request) io.Reader) *Client {
	return New(&http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(body(r))}, nil
	})})
}

func canned(body string) *Client {
	return answering(func(*http.Request) io.Reader { return strings.NewReader(body) })
}

// sent returns the body that c sends for req.
func sent(t testing.TB, c *Client, req Request) string {
	t.Helper()
	req.Model = withQuirks(req.Model)
	d, err := dialectOf(req.Model)
	if err != nil {
		t.Fatal(err)
	}
	b, _ := c.encode(d, &req)
	text := string(bytes.Join(b.pieces, nil))
	if !gjson.Valid(text) || int64(len(text)) != b.size {
		t.Fatalf("the body is not JSON of %d bytes: %s", b.size, text)
	}
	return text
}

func kindOf(err error) Kind {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Kind
	}
	return ""
}

func wantFields(t *testing.T, body string, want map[string]string) {
	t.Helper()
	for path, value := range want {
		if got := gjson.Get(body, path).Raw; got != value {
			t.Errorf("%s = %s, want %s\nin %s", path, got, value, body)
		}
	}
}

func served(t *testing.T, reply llmtest.Reply) (config.Model, *llmtest.Server) {
	srv := llmtest.Serve(t, func(llmtest.Request) llmtest.Reply { return reply })
	m := model(config.APICompletions)
	m.BaseURL = srv.URL
	return m, srv
}

func TestAReplyIsComplete(t *testing.T) {
	m, srv := served(t, llmtest.Reply{
		Text: "你好, world", Reasoning: "a greeting", InputTokens: 1000, CachedTokens: 900,
		Calls: []llmtest.Call{{Name: "bash", Arguments: `{"command": "a && b"}`}},
	})
	m.Price = config.Price{Input: 10, CacheRead: 1}
	m.Headers = map[string]string{"X-Team": "blue"}
	var streamed Delta
	msg, err := New(nil).Stream(t.Context(), ask(m), func(d Delta) {
		streamed = Delta{streamed.Text + d.Text, streamed.Reasoning + d.Reasoning}
	})
	if err != nil {
		t.Fatal(err)
	}
	if want := (Delta{"你好, world", "a greeting"}); streamed != want {
		t.Errorf("streamed %q, want %q", streamed, want)
	}
	wantFields(t, string(marshal(msg)), map[string]string{
		"[api,provider,model,stopReason]":     `["openai-completions","mock","small","toolUse"]`,
		"content.#.type":                      `["thinking","text","toolCall"]`,
		"content.2.arguments":                 `{"command":"a && b"}`,
		"usage.[input,cacheRead,totalTokens]": `[100,900,1006]`,
		"usage.cost.[input,cacheRead,output]": `[0.001,0.0009,0]`,
	})
	if h := srv.Requests()[0].Header; h.Get("Authorization") != "Bearer "+llmtest.Key || h.Get("X-Team") != "blue" {
		t.Errorf("headers were %v", h)
	}
}

func TestOllamasCacheHitsAreCounted(t *testing.T) {
	body := `{"message":{"content":"hi"},"done":true,"prompt_eval_count":1000,"prompt_eval_cached_count":900}`
	msg, err := canned(body).Stream(t.Context(), ask(model(config.APIOllama)), nil)
	if err != nil || msg.Usage.Input != 100 || msg.Usage.CacheRead != 900 {
		t.Errorf("got %+v, %v", msg.Usage, err)
	}
}

func TestMissingUsageIsEstimated(t *testing.T) {
	req := ask(model(config.APICompletions))
	req.System = strings.Repeat("中", 500)
	msg, err := canned(sse(text("ok"), finish("stop"))).Stream(t.Context(), req, nil)
	if err != nil || msg.Usage.Input < 500 || msg.Usage.Input > 600 || msg.Usage.Output == 0 {
		t.Errorf("usage %+v, error %v", msg.Usage, err)
	}
}

func TestStoppingReturnsTheContextsError(t *testing.T) {
	m, srv := served(t, llmtest.Reply{Text: "so far", Hold: make(chan struct{})})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := New(nil).Stream(ctx, ask(m), func(Delta) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
	<-srv.Requests()[0].Done
}

func TestSilence(t *testing.T) {
	tests := []struct {
		name   string
		chunks []string // one every 40 seconds, after which the stream stays open
		want   Kind
	}{
		{"a stream that goes silent times out", []string{text("so")}, Transient},
		{"a steady stream may take a quarter of an hour", append(slices.Repeat([]string{text("x")}, 23), finish("stop")), ""},
		{"a whole answer does not wait for its connection to close", []string{text("x"), "[DONE]"}, ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := answering(func(r *http.Request) io.Reader {
					body, w := io.Pipe()
					context.AfterFunc(r.Context(), func() { w.CloseWithError(r.Context().Err()) })
					go func() {
						for _, chunk := range tt.chunks {
							time.Sleep(40 * time.Second)
							_, _ = io.WriteString(w, sse(chunk))
						}
					}()
					return body
				})
				req := ask(model(config.APICompletions))
				req.Idle = time.Minute
				_, err := c.Stream(t.Context(), req, nil)
				if kindOf(err) != tt.want || err != nil && !strings.Contains(err.Error(), "sent nothing for 1m") {
					t.Errorf("error = %v, want kind %q", err, tt.want)
				}
			})
		})
	}
}

func TestRequestsShareAConnection(t *testing.T) {
	var connections atomic.Int32
	srv := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		// The padding outlasts the reader's buffer, so only draining reaches the end.
		_, _ = io.WriteString(w, sse(text("ok"), finish("stop"), "[DONE]")+strings.Repeat("\n", 10000))
	}))
	srv.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	srv.Start()
	defer srv.Close()
	m, c := model(config.APICompletions), New(srv.Client())
	m.BaseURL = srv.URL
	const requests = 20
	for range requests {
		if _, err := c.Stream(t.Context(), ask(m), nil); err != nil {
			t.Fatal(err)
		}
	}
	// A busy machine may miss the short wait for the end of a body now and then.
	if n := connections.Load(); n > requests/2 {
		t.Errorf("%d requests took %d connections", requests, n)
	}
}

func TestAddresses(t *testing.T) {
	tests := []struct{ api, base, chat, list, keyHeader string }{
		{config.APICompletions, "/paas/v4/", "/paas/v4/chat/completions", "/paas/v4/models", "Authorization"},
		{config.APIResponses, "/v1", "/v1/responses", "/v1/models", "Authorization"},
		{config.APIGoogle, "/v1beta", "/v1beta/openai/chat/completions", "/v1beta/openai/models", "Authorization"},
		{config.APIAnthropic, "/v1", "/v1/messages", "/v1/models", "X-Api-Key"},
		{config.APIOllama, "", "/api/chat", "/api/tags", "Authorization"},
	}
	for _, tt := range tests {
		t.Run(tt.api, func(t *testing.T) {
			var paths []string
			c := answering(func(r *http.Request) io.Reader {
				paths = append(paths, r.URL.Path)
				if !strings.HasSuffix(r.Header.Get(tt.keyHeader), llmtest.Key) {
					t.Errorf("%s has no key in %s", r.URL.Path, tt.keyHeader)
				}
				return strings.NewReader(`{"data":[{"id":"models/one"}],"models":[{"name":"one"}]}`)
			})
			m := model(tt.api)
			m.BaseURL = "http://127.0.0.1:1" + tt.base
			_, _ = c.Stream(t.Context(), ask(m), nil)
			ids, err := c.ListModels(t.Context(), m)
			if err != nil || !slices.Equal(ids, []string{"one"}) || !slices.Equal(paths, []string{tt.chat, tt.list}) {
				t.Errorf("listed %q, %v from %q", ids, err, paths)
			}
		})
	}
}

func TestTheKeyFollowsNoRedirectToAnotherHost(t *testing.T) {
	other, srv := served(t, llmtest.Say("hello"))
	m, _ := served(t, llmtest.Reply{
		Status: http.StatusTemporaryRedirect, Body: "moved", Header: http.Header{"Location": {other.BaseURL + "/chat/completions"}},
	})
	if _, err := New(nil).Stream(t.Context(), ask(m), nil); kindOf(err) != Rejected || len(srv.Requests()) > 0 {
		t.Errorf("error = %v; the other host got %d requests", err, len(srv.Requests()))
	}
}
