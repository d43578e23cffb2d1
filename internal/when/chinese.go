package when

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	hanNumber  = `(?:\d+|[` + numerals + `]+)`
	hanWeek    = `(?:周|星期|礼拜)`
	hanWeekday = `[一二三四五六日天1-7]`
	hanAmount  = `(\d+\.\d+|` + hanNumber + `|半) *个?(半)?个? *(小时|钟头|刻钟|分钟|分|秒钟|秒|天|周|星期|礼拜|月|年|min|h)(半)?`
	hanDelay   = `(?:` + hanAmount + ` *[零又]?)+`
	hanHour    = `在? *(` + hanNumber + `) *[点时]`
	hanAbout   = `(?:整|左右|之前|以前)?(?:的?时候)?`
	// hanCounter is what makes a number a quantity: "9点20个单词" is at nine.
	hanCounter = `0-9` + numerals + `个位本块元件次份张条杯人名岁号日月楼层页题道遍米公斤天分`
)

var hanAmounts = pattern(hanAmount)

func chinesePieces() []piece {
	days := map[string]int{"前": -2, "昨": -1, "今": 0, "明": 1, "后": 2, "大后": 3, "大大后": 4}
	parts := map[string]part{
		"凌晨": smallHours, "清晨": morning, "早晨": morning, "早上": morning, "一早": morning, "上午": morning, "早": morning, "晨": morning,
		"中午": midday, "正午": midday, "下午": afternoon, "午后": afternoon, "傍晚": afternoon, "黄昏": afternoon,
		"晚上": night, "晚间": night, "夜里": night, "夜间": night, "夜晚": night, "深夜": night, "半夜": night, "午夜": night, "晚": night, "夜": night,
	}
	const (
		week  = `(每一?个?|每逢|这一?个?|本|下+一?个?|上个?)?`
		month = `(每一?个?|这个?|本|下+个?|上个?)月的?`
	)
	return []piece{
		{body: `(?:再?过|在|大概|大约)? *` + hanDelay + `(?:之后|以后|过后|后)|再?过 *` + hanDelay, read: hanLength},
		{body: hanDelay, after: ` |提醒`, read: func(g []string) reading {
			r := hanLength(g)
			r.weak = true
			return r
		}},

		{body: `在?(前|昨|今|明|后|大后|大大后)(?:天|日|儿个?)`, wordy: true, read: func(g []string) reading { return reading{inDays: new(days[g[1]])} }},
		{body: `在?(昨|今|明)(早|晨|晚|夜)上?`, wordy: true, read: func(g []string) reading {
			return reading{inDays: new(days[g[1]]), part: parts[g[2]]}
		}},
		{body: `在?(凌晨|清晨|早晨|早上|一早|上午|中午|正午|下午|午后|傍晚|黄昏|晚上|晚间|夜里|夜间|夜晚|深夜|半夜|午夜)`, wordy: true, read: func(g []string) reading {
			return reading{part: parts[g[1]]}
		}},
		{body: `(早|晚)`, after: ` *(?:\d|[二两三四五六七八九十])`, wordy: true, read: func(g []string) reading { return reading{part: parts[g[1]]} }},

		{body: `早上?[、和]?中?[、和]?晚上?|上午?[、和]?下午`, after: `[ 各的]*[\d` + numerals + `]+ *[点时:]`, read: says(reading{hour: new(0), doubt: &askOne})},

		{body: `每一?天|每日|天天`, wordy: true, read: says(reading{repeat: Daily})},
		{body: `每个?(早上|早晨|上午|中午|下午|晚上|早|晚|夜)`, wordy: true, read: func(g []string) reading { return reading{repeat: Daily, part: parts[g[1]]} }},
		{body: `(?:每一?个?|每逢)?工作日(?:每天)?`, wordy: true, read: says(reading{repeat: Weekdays})},
		{body: `在?` + week + hanWeek + `的?` + hanWeek + `?(` + hanWeekday + `)`, after: `[^点时:]|$`, wordy: true, read: hanWeekdays},
		{body: week + hanWeek + `(` + hanWeekday + `(?:[、,和]?` + hanWeek + `?[一二三四五六日天]|[、和]` + hanWeek + `?[1-7])+)`, after: `[^点时十:]|$`, wordy: true, read: hanWeekdays},
		{body: `每?个?` + hanWeek + `(` + hanWeekday + `) *[到至~-] *` + hanWeek + `?(` + hanWeekday + `)(?:每天)?`, wordy: true, read: func(g []string) reading {
			return reading{repeat: Weekly, weekdays: weekdayRange(hanDay(g[1]), hanDay(g[2]))}
		}},
		{body: week + `(?:周|周周)末`, wordy: true, read: func(g []string) reading {
			r := hanWeekdays([]string{"", g[1], "六日"})
			r.weekend = true
			return r
		}},
		{body: `(每个?|这个?|本|下+个?)` + hanWeek, wordy: true, read: func(g []string) reading { return hanWeekdays([]string{"", g[1], ""}) }},

		{body: `在?(?:(\d{4}|[零〇一二三四五六七八九]{4}) *年|(今|明|后)年)? *(` + hanNumber + `) *月份? *(?:(` + hanNumber + `) *[日号]|(底|末))`, wordy: true, read: func(g []string) reading {
			r := reading{year: hanYear(g[1]), month: ordinal(g[3]), day: hanDayOfMonth(g[4])}
			if g[2] != "" {
				r.inMonths = new(12 * days[g[2]])
			}
			return r
		}},
		{body: `(` + hanNumber + `)月(` + hanNumber + `)`, after: `[ 早上中下晚]`, wordy: true, read: func(g []string) reading {
			return reading{month: ordinal(g[1]), day: ordinal(g[2])}
		}},
		{body: month + ` *(?:(` + hanNumber + `) *[日号]|月?[底末]|最后一天)`, wordy: true, read: func(g []string) reading { return hanMonth(g[1], hanDayOfMonth(g[2])) }},
		{body: month + `第一天`, wordy: true, read: func(g []string) reading { return hanMonth(g[1], 1) }},
		{body: month + `(?:月?初|中旬)?`, wordy: true, read: func(g []string) reading { return hanMonth(g[1], 0) }},
		{body: `月[底末]`, wordy: true, read: says(reading{day: lastDay})},
		{body: `(` + hanNumber + `)[日号]`, after: `[ ,早上中下晚凌傍0-9` + numerals + `]|$`, wordy: true, read: func(g []string) reading { return reading{day: ordinal(g[1])} }},
		{body: `\(` + hanWeek + `(` + hanWeekday + `)\)`, read: func(g []string) reading { return hanWeekdays([]string{"", "", g[1]}) }},

		{body: hanHour + `钟?` + hanAbout, after: `[^点儿]|$`, read: func(g []string) reading { return hanClock(g[1], 0) }},
		{body: hanHour + `过?(半|一刻|三刻)钟?` + hanAbout, after: `[^小个]|小[^时]|$`, read: func(g []string) reading { return hanClock(g[1], hanMinutes(g[2])) }},
		{body: hanHour + `过? *(` + hanNumber + `) *分` + hanAbout, after: `[^钟]|$`, read: func(g []string) reading { return hanClock(g[1], hanMinutes(g[2])) }},
		{body: hanHour + `(\d\d|零[一二三四五六七八九]|[二三四五六七八九]?十[一二三四五六七八九]?)` + hanAbout, after: `[^` + hanCounter + `]|$`, read: func(g []string) reading {
			return hanClock(g[1], number(g[2]))
		}},
		{body: `差(一刻|` + hanNumber + `)分?钟?` + hanHour, read: func(g []string) reading { return hanClock(g[2], -hanMinutes(g[1])) }},
		{body: hanHour + `差(一刻|` + hanNumber + `)分?钟?`, read: func(g []string) reading { return hanClock(g[1], -hanMinutes(g[2])) }},
		{body: hanHour + `多`, after: `[ ,]|$|钟|提醒`, read: says(reading{hour: new(0), doubt: &askClock})},

		{body: `每年|每季度|每隔 *` + hanNumber + `?个?半?(?:小时|分钟|天|周|星期|月)?|隔天|隔周|每 *(?:` + hanNumber + `|半)?个?(?:小时|分钟)|每 *(?:[2-9]|\d\d|[二两三四五六七八九十]+)个?(?:天|周|星期|月)[一二三四五六日]?`, wordy: true, read: says(reading{doubt: &oddRepeat})},
		{body: `[农阴]历|(?:北京|美东|美西|纽约|伦敦|东京)时间|春节|除夕|中秋节?|端午节?|元旦|国庆节?|月初|年底|下个工作日`, wordy: true, read: says(reading{doubt: &oddCalendar})},
	}
}

