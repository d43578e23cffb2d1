package mcp

import (
	"context"
	"net/http"
	"net/url"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kalo/config"
)

func httpTransport(life context.Context, entry config.MCPServer, shared *http.Client) sdk.Transport {
	address, _ := url.Parse(entry.URL) // ResolveMCP has checked it
	client := &http.Client{Transport: &headerTransport{life, address.Hostname(), entry.Headers, shared.Transport}}
	if entry.Transport == config.MCPSSE {
		return &sdk.SSEClientTransport{Endpoint: entry.URL, HTTPClient: client, MaxEventSize: maxMessageBytes}
	}
	return &sdk.StreamableClientTransport{Endpoint: entry.URL, HTTPClient: client, MaxEventSize: maxMessageBytes}
}

// refusedKey finds, in a call's context, a flag that says that its POST met an
// expired session. The SDK gives the same error when a call ran and its answer was lost.
type refusedKey struct{}

// headerTransport adds a server's headers to the requests for its host.
type headerTransport struct {
	life    context.Context
	host    string
	headers map[string]string
	next    http.RoundTripper
}

func (t *headerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	ctx := r.Context()
	if r.Method == http.MethodGet {
		ctx = t.life // nothing else can end a stream that hangs during the handshake
	}
	r = r.Clone(ctx)
	for name, value := range t.headers {
		if r.URL.Hostname() == t.host && r.Header.Get(name) == "" {
			r.Header.Set(name, value)
		}
	}
	resp, err := t.next.RoundTrip(r)
	if refused, ok := ctx.Value(refusedKey{}).(*atomic.Bool); ok && err == nil {
		refused.Store(resp.StatusCode == http.StatusNotFound && r.Header.Get("Mcp-Session-Id") != "")
	}
	return resp, err
}
