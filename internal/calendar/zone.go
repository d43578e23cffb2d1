// Package calendar turns what a wall clock shows into instants, and says when
// a cron expression fires.
//
// One rule covers daylight saving: a time that the clocks skip happens as the
// gap ends, and a time that they repeat happens the first time round.
package calendar

import (
	"cmp"
	"os"
	"strings"
	"time"
	_ "time/tzdata" // servers and Windows often have no zone files

	"kalo/internal/fault"
)

// Zone returns the zone with an IANA name, or the system's if name is empty.
func Zone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(cmp.Or(name, SystemZone()))
	if err != nil {
		return nil, fault.Invalid.Errorf("%q is not a time zone; use an IANA name such as Asia/Shanghai", name)
	}
	return zone, nil
}

// SystemZone returns the IANA name of the system's zone. Where the system
// gives none, as on Windows, it returns "Local", which Zone accepts.
func SystemZone() string {
	name, set := os.LookupEnv("TZ")
	if !set {
		name, _ = os.Readlink("/etc/localtime")
	} else if name == "" {
		return "UTC"
	}
	if _, rest, isPath := strings.Cut(name, "zoneinfo/"); isPath {
		name = rest
	}
	name = strings.TrimPrefix(name, ":")
	if _, err := time.LoadLocation(name); err != nil || name == "" {
		return "Local"
	}
	return name
}

// Wall returns what the clocks in zone show at t, written as a time in UTC,
// where every day has 24 hours and date arithmetic is safe.
func Wall(t time.Time, zone *time.Location) time.Time {
	_, offset := t.In(zone).Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// Instant returns the first moment at which the clocks in zone show wall, a
// time written in UTC, or the end of the gap if they skip it. In both of these
// cases time.Date makes no promise.
func Instant(wall time.Time, zone *time.Location) time.Time {
	byOffsetAt := func(near time.Time) time.Time {
		_, offset := near.In(zone).Zone()
		return wall.Add(-time.Duration(offset) * time.Second).In(zone)
	}
	byOld, byNew := byOffsetAt(wall.AddDate(0, 0, -1)), byOffsetAt(wall.AddDate(0, 0, 1))
	for _, t := range []time.Time{byOld, byNew} {
		if Wall(t, zone).Equal(wall) {
			return t
		}
	}
	gapEnd, _ := byOld.ZoneBounds()
	return gapEnd
}
