package llm

import (
	"bytes"
	"net/http"

	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
)

// openAIDoer stands between go-openai and the network, and mends both
// directions. The library's request types drop fields that providers require,
// so the exchange's own body is sent. Its stream reader trips on keep-alives,
// errors and a missing last newline, so it gets only well-formed events.
type openAIDoer struct {
	x      *exchange
	events *events
	out    bytes.Buffer
}

func newOpenAI(x *exchange) (*openai.Client, *openAIDoer) {
	doer := &openAIDoer{x: x, events: newEvents(x)}
	return openAIThrough(x, doer), doer
}

func openAIThrough(x *exchange, doer openai.HTTPDoer) *openai.Client {
	cfg := openai.DefaultConfig("") // the exchange adds the key
	cfg.BaseURL, cfg.HTTPClient = x.model.BaseURL, doer
	return openai.NewClientWithConfig(cfg)
}

func (d *openAIDoer) Do(req *http.Request) (*http.Response, error) {
	if err := d.x.send(req); err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: d}, nil
}

func (d *openAIDoer) Read(p []byte) (int, error) {
	for d.out.Len() == 0 {
		event, err := d.events.next()
		if err != nil {
			return 0, err
		}
		if event.IsObject() {
			// With the space, the library does not take `{"error":null` for an error.
			d.out.WriteString("data:{ ")
			d.out.WriteString(event.Raw[1:])
			d.out.WriteByte('\n')
		}
	}
	return d.out.Read(p)
}

// Close leaves the response to the exchange, which drains it first.
func (d *openAIDoer) Close() error { return nil }

// parsed adapts a go-openai stream's RecvRaw; its typed Recv loses fields that must be sent back.
func parsed(recvRaw func() ([]byte, error)) func() (gjson.Result, error) {
	return func() (gjson.Result, error) {
		raw, err := recvRaw()
		return gjson.ParseBytes(raw), err
	}
}

// openAIUsage reads token counts, in which the input includes what was cached.
func (r *reply) openAIUsage(usage gjson.Result, inputField, outputField string) {
	count := func(paths ...string) (n int) {
		for _, path := range paths {
			n = max(n, tokenCount(usage.Get(path)))
		}
		return n
	}
	if !usage.IsObject() || count(inputField, outputField) == 0 {
		return
	}
	details := inputField + "_details."
	u := &r.usage
	u.CacheRead = count(details+"cached_tokens", "prompt_cache_hit_tokens", "cached_tokens")
	u.CacheWrite = count(details+"cache_write_tokens", details+"cache_creation_input_tokens")
	u.Input = max(count(inputField)-u.CacheRead-u.CacheWrite, 0)
	u.Output = count(outputField)
}
