package config

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

func TestOfflineDialsOnlyLoopback(t *testing.T) {
	tests := []struct {
		name, address string
		dialled       []string
	}{
		{"a loopback address is dialled", "[::1]:1", []string{"[::1]:1"}},
		{"localhost needs no look-up", "LOCALHOST:1", []string{"127.0.0.1:1", "[::1]:1"}},
		{"another name is not looked up", "localhost.invalid:1", nil},
		{"another address is not dialled", "192.0.2.1:1", nil},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var dialled []string
			_, err := loopbackOnly(func(_ context.Context, _, address string) (net.Conn, error) {
				dialled = append(dialled, address)
				return nil, net.ErrClosed
			})(t.Context(), "tcp", tt.address)
			if !slices.Equal(dialled, tt.dialled) || errors.Is(err, ErrOffline) != (tt.dialled == nil) {
				t.Errorf("dialled %v, error %v", dialled, err)
			}
		})
	}
}

func TestClientFollowsTheOfflineSetting(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	s := newSource(t, nil)
	defer s.HTTPClient().CloseIdleConnections()
	// Whatever the host, each pool can reach only the test's server.
	toServer := func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, server.Listener.Addr().String())
	}
	pools, _ := s.HTTPClient().Transport.(*transport)
	pools.online.Proxy, pools.online.DialContext, pools.offline.DialContext = nil, toServer, loopbackOnly(toServer)
	get := func(url string) error {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		must(t, err)
		response, err := s.HTTPClient().Do(request)
		if err != nil {
			return err
		}
		return response.Body.Close()
	}

	must(t, get("http://provider.invalid"))
	write(t, s, configYAML, "offline: true")
	wantError(t, get("http://provider.invalid"), "provider.invalid is out of reach", "offline")
	must(t, get(strings.Replace(server.URL, "127.0.0.1", "localhost", 1)))
	if pools.offline.Proxy != nil {
		t.Error("offline requests use a proxy")
	}
}
