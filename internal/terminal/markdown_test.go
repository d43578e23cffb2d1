package terminal

import (
	"regexp"
	"strings"
	"testing"
	"unicode"
)

func FuzzMarkdownSendsTheTerminalOnlyTextAndStyles(f *testing.F) {
	f.Add("# 标题\x1b[2J &#27;]0;a&#7;\n> - [b](c\u009b) `d\r`\n\n```go\n// e\x08\n```\n|f|g|\n|-|-|\n|\x07|中|", uint8(20))
	style := regexp.MustCompile(`\x1b\[[0-9;]*m`)
	f.Fuzz(func(t *testing.T, source string, width uint8) {
		for _, line := range Markdown(source, int(width)) {
			if strings.ContainsFunc(style.ReplaceAllString(line, ""), unicode.IsControl) {
				t.Errorf("%q has a control character", line)
			}
		}
		if n := Settled(source); n < 0 || n > len(source) {
			t.Errorf("%d of %d bytes are settled", n, len(source))
		}
	})
}
