package llm

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"kalo/config"
	"kalo/internal/retryafter"
)

// Whatever a model writes as arguments can be stored, and reads the same a second time.
func FuzzArguments(f *testing.F) {
	for _, text := range []string{"", "null", `{"a": [1, "你"]}`, `"{\"a\":1}"`, `{"a":`, "[]", "{\"a\":\"\n\"}"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		arguments, parses := parseArguments(strings.ToValidUTF8(text, "\uFFFD"))
		if !json.Valid(arguments) || parses != (arguments[0] == '{') {
			t.Fatalf("got %s, %v", arguments, parses)
		}
		if again, _ := parseArguments(string(arguments)); parses && !bytes.Equal(again, arguments) {
			t.Fatalf("%s became %s", arguments, again)
		}
	})
}

// Whatever a provider refuses with becomes one short line, with a wait that can be kept.
func FuzzRefusal(f *testing.F) {
	f.Add(429, "1.5", `{"error":{"message":"slow\ndown","details":[{"retryDelay":"3s"}]}}`)
	f.Add(502, "NaN", "<title>Bad Gateway</title>")
	f.Add(400, "Wed, 21 Oct 2099 07:28:00 GMT", `[{"base_resp":{"status_code":1008}}]`)
	f.Fuzz(func(t *testing.T, status int, wait, body string) {
		err := httpFailure(status, http.Header{"Retry-After": {wait}}, []byte(body)).describe(config.Model{})
		if err.Kind == "" || err.RetryAfter < 0 || err.RetryAfter > retryafter.Max || len(err.Message) > 5*maxQuoted || strings.Contains(err.Message, "\n") {
			t.Fatalf("got %+v", *err)
		}
	})
}
