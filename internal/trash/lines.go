package trash

import (
	"bytes"
	"slices"
)

// What counting lines may cost.
const (
	maxCountedFile = 4 << 20  // larger files have no counts
	maxCountedTurn = 64 << 20 // nor have the files after this many bytes
	maxDiffSteps   = 20 << 20 // after which moved lines count as unchanged
)

// lineCounter counts changed lines within one budget for many files.
type lineCounter struct {
	store *store
	bytes int64
	steps int
}

func (c *lineCounter) count(e edit) (added, removed int) {
	ids := map[string]int{}
	before, ok := c.lines(e.Before, ids)
	after, ok2 := c.lines(e.After, ids)
	if !ok || !ok2 {
		return 0, 0
	}
	kept := c.common(before, after, len(ids))
	return len(after) - kept, len(before) - kept
}

// lines returns a text file with each line as a number.
func (c *lineCounter) lines(s state, ids map[string]int) (lines []int, ok bool) {
	if s.Kind != file {
		return nil, true
	}
	if s.Hash == "" || s.Stamp.Size > min(maxCountedFile, c.bytes) {
		return nil, false
	}
	c.bytes -= s.Stamp.Size
	data, err := c.store.get(s.Hash)
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return nil, false
	}
	for line := range bytes.Lines(data) {
		id, seen := ids[string(line)]
		if !seen {
			id = len(ids)
			ids[string(line)] = id
		}
		lines = append(lines, id)
	}
	return lines, true
}

// common returns how many lines a shortest diff keeps, by Myers's algorithm.
func (c *lineCounter) common(a, b []int, distinct int) int {
	inA, inB := make([]int, distinct), make([]int, distinct)
	for _, id := range a {
		inA[id]++
	}
	for _, id := range b {
		inB[id]++
	}
	a = slices.DeleteFunc(a, func(id int) bool { return inB[id] == 0 })
	b = slices.DeleteFunc(b, func(id int) bool { return inA[id] == 0 })

	mid := len(a) + len(b) + 1
	reach := make([]int, 2*mid+1) // by diagonal, the furthest line of a
	for edits := 0; c.steps > 0; edits++ {
		for k := -edits; k <= edits; k += 2 {
			x := reach[mid+k+1]
			if k != -edits && (k == edits || reach[mid+k-1] >= x) {
				x = reach[mid+k-1] + 1
			}
			for c.steps--; x < len(a) && x-k < len(b) && a[x] == b[x-k]; c.steps-- {
				x++
			}
			if x >= len(a) && x-k >= len(b) {
				return (len(a) + len(b) - edits) / 2
			}
			reach[mid+k] = x
		}
	}
	kept := 0
	for id := range distinct {
		kept += min(inA[id], inB[id])
	}
	return kept
}
