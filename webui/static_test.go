package webui

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/fstest"
)

func TestAppFiles(t *testing.T) {
	const forever = "private, max-age=31536000, immutable"
	a := app{fstest.MapFS{
		"index.html":         {Data: []byte("page")},
		"assets/app-1a.js":   {Data: []byte("code")},
		"assets/font-2.woff": {Data: []byte("wOFF")},
	}}
	type answer struct{ body, kind, cache, encoding string }
	missing := answer{"404 page not found\n", "text/plain; charset=utf-8", "", ""}
	tests := []struct {
		name, path, accepts string
		want                answer
	}{
		{"the page is fetched anew, so an upgrade shows", "/", "", answer{"page", "text/html; charset=utf-8", "no-cache", ""}},
		{"a script is compressed and kept", "/assets/app-1a.js", "gzip, br", answer{"code", "text/javascript; charset=utf-8", forever, "gzip"}},
		{"a font is not compressed twice", "/assets/font-2.woff", "gzip", answer{"wOFF", "font/woff", forever, ""}},
		{"an asset of an older version is missing", "/assets/app-0.js", "", missing},
		{"a folder is not listed", "/assets", "", missing},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			req, w := httptest.NewRequest(http.MethodGet, tt.path, nil), httptest.NewRecorder()
			req.Header.Set("Accept-Encoding", tt.accepts)
			a.ServeHTTP(w, req)
			var body io.Reader = w.Body
			if tt.want.encoding == "gzip" {
				unzipped, err := gzip.NewReader(body)
				must(t, err)
				body = unzipped
			}
			content, err := io.ReadAll(body)
			must(t, err)
			h := w.Header()
			if got := (answer{string(content), h.Get("Content-Type"), h.Get("Cache-Control"), h.Get("Content-Encoding")}); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}
