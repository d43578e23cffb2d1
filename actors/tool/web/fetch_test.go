package web

import (
	"compress/gzip"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func serve(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		fmt.Fprint(w, body)
	}
}

func TestFetch(t *testing.T) {
	tests := []struct {
		name    string
		handler http.HandlerFunc
		want    string
	}{
		{"GBK named in the header is decoded", serve("text/plain; charset=gb2312", "\xC4\xE3\xBA\xC3"), "你好"},
		{"GBK named in the page is decoded", serve("text/html", "<meta charset=gbk><p>\xC4\xE3\xBA\xC3"), "你好"},
		{"JSON is UTF-8 however late it shows", serve("application/json", strings.Repeat(" ", 2000)+`"你好"`), `"你好"`},
		{"a binary file is named", serve("application/pdf", "%PDF-1.7\x00"), "(application/pdf) of 9 bytes"},
		{"a page with no text says so", serve("text/html", "<script>run()</script>"), "may need JavaScript"},
		{"a heavy page is still read", serve("text/html", strings.Repeat("<div>", 400)+strings.Repeat("<p>deep</p>", 2000)), "deep\n\ndeep"},
		{"tags have a limit", serve("text/html", strings.Repeat("<br>", maxTags+1)), "tags; download it"},
		{"a failure gives its status and words", http.NotFound, "404 Not Found\n404 page not found"},
		{"redirects have a limit", http.RedirectHandler("/", http.StatusFound).ServeHTTP, "more than 10 times"},
		{"size is counted after decompression", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			zipped := gzip.NewWriter(w)
			_, _ = zipped.Write(make([]byte, maxBodySize+1))
			_ = zipped.Close()
		}, "limit of 10 MiB"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) { expect(t, setup(t, tt.handler).fetch("http://site.test/"), tt.want) })
	}
	expect(t, setup(t, http.NotFound).fetch("file:///x"), "must be an http or https address")
}

func TestFetchKeepsTheArticleAndItsStructure(t *testing.T) {
	prose := strings.Repeat("Tides rise, and then they fall. ", 30)
	got := setup(t, serve("text/html", `<title>Tides</title><nav><a href="/">Menu</a></nav><article><p>`+prose+
		`<h2>Causes</h2><p>See <a href="moon">the moon</a>. `+prose+"<pre>a\n  b</pre></article><script>run()</script>")).fetch("http://site.test/sea/")
	for _, part := range []string{"# Tides\n", "## Causes\n", "[the moon](http://site.test/sea/moon)", "```\na\n  b\n```"} {
		expect(t, got, part)
	}
	if strings.Contains(got, "Menu") || strings.Contains(got, "run()") {
		t.Errorf("clutter was kept: %q", got)
	}
}

func TestFollowingFootersGivesTheWholePage(t *testing.T) {
	content := strings.Repeat("中文", pageSize/2)
	f := setup(t, serve("text/plain", content))
	got := ""
	for offset, more := 0, true; more; {
		var text, footer string
		text, footer, more = strings.Cut(f.text("web_fetch", map[string]any{"url": "http://site.test", "offset": offset}), "\n[Bytes")
		got += strings.ToValidUTF8(text, "?")
		_, footer, _ = strings.Cut(footer, "use ")
		_, _ = fmt.Sscanf(footer, "offset=%d", &offset)
	}
	if got != content || len(f.dialled) < 3 {
		t.Errorf("%d pages add up to %d bytes, want %d", len(f.dialled), len(got), len(content))
	}
}
