package calendar

import (
	"strings"
	"time"

	"golang.org/x/text/width"
)

// Parse reads a time with an offset, or one on the clocks of zone, and reports whether it could.
func Parse(text string, zone *time.Location) (time.Time, bool) {
	spelled := strings.Replace(strings.ToUpper(strings.TrimSpace(width.Fold.String(text))), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700"} {
		if at, err := time.Parse(layout, spelled); err == nil {
			return at.In(zone), true
		}
	}
	for _, layout := range []string{"2006-1-2T15:04", "2006-1-2T15:04:05"} {
		if wall, err := time.Parse(layout, strings.ReplaceAll(spelled, "/", "-")); err == nil {
			return Instant(wall, zone).In(zone), true
		}
	}
	return time.Time{}, false
}
