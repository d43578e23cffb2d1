package when

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	enOnes    = `one|two|three|four|five|six|seven|eight|nine`
	enTeens   = `ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen`
	enTens    = `twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety`
	enMinute  = `(?:(?:` + enTens + `)(?:[ -](?:` + enOnes + `))?|` + enTeens + `)`
	enNumber  = `(?:` + enMinute + `|` + enOnes + `)`
	enHour    = `(\d\d?|ten|eleven|twelve|` + enOnes + `)`
	enAt      = `(?:(?:at|by|around) +(?:about +|around +)?|@ *)`
	enUnit    = `seconds?|secs?|minutes?|mins?|months?|hours?|hrs?|days?|weeks?|wks?|years?|[smhdw]`
	enAmount  = `(?:(\d+(?:\.\d+)?) *|(half an?|(?:a )?quarter of an|a half|half|a couple(?: of)?|an?|` + enNumber + `)[ -])(and a half )?(` + enUnit + `)( and a half)?`
	enDelay   = enAmount + `(?:,? *(?:and +)?` + enAmount + `)*`
	enWeekday = `(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)`
	enMonth   = `(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?`
	enNth     = `(?:st|nd|rd|th)`
	enEvery   = `(?:every|each) +`
	enPart    = `(morning|afternoon|evening|night)`
	enHalf    = ` *(?:([ap])(?:m|\.m\.?))`
)

var (
	enAmounts  = pattern(enAmount)
	enWeekdays = pattern(enWeekday)
)

func englishPieces() []piece {
	parts := map[string]part{"morning": morning, "afternoon": afternoon, "evening": night, "night": night}
	pieces := []piece{
		{body: `(?:in|after) +(?:about +)?` + enDelay + `(?: from now|'?s? time)?|` + enDelay + ` (?:later|from now|from today)`, read: enLength},
		{body: `\+?` + enDelay, read: func(g []string) reading {
			r := enLength(g)
			r.weak = true
			return r
		}},

		{body: `today`, read: says(reading{inDays: new(0)})},
		{body: `yesterday`, read: says(reading{inDays: new(-1)})},
		{body: `tomm?orr?ow|tmrw?`, read: says(reading{inDays: new(1)})},
		{body: `(?:the )?day after tomorrow`, read: says(reading{inDays: new(2)})},
		{body: `tonight|tonite`, read: says(reading{inDays: new(0), part: night})},
		{body: `last night`, read: says(reading{inDays: new(-1), part: night})},
		{body: `this ` + enPart, read: func(g []string) reading { return reading{inDays: new(0), part: parts[g[1]]} }},
		{body: `(?:in the|at) ` + enPart, read: func(g []string) reading { return reading{part: parts[g[1]]} }},
		{body: enPart + `s?`, wordy: true, read: func(g []string) reading { return reading{part: parts[g[1]]} }},

		{body: `every ?day|each day`, read: says(reading{repeat: Daily})},
		{body: `daily`, wordy: true, read: says(reading{repeat: Daily})},
		{body: enEvery + enPart, read: func(g []string) reading { return reading{repeat: Daily, part: parts[g[1]]} }},
		{body: enEvery + `(?:week|work|working |business )day|(?:on )?(?:week|work)days`, read: says(reading{repeat: Weekdays})},
		{body: enEvery + `week`, read: says(reading{repeat: Weekly})},
		{body: `weekly`, wordy: true, read: says(reading{repeat: Weekly})},
		{body: enEvery + `month`, read: says(reading{repeat: Monthly})},
		{body: `monthly`, wordy: true, read: says(reading{repeat: Monthly})},
		{body: `()(sun)`, wordy: true, read: enDays},
		{body: `(?:on )?(every |each |this coming |this |coming |next |last )?(` + enWeekday + `(?:(?:,? and |, ?| ?[/&] ?)` + enWeekday + `)*)`, read: enDays},
		{body: `(?:every |from )?(` + enWeekday + `)(?: ?- ?| to | through | thru )(` + enWeekday + `)`, read: func(g []string) reading {
			return reading{repeat: Weekly, weekdays: weekdayRange(enDay(g[1]), enDay(g[2]))}
		}},
		{body: `(?:(?:on|at|over) (?:the )?)?(every |this |next )?weekend(s)?`, read: func(g []string) reading {
			r := enDays([]string{"", g[1], "saturday" + g[2] + " sunday"})
			r.weekend = true
			return r
		}},
		{body: `(this|next) week`, read: func(g []string) reading { return reading{inWeeks: new(strings.Count(g[1], "next"))} }},
		{body: `(this|next) month`, read: func(g []string) reading { return reading{inMonths: new(strings.Count(g[1], "next"))} }},

		{body: `(?:on )?` + enMonth + ` +(?:the )?(\d\d?)` + enNth + `?(?:,? +(20\d\d))?`, after: `[^a-z0-9:]|$`, read: func(g []string) reading { return enDate(g[3], g[1], g[2]) }},
		{body: `(?:on )?(?:the )?(\d\d?)` + enNth + `? +(?:of )?` + enMonth + `(?:,? +(20\d\d))?`, read: func(g []string) reading { return enDate(g[3], g[2], g[1]) }},
		{body: `(?:on )?(every |the )?(\d\d?)` + enNth + `(?: of the month)?`, after: `$|,| +(?:at|of|to|every|each|next)\b| +\d`, read: func(g []string) reading {
			if g[1] == "every " {
				return reading{day: ordinal(g[2]), repeat: Monthly}
			}
			return reading{day: ordinal(g[2])}
		}},
		{body: `(?:on )?(?:the )?first(?: day)?`, after: ` of (?:every|each|next) month`, read: says(reading{day: 1})},
		{body: `(?:(?:on|at) )?(?:the )?(?:end|last day)`, after: ` of (?:every|each|next|this) month`, read: says(reading{day: lastDay})},
		{body: `(?:(?:on|at) )?(?:the )?(?:end|last day) of (?:the )?month`, read: says(reading{day: lastDay})},

		{body: enAt + `?(?:12 )?(?:noon|midday)`, read: says(reading{hour: new(12), exact: true})},
		{body: enAt + `?(?:12 )?midnight`, read: says(reading{hour: new(24), exact: true})},
		{body: enAt + `?` + enHour + `(?:[:.]?(\d\d)|[ -](` + enMinute + `))?` + enHalf, read: enClock},
		{body: enAt + enHour + `(?:\.(\d\d)|[ -](` + enMinute + `))?()(?: o['’]?clock)?`, after: `[^a-z0-9:./%-]|\. |\.?$`, read: enClock},
		{body: enHour + `()()() o['’]?clock`, read: enClock},
		{body: enHour + `()()()`, after: ` (?:tonight|(?:in the|this) ` + enPart + `)`, read: enClock},
		{body: enAt + `?(?:a )?(half|quarter|\d\d?|` + enNumber + `)(?: minutes)? (past) ` + enHour + enHalf + `?`, read: enOffClock},
		{body: enAt + `?(?:a )?(quarter|five|ten|twenty) (to) ` + enHour + enHalf + `?`, read: enOffClock},

		{body: enEvery + `(?:(?:other|\d+|` + enNumber + `|first|second|third|fourth|last|\d` + enNth + `) *(?:` + enUnit + `|` + enWeekday + `)|hour|minute|year|half hour)`, read: says(reading{doubt: &oddRepeat})},
		{body: `hourly|yearly|annually|biweekly|fortnightly`, wordy: true, read: says(reading{doubt: &oddRepeat})},
		{body: `utc|gmt|[ecmp][sd]t|cest|cet|bst|jst|next year`, read: says(reading{doubt: &oddCalendar})},
	}
	for i := range pieces {
		pieces[i].after = cmp.Or(pieces[i].after, wordEnd)
	}
	return pieces
}

