package evolver

import (
	"runtime"
	"testing"
	"weak"

	"kalo/actors/evolver/trace"
)

func TestASummaryDoesNotKeepItsTreeInMemory(t *testing.T) {
	tree := &trace.Tree{Best: &trace.Node{ID: 3}}
	best := weak.Make(tree.Best)
	summary := summarize(place{}, tree, false)
	runtime.GC()
	if best.Value() != nil || *summary.Best != 3 {
		t.Errorf("the summary of node %d holds %+v", *summary.Best, best.Value())
	}
}
