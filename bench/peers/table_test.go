//go:build peers && linux

package peers

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// A row is a figure, with Kalo's target for it, if it has one.
type row struct {
	title    string
	decimals int
	// Kalo's figure is at most limit: times that of the rival, if there is one.
	limit float64
	rival peer
	// Or else Kalo's figure is all of this.
	all float64
}

var (
	startRow       = &row{title: "Start to first model request, ms", limit: 1.0 / 40, rival: pi{}}
	stepRow        = &row{title: "CPU for a tool step, ms", decimals: 2, limit: 1.0 / 4, rival: pi{}}
	memoryRow      = &row{title: "Idle resident memory, MiB", decimals: 1, limit: 1.0 / 5, rival: pi{}}
	bytesRow       = &row{title: "First request, bytes", limit: 1.0 / 5, rival: openClaw{}}
	extendRow      = &row{title: "Requests that extend the previous, %", all: 100}
	keptRow        = &row{title: "Bytes of the previous that they keep, %", decimals: 1}
	runningRow     = &row{title: "kill -9: running messages answered, of 1", all: 1}
	queuedRow      = &row{title: "kill -9: queued messages answered, of 1", all: 1}
	recoveryRow    = &row{title: "kill -9: restart to first answer, ms", limit: 1.0 / 50, rival: openClaw{}}
	crowdCPURow    = &row{title: "1,000 streams, none lost: CPU each, to 100", decimals: 2, limit: 1.5}
	crowdMemoryRow = &row{title: "1,000 streams, none lost: memory each, to 100", decimals: 2, limit: 1.5}

	rows = []*row{startRow, stepRow, memoryRow, bytesRow, extendRow, keptRow, runningRow, queuedRow, recoveryRow, crowdCPURow, crowdMemoryRow}
)

// table holds each peer's samples for each row.
type table map[*row]map[peer][]float64

func (t table) add(r *row, p peer, sample float64) {
	fmt.Printf("%s: %s: %.*f\n", p.name(), r.title, r.decimals, sample)
	if t[r] == nil {
		t[r] = map[peer][]float64{}
	}
	t[r][p] = append(t[r][p], sample)
}

func (t table) median(r *row, p peer) (value float64, ok bool) {
	sorted := slices.Sorted(slices.Values(t[r][p]))
	if len(sorted) == 0 {
		return 0, false
	}
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2, true
}

// judge returns the cells for the target, Kalo's ratio to it, and the verdict.
func (t table) judge(r *row) []string {
	own, measured := t.median(r, kalo{})
	target, bound := fmt.Sprint("at most ", r.limit), r.limit
	switch {
	case r.rival != nil:
		theirs, ok := t.median(r, r.rival)
		target, bound, measured = fmt.Sprintf("1/%.0f of %s", 1/r.limit, r.rival.name()), r.limit*theirs, measured && ok
	case r.all > 0:
		target, bound = "all", r.all
	case r.limit == 0:
		return nil
	}
	if !measured {
		return []string{target, "-", "not judged"}
	}
	verdict := "met"
	if own > bound || own < r.all {
		verdict = "missed"
	}
	return []string{target, fmt.Sprintf("%.2f", own/bound), verdict}
}

func (t table) print(out io.Writer) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprint(w, "\nMedians")
	for _, p := range peers {
		fmt.Fprint(w, "\t", p.name())
	}
	fmt.Fprintln(w, "\tTarget\tKalo to target\t")
	for _, r := range rows {
		if t[r] == nil {
			continue
		}
		cells := []string{r.title}
		for _, p := range peers {
			cell := "-"
			if value, ok := t.median(r, p); ok {
				cell = fmt.Sprintf("%.*f", r.decimals, value)
			}
			cells = append(cells, cell)
		}
		judgement := make([]string, 3)
		copy(judgement, t.judge(r))
		fmt.Fprintln(w, strings.Join(append(cells, judgement...), "\t"))
	}
	_ = w.Flush() // a failure to print has nowhere to be reported
}

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }
