//go:build linux && amd64

package soak

import (
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	kb = 1 << 10
	mb = 1 << 20

	week = 7
	// filled is how many days the seven-day retentions, and the 200 finished jobs, take to fill.
	filled = 9
)

// gauge is something that must level off.
type gauge struct {
	name string
	// It is the sum of a metric or of a figure in the heap profile, or else the size of what a pattern matches in the home.
	metric, files string
	unit          float64
	// slack is how far the last week may be above the first full one.
	slack float64
}

var gauges = []gauge{
	{name: "heap KB", metric: "# HeapAlloc", unit: kb, slack: 2048},
	// Most of the heap is pebble's few large blocks, behind which a small leak would hide.
	// The slack is room for the indexes of two weeks' new chats, notes and memories.
	{name: "objects", metric: "# HeapObjects", unit: 1, slack: 2500},
	{name: "resident MB", metric: "process_resident_memory_bytes", unit: mb, slack: 8},
	{name: "goroutines", metric: "go_goroutines", unit: 1, slack: 4},
	{name: "open files", metric: "process_open_fds", unit: 1, slack: 4},
	{name: "actors", metric: "kalo_actors", unit: 1, slack: 4},
	{name: "state KB", files: "state", unit: kb, slack: 2048},
	// Most of state/ is four logs that are used in turn; the tables hold what is kept.
	{name: "tables KB", files: "state/*.sst", unit: kb, slack: 256},
	{name: "jobs KB", files: "agent/jobs", unit: kb, slack: 64},
	{name: "output KB", files: "output", unit: kb, slack: 256},
	{name: "logs KB", files: "logs", unit: kb, slack: 16},
}

// sample holds a value for each gauge, by name.
type sample map[string]float64

func (w *world) sample() sample {
	_, page := w.get("/metrics")    // first, as a profile takes memory to write
	w.get("/debug/pprof/heap?gc=1") // a sync.Pool lets go only at the second collection
	_, heap := w.get("/debug/pprof/heap?gc=1&debug=1")
	page += heap
	s := sample{}
	for _, g := range gauges {
		if g.files != "" {
			s[g.name] = sizeOf(w.InHome(g.files)) / g.unit
		} else {
			s[g.name] = sumOf(w.t, page, g.metric) / g.unit
		}
	}
	return s
}

func sumOf(t *testing.T, page, metric string) (sum float64) {
	for line := range strings.Lines(page) {
		if strings.HasPrefix(line, metric+" ") || strings.HasPrefix(line, metric+"{") {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndex(line, " "):]), 64)
			check(t, err)
			sum += value
		}
	}
	if sum == 0 {
		t.Fatalf("the server reports no %s", metric)
	}
	return sum
}

func sizeOf(pattern string) (bytes float64) {
	paths, _ := filepath.Glob(pattern) // the patterns are valid
	for _, path := range paths {
		_ = filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
			if err == nil && !info.IsDir() { // a file may have just gone
				bytes += float64(info.Size())
			}
			return nil
		})
	}
	return bytes
}

func printRow(label string, cell func(gauge) string) {
	fmt.Printf("%-10s", label)
	for _, g := range gauges {
		fmt.Printf("%12s", cell(g))
	}
	fmt.Println()
}

func (s sample) print(label string) {
	printRow(label, func(g gauge) string { return fmt.Sprintf("%.0f", s[g.name]) })
}

// floors is the least value of each gauge. Work in progress only adds to a day's, and a leak raises them all.
func floors(days []sample) sample {
	least := maps.Clone(days[0])
	for _, s := range days {
		for name, value := range s {
			least[name] = min(least[name], value)
		}
	}
	return least
}

// weeks returns the floors of the first week after the retentions have filled, and the last.
func weeks(days []sample) (early, late sample) {
	return floors(days[filled : filled+week]), floors(days[len(days)-week:])
}

// growing names the gauges that have not levelled off.
func growing(early, late sample) (names []string) {
	for _, g := range gauges {
		if late[g.name] > early[g.name]+g.slack {
			names = append(names, g.name)
		}
	}
	return names
}

func TestOnlyLastingGrowthFailsTheSoak(t *testing.T) {
	tests := []struct {
		name  string
		value func(day int, slack float64) float64
		grows bool
	}{
		{"what fills for a week is level", func(day int, slack float64) float64 { return float64(min(day, week)) * slack }, false},
		{"a spike on the last day is level", func(day int, slack float64) float64 { return float64(day/29) * 100 * slack }, false},
		{"a tenth of the slack each day is a leak", func(day int, slack float64) float64 { return float64(day) * slack / 10 }, true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			for _, g := range gauges {
				var days []sample
				for day := range 30 {
					days = append(days, sample{g.name: tt.value(day, g.slack)})
				}
				if got := growing(weeks(days)); slices.Contains(got, g.name) != tt.grows {
					t.Errorf("with such a series of %s, these grow: %q", g.name, got)
				}
			}
		})
	}
}