// enValue reads a whole number in digits or words.
func enValue(text string) (n int) {
	small, tens := strings.Split(enOnes+"|"+enTeens, "|"), strings.Split(enTens, "|")
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, "-", " ")) {
		if at := slices.Index(small, word); at >= 0 {
			n += at + 1
		} else if at := slices.Index(tens, word); at >= 0 {
			n += (at + 2) * 10
		} else {
			n += number(word)
		}
	}
	return n
}

func enLength(g []string) reading {
	var l length
	for _, m := range enAmounts().FindAllStringSubmatch(g[0], -1) {
		amount, _ := strconv.ParseFloat(m[1], 64) // or it is in words
		switch words := m[2]; {
		case strings.Contains(words, "half"):
			amount = 0.5
		case strings.Contains(words, "quarter"):
			amount = 0.25
		case strings.Contains(words, "couple"):
			amount = 2
		case words == "a" || words == "an":
			amount = 1
		case words != "":
			amount = float64(enValue(words))
		}
		if m[3]+m[5] != "" {
			amount += 0.5
		}
		unit := m[4][:1]
		if strings.HasPrefix(m[4], "mo") {
			unit = "mo"
		}
		l.add(amount, unit)
	}
	return l.reading()
}

// enClock reads an hour, its minutes in digits or words, and "a" or "p".
func enClock(g []string) reading {
	hour := enValue(g[1])
	r := reading{hour: &hour, minute: enValue(g[2] + g[3]), bare: g[4] == "" && g[1][0] != '0', exact: g[4] != ""}
	switch {
	case g[4] == "a" && hour > 12, g[4] == "p" && hour == 0:
		r.doubt = &noSuchClock
	case g[4] == "a":
		hour %= 12
	case g[4] == "p" && hour < 12:
		hour += 12
	}
	return r
}

// enOffClock reads "half past three" and "quarter to five".
func enOffClock(g []string) reading {
	r := enClock([]string{"", g[3], "", "", g[4]})
	r.minute = cmp.Or(map[string]int{"half": 30, "quarter": 15}[g[1]], enValue(g[1]))
	if g[2] == "to" {
		r.minute = -r.minute
	}
	return r
}

func enDay(name string) time.Weekday {
	return time.Weekday(strings.Index("sun mon tue wed thu fri sat", name[:3]) / 4)
}

// enDays reads a prefix and a list of days.
func enDays(g []string) (r reading) {
	for _, name := range enWeekdays().FindAllString(g[2], -1) {
		r.weekdays = append(r.weekdays, enDay(name))
	}
	switch {
	case g[1] == "every " || g[1] == "each " || strings.Contains(g[2], "days"):
		r.repeat = Weekly
	case g[1] == "next ":
		r.inWeeks = new(1)
	case g[1] == "last ":
		r.inWeeks = new(-1)
	}
	return r
}

func enDate(year, month, day string) reading {
	return reading{year: number(year), month: 1 + strings.Index("jan feb mar apr may jun jul aug sep oct nov dec", month[:3])/4, day: ordinal(day)}
}
