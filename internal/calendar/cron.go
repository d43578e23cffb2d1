package calendar

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	"golang.org/x/text/width"

	"kalo/internal/fault"
)

const maxExpression = 1000 // bytes

// Cron is a cron expression in a time zone.
type Cron struct {
	spec cron.Schedule
	zone *time.Location
}

// ParseCron reads five fields (minute, hour, day, month, weekday) or a word
// such as @daily. It refuses an expression that would never fire.
func ParseCron(expression string, zone *time.Location) (Cron, error) {
	if len(expression) > maxExpression {
		return Cron{}, fault.Invalid.Errorf("a cron expression may have at most %d characters", maxExpression)
	}
	spec, err := parse(strings.Fields(strings.ToLower(width.Fold.String(expression))))
	if err != nil {
		return Cron{}, fault.Invalid.Errorf("the cron expression %q is not valid: %w", expression, err)
	}
	// The library looks five years ahead, so from any date it finds a leap day.
	if spec.Next(time.Unix(0, 0).UTC()).IsZero() {
		return Cron{}, fault.Invalid.Errorf("the cron expression %q never fires; check its day and month", expression)
	}
	return Cron{spec, zone}, nil
}

// Next returns the first firing after t, or the zero time if five years hold none.
func (c Cron) Next(t time.Time) time.Time {
	// The library skips and doubles firings when clocks change, so it sees only UTC.
	for wall := c.spec.Next(Wall(t, c.zone)); !wall.IsZero(); wall = c.spec.Next(wall) {
		if at := Instant(wall, c.zone); at.After(t) {
			return at
		}
	}
	return time.Time{}
}

// Upcoming returns the first count firings after t.
func (c Cron) Upcoming(t time.Time, count int) []time.Time {
	times := []time.Time{}
	for len(times) < count {
		if t = c.Next(t); t.IsZero() {
			break
		}
		times = append(times, t)
	}
	return times
}

// parse is stricter than the library, which panics on a zone prefix, reads
// "*-5" as "*" and "*/90" as hourly, and lets "@every" fire each second.
func parse(fields []string) (cron.Schedule, error) {
	if len(fields) == 1 && strings.HasPrefix(fields[0], "@") {
		return cron.ParseStandard(fields[0])
	}
	columns := []struct {
		name string
		span int
	}{{"minute", 60}, {"hour", 24}, {"day", 31}, {"month", 12}, {"weekday", 7}}
	if len(fields) != len(columns) {
		return nil, fmt.Errorf("it needs five fields (minute hour day month weekday, as in \"30 8 * * 1-5\") and has %d", len(fields))
	}
	term := regexp.MustCompile(`^(?:[*?]|(\d+|[a-z]{3})(?:-(\d+|[a-z]{3}))?)(?:/(\d+))?$`)
	for i, column := range columns {
		terms := strings.Split(fields[i], ",")
		for j, text := range terms {
			parts := term.FindStringSubmatch(text)
			if parts == nil {
				return nil, fmt.Errorf("the %s has %q where *, 5, 1-5 or */2 should be", column.name, text)
			}
			step, _ := strconv.Atoi(cmp.Or(parts[3], "1"))
			if step < 1 || step > column.span {
				return nil, fmt.Errorf("the %s cannot step by %s, only by 1 to %d", column.name, parts[3], column.span)
			}
			if column.name == "weekday" {
				terms[j] = withSunday(text, parts[1], parts[2], step)
			}
		}
		fields[i] = strings.Join(terms, ",")
	}
	return cron.ParseStandard(strings.Join(fields, " "))
}

// withSunday rewrites a weekday term that ends the week on Sunday, as crontabs
// may; the library knows Sunday only as 0.
func withSunday(term, from, to string, step int) string {
	first, err := strconv.Atoi(from)
	if err != nil {
		first = strings.Index("sun mon tue wed thu fri sat", from) / len("sun ")
	}
	switch {
	case first == 7 && (to == "" || to == "7"):
		return "0"
	case first == 7:
		return "0" + strings.TrimPrefix(term, from)
	case to != "7" && (to != "sun" || first == 0):
		return term
	case (7-first)%step == 0:
		return fmt.Sprintf("%s-6/%d,0", from, step)
	default:
		return fmt.Sprintf("%s-6/%d", from, step)
	}
}
