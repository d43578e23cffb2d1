package transcript

import (
	"errors"
	"slices"
	"testing"

	"kalo/internal/fault"
)

func FuzzAFileReadAsItGrowsIsTheFileReadWhole(f *testing.F) {
	f.Add(chain(3), uint16(150))
	f.Add(version1, uint16(1))
	f.Add("\uFEFF"+lines(headerLine+"\r", "{torn", said("1", "9", "中文"), said("1", "1", "again"), compacted("2", "1", "summary", "1")), uint16(240))
	f.Fuzz(func(t *testing.T, content string, cut uint16) {
		at := min(int(cut), len(content))
		l, file := libraryWith(t, content[:at])
		_, _ = l.Load(file, nil) // only so that it has seen the first part
		appendTo(t, file, content[at:])
		grown, err := l.Load(file, nil)
		if errors.Is(err, fault.Invalid) {
			return // UTF-16
		}
		must(t, err)
		whole := parse(t, content)
		sameLine := func(a, b *Entry) bool { return string(a.Line()) == string(b.Line()) }
		if !slices.EqualFunc(grown.Entries(), whole.Entries(), sameLine) || shown(grown) != shown(whole) || grown.Title() != whole.Title() {
			t.Errorf("cut at %d it shows %q, and whole %q", at, shown(grown), shown(whole))
		}
	})
}

// A fork is made by writing out what was read.
func FuzzWhatIsReadCanBeWrittenAgain(f *testing.F) {
	f.Add(chain(2))
	f.Add(version1)
	f.Add(lines(headerLine, said("1", "", "a"), compacted("2", "1", "summary", "1"),
		`{"type":"message","id":"3","message":{"role":"assistant","content":[{"type":"toolCall","id":"c","name":"n","arguments":{"a":1}},{"type":"text","text":"t"}]}}`,
		`{"type":"custom_message","id":"4","customType":"x","content":"said"}`))
	f.Fuzz(func(t *testing.T, content string) {
		first := parse(t, "\n"+content)
		again := []string{headerLine}
		for _, e := range first.Entries() {
			again = append(again, string(e.Line()))
		}
		if second := parse(t, lines(again...)); shown(second) != shown(first) || len(second.Entries()) != len(first.Entries()) {
			t.Errorf("%q shows %q, and written as %q shows %q", content, shown(first), again, shown(second))
		}
	})
}
