package rpc

import (
	"context"
	"encoding/json"
	"fmt"

	"kalo/internal/fault"
)

// Client is the API as a command sees it, wherever it is served.
// Its errors carry the fault code that the method gave them.
type Client interface {
	// Call runs a method and decodes its result. Either of params and result may be nil.
	Call(ctx context.Context, method string, params, result any) error
	// Subscribe opens a stream of events. The context covers only the opening.
	Subscribe(ctx context.Context, s Subscription) (Stream, error)
}

// Local returns a client of the API in this process.
func Local(r *Registry, s Subscribe) Client {
	return local{r, s}
}

type local struct {
	registry  *Registry
	subscribe Subscribe
}

func (l local) Call(ctx context.Context, method string, params, result any) error {
	encoded, err := encodeParams(method, params)
	if err != nil {
		return err
	}
	answer, err := l.registry.Call(ctx, method, encoded)
	if err != nil {
		return err
	}
	return decodeResult(method, answer, result)
}

func (l local) Subscribe(_ context.Context, s Subscription) (Stream, error) {
	return l.subscribe(s)
}

func encodeParams(method string, params any) (json.RawMessage, error) {
	if params == nil {
		return nil, nil
	}
	encoded, err := json.Marshal(params)
	if err != nil {
		return nil, fault.Invalid.Errorf("the parameters of %s are not valid JSON: %w", method, err)
	}
	return encoded, nil
}

func decodeResult(method string, answer json.RawMessage, result any) error {
	if result == nil {
		return nil
	}
	if err := json.Unmarshal(answer, result); err != nil {
		return fmt.Errorf("read the result of %s: %w", method, err)
	}
	return nil
}
