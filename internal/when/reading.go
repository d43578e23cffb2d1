package when

import (
	"cmp"
	"slices"
	"time"

	"kalo/internal/calendar"
)

// part is a part of the day.
type part int

const (
	anyPart part = iota
	smallHours
	morning
	midday
	afternoon
	night
)

// reading is what some pieces say. A nil or zero field was not said.
type reading struct {
	delay            time.Duration
	inDays, inMonths *int // from today
	inWeeks          *int // from this week, which starts on Monday
	year, month, day int
	weekdays         []time.Weekday
	repeat           Repeat
	part             part
	hour             *int
	minute           int
	offset           *time.Location
	doubt            *question

	counted   bool // "in 3 days" keeps the time of day, where "tomorrow" does not
	bare      bool // the hour may be of either half of the day
	exact     bool // the hour came with am or pm
	weak      bool // a length of time with no "in", which may be part of the text
	swappable bool // a date such as 3/4, which English reads either way round
	weekend   bool // either of the weekdays will do
}

func (r reading) timed() bool { return r.hour != nil || r.delay != 0 || r.counted }

func (r reading) dated() bool {
	return r.inDays != nil || r.inWeeks != nil || r.inMonths != nil || r.day != 0 || r.weekdays != nil || r.repeat != ""
}

// with joins two readings, unless they say the same sort of thing twice.
func (r reading) with(o reading) (reading, bool) {
	clash := func(a, b reading) bool {
		return a.delay != 0 && (b.timed() || b.dated() || b.part != anyPart) ||
			a.hour != nil && b.hour != nil ||
			a.weekdays != nil && b.weekdays != nil ||
			a.day != 0 && (b.day != 0 || b.inDays != nil || b.inWeeks != nil) ||
			a.inDays != nil && (b.inDays != nil || b.inWeeks != nil || b.inMonths != nil) ||
			a.repeat != "" && (b.inDays != nil || b.inWeeks != nil || b.repeat != "" && b.repeat != a.repeat) ||
			a.part != anyPart && b.part != anyPart && a.part != b.part && min(a.part, b.part) != smallHours ||
			a.weak && b.dated()
	}
	if clash(r, o) || clash(o, r) {
		return r, false
	}
	r.delay, r.minute = r.delay+o.delay, r.minute+o.minute
	r.inDays, r.inWeeks, r.inMonths = cmp.Or(r.inDays, o.inDays), cmp.Or(r.inWeeks, o.inWeeks), cmp.Or(r.inMonths, o.inMonths)
	r.year, r.month, r.day = cmp.Or(r.year, o.year), cmp.Or(r.month, o.month), cmp.Or(r.day, o.day)
	r.weekdays = slices.Concat(r.weekdays, o.weekdays)
	r.repeat, r.part, r.hour = cmp.Or(r.repeat, o.repeat), cmp.Or(r.part, o.part), cmp.Or(r.hour, o.hour)
	r.offset, r.doubt = cmp.Or(r.offset, o.offset), cmp.Or(r.doubt, o.doubt)
	r.counted, r.bare, r.exact = r.counted || o.counted, r.bare || o.bare, r.exact || o.exact
	r.weak, r.weekend = r.weak || o.weak, r.weekend || o.weekend
	return r, true
}

// dateOnlyHour is when a full date with no time of day is reminded of.
const dateOnlyHour = 9

func (r reading) resolve(now time.Time) (Plan, *question) {
	once := Rule{Repeat: None}
	switch {
	case r.doubt != nil:
		return Plan{}, r.doubt
	case r.delay != 0:
		return Plan{At: r.shift(now).Add(r.delay).Truncate(time.Second), Rule: once}, nil
	case r.hour == nil && r.part == anyPart && r.counted:
		return Plan{At: r.shift(now).Truncate(time.Second), Rule: once}, nil
	case r.hour == nil && r.part == anyPart && r.year != 0:
		r.hour = new(dateOnlyHour)
	case r.hour == nil && r.part == midday:
		r.hour = new(12)
	case r.hour == nil && (r.dated() || r.part != anyPart):
		return Plan{}, &askClock
	case r.hour == nil:
		return Plan{}, &askWhen
	}
	clock, q := r.clock(now)
	if q != nil {
		return Plan{}, q
	}
	if r.repeat != "" {
		return r.repeating(clock, now)
	}
	at, q := r.first(clock, now.In(cmp.Or(r.offset, now.Location())))
	return Plan{At: at.In(now.Location()), Rule: once}, q
}

// shift moves now by whole months and days, keeping the time on the clock.
func (r reading) shift(now time.Time) time.Time {
	if r.inDays == nil {
		return now
	}
	wall := calendar.Wall(now, now.Location())
	if r.inMonths != nil {
		first := wall.AddDate(0, 0, 1-wall.Day()).AddDate(0, *r.inMonths, 0)
		wall = first.AddDate(0, 0, min(wall.Day(), daysIn(first))-1)
	}
	return calendar.Instant(wall.AddDate(0, 0, *r.inDays), now.Location()).In(now.Location())
}

