package notes

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"kalo/internal/clip"
)

const (
	maxTerms = 32
	// maxCount is how many occurrences in one note add to its score.
	maxCount = 8
	// A byte that comes oftener than once in commonEvery is too slow to skip to alone.
	commonEvery = 300

	// What questions are made of, whatever they are about.
	englishFiller = " a about an and any are as at be by can did do does for from had has have how i in is it me my note notes of on or our s say said should " +
		"tell that the there this to was we were what when where which who why with you your "
	chineseFiller = "为什么 是不是 有没有 怎么样 什么 怎么 如何 哪些 哪里 哪个 多少 请问 一下 我们 关于 笔记 的 了 吗 呢 吧 是 我 你"
)

// term is a folded text to look for.
type term struct {
	text    string
	word    bool // it counts only at the start of a word
	anchor  int  // where its rarest byte is
	partner int  // if even that byte is common, how far from it the next rarest is
}

// termsOf cuts a folded question into words, and Chinese or Japanese into pairs of characters.
func termsOf(question string) (terms []term) {
	add := func(text string, word bool) {
		if t := (term{text: text, word: word}); len(terms) < maxTerms && !slices.Contains(terms, t) {
			terms = append(terms, t)
		}
	}
	for word := range strings.FieldsFuncSeq(question, func(r rune) bool { return !isWordRune(r) || isUnspaced(r) }) {
		if !strings.Contains(englishFiller, " "+word+" ") {
			add(word, true)
		}
	}
	for filler := range strings.FieldsSeq(chineseFiller) {
		question = strings.ReplaceAll(question, filler, " ")
	}
	for run := range strings.FieldsFuncSeq(question, func(r rune) bool { return !isUnspaced(r) }) {
		characters := []rune(run)
		for i := range max(1, len(characters)-1) {
			add(string(characters[i:min(i+2, len(characters))]), false)
		}
	}
	return terms
}

// isUnspaced reports whether a character is of a script that puts no space between words.
func isUnspaced(r rune) bool {
	return r >= 0xE00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai))
}

// anchorIn finds each term's rarest bytes, going by a sample of the notes.
// strings.Index skips to the first byte, which in Chinese is every third.
func anchorIn(notes int, textOf func(n int) string, groups ...[]term) {
	var seen [256]int
	sampled := 0
	for n := range min(notes, 32) {
		sample := clip.Head(textOf(n), 2048)
		for i := range len(sample) {
			seen[sample[i]]++
		}
		sampled += len(sample)
	}
	for _, terms := range groups {
		for i := range terms {
			t := &terms[i]
			places := make([]int, len(t.text))
			for at := range places {
				places[at] = at
			}
			slices.SortStableFunc(places, func(a, b int) int { return seen[t.text[a]] - seen[t.text[b]] })
			if t.anchor = places[0]; len(places) > 1 && seen[t.text[t.anchor]] > sampled/commonEvery {
				t.partner = places[1] - t.anchor
			}
		}
	}
}

// skipToPair passes over text, eight bytes at a time, until the anchor and its partner are near.
func (t term) skipToPair(text string, from int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	first, second := ones*uint64(t.text[t.anchor]), ones*uint64(t.text[t.anchor+t.partner])
	a, b := []byte(text[t.anchor:]), []byte(text[t.anchor+t.partner:])
	for end := len(text) - len(t.text) - 8; from <= end; from += 8 {
		differences := (binary.LittleEndian.Uint64(a[from:from+8]) ^ first) | (binary.LittleEndian.Uint64(b[from:from+8]) ^ second)
		if zeros := (differences - ones) &^ differences & highs; zeros != 0 {
			return from + bits.TrailingZeros64(zeros)/8
		}
	}
	return from
}

// index returns where the term first occurs in text from an offset on, or -1.
func (t term) index(text string, from int) int {
	for ; from+len(t.text) <= len(text); from++ {
		if t.partner != 0 {
			from = t.skipToPair(text, from)
		}
		skip := strings.IndexByte(text[from+t.anchor:], t.text[t.anchor])
		if skip < 0 {
			break
		}
		if from += skip; strings.HasPrefix(text[from:], t.text) && (!t.word || startsWord(text[:from])) {
			return from
		}
	}
	return -1
}

func startsWord(before string) bool {
	r, _ := utf8.DecodeLastRuneInString(before)
	return !isWordRune(r) || isUnspaced(r)
}

func (t term) isIn(text string) bool { return t.index(text, 0) >= 0 }

func (t term) count(text string) (n uint8) {
	for at := t.index(text, 0); at >= 0; at = t.index(text, at+len(t.text)) {
		if n++; n == maxCount {
			break
		}
	}
	return n
}
