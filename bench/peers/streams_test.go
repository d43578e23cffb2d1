//go:build peers && linux

package peers

import (
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// measureStreams runs BenchmarkStreams, which is for Kalo alone, and fails if an answer is lost.
func (c *comparison) measureStreams(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), "go", "test", "-run", "^$", "-bench", "^BenchmarkStreams$", "-benchtime", "1x", "kalo/bench").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	words := strings.Fields(string(output))
	for unit, r := range map[string]*row{"cpu-1000:100": crowdCPURow, "memory-1000:100": crowdMemoryRow} {
		i := slices.Index(words, unit)
		if i < 1 {
			t.Fatalf("the benchmark reported no %s:\n%s", unit, output)
		}
		value, err := strconv.ParseFloat(words[i-1], 64)
		must(t, err)
		c.add(r, kalo{}, value)
	}
}
