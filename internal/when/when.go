// Package when reads the time in a phrase such as "明早8点 开会" or "call Alex
// next Friday at 3pm", and works out when a repeating time comes round.
//
// A phrase is scanned for pieces (a day, a part of the day, a clock time, a
// delay), which chinese.go and english.go list. Neighbouring pieces form a run,
// and one run is the time; all else is the text. Where a phrase could mean two
// times, or none, the error is a question in the phrase's language.
package when

import (
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"kalo/internal/fault"
)

// MaxLength is the most characters that a phrase may have.
const MaxLength = 2000

// Plan is what a phrase asks for.
type Plan struct {
	At   time.Time // the first time
	Rule Rule
	Text string // as typed, without the time and "remind me to"; it may be empty
}

// Parse reads a phrase as of now, and in the zone of now.
func Parse(phrase string, now time.Time) (Plan, error) {
	if utf8.RuneCountInString(phrase) > MaxLength {
		return Plan{}, fault.TooLarge.Errorf("a reminder may have at most %d characters", MaxLength)
	}
	s := scanner{typed: []rune(phrase), text: strings.Map(fold, phrase), chinese: IsChinese(phrase)}
	r, used := s.choose()
	plan, q := r.resolve(now)
	if q == nil && plan.Rule.Repeat != None && bounded().MatchString(s.text) {
		q = &endless
	}
	if q != nil {
		return Plan{}, fault.Invalid.Errorf("%s", q.in(s.chinese))
	}
	plan.Text = s.without(used)
	return plan, nil
}

// bounded finds an end or an exception, which a repeat would ignore.
var bounded = pattern(`(?:连续|持续) *` + hanNumber + ` *个?(?:天|周|星期|月)|除外|除了 *(?:周|星期|节|假)|` +
	`\bfor (?:the next )?(?:\d+|` + enNumber + `) (?:day|week|month)s?\b|\bexcept\b`)

// IsChinese reports whether text should be answered in Chinese.
func IsChinese(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

// fold gives each character its one spelling. It maps one to one, so that a
// place in the folded text is a place in the typed one.
func fold(r rune) rune {
	const (
		traditional = "點時鐘個後週禮兩號這過頭幫請記給讓訴歲裡裏間現農曆陰準來們內幾從與於為隔鬧設麻煩"
		simplified  = "点时钟个后周礼两号这过头帮请记给让诉岁里里间现农历阴准来们内几从与于为隔闹设麻烦"
	)
	if unicode.IsSpace(r) {
		return ' '
	}
	if at := strings.IndexRune(traditional, r); at >= 0 {
		r, _ = utf8.DecodeRuneInString(simplified[at:])
	}
	if narrow := width.LookupRune(r).Folded(); narrow != 0 {
		r = narrow
	}
	return unicode.ToLower(r)
}

// pattern compiles an expression on first use.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// question is what is asked in place of a guess.
type question struct{ english, chinese string }

func (q *question) in(chinese bool) string {
	if chinese {
		return q.chinese
	}
	return q.english
}

var (
	askWhen = question{
		`When should I remind you? Give a time such as "in 20 minutes", "tomorrow at 9am" or "every Friday 16:00".`,
		"什么时候提醒？请给出时间，例如“20分钟后”“明天上午9点”或“每周五 16:00”。",
	}
	askClock    = question{`At what time of day? Add one, such as "9am" or "20:30".`, "具体几点？请加上时间，例如“上午9点”或“20:30”。"}
	askDay      = question{`On which day? Name one, such as "Friday" or "the 5th".`, "具体哪一天？请写明，例如“周五”或“5号”。"}
	askHalf     = question{`In the morning or later? Add "am" or "pm".`, "是上午还是下午？请加上“凌晨”“上午”“下午”或“晚上”。"}
	askOne      = question{"Which of those times? Set one reminder for each.", "是哪个时间？每个时间请单独设一条提醒。"}
	askOrder    = question{`Which is the month, and which the day? Write it as "March 4" or "2027-03-04".`, "哪个是月，哪个是日？请写成“3月4日”。"}
	askItself   = question{"When should the reminder itself come? Give that time.", "提醒本身定在几点？请直接写那个时间。"}
	noSuchClock = question{"There is no such time of day. Which did you mean?", "没有这个时刻，你是指几点？"}
	noSuchDate  = question{"There is no such date. Which did you mean?", "没有这个日期，你是指哪一天？"}
	noSuchDelay = question{"How long from now? Give one amount, of up to 100 years.", "多久以后？请给出一个确切的时长，最长100年。"}
	wrongDay    = question{"That date is not on that day of the week. Which did you mean?", "日期和星期对不上，以哪个为准？"}
	skipped     = question{"The clocks skip that time on that day. Which other time will do?", "那天因夏令时没有这个时刻，改成几点？"}
	oddRepeat   = question{
		"A reminder can repeat daily, on weekdays, weekly or on a day of the month. Which will do?",
		"提醒可以每天、每个工作日、每周几或每月几号重复，要用哪一种？",
	}
	endless = question{
		"A repeating reminder has no end and no exceptions: it goes on until you remove it. Will that do? If so, send it again without them.",
		"重复提醒不能设结束时间或例外，会一直提醒到你删除为止。这样可以吗？可以的话请去掉这些条件再发一次。",
	}
	oddCalendar = question{"What is that on your own clock and calendar? Give the date and time of the reminder itself.", "换成本地时间和公历是什么时候？请直接写提醒的日期和时间。"}
)

func askPast(now time.Time) *question {
	stamp := now.Format("2006-01-02 15:04")
	return &question{
		"That time has passed: it is now " + stamp + " (" + now.Location().String() + "). When did you mean?",
		"这个时间已经过去了，现在是 " + stamp + "（" + now.Location().String() + "）。你是指什么时候？",
	}
}
