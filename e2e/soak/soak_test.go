//go:build linux && amd64

package soak

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var (
	days     = flag.Int("days", 1, "how many days to simulate; it takes 23 to judge growth")
	profiles = flag.String("profiles", "", "a folder for each day's heap and goroutine profiles")
)

func TestOrdinaryUseLevelsOff(t *testing.T) {
	program, err := shiftable()
	check(t, err)
	began := time.Now()
	w := newWorld(t, program)
	var samples []sample
	printRow("", func(g gauge) string { return g.name })
	for n := 1; n <= *days; n++ {
		w.liveDay(n)
		samples = append(samples, w.sample())
		samples[n-1].print(fmt.Sprint("day ", n))
		if *profiles != "" {
			w.saveProfiles(n)
		}
	}
	w.checkThatTimeActed()
	w.Stop()
	fmt.Printf("soak: %d days in %v, with %d notifications\n", *days, time.Since(began).Round(time.Second), w.notified(""))

	if *days >= filled+2*week {
		early, late := weeks(samples)
		early.print(fmt.Sprintf("%d to %d", filled+1, filled+week))
		late.print(fmt.Sprintf("%d to %d", *days-week+1, *days))
		if names := growing(early, late); len(names) > 0 {
			t.Errorf("these have not levelled off: %s", strings.Join(names, ", "))
		}
	}
}

// checkThatTimeActed makes sure that the server is level from tidying up, and not from having stopped.
func (w *world) checkThatTimeActed() {
	visits := *days * visitsPerDay
	// Firings and headlines that a jump brings together come as one, so half will do.
	for text, least := range map[string]int{"Errand": visits / 2, "Headline": visits / 2, "the disk is full": visits / 2, "digest": 2 * *days} {
		if got := w.notified(text); got < least {
			w.t.Errorf("%d notifications say %q, and not %d or more", got, text, least)
		}
	}
}

func (w *world) saveProfiles(day int) {
	check(w.t, os.MkdirAll(*profiles, 0o700))
	for _, name := range []string{"heap", "goroutine"} {
		_, profile := w.get("/debug/pprof/" + name)
		check(w.t, os.WriteFile(filepath.Join(*profiles, fmt.Sprintf("%s-%d", name, day)), []byte(profile), 0o600))
	}
}
