// Package rpc is Kalo's API: JSON-RPC 2.0 with named parameters, and a stream of events.
//
// Features add their methods to a [Registry]. A transport hands it single
// requests, or opens a [Conn] for a client that also wants events. Commands
// reach it through a [Client], in this process or in a running server.
package rpc

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"

	"kalo/internal/fault"
)

// Empty is the parameters or result of a method that has none.
type Empty struct{}

// Registry holds the methods and event types of the API. Fill it at start-up;
// after that it may be called from any number of goroutines.
type Registry struct {
	methods map[string]method
	events  map[string]reflect.Type
}

type method struct {
	params, result reflect.Type
	call           caller
}

// A caller runs one method on encoded parameters.
type caller func(ctx context.Context, params json.RawMessage) (any, error)

var errNoMethod = errors.New("there is no method")

// NewRegistry returns a registry that knows only events.subscribe.
func NewRegistry() *Registry {
	r := &Registry{methods: map[string]method{}, events: map[string]reflect.Type{}}
	// A Conn answers this one itself.
	Method(r, methodSubscribe, func(context.Context, Subscription) (Empty, error) {
		return Empty{}, fault.Invalid.Errorf("%s needs the websocket at /ws", methodSubscribe)
	})
	return r
}

// Method adds a method, and panics if the name is taken.
//
// Unknown parameters are ignored, and missing ones are zero. Fields tagged
// omitempty or omitzero are optional in the generated types. Those types
// promise an array for any other slice, so return empty slices, not nil ones.
func Method[P, R any](r *Registry, name string, fn func(context.Context, P) (R, error)) {
	if _, taken := r.methods[name]; taken {
		panic("rpc: two methods are called " + name)
	}
	r.methods[name] = method{reflect.TypeFor[P](), reflect.TypeFor[R](), typed(fn)}
}

// EventType declares that events called name carry a T, for the generated types.
func EventType[T any](r *Registry, name string) {
	r.events[name] = reflect.TypeFor[T]()
}

// Names returns the name of every method, sorted.
func (r *Registry) Names() []string { return slices.Sorted(maps.Keys(r.methods)) }

// Call runs a method. A panic in the method is logged and becomes an internal error.
func (r *Registry) Call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	m, ok := r.methods[method]
	if !ok {
		return nil, fault.NotFound.Errorf("%w called %.80q", errNoMethod, method)
	}
	return m.call.run(ctx, method, params)
}

func (call caller) run(ctx context.Context, name string, params json.RawMessage) (encoded json.RawMessage, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("method panicked", "method", name, "cause", cause, "stack", string(debug.Stack()))
			err = fault.Internal.Errorf("%s failed through a bug in Kalo; the log has the details", name)
		}
	}()
	result, err := call(ctx, params)
	if err != nil {
		return nil, err
	}
	if encoded, err = json.Marshal(result); err != nil {
		return nil, fmt.Errorf("encode the result of %s: %w", name, err)
	}
	return encoded, nil
}

func typed[P, R any](fn func(context.Context, P) (R, error)) caller {
	return func(ctx context.Context, raw json.RawMessage) (any, error) {
		var params P
		if err := decodeParams(raw, &params); err != nil {
			return nil, err
		}
		return fn(ctx, params)
	}
}

func decodeParams(raw json.RawMessage, params any) error {
	raw = bytes.TrimSpace(raw)
	if len(raw) == 0 || string(raw) == "null" {
		return nil
	}
	if raw[0] != '{' {
		return fault.Invalid.Errorf(`parameters must be a JSON object, such as {"name": "value"}`)
	}
	err := json.Unmarshal(raw, params)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fault.Invalid.Errorf("parameter %q must be %s (got %.40s)", jsonPath(wrong.Field), describe(wrong.Type), wrong.Value)
	}
	if err != nil {
		return fault.Invalid.Errorf("cannot read the parameters: %w", err)
	}
	return nil
}

// jsonPath drops the Go names of embedded structs, which the caller never wrote.
func jsonPath(field string) string {
	parts := strings.Split(field, ".")
	last := len(parts) - 1
	outer := slices.DeleteFunc(parts[:last:last], func(part string) bool { return part != strings.ToLower(part) })
	return strings.Join(append(outer, parts[last]), ".")
}

// describe names the JSON value that decodes into t.
func describe(t reflect.Type) string {
	switch v := reflect.Zero(t); {
	case v.CanInt():
		return "a whole number"
	case v.CanUint():
		return "a whole number, zero or more"
	case v.CanFloat():
		return "a number"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.String, isBytes(t):
		return "a string"
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return "a list"
	default:
		return "an object"
	}
}

// isBytes reports whether t is encoded as base64.
func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}
