package when

import (
	"math"
	"strconv"
	"strings"
	"time"
)

const (
	numerals = "零〇一二两三四五六七八九十百千"
	lastDay  = -1 // of the month
	invalid  = -2 // a number that no field accepts

	wordEnd = `[^a-z0-9'’]|$`
)

// number reads Arabic or Chinese numerals. A run of digits such as 三四, "three or four", is invalid.
func number(text string) int {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	total, digit, scale := 0, 0, 10000
	for _, r := range strings.NewReplacer("两", "二", "〇", "零").Replace(text) {
		if at := strings.IndexRune("零一二三四五六七八九", r); at >= 0 && digit == 0 {
			digit = at / len("零")
			continue
		}
		unit := map[rune]int{'十': 10, '百': 100, '千': 1000}[r]
		if unit == 0 || unit >= scale {
			return invalid
		}
		total, digit, scale = total+max(digit, 1)*unit, 0, unit
	}
	if scale > 10 && total > 0 && !strings.Contains(text, "零") {
		digit *= scale / 10 // 一百五 is 150
	}
	return total + digit
}

// ordinal is number for a month or a day, which is never zero.
func ordinal(text string) int {
	if n := number(text); n != 0 {
		return n
	}
	return invalid
}

// length adds up the amounts of a delay.
type length struct{ seconds, days, months float64 }

func (l *length) add(amount float64, unit string) {
	if amount < 0 {
		amount = math.Inf(1)
	}
	switch unit {
	case "s":
		l.seconds += amount
	case "m":
		l.seconds += amount * 60
	case "q":
		l.seconds += amount * 900
	case "h":
		l.seconds += amount * 3600
	case "d":
		l.days += amount
	case "w":
		l.days += amount * 7
	case "mo":
		l.months += amount
	case "y":
		l.months += amount * 12
	}
}

func (l length) reading() reading {
	const daysInCentury = 36525
	if total := l.seconds/86400 + l.days + l.months*30; total*86400 < 1 || total > daysInCentury {
		return reading{doubt: &noSuchDelay, counted: true}
	}
	months, rest := math.Modf(l.months)
	days, rest := math.Modf(l.days + rest*30)
	r := reading{delay: time.Duration(math.Round(l.seconds+rest*86400)) * time.Second}
	if months+days > 0 {
		r.inDays, r.inMonths, r.counted = new(int(days)), new(int(months)), true
	}
	return r
}

func says(r reading) func([]string) reading { return func([]string) reading { return r } }

// digitalClock reads 07:30 as it stands, but leaves open the half of the day for 3:30.
func digitalClock(hour, minute string) reading {
	h := number(hour)
	return reading{hour: &h, minute: number(minute), bare: len(hour) == 1 && h < 7}
}

// shortDate reads a month and a day, in whichever order they fit, and perhaps a year.
func shortDate(g []string) reading {
	r := reading{year: number(g[3]), month: ordinal(g[1]), day: ordinal(g[2])}
	if r.month > 12 {
		r.month, r.day = r.day, r.month
	}
	r.swappable = r.day <= 12 && r.day != r.month
	return r
}

// numericPieces are the ways to write a time in digits alone.
func numericPieces() []piece {
	return []piece{
		{body: `(?:on |在 *)?(\d{4})[-/.](\d\d?)[-/.](\d\d?)[日号]?`, after: `\D|$`, read: func(g []string) reading {
			return reading{year: ordinal(g[1]), month: ordinal(g[2]), day: ordinal(g[3])}
		}},
		{body: `(?:(?:on|at) |在 *)?(\d{4})-(\d\d)-(\d\d)[t ](\d\d):(\d\d)(?::\d\d(?:\.\d+)?)?(z|[+-]\d\d:\d\d)?`, after: wordEnd, read: func(g []string) reading {
			r := digitalClock(g[4], g[5])
			r.year, r.month, r.day = ordinal(g[1]), ordinal(g[2]), ordinal(g[3])
			if t, err := time.Parse("Z07:00", strings.ToUpper(g[6])); err == nil {
				_, seconds := t.Zone()
				r.offset = time.FixedZone(strings.ToUpper(g[6]), seconds)
			}
			return r
		}},
		{body: `(?:on )?(\d\d?)/(\d\d?)(?:/(\d{4}))?`, after: `[^0-9/]|$`, wordy: true, read: shortDate},
		{body: `(?:on )?(\d\d?)[.-](\d\d?)()[日号]?`, after: ` +(?:at )?\d\d?(?::|点|[ap]m)| *(?:[上中下]午|[早晚]上)`, wordy: true, read: shortDate},
		{body: `\d\d?:\d\d ?[-~–] ?\d\d?:\d\d`, read: says(reading{hour: new(0), doubt: &askOne})},
		{body: `(?:at +|@ *|在 *)?(\d\d?) ?: ?(\d\d)(?::\d\d)?(?:分|整|左右)?(?:的?时候)?`, after: `[^0-9:]|:\D|$`, read: func(g []string) reading {
			return digitalClock(g[1], g[2])
		}},
	}
}
