package notes

import (
	"strings"

	"kalo/internal/fold"
)

// NoteFilter picks notes. The zero value picks all.
type NoteFilter struct {
	Domain     *string `json:"domain,omitempty"`
	Tag        string  `json:"tag,omitempty"`
	Unreviewed bool    `json:"unreviewed,omitempty"`
	Orphans    bool    `json:"orphans,omitempty"` // with no link to or from another note
}

func (f NoteFilter) admits(c *catalog, e *entry) bool {
	return (f.Domain == nil || e.Domain == *f.Domain) && (!f.Unreviewed || e.Unreviewed) &&
		(f.Tag == "" || e.hasTag(f.Tag)) &&
		(!f.Orphans || c.graph().isOrphan(e))
}

// hasTag also counts a tag that is nested in the one asked for.
func (e *entry) hasTag(tag string) bool {
	tag = "\n" + strings.TrimPrefix(fold.String(tag), "#")
	return strings.Contains("\n"+e.tags+"\n", tag+"\n") || strings.Contains("\n"+e.tags, tag+"/")
}

// List returns the notes that a filter picks: the newest date first, then by title.
func (l *Library) List(f NoteFilter) ([]*NoteInfo, error) {
	c, err := l.current()
	if err != nil {
		return nil, err
	}
	var picked []*NoteInfo
	for _, e := range c.sorted() {
		if f.admits(c, e) {
			picked = append(picked, &e.NoteInfo)
		}
	}
	return picked, nil
}
