package calendar

import (
	"strings"
	"testing"
	"time"
)

func TestFirings(t *testing.T) {
	tests := []struct{ name, cron, zone, after, want string }{
		{"the zone is the schedule's, not the server's", "0 8 * * *", "Asia/Shanghai", "2027-01-01T12:00:00Z", "01-02 08:00+08"},
		{"a skipped time fires as the gap ends", "30 2 * * *", "America/New_York", "2027-03-13T12:00:00Z", "03-14 03:00-04, 03-15 02:30-04"},
		{"so it does east of Greenwich", "30 2 * * *", "Europe/Berlin", "2027-03-27T12:00:00Z", "03-28 03:00+02, 03-29 02:30+02"},
		{"several skipped times fire once", "*/20 2,3 * * *", "America/New_York", "2027-03-13T12:00:00Z", "03-14 03:00-04, 03-14 03:20-04"},
		{"a repeated time fires once", "30 1 * * *", "America/New_York", "2027-11-06T12:00:00Z", "11-07 01:30-04, 11-08 01:30-05"},
		{"a restart in the repeated hour does not fire it again", "30 1 * * *", "America/New_York", "2027-11-07T01:10:00-05:00", "11-08 01:30-05"},
		{"a skipped midnight keeps its day", "0 0 * * *", "America/Santiago", "2027-09-04T12:00:00Z", "09-05 01:00-03, 09-06 00:00-03"},
		{"a half-hour change loses no morning", "0 9 * * *", "Australia/Lord_Howe", "2027-10-02T00:00:00Z", "10-03 09:00+11"},
		{"a skipped day does not hang", "0 9 * * *", "Pacific/Apia", "2011-12-29T20:00:00Z", "12-31 00:00+14, 12-31 09:00+14"},
		{"7 is Sunday", "0 9 * * 7", "UTC", "2027-01-01T00:00:00Z", "01-03 09:00+00, 01-10 09:00+00"},
		{"a range may end on Sunday", "0 9 * * SAT-Sun", "UTC", "2027-01-01T00:00:00Z", "01-02 09:00+00, 01-03 09:00+00, 01-09 09:00+00"},
		{"a step may pass over Sunday", "0 9 * * 4-7/2", "UTC", "2027-01-01T00:00:00Z", "01-02 09:00+00, 01-07 09:00+00"},
		{"either day field may match", "0 9 13 * 5", "UTC", "2027-01-09T00:00:00Z", "01-13 09:00+00, 01-15 09:00+00"},
		{"a leap day is worth the wait", "0 0 29 2 *", "UTC", "2029-01-01T00:00:00Z", "02-29 00:00+00"},
		{"words and stray spaces are read", " @Daily\t", "UTC", "2027-01-01T00:00:00Z", "01-02 00:00+00"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			zone, err := Zone(tt.zone)
			if err != nil {
				t.Fatal(err)
			}
			c, err := ParseCron(tt.cron, zone)
			if err != nil {
				t.Fatal(err)
			}
			after, _ := time.Parse(time.RFC3339, tt.after)
			var got []string
			for _, at := range c.Upcoming(after, strings.Count(tt.want, ",")+1) {
				got = append(got, at.Format("01-02 15:04-07"))
			}
			if got := strings.Join(got, ", "); got != tt.want {
				t.Errorf("%q fires at %s, want %s", tt.cron, got, tt.want)
			}
		})
	}
}

func TestNonsenseIsRefused(t *testing.T) {
	for expression, want := range map[string]string{
		"":                    "five fields",
		"0 0 8 * * *":         "has 6",
		"@every 0s":           "five fields",
		"@reboot":             "@reboot",
		"CRON_TZ=UTC":         "five fields",
		"TZ=UTC 8 * * *":      "the minute",
		", * * * *":           "the minute",
		"*-5 * * * *":         "the minute",
		"*/90 * * * *":        "step by 90",
		"0 24 * * *":          "24",
		"0 0 * * 8":           "8",
		"0 0 30 2 *":          "never fires",
		"0 0 * * 1-7/0":       "step",
		"0 0 * * someday-sun": "the weekday",
	} {
		if _, err := ParseCron(expression, time.UTC); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseCron(%q) = %v, want an error with %q", expression, err, want)
		}
	}
}

func TestSystemZoneHasAName(t *testing.T) {
	for tz, want := range map[string]string{
		"Asia/Shanghai":                     "Asia/Shanghai",
		":/usr/share/zoneinfo/Europe/Paris": "Europe/Paris",
		"":                                  "UTC",
		"Nowhere/Land":                      "Local",
	} {
		t.Setenv("TZ", tz)
		if got := SystemZone(); got != want {
			t.Errorf("with TZ=%s the zone is %s, want %s", tz, got, want)
		}
	}
}
