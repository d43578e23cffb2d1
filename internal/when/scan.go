package when

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// piece is one way to say part of a time.
type piece struct {
	body  string
	after string // must follow the body, and is not consumed
	read  func(groups []string) reading
	// wordy marks a piece that, after a clock time, more likely starts the
	// text, as in "9am weekly report".
	wordy bool

	re *regexp.Regexp
}

var pieces = sync.OnceValue(func() []piece {
	all := slices.Concat(numericPieces(), chinesePieces(), englishPieces())
	for i, p := range all {
		all[i].re = regexp.MustCompile(`^(` + p.body + `)(?:` + p.after + `)`)
	}
	return all
})

const (
	askChinese = `(?:(?:请你?|麻烦你?|帮我|帮忙|记得|别忘了|到时候?) *)*(?:提醒(?:一?下)?我们?(?:一下)?|提醒一下|通知我|叫我|喊我)`
	askEnglish = `(?:(?:please|pls|can you|could you) +)*(?:remind (?:me|us)|set a reminder(?: for)?)\b(?: +(?:to|that|about|of)\b)?`
	ask        = `(?:` + askChinese + `|` + askEnglish + `)`
	separators = " ,;:.!、。·—–-"
)

var (
	leadIn   = pattern(`^ *` + ask + `?[ ,:]*`)
	glue     = pattern(`^(?:[ ,]|的|(?:on|of)\b)*(?:` + ask + ` *)?`)
	standOff = pattern(`^(?:$|[,;.。]| +(?:to|that)\b| *` + ask + `)`)
	opening  = pattern(`^(?:[ ,;:!、。·—–]|[.-] )*(?:` + ask + `|(?:to|that)\b|的)?`)
	closing  = pattern(`(?:在|` + ask + `)? *$`)
	trailing = pattern(`^[` + separators + `]*(?:` + ask + `|please)?[` + separators + `]*$`)
	topic    = pattern(`\b(?:for|about|until|till|before|after|from|of|to) +$`)
	choice   = pattern(`^ *(?:和|或者?|还是|跟|及|、|到|至|~|-|–|/|&|and|or|to|until) *$`)
	ahead    = pattern(`提前[^ ,]{1,8}(?:提醒|通知|叫)|^ *remind me [a-z0-9 ]{1,20} before\b`)
)

// span is a range of bytes in the folded text.
type span struct{ start, end int }

// run is a row of pieces that agree.
type run struct {
	span
	reading
}

type scanner struct {
	typed   []rune
	text    string // folded
	chinese bool
}

// pieceAt returns the longest piece that starts at a byte.
func (s scanner) pieceAt(at int) (r reading, end int, wordy bool) {
	const longest = 120 // bytes; it keeps the cost of a phrase in line with its length
	end, window := at, s.text[at:min(at+longest, len(s.text))]
	for _, p := range pieces() {
		if m := p.re.FindStringSubmatch(window); m != nil && at+len(m[1]) > end {
			r, end, wordy = p.read(m[1:]), at+len(m[1]), p.wordy
		}
	}
	if r.swappable && !s.chinese {
		r.doubt = &askOrder
	}
	return r, end, wordy
}

func (s scanner) runAt(start int) run {
	found := run{span: span{start, start}}
	for at := start; ; at = found.end + len(glue().FindString(s.text[found.end:])) {
		next, end, wordy := s.pieceAt(at)
		whole := found.hour != nil || found.timed() && next.part == anyPart
		if end == at || next.weak && at > start || wordy && whole && !s.standsAlone(at, end) {
			return found
		}
		merged, ok := found.with(next)
		if !ok {
			return found
		}
		found.reading, found.end = merged, end
	}
}

// standsAlone reports whether a piece is no part of the words that follow it.
func (s scanner) standsAlone(start, end int) bool {
	return standOff().MatchString(s.text[end:]) || IsChinese(s.text[start:end]) && s.text[end] == ' '
}

func (s scanner) runs(start int) (runs []run) {
	for at := start; at < len(s.text); {
		if s.canStart(at) {
			if found := s.runAt(at); found.end > at {
				runs, at = append(runs, found), found.end
				continue
			}
		}
		_, size := utf8.DecodeRuneInString(s.text[at:])
		at += size
	}
	return runs
}

