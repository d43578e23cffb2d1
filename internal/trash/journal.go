package trash

import (
	"cmp"
	"maps"
	"slices"
)

// entry is one record of a turn's journal: a call, or an undo.
type entry struct {
	Turn       Turn
	Start, End int64 // Unix nanoseconds
	Edits      []edit
	Undo       bool
}

func (t *Trash) journalPath(turn Turn) string {
	return t.path("turns", fileName(turn.Session), fileName(turn.ID))
}

// history is what a turn did to one path. It has one run of edits, merged,
// unless someone else changed the path between two of the turn's calls.
type history struct {
	runs []edit
	end  int64
}

// net returns the path's way from before the turn to after it.
func (h history) net() edit {
	return edit{Path: h.runs[0].Path, Before: h.runs[0].Before, After: h.runs[len(h.runs)-1].After}
}

// histories returns the paths that a journal leaves changed, in order.
func histories(journal []entry) []history {
	journal = slices.SortedStableFunc(slices.Values(journal), func(a, b entry) int { return cmp.Compare(a.Start, b.Start) })
	byPath := map[string]history{}
	for _, call := range journal {
		for _, e := range call.Edits {
			h := byPath[e.Path]
			last := len(h.runs) - 1
			switch {
			case last < 0:
				h.runs = append(h.runs, e)
			case call.End < h.end: // it ran inside a longer call, which saw this too
				continue
			case call.Start < h.end || h.runs[last].After.same(e.Before):
				h.runs[last].After = e.After
			default:
				h.runs = append(h.runs, e)
			}
			h.end = call.End
			byPath[e.Path] = h
		}
	}
	var changed []history
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		h := byPath[path]
		h.runs = slices.DeleteFunc(h.runs, func(e edit) bool { return e.Before.same(e.After) })
		if len(h.runs) > 0 && !h.net().Before.same(h.net().After) {
			changed = append(changed, h)
		}
	}
	return changed
}
