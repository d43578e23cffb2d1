package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"kalo/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// report prints figures by name, in place of the usual time for each iteration.
func report(b *testing.B, figures map[string]float64) {
	b.ReportMetric(0, "ns/op")
	for name, value := range figures {
		b.ReportMetric(value, name)
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func millis(d time.Duration) float64 { return d.Seconds() * 1000 }

// cpuTime adds up the time that a process's threads have run, which the
// scheduler counts in nanoseconds.
func cpuTime(pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, file := range threads {
		if text, err := os.ReadFile(file); err == nil {
			nanos, _ := strconv.Atoi(strings.Fields(string(text))[0])
			total += time.Duration(nanos)
		}
	}
	return total
}

// megabytes reads one line of a process's status, such as VmRSS.
func megabytes(b *testing.B, pid int, name string) float64 {
	_, rest, _ := strings.Cut(harness.ReadFile(b, fmt.Sprintf("/proc/%d/status", pid)), name+":")
	kilobytes, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	if err != nil {
		b.Fatal(err)
	}
	return kilobytes / 1024
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
