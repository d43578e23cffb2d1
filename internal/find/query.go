package find

import (
	"path"
	"strconv"
	"strings"
	"time"
	"unicode"

	"kalo/internal/fault"
	"kalo/internal/fold"
)

const maxQueryBytes = 1000

// Query says which files are wanted. A file must meet every field that is set.
type Query struct {
	// Words must each be in the name; one with * or ? must match all of it.
	Words []string
	// Extensions and Folders are alternatives. Folders are as typed.
	Extensions, Folders []string
	// From and Until bound the time of the last change.
	From, Until time.Time
}

// Parse reads words and the filters ext:, in: and date:. Dates are in the zone of now.
func Parse(text string, now time.Time) (q Query, err error) {
	if len(text) > maxQueryBytes {
		return q, fault.TooLarge.Errorf("a search may have at most %d bytes", maxQueryBytes)
	}
	for _, field := range fields(text) {
		key, value, isFilter := strings.Cut(strings.Replace(field, "：", ":", 1), ":")
		if !isFilter {
			key = ""
		}
		switch fold.String(key) {
		case "ext", "type", "类型":
			for ext := range strings.SplitSeq(fold.String(value), ",") {
				if ext = strings.TrimLeft(ext, "*."); ext != "" {
					q.Extensions = append(q.Extensions, "."+ext)
				}
			}
		case "in", "位置":
			q.Folders = append(q.Folders, value)
		case "date", "日期":
			if q.From, q.Until, err = period(fold.String(value), now); err != nil {
				return q, err
			}
		default:
			q.Words = append(q.Words, fold.String(field))
			continue
		}
		if value == "" {
			return q, fault.Invalid.Errorf("%s needs a value right after it, with no space; see /find help", field)
		}
	}
	return q, nil
}

// fields splits at spaces outside double quotes, which phones turn into curly ones.
func fields(text string) []string {
	var spaced strings.Builder
	quoted := false
	for _, r := range text {
		switch {
		case strings.ContainsRune(`"“”`, r):
			quoted = !quoted
		case unicode.IsSpace(r) && !quoted:
			spaced.WriteByte(0)
		default:
			spaced.WriteRune(r)
		}
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return r == 0 })
}

func period(text string, now time.Time) (from, until time.Time, err error) {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	switch text {
	case "today", "今天":
		return today, until, nil
	case "yesterday", "昨天":
		return today.AddDate(0, 0, -1), today, nil
	case "week", "本周", "这周":
		return today.AddDate(0, 0, -(int(today.Weekday())+6)%7), until, nil
	case "month", "本月":
		return today.AddDate(0, 0, 1-today.Day()), until, nil
	}
	for suffix, unit := range map[string]time.Duration{"h": time.Hour, "小时": time.Hour, "d": 24 * time.Hour, "天": 24 * time.Hour} {
		number, ok := strings.CutSuffix(text, suffix)
		if n, err := strconv.ParseUint(number, 10, 16); ok && err == nil {
			return now.Add(-time.Duration(n) * unit), until, nil
		}
	}
	for layout, span := range map[string][3]int{"2006": {1, 0, 0}, "2006-1": {0, 1, 0}, "2006-1-2": {0, 0, 1}} {
		if from, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return from, from.AddDate(span[0], span[1], span[2]), nil
		}
	}
	return from, until, fault.Invalid.Errorf("%q is not a date; use today, yesterday, week, month, 48h, 7d, 2026-03 or 2026-03-14", text)
}

// matchesName takes a folded name.
func (q Query) matchesName(name string) bool {
	for _, word := range q.Words {
		if !strings.ContainsAny(word, "*?") {
			if !strings.Contains(name, word) {
				return false
			}
		} else if ok, _ := path.Match(strings.ReplaceAll(word, "[", `\[`), name); !ok {
			return false
		}
	}
	for _, ext := range q.Extensions {
		if strings.HasSuffix(name, ext) {
			return true
		}
	}
	return len(q.Extensions) == 0
}

func (q Query) matchesTime(t time.Time) bool {
	return !t.Before(q.From) && (q.Until.IsZero() || t.Before(q.Until))
}

// names reports whether the words are the whole of a folded name, with or without its extension.
func (q Query) names(name string) bool {
	whole := strings.Join(q.Words, " ")
	return whole == name || whole == strings.TrimSuffix(name, path.Ext(name))
}
