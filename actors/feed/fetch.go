package feed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

const (
	userAgent    = "kalo-feeds/1.0"
	maxRedirects = 10

	fetchTimeout = 3 * time.Second
	maxReply     = 512 << 10
	// RSS often carries whole articles.
	rssTimeout  = 15 * time.Second
	maxRSSReply = 8 << 20
)

var errNotModified = errors.New("HTTP 304")

// validators let a source answer that nothing has changed.
type validators struct{ etag, modified string }

// fetch returns a source's reply as text. Neither that nor the error holds a secret.
func fetch(ctx context.Context, transport http.RoundTripper, s *spec, keys secrets, known validators) (string, validators, error) {
	timeout, limit := fetchTimeout, maxReply
	if s.isRSS() {
		timeout, limit = rssTimeout, maxRSSReply
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	explain := func(err error) (string, validators, error) {
		if e, ok := errors.AsType[*url.Error](err); ok {
			err = e.Err // without the address
		}
		if ctx.Err() != nil {
			err = fmt.Errorf("no answer within %v", timeout)
		}
		return "", known, errors.New(keys.hide(err.Error()))
	}

	req, err := s.Request.build(ctx, keys, known)
	if err != nil {
		return "", known, err
	}
	client := http.Client{Transport: transport, CheckRedirect: s.Request.guardRedirects(keys)}
	response, err := client.Do(req)
	if err != nil {
		return explain(err)
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotModified && known != (validators{}) {
		return "", known, errNotModified
	}
	if response.StatusCode/100 != 2 {
		return "", known, fmt.Errorf("HTTP %d", response.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(limit)+1))
	if len(body) > limit {
		return "", known, fmt.Errorf("the reply is larger than the limit of %d KiB", limit>>10)
	}
	if err == nil {
		body, err = s.decode(body)
	}
	if err != nil {
		return explain(err)
	}
	// Masked before the extractors run, which could otherwise take an echoed secret out in pieces.
	return keys.hide(string(body)), validators{response.Header.Get("Etag"), response.Header.Get("Last-Modified")}, nil
}

func (r request) build(ctx context.Context, keys secrets, known validators) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, keys.fill(r.URL), nil)
	if err != nil {
		return nil, errors.New("request.url is not a valid address once its secrets are filled in; percent-encode them")
	}
	req.URL.RawQuery = escapeQuery(req.URL.RawQuery)
	req.Header.Set("User-Agent", userAgent)
	if known.etag != "" {
		req.Header.Set("If-None-Match", known.etag)
	}
	if known.modified != "" {
		req.Header.Set("If-Modified-Since", known.modified)
	}
	for name, value := range r.Headers {
		req.Header.Set(name, strings.TrimSpace(keys.fill(value)))
	}
	req.Header.Del("Accept-Encoding") // one copied from a browser would turn off decompression
	return req, nil
}

// escapeQuery encodes spaces and letters beyond ASCII, as a browser does and net/url does not.
func escapeQuery(query string) string {
	var out strings.Builder
	for _, c := range []byte(query) {
		if c <= ' ' || c > '~' {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

// guardRedirects keeps secrets with the site that the spec names.
func (r request) guardRedirects(keys secrets) func(*http.Request, []*http.Request) error {
	return func(next *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects {
			return fmt.Errorf("it redirects more than %d times", maxRedirects)
		}
		if via[0].Referer() == "" {
			next.Header.Del("Referer") // net/http has put the last address there
		}
		if sameSite(via[0].URL, next.URL) {
			return nil
		}
		if address := next.URL.String(); keys.hide(address) != address {
			return fmt.Errorf("it redirects to %s with a secret in the address; if you trust that host, name it in request.url", next.URL.Host)
		}
		for name, value := range r.Headers {
			if secretUse().MatchString(value) {
				next.Header.Del(name)
			}
		}
		return nil
	}
}

// sameSite means the same scheme, host and port, or the usual step from http up to https.
func sameSite(from, to *url.URL) bool {
	return strings.EqualFold(from.Host, to.Host) && (from.Scheme == to.Scheme || to.Scheme == "https")
}

func (s *spec) decode(body []byte) ([]byte, error) {
	switch {
	case keyword(s.Request.Encoding) == "gbk":
		return simplifiedchinese.GB18030.NewDecoder().Bytes(body) // a superset, which browsers also use
	case s.isRSS():
		return decodeXML(body)
	}
	return unicode.UTF8BOM.NewDecoder().Bytes(body)
}
