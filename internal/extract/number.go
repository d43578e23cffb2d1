package extract

import (
	"encoding/json"
	"math"
	"math/big"
	"strconv"
	"strings"
)

const maxDigits = 8

// Trend is the sign of a field. It is empty where there is none to tell.
type Trend string

// The trends.
const (
	Up   Trend = "up"
	Down Trend = "down"
	Flat Trend = "flat"
)

// Format trims text, rewrites it if it is a number and the field asks for that,
// and adds the prefix and suffix.
func (f Field) Format(text string) string {
	text = trim(text)
	if x, ok := Number(text); ok && (f.Scale != nil || f.Digits != nil || f.Plus) {
		if f.Scale != nil {
			x *= *f.Scale
		}
		if text = shortest(x); f.Digits != nil {
			text = Fixed(x, min(max(*f.Digits, 0), maxDigits))
		}
		if f.Plus && x > 0 {
			text = "+" + text
		}
	}
	return f.Prefix + text + f.Suffix
}

// Number reads text that is wholly a finite number, as JavaScript's Number does.
func Number(text string) (x float64, ok bool) {
	if strings.Contains(text, "_") {
		return 0, false
	}
	if len(text) > 2 && text[0] == '0' && strings.ContainsAny(text[1:2], "xXoObB") {
		n, err := strconv.ParseUint(text, 0, 64)
		return float64(n), err == nil
	}
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil && finite(x) && !strings.ContainsAny(text, "xX")
}

// Fixed is JavaScript's toFixed: an exact tie goes away from zero, where strconv would go to even.
func Fixed(x float64, digits int) string {
	switch {
	case !finite(x) || math.Abs(x) >= 1e21:
		return shortest(x)
	case x < 0:
		return "-" + Fixed(-x, digits)
	}
	return new(big.Rat).SetFloat64(x).FloatString(digits)
}

// shortest is JavaScript's String, which encoding/json follows for the numbers that JSON has.
func shortest(x float64) string {
	switch {
	case x == 0:
		return "0"
	case math.IsInf(x, 1):
		return "Infinity"
	case math.IsInf(x, -1):
		return "-Infinity"
	}
	text, err := json.Marshal(x)
	if err != nil {
		return "NaN"
	}
	return string(text)
}

func finite(x float64) bool { return !math.IsInf(x, 0) && !math.IsNaN(x) }

// TrendOf returns the sign of a formatted field, going by its digits, points and signs alone.
func TrendOf(field string) Trend {
	rest := strings.Map(func(r rune) rune {
		if strings.ContainsRune("0123456789.+-", r) {
			return r
		}
		return -1
	}, field)
	x, ok := Number(rest)
	switch {
	case field == "" || rest != "" && !ok:
		return ""
	case x > 0:
		return Up
	case x < 0:
		return Down
	}
	return Flat
}
