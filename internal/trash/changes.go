package trash

import (
	"context"
)

// The kinds of Change.
const (
	Created  = "created"
	Modified = "modified"
	Deleted  = "deleted"
)

// Change is the net effect of a turn on one file. Binary and very large files
// have no line counts.
type Change struct {
	Path    string `json:"path"` // relative, with slashes; absolute if outside the workspace
	Kind    string `json:"kind"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Unsaved bool   `json:"unsaved,omitempty"` // undo cannot take this change back
}

// Changes returns what the turn has changed so far, in order of path.
func (t *Trash) Changes(ctx context.Context, turn Turn) (changes []Change, err error) {
	err = t.locked(ctx, func() error {
		journal, _, err := readLog[entry](t.journalPath(turn), 0)
		counter := lineCounter{store: t.store, bytes: maxCountedTurn, steps: maxDiffSteps}
		for _, h := range histories(journal) {
			if c, ok := describe(journal[0].Turn.Workspace, h.net()); ok {
				for _, e := range h.runs {
					added, removed := counter.count(e)
					c.Added, c.Removed = c.Added+added, c.Removed+removed
				}
				changes = append(changes, c)
			}
		}
		return err
	})
	return changes, err
}

// describe sums an edit up; ok is false for folders, which go without saying.
func describe(root string, e edit) (c Change, ok bool) {
	c = Change{Path: display(root, e.Path), Kind: Modified, Unsaved: !e.Before.restorable()}
	switch {
	case !e.Before.hasContent() && !e.After.hasContent():
		c.Kind = Deleted
		return c, e.Before.Kind == opaque && e.After.Kind == absent
	case !e.Before.hasContent():
		c.Kind = Created
	case !e.After.hasContent():
		c.Kind = Deleted
	}
	return c, true
}
