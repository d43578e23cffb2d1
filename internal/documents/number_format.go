package documents

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// numberFormat is a parsed format code: a section each for positive, negative
// and zero values. One that is not understood has none, and shows every digit
// rather than a wrong figure.
type numberFormat [][]formatToken

// formatToken is a code, in lower case, or else literal text.
type formatToken struct{ code, text string }

var formatTokens = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|上午/下午|e[+-]0+|y+|m+|d+|h+|s+|a{3,4}|\.?[0#?][0#?,]*(?:\.[0#?]+,*)?|.`)
})

func parseFormat(code string) numberFormat {
	if len(code) > 1024 {
		return nil
	}
	format := numberFormat{nil}
	for _, raw := range formatTokens().FindAllString(code, -1) {
		token := formatToken{text: raw}
		switch lower := strings.ToLower(raw); {
		case raw == ";":
			format = append(format, nil)
			continue
		case raw[0] == '"' || raw[0] == '\\':
			token.text = strings.TrimSuffix(raw[1:], `"`)
		case strings.HasPrefix(raw, "[$"): // a currency and a locale
			token.text, _, _ = strings.Cut(strings.TrimSuffix(raw[2:], "]"), "-")
		case slices.Contains([]string{"[h]", "[hh]", "[m]", "[mm]", "[s]", "[ss]"}, lower):
			token = formatToken{code: lower}
		case raw[0] == '[' && strings.ContainsAny(raw, "<=>"), raw == "@" && len(format) == 1:
			return nil
		case raw[0] == '[' || raw[0] == '_' || raw[0] == '*': // colours and padding
			continue
		case lower == "general", lower == "am/pm", raw == "上午/下午", raw == "%",
			strings.ContainsAny(lower[:1], "ymdhs0#?"), len(raw) > 1 && strings.ContainsAny(lower[:1], ".ea"):
			token = formatToken{code: lower}
		}
		format[len(format)-1] = append(format[len(format)-1], token)
	}
	return format
}

func (t formatToken) isDigits() bool { return t.code != "" && strings.Trim(t.code, "0#?,.") == "" }

func (t formatToken) isTime() bool {
	return strings.ContainsAny(t.code, "ymdhs") || strings.HasPrefix(t.code, "aaa")
}

func (f numberFormat) show(value float64, from1904 bool) string {
	if len(f) == 0 || math.IsInf(value, 0) || math.IsNaN(value) {
		return general(value)
	}
	section, sign := f[0], ""
	switch {
	case value < 0 && len(f) > 1 && showsSign(f[0], f[1]):
		section = f[1]
	case value < 0:
		sign = "-"
	case value == 0 && len(f) > 2:
		section = f[2]
	}
	const lastDay = 2958465 // 9999-12-31
	if slices.ContainsFunc(section, formatToken.isTime) {
		if value < 0 || value > lastDay {
			return general(value)
		}
		return showTime(section, value, from1904)
	}
	if text, ok := showNumber(section, math.Abs(value)); ok {
		return sign + strings.TrimSpace(text)
	}
	return general(value)
}

// showsSign reports whether negative values differ by more than a colour, which
// text cannot show.
func showsSign(positive, negative []formatToken) bool {
	return slices.ContainsFunc(negative, func(t formatToken) bool {
		return strings.TrimSpace(t.text) != "" && !slices.Contains(positive, t)
	})
}

