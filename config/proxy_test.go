package config

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestWhichProxyIsUsed(t *testing.T) {
	const remote, options = "https://provider.invalid", "agent/settings.json"
	tests := []struct {
		name      string
		given     setup
		url, want string
	}{
		{"there is none by default", setup{}, remote, "<nil>"},
		{"an older home's httpProxy counts", setup{options: `{"httpProxy":"127.0.0.1:7890"}`}, remote, "http://127.0.0.1:7890"},
		{"ALL_PROXY alone is enough", setup{"$ALL_PROXY": "socks5://a:1"}, remote, "socks5://a:1"},
		{"HTTPS_PROXY comes first", setup{"$HTTPS_PROXY": "http://b:1", configYAML: "proxy: http://a:1"}, remote, "http://b:1"},
		{"NO_PROXY holds for the setting too", setup{"$NO_PROXY": ".invalid", configYAML: "proxy: http://a:1"}, remote, "<nil>"},
		{"a local model is reached directly", setup{configYAML: "proxy: http://a:1"}, "http://localhost:1", "<nil>"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"} {
				t.Setenv(name, "")
				t.Setenv(strings.ToLower(name), "")
			}
			pools, _ := newSource(t, tt.given).HTTPClient().Transport.(*transport)
			proxy, err := pools.online.Proxy(httptest.NewRequestWithContext(t.Context(), http.MethodGet, tt.url, nil))
			must(t, err)
			if got := fmt.Sprint(proxy); got != tt.want {
				t.Errorf("proxy = %s, want %s", got, tt.want)
			}
		})
	}
}

func TestAnUnusableProxyIsReported(t *testing.T) {
	_, err := newSource(t, setup{configYAML: "proxy: ftp://a:1"}).Settings()
	wantError(t, err, "line 1", "not the address of a proxy")
}
