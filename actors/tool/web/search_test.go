package web

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

const key = "the-search-key"

func (f *fixture) search(provider string) string {
	f.settings.Search.Provider, f.settings.Search.URL, f.settings.Search.Key = provider, "http://10.0.0.1/", key
	return f.text("web_search", map[string]any{"query": "a&b"})
}

func TestSearchSpeaksEachProvidersAPI(t *testing.T) {
	const flat = `{"results":[{"title":"潮汐","url":"https://site.test","content":"A &\n B"}]}`
	tests := []struct{ provider, request, answer string }{
		{"searxng", "GET /search?format=json&q=a%26b  ", flat},
		{"tavily", "POST /search Bearer " + key + ` {"max_results":8,"query":"a\u0026b"}`, flat},
		{
			"brave", "GET /res/v1/web/search?count=8&q=a%26b&text_decorations=false " + key + " ",
			`{"web":{"results":[{"title":"潮汐","url":"https://site.test","description":"A &amp; B"}]}}`,
		},
	}
	for _, tt := range tests {
		t.Run(tt.provider, func(t *testing.T) {
			f := setup(t, func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				if got := fmt.Sprintf("%s %s %s %s", r.Method, r.URL, r.Header.Get("Authorization")+r.Header.Get("X-Subscription-Token"), body); got != tt.request {
					t.Errorf("request %q, want %q", got, tt.request)
				}
				fmt.Fprint(w, tt.answer)
			})
			expect(t, f.search(tt.provider), "1. 潮汐\nhttps://site.test\nA & B")
		})
	}
}

func TestSearchFailuresGiveARemedyAndNeverTheKey(t *testing.T) {
	tests := []struct {
		name, provider string
		status         int
		want           string
	}{
		{"a wrong key", "tavily", http.StatusUnauthorized, "search.key"},
		{"a rate limit", "brave", http.StatusTooManyRequests, "try again later"},
		{"a redirect, which is not followed", "brave", http.StatusFound, "answered 302"},
		{"JSON switched off", "searxng", http.StatusForbidden, "search.formats"},
		{"an answer that is not JSON", "searxng", http.StatusOK, "search.url"},
		{"an unknown provider", "other", http.StatusOK, "search.provider"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got := setup(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Location", "http://site.test")
				http.Error(w, key, tt.status)
			}).search(tt.provider)
			if expect(t, got, tt.want); strings.Contains(got, key) {
				t.Errorf("the key is in %q", got)
			}
		})
	}
}

func TestSearchFollowsTheSettings(t *testing.T) {
	f := setup(t, http.NotFound)
	if _, offered := f.tools.Find("web_search"); offered {
		t.Error("web_search is offered with no provider")
	}
	f.settings.Offline = true
	if expect(t, f.search("searxng"), "offline"); len(f.dialled) > 0 {
		t.Errorf("dialled %q while offline", f.dialled)
	}
}

func TestSearchWaitsOnlyForAQuotaThatIsSoonRenewed(t *testing.T) {
	tests := []struct{ name, remaining, want string }{
		{"the second's quota is waited for", "0, 900", "No results"},
		{"the month's is not", "0, 0", "try again later"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var asked atomic.Int32
			expect(t, setup(t, func(w http.ResponseWriter, _ *http.Request) {
				if asked.Add(1) == 1 {
					w.Header().Set("X-Ratelimit-Remaining", tt.remaining)
					w.Header().Set("X-Ratelimit-Reset", "0, 1419704")
					w.WriteHeader(http.StatusTooManyRequests)
				}
				fmt.Fprint(w, "{}")
			}).search("brave"), tt.want)
		})
	}
}

func TestEnginesThatFailAreNotALackOfResults(t *testing.T) {
	expect(t, setup(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"results":[],"unresponsive_engines":[["duckduckgo","CAPTCHA"]]}`)
	}).search("searxng"), "engines did not answer")
}

func TestBraveIsNotSentMoreWordsThanItTakes(t *testing.T) {
	f := setup(t, http.NotFound)
	f.settings.Search.Provider, f.settings.Search.URL, f.settings.Search.Key = "brave", "http://10.0.0.1/", key
	expect(t, f.text("web_search", map[string]any{"query": strings.Repeat("a ", 51)}), "50 words")
}