// general shows the 15 digits that a spreadsheet keeps.
func general(value float64) string {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 15, 64), 64)
	if size := math.Abs(value); size >= 1e21 || size != 0 && size < 1e-9 {
		return strconv.FormatFloat(value, 'E', -1, 64)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// showNumber fails for digits in several groups, such as a fraction's.
func showNumber(section []formatToken, value float64) (string, bool) {
	exponent, groups := "", 0
	for _, t := range section {
		switch {
		case t.code == "%":
			value *= 100
		case strings.HasPrefix(t.code, "e"):
			exponent = t.code
		case t.isDigits():
			groups++
		}
	}
	var out strings.Builder
	for _, t := range section {
		switch {
		case t.code == "general":
			out.WriteString(general(value))
		case t.code == "%":
			out.WriteByte('%')
		case t.isDigits() && exponent != "":
			_, fraction, _ := strings.Cut(t.code, ".")
			out.WriteString(strconv.FormatFloat(value, 'E', len(fraction), 64))
		case t.isDigits():
			out.WriteString(showDigits(t.code, value))
		}
		out.WriteString(t.text)
	}
	return out.String(), groups <= 1
}

func showDigits(pattern string, value float64) string {
	for ; strings.HasSuffix(pattern, ","); pattern = pattern[:len(pattern)-1] {
		value /= 1000
	}
	wholePattern, fractionPattern, _ := strings.Cut(pattern, ".")
	// Decimal arithmetic rounds 1.005 up, as a spreadsheet does.
	exact, ok := new(big.Rat).SetString(general(value))
	if !ok {
		return general(value)
	}
	whole, fraction, _ := strings.Cut(exact.FloatString(len(fractionPattern)), ".")
	whole = strings.TrimLeft(whole, "0")
	whole = strings.Repeat("0", max(0, strings.Count(wholePattern, "0")-len(whole))) + whole
	for i := len(whole) - 3; i > 0 && strings.Contains(wholePattern, ","); i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	fraction = fraction[:max(strings.Count(fractionPattern, "0"), len(strings.TrimRight(fraction, "0")))]
	return strings.TrimSuffix(whole+"."+fraction, ".")
}

func showTime(section []formatToken, days float64, from1904 bool) string {
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if days < 60 { // Excel believes in 29 February 1900
		epoch = epoch.AddDate(0, 0, 1)
	}
	var units []string
	step, twelveHours := 1000.0, false // milliseconds
	for _, t := range section {
		switch {
		case t.isDigits():
			step = math.Pow10(max(0, 3-strings.Count(t.code, "0")))
		case strings.Contains(t.code, "/"):
			twelveHours = true
		case t.isTime():
			units = append(units, strings.TrimPrefix(t.code, "[")[:1])
		}
	}
	elapsed := int64(math.Round(days*86400_000/step) * step)
	at := time.UnixMilli(epoch.UnixMilli() + elapsed).UTC()
	var out strings.Builder
	i := 0
	for _, t := range section {
		out.WriteString(t.text)
		switch {
		case t.code == "am/pm":
			out.WriteString(at.Format("PM"))
		case t.code == "上午/下午":
			out.WriteString(strings.Split(t.code, "/")[at.Hour()/12])
		case t.isDigits():
			out.WriteString(at.Format(".000")[:min(4, 1+strings.Count(t.code, "0"))])
		case t.isTime():
			// An "m" is minutes after hours or before seconds, else the month.
			minutes := i > 0 && units[i-1] == "h" || i+1 < len(units) && units[i+1] == "s"
			out.WriteString(timePart(t.code, at, elapsed/1000, minutes, twelveHours))
			i++
		}
	}
	return out.String()
}

func timePart(code string, at time.Time, seconds int64, minutes, twelveHours bool) string {
	pad := func(n int) string { return fmt.Sprintf("%0*d", min(2, len(strings.Trim(code, "[]"))), n) }
	layout := func(layouts ...string) string { return at.Format(layouts[min(len(code), len(layouts))-1]) }
	switch code[0] {
	case '[':
		return pad(int(seconds / map[byte]int64{'h': 3600, 'm': 60, 's': 1}[code[1]]))
	case 'y':
		return layout("06", "06", "2006")
	case 'd':
		return layout("2", "02", "Mon", "Monday")
	case 'h':
		if twelveHours {
			return layout("3", "03")
		}
		return pad(at.Hour())
	case 's':
		return pad(at.Second())
	case 'a':
		return strings.Repeat("星期", len(code)-3) + string([]rune("日一二三四五六")[at.Weekday()])
	}
	if minutes && len(code) <= 2 {
		return pad(at.Minute())
	}
	return layout("1", "01", "Jan", "January")
}
