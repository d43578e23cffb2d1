package notes

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"
)

// Kalo's part of INDEX.md. The opening goes on with the revision of the lines, by which an edit shows.
const (
	indexOpen  = "<!-- index, derived from the notes; write outside this block: "
	indexClose = "<!-- /index -->"

	maxIndexLines = 2000 // of one domain
)

// deriveIndex rewrites Kalo's block in INDEX.md. Only a write adds one, so
// that looking at someone's notes changes none of their files.
func (l *Library) deriveIndex(c *catalog, mayAdd bool) error {
	old, err := l.read(indexFile)
	before, rest, opened := strings.Cut(string(old.data), indexOpen)
	switch {
	case err != nil || !opened && !mayAdd:
		return err
	case !utf8.Valid(old.data):
		return errNotUTF8(indexFile)
	case !old.exists:
		before = "# Index\n\n"
	case !opened:
		before += "\n"
	}
	block, after, _ := strings.Cut(rest, indexClose)
	revision, oldLines, _ := strings.Cut(strings.ReplaceAll(block, "\r\n", "\n"), " -->\n")
	lines := l.indexLines(c)
	if opened && lines == oldLines {
		return nil
	}
	root, err := os.OpenRoot(l.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	d := disk{root}
	if old.exists && revision != revisionOf([]byte(oldLines)) {
		if err := d.discard(old, l.now()); err != nil {
			return err
		}
	}
	old.perm = cmp.Or(old.perm, 0o600)
	return d.put(old, []byte(before+indexOpen+revisionOf([]byte(lines))+" -->\n"+lines+indexClose+cmp.Or(after, "\n")))
}

func (l *Library) indexLines(c *catalog) string {
	byDomain := map[string][]*entry{}
	for _, e := range c.sorted() {
		byDomain[e.Domain] = append(byDomain[e.Domain], e)
	}
	var text strings.Builder
	for _, domain := range l.domains(c) {
		notes := byDomain[domain.Name]
		if len(notes) == 0 {
			continue
		}
		fmt.Fprintf(&text, "\n## %s\n", Escape(cmp.Or(domain.Name, "/")))
		for _, e := range notes[:min(len(notes), maxIndexLines)] {
			text.WriteString(indexLine(e.NoteInfo))
		}
		if more := len(notes) - maxIndexLines; more > 0 {
			fmt.Fprintf(&text, "- and %d older notes\n", more)
		}
	}
	return text.String() + "\n"
}

func indexLine(n NoteInfo) string {
	line := fmt.Sprintf("- [%s](%s)", Escape(n.Title), escapePath(n.Path))
	if len(n.Tags) > 0 {
		line += " — tags: " + Escape(strings.Join(n.Tags, ", "))
	}
	if n.Date != "" {
		line += " (" + Escape(n.Date) + ")"
	}
	return line + "\n"
}

// escapePath leaves Chinese readable, which url.PathEscape does not.
func escapePath(name string) string {
	var escaped strings.Builder
	for _, b := range []byte(name) {
		if b <= ' ' || strings.IndexByte("%()<>#?:", b) >= 0 {
			fmt.Fprintf(&escaped, "%%%02X", b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return escaped.String()
}
