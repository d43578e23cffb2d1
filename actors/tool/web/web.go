// Package web holds the tools that fetch a page and search the web.
//
// The model chooses what to fetch, so a fetch reaches only public addresses and
// the networks that the user allowed. Every redirect is judged afresh, and the
// address that was judged is the one dialled.
package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"kalo/config"
	"kalo/internal/toolspec"
)

const (
	timeout     = 30 * time.Second
	maxBodySize = 10 << 20
)

// Tools returns web_fetch, and web_search whenever a provider is configured.
func Tools(settings func() config.Settings) toolspec.Source {
	return &toolbox{settings: settings, network: realNetwork(settings)}
}

type toolbox struct {
	settings func() config.Settings
	network  network
}

// network is the way out of the process.
type network struct {
	lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial   func(ctx context.Context, network, address string) (net.Conn, error)
	proxy  func(*http.Request) (*url.URL, error)
}

func realNetwork(settings func() config.Settings) network {
	return network{
		lookup: net.DefaultResolver.LookupNetIP,
		dial:   (&net.Dialer{Timeout: dialTimeout}).DialContext,
		proxy:  func(r *http.Request) (*url.URL, error) { return settings().ProxyFor(r) },
	}
}

// Tools implements toolspec.Source.
func (t *toolbox) Tools() []toolspec.Tool {
	if t.settings().Search.Provider == "" {
		return []toolspec.Tool{t.fetchTool()}
	}
	return []toolspec.Tool{t.fetchTool(), t.searchTool()}
}

// reply is a response that has been read to its end.
type reply struct {
	status int
	header http.Header
	url    *url.URL // after redirects
	body   []byte
}

// exchange sends a request and reads at most maxBodySize bytes of the answer,
// counted after decompression.
func exchange(client *http.Client, request *http.Request) (reply, error) {
	request.Header.Set("User-Agent", "Mozilla/5.0 (compatible; Kalo)")
	response, err := client.Do(request)
	if err != nil {
		return reply{}, withoutURL(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBodySize+1))
	if len(body) > maxBodySize {
		return reply{}, fmt.Errorf("the answer is over the limit of %d MiB", maxBodySize>>20)
	}
	return reply{response.StatusCode, response.Header, response.Request.URL, body}, withoutURL(err)
}

// withoutURL drops the URL, which may hold a password, from a client's error.
func withoutURL(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("the server took too long; try again later")
	}
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return urlErr.Err
	}
	return err
}
