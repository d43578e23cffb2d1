package when

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"kalo/internal/calendar"
	"kalo/internal/fault"
)

func moment(t testing.TB, wall, zoneName string) time.Time {
	t.Helper()
	zone, err := calendar.Zone(zoneName)
	if err != nil {
		t.Fatal(err)
	}
	at, err := time.ParseInLocation("2006-01-02 15:04", wall, zone)
	if err != nil {
		t.Fatal(err)
	}
	return at
}

// labelled returns the rows of the test data: phrase, at, repeat and text.
func labelled(t testing.TB) (rows [][]string) {
	for _, file := range []string{"testdata/samples.tsv", "testdata/phrases.tsv"} {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range strings.Split(strings.TrimRight(string(data), "\n"), "\n")[2:] {
			rows = append(rows, strings.Split(line, "\t"))
		}
	}
	return rows
}

func TestPhrases(t *testing.T) {
	now := moment(t, "2027-03-10 14:00", "Asia/Shanghai")
	for _, row := range labelled(t) {
		plan, err := Parse(row[0], now)
		got := strings.Join([]string{plan.At.Format(time.RFC3339), string(plan.Rule.Repeat), plan.Text}, " | ")
		if row[1] == "error" {
			if !errors.Is(err, fault.Invalid) || IsChinese(err.Error()) != IsChinese(row[0]) || !strings.ContainsAny(err.Error(), "?？") {
				t.Errorf("%q = %s, %v; want a question in its language", row[0], got, err)
			}
		} else if want := strings.Join(row[1:], " | "); err != nil || got != want {
			t.Errorf("%q = %s, %v; want %s", row[0], got, err, want)
		}
	}
}

func TestRepeats(t *testing.T) {
	tests := []struct{ name, now, phrase, want string }{
		{"a daily time holds across daylight saving", "2027-03-12 12:00", "every day at 8am", "03-13 08:00 EST, 03-14 08:00 EDT, 03-15 08:00 EDT"},
		{"a skipped time comes as the gap ends, that day only", "2027-03-12 12:00", "daily 02:30", "03-13 02:30 EST, 03-14 03:00 EDT, 03-15 02:30 EDT"},
		{"a repeated time comes once", "2027-11-05 12:00", "daily 01:30", "11-06 01:30 EDT, 11-07 01:30 EDT, 11-08 01:30 EST"},
		{"the 31st is the last day of a shorter month", "2027-01-01 12:00", "每月31号 09:00", "01-31 09:00 EST, 02-28 09:00 EST, 03-31 09:00 EDT"},
		{"weekdays pass over the weekend", "2027-01-07 12:00", "weekdays 18:00", "01-07 18:00 EST, 01-08 18:00 EST, 01-11 18:00 EST"},
		{"Friday's midnight ends Friday", "2027-01-07 12:00", "每周五晚上12点", "01-09 00:00 EST, 01-16 00:00 EST, 01-23 00:00 EST"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			plan, err := Parse(tt.phrase, moment(t, tt.now, "America/New_York"))
			var got []string
			for at := plan.At; len(got) < 3; at = plan.Rule.Next(at) {
				got = append(got, at.Format("01-02 15:04 MST"))
			}
			if err != nil || strings.Join(got, ", ") != tt.want {
				t.Errorf("got %v, %v; want %s", got, err, tt.want)
			}
		})
	}
}

func TestATimeThatTheClocksSkipIsQuestioned(t *testing.T) {
	_, err := Parse("tomorrow at 2:30am", moment(t, "2027-03-13 12:00", "America/New_York"))
	if err == nil || err.Error() != skipped.english {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, row := range labelled(f) {
		f.Add(row[0], uint32(0))
	}
	start := moment(f, "2027-03-10 14:00", "America/New_York")
	f.Fuzz(func(t *testing.T, phrase string, seconds uint32) {
		now := start.Add(time.Duration(seconds) * time.Second)
		plan, err := Parse(phrase, now)
		if err != nil {
			return
		}
		if !plan.At.After(now) || plan.Rule.Repeat != None && !plan.Rule.Next(plan.At).After(plan.At) {
			t.Errorf("%q at %v = %+v, which is not ahead", phrase, now, plan)
		}
		for word := range strings.FieldsSeq(plan.Text) {
			if !strings.Contains(string([]rune(phrase)), word) {
				t.Errorf("%q has the text %q, which was not typed", phrase, plan.Text)
			}
		}
	})
}
