package feed

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"kalo/internal/toolspec"
)

func gbk(text string) string {
	encoded, _ := simplifiedchinese.GBK.NewEncoder().String(text)
	return encoded
}

// try previews a spec, and returns the result as JSON.
func (w *world) try(spec string) string {
	preview, err := w.preview(w.t.Context(), w, []byte(spec))
	w.must(err)
	text, err := json.Marshal(preview)
	w.must(err)
	return string(text)
}

func TestReplies(t *testing.T) {
	builtIn := func(id string) string {
		text, _ := defaults.ReadFile("defaults/" + id + ".json")
		return string(text)
	}
	const rss = `{"id":"a","name":"A","format":"rss","request":{"url":"http://a.test/"},"template":"{title}|{date}|{summary}"}`
	tests := []struct{ name, spec, reply, want string }{
		{
			"the indices are scaled", builtIn("cn-index"),
			`{"data":{"diff":[{"f2":1087420,"f3":-13,"f14":"深证成指"},{"f2":221830,"f3":0,"f14":"创业板指"}]}}`,
			`[{"text":"深证成指 10874.20 -0.13%","trend":"down"},{"text":"创业板指 2218.30 0.00%","trend":"flat"}]`,
		},
		{
			"the exchange rate is GBK", builtIn("usd-cny"),
			gbk(`var hq_str_fx_susdcny="11:13:41,1,2,3,4,5,6,7,6.7688000000,在岸人民币,-0.1151,-0.0078";`),
			`[{"text":"USD/CNY 6.7688 -0.12%","trend":"down"}]},"reply":"var hq_str_fx_susdcny=\"11:13:41,1,2,3,4,5,6,7,6.7688000000,在岸人民币`,
		},
		{"the wrong encoding is pointed out", specWith(""), gbk("人民币"), "not valid in the declared encoding"},
		{"a byte order mark is dropped", specWith(`,"rows":{"path":"."}`), "\uFEFF[7]", `[{"text":"7","trend":null}]`},
		{"no items is a failure", specWith(""), " ", `"items":[],"error":"the reply gave no items`},
		{"a reply has a limit", specWith(""), strings.Repeat("1", maxReply+1), "larger than the limit of 512 KiB"},
		{
			"RSS may be sloppy, and in GBK", rss,
			gbk("<?xml version='1.0' encoding='gb2312'?><rss><channel><item><media:title>no</media:title><title>研发 R&D\x08&nbsp;1</title>" +
				"<description><![CDATA[<p>a</p><p>b &amp; c</p>]]></description><link>javascript:x</link></item></channel></rss>"),
			`[{"text":"研发 R\u0026D 1||a b \u0026 c","trend":null}]`,
		},
		{
			"Atom's link is the alternate one", rss,
			`<feed xmlns="http://www.w3.org/2005/Atom"><entry><title type="html">&lt;b>T&lt;/b></title><link rel="edit" href="/e"/><link href="/1"/>` +
				`<updated>2026</updated><content type="xhtml"><div>x<b>y</b></div></content></entry></feed>`,
			`[{"text":"T|2026|xy","trend":null,"link":"http://a.test/1"}]`,
		},
		{
			"RSS 1.0 is read", rss,
			`<rdf:RDF xmlns="http://purl.org/rss/1.0/"><item><title>T</title><dc:date>2026</dc:date></item></rdf:RDF>`, `"T|2026|"`,
		},
		{"a feed with no entries is healthy", rss, "<rss><channel/></rss>", `"ok":true`},
		{"a page is not a feed", rss, "<!doctype html><html>", "neither RSS nor Atom"},
		{"half a feed is broken", rss, "<rss><item><title>Cut", "the reply is broken"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.serve(tt.reply)
				wantIn(t, w.try(tt.spec), tt.want)
			})
		})
	}
}

