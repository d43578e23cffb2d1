package rpc

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"kalo/internal/fault"
)

// MaxBatch is how many requests one batch may hold.
const MaxBatch = 1000

const version = "2.0"

// The error codes of JSON-RPC. Every other fault is a codeServer.
const (
	codeParse    = -32700
	codeRequest  = -32600
	codeNoMethod = -32601
	codeParams   = -32602
	codeInternal = -32603
	codeServer   = -32000
)

// A frame is a request, a notification or a response.
type frame struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *failure        `json:"error,omitempty"`
}

// A failure is an error on the wire.
type failure struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    struct {
		Code fault.Code `json:"code"`
	} `json:"data"`
}

// Handle answers a request or a batch, whose calls run in order.
// The response is nil when the request held only notifications.
func (r *Registry) Handle(ctx context.Context, request []byte) (response []byte) {
	return parse(request).answer(ctx, r.Call)
}

// A message is what a client sent in one piece.
type message struct {
	batch    bool
	requests []frame // one that is malformed has its Error set
}

func parse(data []byte) message {
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) {
		return message{requests: []frame{parseRequest(data)}}
	}
	if !json.Valid(data) {
		return message{requests: []frame{malformed(nil, codeParse, "the batch is not valid JSON")}}
	}
	// An array, unlike a slice, leaves the excess of a huge batch undecoded.
	var room [MaxBatch + 1]json.RawMessage
	_ = json.Unmarshal(data, &room) // any valid list decodes
	count := slices.IndexFunc(room[:], func(raw json.RawMessage) bool { return raw == nil })
	if count < 1 {
		return message{requests: []frame{malformed(nil, codeRequest, fmt.Sprintf("a batch holds 1 to %d requests", MaxBatch))}}
	}
	m := message{batch: true}
	for _, raw := range room[:count] {
		m.requests = append(m.requests, parseRequest(raw))
	}
	return m
}

func parseRequest(data []byte) frame {
	var f frame
	err := json.Unmarshal(data, &f)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return malformed(nil, codeParse, "the request is not valid JSON: "+syntax.Error())
	}
	if len(f.ID) > 0 && bytes.ContainsAny(f.ID[:1], "{[tf") {
		return malformed(nil, codeRequest, "a request's id must be a string or a number")
	}
	if err != nil || f.Version != version || f.Method == "" || f.Error != nil {
		return malformed(f.ID, codeRequest, `a request looks like {"jsonrpc": "2.0", "id": 1, "method": "NAME", "params": {}}`)
	}
	return f
}

func malformed(id json.RawMessage, code int, why string) frame {
	if id == nil {
		id = json.RawMessage("null")
	}
	f := frame{ID: id, Error: &failure{Code: code, Message: why}}
	f.Error.Data.Code = fault.Invalid
	return f
}

func (m message) answer(ctx context.Context, call func(context.Context, string, json.RawMessage) (json.RawMessage, error)) []byte {
	var responses []frame
	for _, request := range m.requests {
		response := frame{Version: version, ID: request.ID, Error: request.Error}
		if request.Error == nil {
			result, err := call(ctx, request.Method, request.Params)
			response.Result, response.Error = result, failureOf(err)
		}
		if request.ID != nil {
			responses = append(responses, response)
		}
	}
	switch {
	case len(responses) == 0:
		return nil
	case m.batch:
		return encode(responses)
	default:
		return encode(responses[0])
	}
}

func failureOf(err error) *failure {
	if err == nil {
		return nil
	}
	f := &failure{Code: codeServer, Message: err.Error()}
	f.Data.Code = fault.CodeOf(err)
	switch {
	case errors.Is(err, errNoMethod):
		f.Code = codeNoMethod
	case f.Data.Code == fault.Invalid:
		f.Code = codeParams
	case f.Data.Code == fault.Internal:
		f.Code = codeInternal
	}
	return f
}

// encode marshals a value whose raw parts have already been through encoding/json.
func encode(v any) []byte {
	data, _ := json.Marshal(v)
	return data
}
