package feishu

import (
	"strings"
	"testing"

	"kalo/internal/jsonfile"
)

func FuzzACardMentionsNobodyAndFitsItsMeasure(f *testing.F) {
	f.Add("<at id=all></at> `<AT id=1>` ![a](b) :OK: \"\\\n```\n<person id=1>\n```\n|<br>|\n|-|")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "?")
		got := tame(text)
		if mention().MatchString(got) {
			t.Errorf("%q mentions someone", got)
		}
		twice := func(text string) int { return len(jsonfile.Encode(jsonfile.Encode(text))) }
		if size := twice(got) - twice(""); size > encodedSize(text) {
			t.Errorf("%q takes %d bytes, but is measured as %d", text, size, encodedSize(text))
		}
	})
}