func TestBadSpecs(t *testing.T) {
	tests := []struct{ name, old, with, want string }{
		{"an id is no path", `"id":"a"`, `"id":"../a"`, "id must be"},
		{"a feed cannot replace the secrets", `"id":"a"`, `"id":"Secrets"`, "file of secrets"},
		{"only the web is fetched", "http://a.test/", "file:///a", "http or https"},
		{"there is one address", `"url":`, `"URL":"http://b.test/","url":`, "url must appear once"},
		{"a period is a number", `"everySec":5`, `"everySec":"5"`, "a number is expected in everySec"},
		{"an empty file says so", specWith(""), "\n", "it is empty"},
		{"a field needs an extractor", `"index":0`, `"path":""`, "needs one of"},
		{"a surface is one of four", `"name":"A"`, `"name":"A","surface":"popup"`, "use ticker, card"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			_, err := parseSpec([]byte(strings.Replace(specWith(""), tt.old, tt.with, 1)))
			wantIn(t, err, tt.want)
		})
	}
}

const secretSpec = `{"id":"a","name":"A","fields":{"v":{"index":0}},"template":"{v}",
	"request":{"url":"https://a.test/?k=${secret:K}&q=金 价","headers":{"X-Key":"${secret:K}${secret:none}"}}}`

func TestSecrets(t *testing.T) {
	tests := []struct{ name, location, lastRequest, shown string }{
		{"an echo is masked", "", "https://a.test/?k=open/sesame&q=%E9%87%91%20%E4%BB%B7 open/sesame ", `"text":"[secret] [secret]"`},
		{"the same site keeps the header", "/b", "https://a.test/b open/sesame ", `"ok":true`},
		{"another host gets neither header nor referrer", "https://b.test/b", "https://b.test/b  ", `"ok":true`},
		{"nor does plain http", "http://a.test/b", "http://a.test/b  ", `"ok":true`},
		{"nor another port", "https://a.test:444/b", "https://a.test:444/b  ", `"ok":true`},
		{"an address does not carry it away", "https://b.test/b?k=open%2Fsesame", "https://a.test/?k=", "redirects to b.test with a secret"},
		{"an error does not quote it", "https://b.test/%zz?open/sesame", "https://a.test/?k=", "%zz?[secret]"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.write("feeds/secrets.json", `{"K":"open/sesame"}`)
				w.handle(func(out http.ResponseWriter, r *http.Request) {
					if r.URL.Path == "/" && tt.location != "" {
						out.Header().Set("Location", tt.location)
						out.WriteHeader(http.StatusFound)
					}
					fmt.Fprint(out, `open/sesame open\/sesame`)
				})
				shown := w.try(secretSpec)
				last := w.requests[len(w.requests)-1]
				wantIn(t, fmt.Sprintf("%s %s %s|", last.URL, last.Header.Get("X-Key"), last.Referer()), tt.lastRequest)
				want(t, last.Referer(), "")
				wantIn(t, shown, tt.shown, "has no none")
				want(t, strings.Contains(shown, "sesame"), "false")
			})
		})
	}
}

func TestTheToolDeclaresItsRisk(t *testing.T) {
	tests := []struct {
		name, action, spec string
		want               toolspec.Risk
	}{
		{"a list is harmless", "list", "{}", toolspec.Risk{Class: toolspec.Read}},
		{"a preview uses the network", "preview", specWith(""), toolspec.Risk{Class: toolspec.Read, Network: true}},
		{"a save goes on using it", "save", specWith(""), toolspec.Risk{Class: toolspec.Edit, Network: true, Extends: true}},
		{"a secret is asked about in every mode", "preview", secretSpec, toolspec.Risk{Class: toolspec.Command, Network: true, Extends: true}},
		{"a delete deletes", "delete", "{}", toolspec.Risk{Class: toolspec.Edit, Deletes: true}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got, err := assess(toolspec.Call{Arguments: fmt.Appendf(nil, `{"action":%q,"id":"a","spec":%s}`, tt.action, tt.spec)})
			want(t, fmt.Sprint(got, err), fmt.Sprint(tt.want, nil))
		})
	}
}

func TestTheToolIsSmallAndItsExampleIsSound(t *testing.T) {
	tool := new(Service).Tool(nil)
	if size := len(tool.Name + tool.Description + string(tool.Schema)); size > 420 { // its wrapping takes 80 more
		t.Errorf("the tool takes %d bytes", size)
	}
	_, err := parseSpec([]byte(strings.Split(help, "\n")[2]))
	want(t, err, "<nil>")
}