// clock returns the time of day. The hours after midnight belong to the evening before, as 24 and up.
func (r reading) clock(now time.Time) (Clock, *question) {
	h := *r.hour
	if h < 0 || h > 24 || r.minute > 59 || r.minute < -59 || h == 24 && r.minute > 0 {
		return 0, &noSuchClock
	}
	switch {
	case r.part == night && (h <= 4 || h == 12 && !r.exact):
		h = h%12 + 24
	case r.exact:
	case r.part == smallHours && h == 12:
		h = 0
	case (r.part == smallHours || r.part == morning) && h > 12, r.part == afternoon && h == 0, r.part == midday && h > 2 && h < 10:
		return 0, &noSuchClock
	case r.part >= afternoon && h < 12, r.part == midday && h <= 2:
		h += 12
	case r.part == anyPart && r.bare && h >= 1 && h <= 11:
		return r.eitherHalf(Clock(h*60+r.minute), now)
	}
	if clock := Clock(h*60 + r.minute); clock >= 0 {
		return clock, nil
	}
	return 0, &noSuchClock
}

// eitherHalf settles an hour such as "3点" or "at 8". From 7 to 11 it is the
// morning's; below that it is the afternoon's only if the morning's has gone today.
func (r reading) eitherHalf(early Clock, now time.Time) (Clock, *question) {
	late, current := early+12*60, Clock(now.Hour()*60+now.Minute())
	today := r.inDays != nil && *r.inDays == 0 && r.inMonths == nil
	between := early <= current && current < late
	waking := *r.hour >= 7
	switch {
	case between && (today || !r.dated() && !waking), today && current >= late:
		return late, nil
	case waking && (r.dated() || !between):
		return early, nil
	}
	return 0, &askHalf
}

func (r reading) repeating(clock Clock, now time.Time) (Plan, *question) {
	rule := Rule{Repeat: r.repeat, Time: clock}
	switch {
	case r.month != 0 || r.inMonths != nil || r.offset != nil, r.day != 0 && r.repeat != Monthly,
		r.weekdays != nil && r.repeat != Weekly:
		return Plan{}, &oddRepeat
	case r.repeat == Weekly && r.weekdays == nil, r.repeat == Monthly && r.day == 0:
		return Plan{}, &askDay
	case r.day > 31 || r.day < lastDay:
		return Plan{}, &noSuchDate
	case r.repeat == Monthly:
		rule.Day = r.day
		if r.day == lastDay {
			rule.Day = 31
		}
	case r.repeat == Weekly:
		rule = weekly(r.weekdays, clock)
	}
	return Plan{At: rule.Next(now), Rule: rule}, nil
}

// first finds the time of a reminder that does not repeat.
func (r reading) first(clock Clock, now time.Time) (time.Time, *question) {
	day, fixed, q := r.date(clock, now)
	if q != nil {
		return time.Time{}, q
	}
	if fixed && r.weekdays != nil && !slices.Contains(r.weekdays, day.Weekday()) {
		return time.Time{}, &wrongDay
	}
	at := clock.on(day, now.Location())
	switch {
	case !at.After(now):
		return at, askPast(now)
	case !calendar.Wall(at, now.Location()).Equal(day.Add(clock.duration())):
		return at, &skipped
	}
	return at, nil
}

// date returns the day meant, and whether it was named by more than its weekday.
func (r reading) date(clock Clock, now time.Time) (day time.Time, fixed bool, q *question) {
	today := midnight(now)
	switch {
	case len(r.weekdays) > 1 && !r.weekend:
		return day, false, &askOne
	case r.inDays != nil:
		if !r.counted && clock >= fullDay && now.Hour() < 5 && *r.inDays == 0 {
			return day, false, &askDay // "tonight", said in the night
		}
		return midnight(r.shift(now)), true, nil
	case r.inWeeks != nil && r.weekdays == nil, r.inMonths != nil && r.day == 0:
		return day, false, &askDay
	case r.inWeeks != nil:
		monday := today.AddDate(0, 0, 7**r.inWeeks-sinceMonday(today.Weekday()))
		for _, weekday := range r.weekdays {
			if day = monday.AddDate(0, 0, sinceMonday(weekday)); clock.on(day, now.Location()).After(now) {
				break
			}
		}
		return day, false, nil
	case r.day != 0:
		day, q = r.dayOfMonth(today)
		return day, true, q
	}
	for day = today.AddDate(0, 0, -1); ; day = day.AddDate(0, 0, 1) {
		if clock.on(day, now.Location()).After(now) && (r.weekdays == nil || slices.Contains(r.weekdays, day.Weekday())) {
			return day, false, nil
		}
	}
}

// dayOfMonth returns the date or, if the year or month was left out, its next coming from today on.
func (r reading) dayOfMonth(today time.Time) (time.Time, *question) {
	const leapCycle = 8 * 12 // the most months from one 29 February to the next
	month, tries := today.AddDate(0, 0, 1-today.Day()), leapCycle
	switch {
	case r.month < 0 || r.month > 12:
		return today, &noSuchDate
	case r.year != 0:
		month, tries = time.Date(r.year, time.Month(r.month), 1, 0, 0, 0, 0, time.UTC), 0
	case r.inMonths != nil && r.month != 0: // "明年3月5日"
		month, tries = time.Date(today.Year()+*r.inMonths/12, time.Month(r.month), 1, 0, 0, 0, 0, time.UTC), 0
	case r.inMonths != nil:
		month, tries = month.AddDate(0, *r.inMonths, 0), 0
	}
	for i := 0; i <= tries; i, month = i+1, month.AddDate(0, 1, 0) {
		number := r.day
		if number == lastDay {
			number = daysIn(month)
		}
		day := month.AddDate(0, 0, number-1)
		exists := number >= 1 && number <= daysIn(month) && (r.month == 0 || time.Month(r.month) == month.Month())
		if exists && (tries == 0 || !day.Before(today)) {
			return day, nil
		}
	}
	return today, &noSuchDate
}

func sinceMonday(d time.Weekday) int { return (int(d) + 6) % 7 }
