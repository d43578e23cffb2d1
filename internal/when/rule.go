package when

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"kalo/internal/calendar"
)

// Repeat is how often a time comes round.
type Repeat string

// The ways to repeat. Weekdays are Monday to Friday, holidays or not.
const (
	None     Repeat = "none"
	Daily    Repeat = "daily"
	Weekdays Repeat = "weekdays"
	Weekly   Repeat = "weekly"
	Monthly  Repeat = "monthly"
)

// Clock is a time of day, in minutes. From 24:00 on it is in the night after the day.
type Clock int

const fullDay Clock = 24 * 60

func (c Clock) String() string { return fmt.Sprintf("%02d:%02d", c/60, c%60) }

// ParseClock reads a time such as "07:30".
func ParseClock(text string) (Clock, error) {
	var hour, minute uint8
	if _, err := fmt.Sscanf(text+"\n", "%d:%d\n", &hour, &minute); err != nil || hour > 28 || minute > 59 {
		return 0, errors.New(`write it on the 24-hour clock, such as "07:30"`)
	}
	return Clock(hour)*60 + Clock(minute), nil
}

func (c Clock) duration() time.Duration { return time.Duration(c) * time.Minute }

func (c Clock) on(day time.Time, zone *time.Location) time.Time {
	return calendar.Instant(day.Add(c.duration()), zone).In(zone)
}

// Rule says when a time comes round.
type Rule struct {
	Repeat   Repeat
	Time     Clock
	Weekdays []time.Weekday // of a weekly rule
	Day      int            // of a monthly one; a shorter month has it on its last day
}

func weekly(days []time.Weekday, clock Clock) Rule {
	days = slices.Compact(slices.SortedFunc(slices.Values(days), func(a, b time.Weekday) int { return sinceMonday(a) - sinceMonday(b) }))
	switch {
	case len(days) == 7:
		return Rule{Repeat: Daily, Time: clock}
	case len(days) == 5 && days[4] == time.Friday:
		return Rule{Repeat: Weekdays, Time: clock}
	}
	return Rule{Repeat: Weekly, Time: clock, Weekdays: days}
}

// Next returns the first time after t, on the clocks of t's zone. It is zero for a rule that does not repeat.
func (r Rule) Next(t time.Time) time.Time {
	for i := -1; i <= 32; i++ {
		if day := midnight(t).AddDate(0, 0, i); r.fallsOn(day) {
			if at := r.Time.on(day, t.Location()); at.After(t) {
				return at
			}
		}
	}
	return time.Time{}
}

func (r Rule) fallsOn(day time.Time) bool {
	switch r.Repeat {
	case Weekdays:
		return sinceMonday(day.Weekday()) < 5
	case Weekly:
		return slices.Contains(r.Weekdays, day.Weekday())
	case Monthly:
		return day.Day() == min(r.Day, daysIn(day))
	}
	return r.Repeat == Daily
}

// midnight returns the start of t's day, written in UTC.
func midnight(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}

func daysIn(month time.Time) int {
	return time.Date(month.Year(), month.Month()+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// Describe states a time and how it repeats, in Chinese or English.
func Describe(at time.Time, rule Rule, chinese bool) string {
	say := func(english, han string) string { return (&question{english, han}).in(chinese) }
	name := func(d time.Weekday) string { return say(d.String(), "周"+string([]rune("日一二三四五六")[d])) }
	clock := at.Format("15:04")
	if at.Second() != 0 {
		clock = at.Format(time.TimeOnly)
	}
	first := say(at.Format("Monday 2 January 2006, "), at.Format("2006年1月2日")+name(at.Weekday())+" ") + clock
	var days string
	switch rule.Repeat {
	case Daily:
		days = say("every day", "每天")
	case Weekdays:
		days = say("Monday to Friday", "每周一至周五")
	case Weekly:
		var names []string
		for _, d := range rule.Weekdays {
			names = append(names, name(d))
		}
		days = say("every ", "每") + strings.Join(names, say(", ", "、"))
	case Monthly:
		days = fmt.Sprintf(say("day %d of each month", "每月%d日"), rule.Day)
		if rule.Day > 28 {
			days += say(" (or its last day)", "（没有这天则在月末）")
		}
	default:
		return first
	}
	return fmt.Sprintf(say("%s at %s, next on %s", "%s %s，下次是 %s"), days, rule.Time, first)
}
