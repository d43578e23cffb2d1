package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"kalo/config"
)

const (
	defaultIdle = 5 * time.Minute
	listIdle    = 30 * time.Second
	usageWait   = 2 * time.Second       // for what follows the finish reason
	drainWait   = 50 * time.Millisecond // for the end of a body that has said everything

	maxResponse  = 256 << 20
	maxModelList = 32 << 20
	maxErrorBody = 64 << 10
	maxRedirects = 5
)

var errStalled = errors.New("stalled")

// An exchange is one HTTP request and its response. Reading it reads the response's body.
type exchange struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	client *http.Client
	model  config.Model

	body        *body // nil for a GET
	inputTokens int

	idle     time.Duration
	watchdog *time.Timer
	ending   bool // the watchdog is a deadline that no byte puts off
	response io.ReadCloser
	received int
}

func (c *Client) begin(ctx context.Context, m config.Model, idle time.Duration) *exchange {
	x := &exchange{client: c.http, model: m, idle: cmp.Or(idle, defaultIdle)}
	x.ctx, x.cancel = context.WithCancelCause(ctx)
	x.watchdog = time.AfterFunc(x.idle, func() { x.cancel(errStalled) })
	return x
}

// call sends the exchange's body to a path below the base URL.
func (x *exchange) call(method, path string) error {
	req, err := http.NewRequestWithContext(x.ctx, method, x.model.BaseURL+path, nil)
	if err != nil {
		return err
	}
	return x.send(req)
}

// send sends req with the exchange's body and the model's credentials. An error status is a failure.
func (x *exchange) send(req *http.Request) error {
	if req.URL.Host == "" || req.URL.Scheme != "http" && req.URL.Scheme != "https" {
		return errBadURL()
	}
	if x.body != nil {
		req.Body, _ = x.body.open()
		req.GetBody, req.ContentLength = x.body.open, x.body.size
		req.Header.Set("Content-Type", "application/json")
	}
	authorize(req.Header, x.model)
	resp, err := x.client.Do(req) //nolint:bodyclose // by x.close
	if err != nil {
		return err
	}
	x.response = resp.Body
	if resp.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	text, _ := io.ReadAll(io.LimitReader(x, maxErrorBody)) // the status says enough without it
	return httpFailure(resp.StatusCode, resp.Header, text)
}

func errBadURL() error {
	return &failure{kind: Rejected, what: "has no usable address", remedy: "give it a baseUrl that starts with https:// or http://"}
}

func authorize(h http.Header, m config.Model) {
	h.Set("User-Agent", "kalo")
	key := strings.TrimSpace(m.Key)
	if m.API == config.APIAnthropic {
		h.Set("Anthropic-Version", "2023-06-01")
		if key != "" {
			h.Set("X-Api-Key", key)
		}
	}
	if key != "" && (m.API != config.APIAnthropic || m.AuthHeader) {
		h.Set("Authorization", "Bearer "+key)
	}
	for name, value := range m.Headers {
		h.Set(name, value)
	}
}

// stayOnHost follows no redirect that would hand the key to someone else.
func stayOnHost(req *http.Request, via []*http.Request) error {
	first := via[0].URL
	if len(via) > maxRedirects || req.URL.Host != first.Host || first.Scheme == "https" && req.URL.Scheme != "https" {
		return &failure{
			kind: Rejected, what: "redirects elsewhere", words: req.URL.Scheme + "://" + req.URL.Host,
			remedy: "if you trust that address, put it in the provider's baseUrl",
		}
	}
	return nil
}

func (x *exchange) Read(p []byte) (int, error) {
	n, err := x.response.Read(p)
	if n > 0 && !x.ending {
		x.watchdog.Reset(x.idle)
	}
	if x.received += n; x.received > maxResponse {
		return 0, errTooLarge("a reply", maxResponse)
	}
	return n, err
}

func errTooLarge(what string, limit int) error {
	return &failure{kind: Rejected, what: fmt.Sprintf("sent %s of more than %d MiB", what, limit>>20)}
}

// endWithin gives the rest of the response a deadline.
func (x *exchange) endWithin(d time.Duration) {
	x.ending = true
	x.watchdog.Reset(min(d, x.idle))
}

// drain reads to the end of the body, without which its connection cannot be used again.
func (x *exchange) drain() {
	x.endWithin(drainWait)
	_, _ = io.Copy(io.Discard, x)
}

func (x *exchange) close() {
	x.watchdog.Stop()
	if x.response != nil {
		_ = x.response.Close()
	}
	x.cancel(nil)
}

// list fetches a JSON document and returns the strings that query finds in it.
func (x *exchange) list(path, query string) ([]string, error) {
	if err := x.call(http.MethodGet, path); err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(x, maxModelList))
	if err != nil {
		return nil, err
	}
	if !json.Valid(text) {
		return nil, &failure{kind: Rejected, what: "sent no list of models", words: pageTitle(string(text))}
	}
	doc := gjson.ParseBytes(text)
	if err := eventFailure(doc); err != nil {
		return nil, err
	}
	var ids []string
	for _, id := range doc.Get(query).Array() {
		ids = append(ids, strings.TrimPrefix(id.String(), "models/")) // Gemini's prefix
	}
	return ids, nil
}

// explain turns whatever ended the exchange into the error that the caller sees.
func (x *exchange) explain(caller context.Context, err error) error {
	if caller.Err() != nil {
		return caller.Err()
	}
	f, known := errors.AsType[*failure](err)
	urlErr, _ := errors.AsType[*url.Error](err)
	switch {
	case known:
	case errors.Is(context.Cause(x.ctx), errStalled):
		f = &failure{kind: Transient, what: fmt.Sprintf("sent nothing for %v", x.idle)}
	case urlErr == nil:
		f = &failure{kind: Transient, what: "broke off its reply", words: err.Error()}
	case urlErr.Op == "parse":
		return x.explain(caller, errBadURL())
	default:
		// The outer error quotes the URL, which may hold a secret.
		f = &failure{
			kind: Transient, what: "cannot be reached", words: urlErr.Err.Error(),
			remedy: "check the network, the proxy and the provider's baseUrl",
		}
	}
	return f.describe(x.model)
}
