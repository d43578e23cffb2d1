package reminder

import (
	"testing"
	"time"

	"kalo/internal/when"
)

// Otherwise its actor would rewrite the file for ever.
func FuzzAFileThatKaloMendedNeedsNoMoreMending(f *testing.F) {
	f.Add("2027-03-14 02:30", "daily", "", "", 0, uint32(1804900000))
	f.Add("", "Weekly", "9：30", "fri", 0, uint32(0))
	f.Add("2027/1/30 09:00", "monthly", "", "", 31, uint32(1800000000))
	f.Fuzz(func(t *testing.T, at, repeat, clock, weekday string, day int, seconds uint32) {
		now := time.Unix(int64(seconds), 0)
		r := reminder{stored: stored{Text: "a", At: at, Repeat: repeat, Time: clock, Weekdays: []string{weekday}, Day: day}}
		if r.understand("America/New_York", now) != nil || r.rule.Repeat == when.None {
			return
		}
		mended := reminder{stored: r.stored}
		mended.At, mended.Time = r.due.Format(time.RFC3339), r.rule.Time.String()
		if err := mended.understand("America/New_York", now); err != nil || r.stale && (mended.stale || !mended.due.Equal(r.due)) {
			t.Errorf("%+v becomes %+v, %v", r, mended, err)
		}
	})
}
