package source

import (
	"strconv"
	"strings"
	"sync"
	"time"
)

// Shanghai returns the zone of the A-share market, which has no daylight saving.
var Shanghai = sync.OnceValue(func() *time.Location { return time.FixedZone("Asia/Shanghai", 8*60*60) })

// Day returns the date in Shanghai at t.
func Day(t time.Time) string { return t.In(Shanghai()).Format(time.DateOnly) }

// MarketDay returns a time on the date whose session t belongs to: until nine in Shanghai, that is the day before.
func MarketDay(t time.Time) time.Time { return t.In(Shanghai()).Add(-9 * time.Hour) }

// Stamp writes an as-of time in its own zone, or only the date if it has no time of day.
func Stamp(t time.Time) string {
	if hour, minute, second := t.Clock(); hour+minute+second == 0 {
		return t.Format(time.DateOnly)
	}
	return t.Format(time.RFC3339)
}

// parseTime reads a date or a time however it is punctuated, or seconds or milliseconds since 1970.
func parseTime(text string, zone *time.Location) time.Time {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t
	}
	digits := strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
	const layout = "20060102150405"
	number, err := strconv.ParseInt(text, 10, 64)
	switch n := len(digits); {
	case n == 10 && err == nil:
		return time.Unix(number, 0).In(zone)
	case n == 13 && err == nil, n == 12 && err == nil && text[0] == '9':
		return time.UnixMilli(number).In(zone)
	case n == 8 || n == 12 || n == 14:
		t, _ := time.ParseInLocation(layout[:n], digits, zone) // zero if it is no date
		return t
	}
	return time.Time{}
}
