package telegram

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestToHTML(t *testing.T) {
	tests := []struct{ name, markdown, want string }{
		{"styles become tags", "# Title\n**a** *b* ~~c~~ `d<`", "<b>Title</b>\n\n<b>a</b> <i>b</i> <s>c</s> <code>d&lt;</code>"},
		{"HTML stays text", "a <b>bold</b> &amp; \\*\n\n<div>\nx\n</div>", "a &lt;b&gt;bold&lt;/b&gt; &amp; *\n\n&lt;div&gt;\nx\n&lt;/div&gt;"},
		{"a link cannot be a mention", "[you](tg://user?id=1) [web](https://a.example/?q=\"x\")", `you <a href="https://a.example/?q=&#34;x&#34;">web</a>`},
		{"code keeps its language and backslashes", "```go\n\\* <-c\n```", `<pre><code class="language-go">\* &lt;-c</code></pre>`},
		{"lists keep their numbers and depth", "3. a\n   - b\n4. c", "3. a\n  • b\n4. c"},
		{"a table is a line to a row", "|a|b|\n|-|-|\n|1|2|\n|3|4|", "<b>a | b</b>\n1 | 2\n3 | 4"},
		{"emphasis needs no spaces in Chinese", "**注意：**这样 **b**", "<b>注意：</b>这样 <b>b</b>"},
		{"a link holds no link or code", "[![a](https://a.example/i) `b`](https://a.example)", `<a href="https://a.example">a b</a>`},
		{
			"a link past the hundredth tag keeps its address", strings.Repeat("`a` ", 99) + "[b](https://b.example) [c](https://c.example)",
			strings.Repeat("<code>a</code> ", 99) + `<a href="https://b.example">b</a> c (https://c.example)`,
		},
		{"quotes do not nest", "> a\n> > b", "<blockquote>a\nb</blockquote>"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := toHTML(tt.markdown); got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func FuzzHTMLHasOnlyTelegramsTagsRightlyNested(f *testing.F) {
	f.Add("# [`a`](https://a.example) <b>\n> - *b* [c](tg://user?id=1)\n> > ~~d~~\n\n```\"><i>\ne\n```\n|f|\n|-|\n|[![g](http://g)](http://h)|")
	tag := regexp.MustCompile(`<(/?)(b|i|s|a|pre|code|blockquote)(?: href="https?://[^"<>]*"| class="language-[^"<>]*")?>`)
	forbids := map[string][]string{"a": {"a", "code"}, "code": {"a", "code"}, "blockquote": {"blockquote"}}
	f.Fuzz(func(t *testing.T, markdown string) {
		got := toHTML(markdown)
		var open []string
		for _, m := range tag.FindAllStringSubmatch(got, -1) {
			switch closes, name := m[1] == "/", m[2]; {
			case closes && len(open) > 0 && open[len(open)-1] == name:
				open = open[:len(open)-1]
			case closes || slices.ContainsFunc(forbids[name], func(outer string) bool { return slices.Contains(open, outer) }):
				t.Fatalf("%s is out of place in %q", m[0], got)
			default:
				open = append(open, name)
			}
		}
		if len(open) > 0 || strings.ContainsAny(tag.ReplaceAllString(got, ""), "<>") {
			t.Errorf("%q has a tag that is open or unknown", got)
		}
	})
}
