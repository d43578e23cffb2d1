package config

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// ProxyFor returns the proxy for r, or nil: that of HTTPS_PROXY or HTTP_PROXY, else
// of the proxy setting, else of ALL_PROXY. Loopback and NO_PROXY hosts have none.
func (s Settings) ProxyFor(r *http.Request) (*url.URL, error) {
	proxies := httpproxy.FromEnvironment()
	other := cmp.Or(s.Proxy, os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	proxies.HTTPProxy, proxies.HTTPSProxy = cmp.Or(proxies.HTTPProxy, other), cmp.Or(proxies.HTTPSProxy, other)
	return proxies.ProxyFunc()(r.URL)
}

// proxyAddress does not quote what it refuses, which may hold a password.
func proxyAddress(text string) (string, error) {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme) {
		return "", errors.New("is not the address of a proxy; use one such as http://127.0.0.1:7890 or socks5://127.0.0.1:1080")
	}
	return text, nil
}
