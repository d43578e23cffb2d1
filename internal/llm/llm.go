// Package llm calls language models, whichever API they speak.
//
// A call is one attempt: it returns a whole message or an error, never a part
// of an answer, and leaves retrying to the caller. The history is repaired on
// the way out, so that no entry in it can make a provider refuse every later
// turn, and is encoded so that each request extends the one before it.
package llm

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"

	"kalo/config"
	"kalo/internal/transcript"
)

// Client calls models. It is safe for concurrent use; share one, since it
// remembers how it encoded each message.
type Client struct {
	http      *http.Client
	messages  messageCache
	tools     toolCache
	repairers sync.Pool
	// refusedLevels holds each modelLevel that was refused, and then answered with no level.
	refusedLevels sync.Map
}

type modelLevel struct{ model, level string }

// New returns a client that connects as base does; nil means http.DefaultClient.
func New(base *http.Client) *Client {
	if base == nil {
		base = http.DefaultClient
	}
	client := *base
	client.Timeout = 0 // a steady reply may take any time
	client.CheckRedirect = stayOnHost
	return &Client{http: &client, repairers: sync.Pool{New: newRepairer}}
}

// Tool is a function that the model may call.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
}

// Request is one call to a model.
type Request struct {
	Model  config.Model
	System string
	// Messages must never change once they have been passed here.
	Messages []*transcript.Message
	Tools    []Tool
	// Thinking is a level from "off" to "max", or "" for the provider's default.
	Thinking string
	// MaxTokens caps the output; 0 means the model's own cap.
	MaxTokens int
	// Idle is how long the provider may stay silent; 0 means five minutes.
	Idle time.Duration
}

// Delta is a piece of a reply that is still arriving.
type Delta struct {
	Text, Reasoning string
}

// A dialect is one wire protocol.
type dialect interface {
	// settings returns the fields of a request, but for its tools and history.
	settings(req *Request, maxTokens int) object
	// tool declares a tool whose schema has been cleaned.
	tool(t Tool) any
	// message returns the list items that stand for one entry of the history.
	message(e entry, to audience) []any
	// conversation writes the last field of a request, given each entry's encoded items.
	conversation(b *body, system string, history []entry)
	// stream sends the request and reads the answer into r.
	stream(x *exchange, r *reply) error
	// models lists the ids that the provider offers.
	models(x *exchange) ([]string, error)
}

func dialectOf(m config.Model) (dialect, error) {
	switch m.API {
	case config.APICompletions, config.APIGoogle:
		return chat{}, nil
	case config.APIResponses:
		return responses{}, nil
	case config.APIAnthropic:
		return anthropic{}, nil
	case config.APIOllama:
		return ollama{}, nil
	}
	return nil, &Error{Kind: Rejected, Message: fmt.Sprintf(
		"provider %s has api %q; in models.json use %s, %s, %s, %s or %s", m.Provider, m.API,
		config.APICompletions, config.APIResponses, config.APIAnthropic, config.APIGoogle, config.APIOllama)}
}

// Stream makes one attempt at req, and calls onDelta, if it is not nil, as the
// reply arrives. The error is an *Error, or ctx.Err().
//
// Every call in the message has an id of its own. Its arguments are a JSON
// object, or a JSON string holding what the model wrote if that is not one.
// Calls cut by the output cap are left out.
//
// One thinking level serves all of a person's models, and many models take
// only some levels. One that refuses the level is asked again with none.
func (c *Client) Stream(ctx context.Context, req Request, onDelta func(Delta)) (transcript.Message, error) {
	req.Model = withQuirks(req.Model)
	d, err := dialectOf(req.Model)
	if err != nil {
		return transcript.Message{}, err
	}
	level := modelLevel{req.Model.Ref(), req.Thinking}
	if _, refused := c.refusedLevels.Load(level); refused {
		req.Thinking = ""
	}
	msg, badLevel, err := c.attempt(ctx, d, &req, onDelta)
	if badLevel && thinkingOf(&req) != (thinking{}) {
		req.Thinking = ""
		if msg, _, err = c.attempt(ctx, d, &req, onDelta); err == nil {
			c.refusedLevels.Store(level, true)
		}
	}
	return msg, err
}

func (c *Client) attempt(ctx context.Context, d dialect, req *Request, onDelta func(Delta)) (msg transcript.Message, badLevel bool, err error) {
	x := c.begin(ctx, req.Model, req.Idle)
	defer x.close()
	x.body, x.inputTokens = c.encode(d, req)

	r := reply{onDelta: onDelta}
	if err := d.stream(x, &r); err != nil {
		return msg, blamesThinking(err), x.explain(ctx, err)
	}
	if msg, err = r.message(req.Model, x.inputTokens); err != nil {
		return msg, false, x.explain(ctx, err)
	}
	x.drain()
	return msg, false, nil
}

// ListModels returns the ids of the models that m's provider offers.
func (c *Client) ListModels(ctx context.Context, m config.Model) ([]string, error) {
	m = withQuirks(m)
	d, err := dialectOf(m)
	if err != nil {
		return nil, err
	}
	x := c.begin(ctx, m, listIdle)
	defer x.close()
	ids, err := d.models(x)
	if err != nil {
		return nil, x.explain(ctx, err)
	}
	return ids, nil
}
