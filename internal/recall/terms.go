package recall

import (
	"hash/fnv"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/kljensen/snowball/english"

	"kalo/internal/clip"
	"kalo/internal/fold"
)

// maxTextBytes is how much of a text counts. Past it lies pasted data, which would match everything.
const maxTextBytes = 4 << 10

// term is the hash of a word, of two CJK characters or, with its low bit set, of one.
type term uint64

func (t term) single() bool { return t&1 == 1 }

// Terms are the keywords of a text, sorted, with repeats.
type Terms []term

// Characters that are nearly always grammar. No pair is made across one.
const particles = "的了和是在我你他她它们也就都吗呢吧啊呀么这那哪把被很还要有个些给让请帮"

var fillers = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`user please help tell give want need like get make use let know would could
		ll re ve don doesn didn 用户 可以 一下 应该 如何 一般 时候 知道 现在 一 不 什 怎 几 多 少 用 上 下 到 去 来 会 能 说`) {
		words[word] = true
	}
	return words
})

// TermsOf finds the keywords of a text: words by their English stem, and CJK
// text, which has no spaces, as characters and overlapping pairs.
func TermsOf(text string) (terms Terms) {
	add := func(word string, single term) {
		if !fillers()[word] {
			sum := fnv.New64a()
			sum.Write([]byte(word))
			terms = append(terms, term(sum.Sum64())<<1|single)
		}
	}
	text = fold.String(clip.Head(text, maxTextBytes))
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return isCJK(r) || !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if len(word) > 1 && !english.IsStopWord(word) {
			add(english.Stem(word, true), 0)
		}
	}
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isCJK(r) || strings.ContainsRune(particles, r) }) {
		previous := -1
		for i, r := range run {
			end := i + len(string(r))
			if add(run[i:end], 1); previous >= 0 {
				add(run[previous:end], 0)
			}
			previous = i
		}
	}
	slices.Sort(terms)
	return terms
}

func isCJK(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

// counts yields each distinct term with how often it occurs.
func (t Terms) counts(yield func(term, int) bool) {
	for i := 0; i < len(t); {
		n := 1
		for i+n < len(t) && t[i+n] == t[i] {
			n++
		}
		if !yield(t[i], n) {
			return
		}
		i += n
	}
}

// key is the same for texts that have the same set of keywords.
func (t Terms) key() (key uint64) {
	for each := range t.counts {
		key = (key ^ uint64(each)) * 1099511628211
	}
	return key
}
