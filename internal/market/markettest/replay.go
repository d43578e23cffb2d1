// Package markettest replays, on loopback, the documented shape of every market source. It is for tests only.
package markettest

import (
	_ "embed" // for the report
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/text/encoding/simplifiedchinese"
)

// report is a copy of the documents package's sample PDF.
//
//go:embed report.pdf
var report string

// Replay answers as a mirror does, at /HOST/PATH.
type Replay struct {
	URL string
	// Now is the moment that quotes are of. Holiday is a weekday in the history without trading.
	Now     time.Time
	Holiday string

	mu       sync.Mutex
	rules    []rule
	requests []string
}

type rule struct {
	match string
	edit  func(reply string) (status int, body string)
}

// Start serves the sources as they are at now, and writes a sources.json into a market folder that points at them.
func Start(t testing.TB, dir string, now time.Time) *Replay {
	t.Helper()
	r := &Replay{Now: now.In(time.FixedZone("", 8*60*60))}
	holiday := r.Now.AddDate(0, 0, -14)
	for holiday.Weekday() != time.Wednesday {
		holiday = holiday.AddDate(0, 0, -1)
	}
	r.Holiday = holiday.Format(time.DateOnly)
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.URL = server.URL
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "sources.json"), fmt.Appendf(nil, `{"mirror": %q}`, r.URL), 0o600); err != nil {
		t.Fatal(err)
	}
	return r
}

// Edit changes the replies to the requests whose address or form holds match.
func (r *Replay) Edit(match string, edit func(reply string) (status int, body string)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.rules = append(r.rules, rule{match, edit})
}

// Answer gives those requests a fixed reply.
func (r *Replay) Answer(match, body string) {
	r.Edit(match, func(string) (int, string) { return http.StatusOK, body })
}

// Replace changes text in their replies, by pairs of old and new.
func (r *Replay) Replace(match string, pairs ...string) {
	r.Edit(match, func(reply string) (int, string) { return http.StatusOK, strings.NewReplacer(pairs...).Replace(reply) })
}

// Fail makes them fail in a way that is not tried again.
func (r *Replay) Fail(matches ...string) {
	for _, match := range matches {
		r.Edit(match, func(string) (int, string) { return http.StatusNotFound, "" })
	}
}

// Count returns how many requests have held match.
func (r *Replay) Count(match string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(r.requests), func(request string) bool { return !strings.Contains(request, match) }))
}

func (r *Replay) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	_ = req.ParseForm() // a broken form gets the reply to an empty one
	request := req.RequestURI + " " + req.PostForm.Encode()
	r.mu.Lock()
	r.requests = append(r.requests, request)
	rules := slices.Clone(r.rules)
	r.mu.Unlock()

	status, body := r.answer(req)
	for _, rule := range rules {
		if strings.Contains(request, rule.match) {
			status, body = rule.edit(body)
		}
	}
	if strings.HasPrefix(req.URL.Path, "/hq.sinajs.cn/") || strings.HasPrefix(req.URL.Path, "/qt.gtimg.cn/") {
		body, _ = simplifiedchinese.GBK.NewEncoder().String(body) // the replies hold nothing beyond GBK
	}
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body) // the caller may have gone
}
