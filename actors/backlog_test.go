package actors

import (
	"fmt"
	"testing"

	"kalo/persistence"
)

func TestReadingOneFilesPendingLinesCostsNothingForThoseOfOthers(t *testing.T) {
	inWorld(t, nil, func(t *testing.T, w *world) {
		// Nothing nudges the appender, so these stay pending.
		w.must(w.store.Commit(func(tx *persistence.Tx) error {
			for n := range 1000 {
				tx.AddLine(fmt.Sprint("log", n), fmt.Append(nil, "line ", n))
			}
			return nil
		}))
		if got := w.Unwritten("log7"); len(got) != 1 || string(got[0]) != "line 7" {
			t.Errorf("got %q", got)
		}
		if allocations := testing.AllocsPerRun(10, func() { w.Unwritten("log7") }); allocations > 100 {
			t.Errorf("a look makes %v allocations", allocations)
		}
	})
}
