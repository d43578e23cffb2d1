package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"kalo/internal/fault"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	goleak.VerifyTestMain(m)
}

type Paging struct {
	Limit int `json:"limit,omitempty"`
}

type greeting struct {
	Paging
	Text  string `json:"text"`
	Files []struct {
		Name string `json:"name"`
	} `json:"files,omitempty"`
}

func testRegistry() *Registry {
	r := NewRegistry()
	Method(r, "echo", func(_ context.Context, p greeting) (string, error) { return p.Text, nil })
	Method(r, "full", func(context.Context, Empty) (Empty, error) {
		return Empty{}, fmt.Errorf("send: %w", fault.MailboxFull.Errorf("wait a little"))
	})
	Method(r, "panic", func(context.Context, Empty) (Empty, error) { panic("sk-secret") })
	return r
}

func TestHandle(t *testing.T) {
	call := func(rest string) string { return `{"jsonrpc":"2.0",` + rest + `}` }
	refusal := func(id string, code int, message string, class fault.Code) string {
		return call(fmt.Sprintf(`"id":%s,"error":{"code":%d,"message":%q,"data":{"code":%q}}`, id, code, message, class))
	}
	const shape = `a request looks like {"jsonrpc": "2.0", "id": 1, "method": "NAME", "params": {}}`
	note := call(`"method":"echo"`)
	tests := []struct{ name, request, want string }{
		{"a call gets its result", call(`"id":1,"method":"echo","params":{"text":"你好"}`), call(`"id":1,"result":"你好"`)},
		{"a huge id comes back exactly", call(`"id":9007199254740993,"method":"echo"`), call(`"id":9007199254740993,"result":""`)},
		{"a null id is still answered", call(`"id":null,"method":"echo","params":null`), call(`"id":null,"result":""`)},
		{"unknown parameters are ignored", call(`"id":"a","method":"echo","params":{"new":1}`), call(`"id":"a","result":""`)},
		{"a notification gets no answer", note, ""},
		{"nor does a failed one", call(`"method":"full"`), ""},
		{"a wrong type names its field", call(`"id":1,"method":"echo","params":{"text":5}`), refusal("1", -32602, `parameter "text" must be a string (got number)`, fault.Invalid)},
		{"an embedded field is named as the caller wrote it", call(`"id":1,"method":"echo","params":{"limit":"5"}`), refusal("1", -32602, `parameter "limit" must be a whole number (got string)`, fault.Invalid)},
		{"a nested field is named by its path", call(`"id":1,"method":"echo","params":{"files":[{"name":[]}]}`), refusal("1", -32602, `parameter "files.name" must be a string (got array)`, fault.Invalid)},
		{"positional parameters are refused", call(`"id":1,"method":"echo","params":["hi"]`), refusal("1", -32602, `parameters must be a JSON object, such as {"name": "value"}`, fault.Invalid)},
		{"a fault keeps its code", call(`"id":1,"method":"full"`), refusal("1", -32000, "send: wait a little", fault.MailboxFull)},
		{"a panic is internal, and shows no value", call(`"id":1,"method":"panic"`), refusal("1", -32603, "panic failed through a bug in Kalo; the log has the details", fault.Internal)},
		{"an unknown method is not found", call(`"id":1,"method":"nope"`), refusal("1", -32601, `there is no method called "nope"`, fault.NotFound)},
		{"subscribing needs a connection", call(`"id":1,"method":"events.subscribe"`), refusal("1", -32602, "events.subscribe needs the websocket at /ws", fault.Invalid)},
		{"cut-off JSON is a parse error", `{"id":1`, refusal("null", -32700, "the request is not valid JSON: unexpected end of JSON input", fault.Invalid)},
		{"the version is required", `{"id":1,"method":"echo"}`, refusal("1", -32600, shape, fault.Invalid)},
		{"an object is no id", call(`"id":{},"method":"echo"`), refusal("null", -32600, "a request's id must be a string or a number", fault.Invalid)},
		{"a batch answers each call, good or bad", " [" + call(`"id":1,"method":"echo"`) + "," + note + ",null]", "[" + call(`"id":1,"result":""`) + "," + refusal("null", -32600, shape, fault.Invalid) + "]"},
		{"a full batch of notifications gets no answer", "[" + strings.Repeat(note+",", MaxBatch-1) + note + "]", ""},
		{"one more is too many", "[" + strings.Repeat(note+",", MaxBatch) + note + "]", refusal("null", -32600, "a batch holds 1 to 1000 requests", fault.Invalid)},
		{"an empty batch is refused", "[]", refusal("null", -32600, "a batch holds 1 to 1000 requests", fault.Invalid)},
		{"a cut-off batch runs nothing", "[" + note, refusal("null", -32700, "the batch is not valid JSON", fault.Invalid)},
	}
	r := testRegistry()
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := string(r.Handle(t.Context(), []byte(tt.request))); got != tt.want {
				t.Errorf("got  %s\nwant %s", got, tt.want)
			}
		})
	}
}

func FuzzHandle(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"echo","params":{"text":"hi","files":[{"name":1}]}}`)
	f.Add(`[{"jsonrpc":"2.0","method":"full"},1]`)
	r := testRegistry()
	f.Fuzz(func(t *testing.T, request string) {
		response := r.Handle(t.Context(), []byte(request))
		if (response != nil || !json.Valid([]byte(request))) && !json.Valid(response) {
			t.Errorf("the answer to %q is %q", request, response)
		}
	})
}

func TestLocalClientKeepsResultsAndCodes(t *testing.T) {
	client := Local(testRegistry(), nil)
	var got string
	if err := client.Call(t.Context(), "echo", greeting{Text: "hi"}, &got); err != nil || got != "hi" {
		t.Errorf("echo = %q, %v; want hi", got, err)
	}
	if err := client.Call(t.Context(), "full", nil, nil); !errors.Is(err, fault.MailboxFull) {
		t.Errorf("full gave %v, want mailbox_full", err)
	}
	if err := client.Call(t.Context(), "echo", json.RawMessage(`{text`), nil); !errors.Is(err, fault.Invalid) {
		t.Errorf("broken parameters gave %v, want invalid", err)
	}
}
