package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"kalo/config"
)

const (
	userAgent = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"

	replyTimeout = 8 * time.Second
	maxReply     = 2 << 20

	hostGap = 250 * time.Millisecond
	// Eastmoney's push2 hosts block a caller for hours after a few dozen quick requests.
	push2Gap = 1500 * time.Millisecond
)

// Client reaches the sources. It is safe for concurrent use.
type Client struct {
	Dir  string // the home's market folder
	HTTP *http.Client
	Now  func() time.Time
	// ProxySet reports whether the user has given Kalo a proxy, which is then never passed by.
	ProxySet func() bool

	hosts sync.Map // of *host, by name
}

type host struct {
	turns *rate.Limiter
	// needsProxy is set once only the last try got through, so that later requests skip the waiting.
	needsProxy atomic.Bool
}

func (c *Client) host(name string) *host {
	gap := hostGap
	if strings.HasPrefix(name, "push2") {
		gap = push2Gap
	}
	h, _ := c.hosts.LoadOrStore(name, &host{turns: rate.NewLimiter(rate.Every(gap), 1)})
	return h.(*host)
}

type request struct {
	url, form string
	headers   map[string]string
	strict    bool
	timeout   time.Duration
	limit     int
}

// final marks a failure that another try would only repeat.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// mayGoDirectly reports whether a host is Chinese, and the proxy at most the environment's.
// Those hosts refuse many proxies, so only the last try takes one.
func (c *Client) mayGoDirectly(host string) bool {
	return (strings.HasSuffix(host, ".cn") || strings.HasSuffix(host, ".eastmoney.com") || strings.HasSuffix(host, ".qq.com")) && !c.ProxySet()
}

func (c *Catalog) fetch(ctx context.Context, r request) (body []byte, err error) {
	waits := []time.Duration{time.Second, 3 * time.Second}
	if r.strict {
		waits = append(waits, 9*time.Second)
	}
	name := Endpoint{URL: r.url}.Host()
	h, direct := c.client.host(name), c.Mirror == "" && c.client.mayGoDirectly(name)
	if c.Mirror != "" {
		_, rest, _ := strings.Cut(r.url, "://")
		r.url = c.Mirror + "/" + rest
	}
	proxyFirst := h.needsProxy.Load()
	for try := 0; ; try++ {
		if c.Mirror == "" && h.turns.Wait(ctx) != nil {
			return nil, errors.New("the time ran out while waiting for a turn")
		}
		last := try == len(waits)
		route, proxied := ctx, last != proxyFirst
		if direct && !proxied {
			route = config.WithoutProxy(ctx)
		}
		if body, err = c.client.try(route, r); err == nil {
			h.needsProxy.Store(direct && proxied)
			return body, nil
		}
		if _, hopeless := errors.AsType[final](err); hopeless || last {
			return nil, err
		}
		select {
		case <-time.After(waits[try]):
		case <-ctx.Done():
			return nil, err
		}
	}
}

func (c *Client) try(ctx context.Context, r request) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	explain := func(err error) error {
		if e, ok := errors.AsType[*url.Error](err); ok {
			err = e.Err // without the address, which may hold a key
		}
		switch {
		case errors.Is(err, config.ErrOffline):
			return final{config.ErrOffline}
		case ctx.Err() != nil:
			return errors.New("no answer in time")
		case errors.Is(err, io.EOF):
			return errors.New("the connection was dropped, as when a caller is blocked")
		}
		return err
	}
	req, err := r.build(ctx)
	if err != nil {
		return nil, final{explain(err)}
	}
	response, err := c.HTTP.Do(req)
	if err != nil {
		return nil, explain(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		err := fmt.Errorf("HTTP %d", response.StatusCode)
		switch response.StatusCode { // Binance bans a caller with 418, and a country with 451
		case http.StatusBadRequest, http.StatusNotFound, http.StatusTeapot, http.StatusTooManyRequests, http.StatusUnavailableForLegalReasons:
			return nil, final{err}
		}
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(r.limit)+1))
	switch {
	case err != nil:
		return nil, explain(err)
	case len(body) > r.limit:
		return nil, final{fmt.Errorf("the reply is larger than the limit of %d MiB", r.limit>>20)}
	case len(body) == 0:
		return nil, errors.New("the reply is empty, as when a caller is blocked")
	}
	return body, nil
}

func (r request) build(ctx context.Context) (*http.Request, error) {
	method := http.MethodGet
	if r.form != "" {
		method = http.MethodPost
	}
	address := strings.NewReplacer(`"`, "%22", " ", "%20").Replace(r.url)
	req, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(r.form))
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", userAgent)
	if r.form != "" {
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	for name, value := range r.headers {
		req.Header.Set(name, value)
	}
	return req, nil
}

// Download returns a file of at most limit bytes. It is not cached.
func (c *Catalog) Download(ctx context.Context, address string, limit int) ([]byte, error) {
	body, err := c.fetch(ctx, request{url: address, timeout: 2 * time.Minute, limit: limit})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", Endpoint{URL: address}.Host(), err)
	}
	return body, nil
}
