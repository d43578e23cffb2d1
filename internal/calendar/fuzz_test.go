package calendar

import (
	"fmt"
	"testing"
	"time"
)

// These change their clocks by an hour, by half of one, at midnight, and by a whole day.
func awkwardZone(t *testing.T, n uint8) *time.Location {
	names := []string{"America/New_York", "Australia/Lord_Howe", "America/Santiago", "Pacific/Apia", "Asia/Shanghai", "Africa/Casablanca"}
	zone, err := Zone(names[int(n)%len(names)])
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func FuzzFiringsGoForward(f *testing.F) {
	f.Add("*/20 2 * mar-nov 5-7/2", uint8(0), uint32(1804900000))
	f.Add("0 9 1，15 * *", uint8(3), uint32(1325000000))
	f.Add("@daily", uint8(2), uint32(0))
	f.Fuzz(func(t *testing.T, expression string, zone uint8, seconds uint32) {
		c, err := ParseCron(expression, awkwardZone(t, zone))
		if err != nil {
			return
		}
		last := time.Unix(int64(seconds), 0)
		for _, at := range c.Upcoming(last, 4) {
			if !at.After(last) || !c.Next(at.Add(-time.Second)).Equal(at) {
				t.Fatalf("%q after %v fires at %v, and from a second before that at %v", expression, last, at, c.Next(at.Add(-time.Second)))
			}
			last = at
		}
	})
}

func FuzzWeekdaysAreThoseOfACrontab(f *testing.F) {
	f.Add(uint8(5), uint8(7), uint8(1))
	f.Add(uint8(7), uint8(7), uint8(0))
	f.Fuzz(func(t *testing.T, from, to, step uint8) {
		from, to, step = min(from%8, to%8), max(from%8, to%8), step%7+1
		var got, want [7]bool
		for day := from; day <= to; day += step {
			want[day%7] = true
		}
		c, err := ParseCron(fmt.Sprintf("0 0 * * %d-%d/%d", from, to, step), time.UTC)
		if err != nil {
			t.Fatal(err)
		}
		for _, at := range c.Upcoming(time.Unix(0, 0), 7) {
			got[at.Weekday()] = true
		}
		if got != want {
			t.Errorf("%d-%d/%d fires on %v, want %v", from, to, step, got, want)
		}
	})
}

func FuzzAWallTimeIsTheFirstMomentThatShowsIt(f *testing.F) {
	f.Add(uint8(0), uint32(1825565400)) // the first 01:30 of a night that has two
	f.Add(uint8(0), uint32(1825569000))
	f.Fuzz(func(t *testing.T, n uint8, seconds uint32) {
		zone := awkwardZone(t, n)
		at := time.Unix(int64(seconds), 0).In(zone)
		got, ok := Parse(at.Format(time.DateTime), zone)
		if !ok || got.After(at) || got.Format(time.DateTime) != at.Format(time.DateTime) {
			t.Errorf("%v reads as %v", at, got)
		}
	})
}