func hanLength(g []string) reading {
	units := map[string]string{
		"秒": "s", "秒钟": "s", "分": "m", "分钟": "m", "min": "m", "刻钟": "q", "小时": "h", "钟头": "h", "h": "h",
		"天": "d", "周": "w", "星期": "w", "礼拜": "w", "月": "mo", "年": "y",
	}
	var l length
	for _, m := range hanAmounts().FindAllStringSubmatch(g[0], -1) {
		amount, err := strconv.ParseFloat(m[1], 64)
		if m[1] == "半" {
			amount = 0.5
		} else if err != nil {
			amount = float64(number(m[1]))
		}
		if m[2]+m[4] != "" {
			amount += 0.5
		}
		l.add(amount, units[m[3]])
	}
	return l.reading()
}

func hanClock(hour string, minute int) reading {
	return reading{hour: new(number(hour)), minute: minute, bare: !strings.HasPrefix(hour, "0")}
}

func hanMinutes(text string) int {
	if named, ok := map[string]int{"半": 30, "一刻": 15, "三刻": 45}[text]; ok {
		return named
	}
	if n := number(text); n >= 0 {
		return n
	}
	return 60 // which no clock shows
}

func hanDay(text string) time.Weekday {
	return time.Weekday(max(number(text), 0) % 7) // 日 and 天 are no numbers
}

