//go:build linux && amd64 && soak

package soak

import (
	"slices"
	"testing"
	"time"
)

func TestAPlantedLeakIsCaught(t *testing.T) {
	program, err := build("leaky", "leak.go")
	check(t, err)
	w := newWorld(t, program)
	var samples []sample
	for range filled + 2*week {
		for range 3 {
			w.pass(8 * time.Hour)
		}
		samples = append(samples, w.sample())
	}
	found := growing(weeks(samples))
	for _, name := range []string{"heap KB", "objects", "goroutines", "open files"} {
		if !slices.Contains(found, name) {
			t.Errorf("it found growth in %q, and not in %s", found, name)
		}
	}
}