// canStart keeps a run from starting inside a word or a number.
func (s scanner) canStart(at int) bool {
	before, _ := utf8.DecodeLastRuneInString(s.text[:at])
	here, _ := utf8.DecodeRuneInString(s.text[at:])
	if strings.ContainsRune(":./-~", before) && at > 1 && isDigit(rune(s.text[at-2])) {
		return false
	}
	return !(isWord(before) && isWord(here)) && !(strings.ContainsRune(numerals, before) && strings.ContainsRune(numerals, here))
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
func isWord(r rune) bool  { return isDigit(r) || 'a' <= r && r <= 'z' }

// choose picks the run that is the time, and returns the spans that are not text.
func (s scanner) choose() (reading, []span) {
	if ahead().MatchString(s.text) {
		return reading{doubt: &askItself}, nil
	}
	start := len(leadIn().FindString(s.text))
	runs := s.runs(start)
	if len(runs) == 0 {
		return reading{}, nil
	}
	opens := func(r run) bool { return r.start == start }
	closes := func(r run) bool { return trailing().MatchString(s.text[r.end:]) }
	timed := slices.DeleteFunc(slices.Clone(runs), func(r run) bool {
		// Away from the edges, a lone hour is seldom one: "喝一点水", "look at 5 flats".
		lone := r.bare && !r.dated() && r.part == anyPart
		return !r.timed() || r.weak || lone && !opens(r) && !(closes(r) && s.text[r.start-1] == ' ')
	})

	var best run
	switch {
	case len(timed) == 0 && (opens(runs[0]) || closes(runs[0]) && !runs[0].weak && !runs[0].bare):
		best = runs[0]
	case len(timed) == 0:
		return reading{}, nil
	case len(timed) == 1 || opens(timed[0]):
		best = timed[0]
	case closes(timed[len(timed)-1]):
		best = timed[len(timed)-1]
	default:
		return reading{doubt: &askOne}, nil
	}

	used := []span{{0, start}, best.span}
	for _, other := range runs {
		if other.span == best.span {
			continue
		}
		gap := s.text[min(other.end, best.end):max(other.start, best.start)]
		if choice().MatchString(gap) && (other.start < best.start || !strings.Contains(gap, "to")) {
			return reading{doubt: &askOne}, nil
		}
		// A repeat's times may be listed with no "and": "每天8:00 20:00 吃药".
		listed := best.repeat != "" && other.hour != nil && strings.Trim(gap, separators) == ""
		if listed && !strings.HasPrefix(s.text[other.end:], "的") {
			return reading{doubt: &askOne}, nil
		}
		// The day may stand at the other end: "tomorrow call Alex at 3pm".
		apart := opens(other) || closes(other) && s.text[other.start-1] == ' ' && !topic().MatchString(s.text[:other.start])
		if !apart || other.timed() || best.dated() || strings.HasPrefix(s.text[other.end:], "的") {
			continue
		}
		if merged, ok := best.with(other.reading); ok {
			best.reading, used = merged, append(used, other.span)
		}
	}
	return best.reading, used
}

// without returns what was typed outside the spans, less the words that joined it to them.
func (s scanner) without(used []span) string {
	slices.SortFunc(used, func(a, b span) int { return a.end - b.end })
	var parts []string
	for i, before := range used {
		start, end := before.end, len(s.text)
		if i+1 < len(used) {
			end = used[i+1].start
			end = start + closing().FindStringIndex(s.text[start:end])[0]
		}
		if len(parts) > 0 && trailing().MatchString(s.text[start:end]) {
			continue
		}
		if len(parts) == 0 && i > 0 {
			start += len(opening().FindString(s.text[start:end]))
		}
		start = end - len(strings.TrimLeft(s.text[start:end], " ,;:、。"))
		end = start + len(strings.TrimRight(s.text[start:end], " ,;:、"))
		if from := utf8.RuneCountInString(s.text[:start]); start < end {
			parts = append(parts, string(s.typed[from:from+utf8.RuneCountInString(s.text[start:end])]))
		}
	}
	return strings.Join(parts, " ")
}