// hanOffset counts the weeks or months that 下下, 本 or 上 moves by.
func hanOffset(prefix string) *int {
	return new(strings.Count(prefix, "下") - strings.Count(prefix, "上"))
}

// hanWeekdays reads a prefix and a list of days.
func hanWeekdays(g []string) (r reading) {
	for _, c := range g[2] {
		if day := hanDay(string(c)); strings.ContainsRune("一二三四五六日天1234567", c) && !slices.Contains(r.weekdays, day) {
			r.weekdays = append(r.weekdays, day)
		}
	}
	if strings.HasPrefix(g[1], "每") {
		r.repeat = Weekly
	} else if g[1] != "" {
		r.inWeeks = hanOffset(g[1])
	}
	return r
}

func hanMonth(prefix string, day int) reading {
	if strings.HasPrefix(prefix, "每") {
		return reading{repeat: Monthly, day: day}
	}
	return reading{inMonths: hanOffset(prefix), day: day}
}

func hanDayOfMonth(text string) int {
	if text == "" {
		return lastDay
	}
	return ordinal(text)
}

// hanYear reads a year digit by digit, as in 二〇二七.
func hanYear(text string) (year int) {
	for _, digit := range text {
		year = year*10 + number(string(digit))
	}
	return year
}

func weekdayRange(from, to time.Weekday) []time.Weekday {
	days := []time.Weekday{from}
	for from != to {
		from = (from + 1) % 7
		days = append(days, from)
	}
	return days
}
