package notes

import (
	"strings"
	"testing"

	"kalo/internal/fault"
)

func TestWhereLinksLead(t *testing.T) {
	s := newShelf(t,
		"vault/a/csv.md", "---\ntitle: \"C#: 编码\"\naliases:\n  - GBK\n---", "vault/a/same.md", "", "vault/b/same.md", "",
		"vault/b/My Note.md", "---\ntitle: Other\n---", "named.md", "---\ntitle: my note\n---", "vault/attachments/p 1.png", "")
	tests := []struct{ name, text, want string }{
		{"by title, in any case and width", "[[c#： 编码]]", "vault/a/csv.md"},
		{"by file name, with a heading and a label", "[[CSV#Top|see]]", "vault/a/csv.md"},
		{"by alias, in a table", `| [[gbk\|x]] |`, "vault/a/csv.md"},
		{"a title beats a file name", "[[My Note]]", "named.md"},
		{"the nearest of two", "[[same]]", "vault/b/same.md"},
		{"by a path within the vault", "[[a/same.md]]", "vault/a/same.md"},
		{"a picture", "![[p 1.png|200]]", "vault/attachments/p 1.png"},
		{"in Markdown", `[x](../a/same.md#h "t") [y](<My Note.md>) [z](My%20Note.md)`, "vault/a/same.md vault/b/My Note.md vault/b/My Note.md"},
		{"not in code", "`[[csv]]` ``a`[[csv]]`` \\[[csv]]\n````\n```\n[[csv]]\n````\n[[same]]", "vault/b/same.md"},
		{"not on the web", "[x](https://a.test/same.md)", ""},
	}
	c, err := s.current()
	s.must(err)
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var paths []string
			for l := range linksIn(tt.text) {
				if e := c.graph().resolve("vault/b/from.md", l); e != nil {
					paths = append(paths, e.Path)
				}
			}
			want(t, strings.Join(paths, " "), tt.want)
		})
	}
}

func TestBacklinksOrphansAndTheGraph(t *testing.T) {
	s := newShelf(t, "a.md", "[[b]] [[B]] [[a]]", "b.md", "", "c.md", "[[c]] [[nothing]]")
	b, err := s.Read("b.md")
	s.must(err)
	orphans, _ := s.List(NoteFilter{Orphans: true})
	g, _ := s.graph(NoteFilter{})
	want(t, []any{len(b.Backlinks), b.Backlinks[0].Path, len(orphans), orphans[0].Path, g.Nodes}, "[1 a.md 1 c.md [{a.md a  [1]} {b.md b  []} {c.md c  []}]]")
}

func TestAMoveKeepsLinks(t *testing.T) {
	s := newShelf(t,
		"a/old.md", "---\ntitle:   Old title\n---\n![](p.png) [[#Top]] [[near]]", "a/p.png", "", "a/near.md", "", "b/near.md", "", "c/taken.md", "",
		"b/from.md", "[[old title|x]]\r\n[[old#h]] [[a/old]] [m](../a/old.md#h) `[[old]]` [[taken]]", "b/other.md", "[[near]]")
	_, err := s.Move(NoteMove{Path: "a/old.md", To: "c/taken.md"}, User)
	wantCode(t, err, fault.Conflict)
	moved, err := s.Move(NoteMove{Path: "a/old.md", To: "b/new one.md", Title: "Taken"}, User)
	s.must(err)
	want(t, moved, "{b/new one.md [b/from.md] []}")
	want(t, s.text("b/from.md"), "[[Taken|x]]\r\n[[new one#h]] [[new one]] [m](new%20one.md#h) `[[old]]` [[c/taken]]")
	want(t, s.text("b/new one.md"), "---\ntitle: Taken\n---\n![](../a/p.png) [[#Top]] [[a/near]]")
	want(t, s.text("a/old.md"), "(none)")
}
