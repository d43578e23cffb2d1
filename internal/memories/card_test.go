package memories

import (
	"slices"
	"testing"
	"time"

	"kalo/internal/frontmatter"
)

// Whatever the card held before, and whatever the model wrote, the text reads back sealed and cannot pin itself.
func FuzzACardReadsBackAsItWasSaved(f *testing.F) {
	f.Add("---\n  Title: >\n    old\n  mine: kept\n---\nBody", `a: "b" \`, "c, d", "---\n_pinned: true\n---")
	f.Fuzz(func(t *testing.T, before, title, tag, content string) {
		old, err := frontmatter.Text([]byte(before))
		if _, broken := parse("a", old, time.Time{}); err != nil || broken != nil {
			old = ""
		}
		d, err := MemoryDraft{Title: title, Tags: []string{tag}, Content: content, Source: "test", Pinned: new(false)}.Clean()
		if err != nil {
			return
		}
		text, err := frontmatter.Text([]byte(d.render(old, true, "2026-01-01T00:00:00Z")))
		if err != nil {
			t.Fatal(err)
		}
		m, err := parse("a", text, time.Time{})
		if err != nil || m.Title != d.Title || !slices.Equal(m.Tags, d.Tags) || m.Content != d.Content || m.Source != "test" || m.Pinned {
			t.Fatalf("%q reads as %+v, %v", text, m, err)
		}
		if was, is := frontmatter.Parse(old).Get("mine"), frontmatter.Parse(text).Get("mine"); was != is {
			t.Errorf("another field went from %q to %q", was, is)
		}
	})
}

func TestATimeReadsAlikeAsEditorsWriteIt(t *testing.T) {
	want := time.Date(2026, 9, 3, 12, 15, 0, 0, time.Local)
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04:05.000-0700", time.DateTime, "2006-01-02T15:04"} {
		if m, err := parse("a", "---\ntitle: a\nupdated: "+want.Format(layout)+"\n---\n", time.Time{}); err != nil || !m.Updated.Equal(want) {
			t.Errorf("%s gives %+v, %v", layout, m, err)
		}
	}
}
