package webhook

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"kalo/actors"
)

func TestPush(t *testing.T) {
	tests := []struct {
		name   string
		status int
		want   string
	}{
		{"any success is a delivery", 204, "<nil>"},
		{"a redirect is not followed", 302, "gateway.Refused{"},
		{"a client error is final", 404, "gateway.Refused{"},
		{"a busy receiver says how long to wait", 429, "Wait:7000000000}"},
		{"a server error may be this notification's fault", 500, "errors.errorString{"},
		{"a closed port is tried again", 0, "gateway.Unreachable{"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Retry-After", "7")
				w.Header().Set("Location", "/token")
				w.WriteHeader(tt.status)
			}))
			defer server.Close()
			if tt.status == 0 {
				server.Close()
			}
			channel := Channel{URL: func() string { return server.URL + "/token" }, Client: server.Client()}
			got := fmt.Sprintf("%#v", channel.Push(t.Context(), actors.Notification{}))
			if !strings.Contains(got, tt.want) || strings.Contains(got, "token") || strings.Contains(got, "127.0.0.1") {
				t.Errorf("got %s, want %s and no address", got, tt.want)
			}
		})
	}
}
