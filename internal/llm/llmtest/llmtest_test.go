package llmtest

import (
	"net/http"
	"strings"
	"testing"
)

func TestOnlyPairedHistoriesAreAnswered(t *testing.T) {
	const (
		user   = `{"role":"user","content":"hi"}`
		call   = `{"role":"assistant","tool_calls":[{"id":"a","function":{"name":"f"}}]}`
		result = `{"role":"tool","tool_call_id":"a","content":"ok"}`
	)
	tests := []struct {
		name     string
		messages []string
		want     int
	}{
		{"a call with its result is answered", []string{user, call, result}, http.StatusOK},
		{"a call with no result is refused", []string{user, call}, http.StatusBadRequest},
		{"a late result is refused", []string{user, call, user, result}, http.StatusBadRequest},
		{"a stray result is refused", []string{user, result}, http.StatusBadRequest},
		{"a repeated id is refused", []string{user, call, result, call, result}, http.StatusBadRequest},
	}
	srv := Serve(t, func(r Request) Reply { return Say(r.LastUser()) })
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			body := strings.NewReader(`{"messages":[` + strings.Join(tt.messages, ",") + `]}`)
			req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, srv.URL+"/chat/completions", body)
			if err != nil {
				t.Fatal(err)
			}
			resp, err := http.DefaultClient.Do(req)
			if err != nil {
				t.Fatal(err)
			}
			_ = resp.Body.Close()
			if resp.StatusCode != tt.want {
				t.Errorf("status = %d, want %d", resp.StatusCode, tt.want)
			}
		})
	}
}
