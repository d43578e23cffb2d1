package linesearch

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func compare(t *testing.T, expression string, ignoreCase bool, text string) {
	t.Helper()
	pattern, err := Compile(expression, ignoreCase)
	if err != nil {
		t.Fatal(err)
	}
	if ignoreCase {
		expression = "(?i)" + expression
	}
	plain := regexp.MustCompile(expression)
	var want, got []int
	for i, line := range slices.Collect(strings.Lines(text)) {
		if plain.MatchString(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")) {
			want = append(want, i+1)
		}
	}
	err = pattern.NewSearcher().Search(t.Context(), strings.NewReader(text), func(m Match) bool {
		got = append(got, m.Number)
		return true
	})
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("%q in %.400q: lines %.60v (%v), want %.60v", expression, text, got, err, want)
	}
}

func join(random *rand.Rand, n int, parts ...string) string {
	var b strings.Builder
	for range n {
		b.WriteString(parts[random.IntN(len(parts))])
	}
	return b.String()
}

func TestFindsWhatRegexpFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		expression := join(random, 1+random.IntN(4), "a", "Zq", "k", "s", "中", "é", ".", `\w+`, `\W`, `\s*`, `[^a]`, "^", "$", `\b`, `\B`,
			"(Zq|中)", "(qq)?", "(q){0,2}", "z{2}", "|", `\p{Han}`, `\x{FFFD}`, "(?i:zk)", `\n`, "(?s:.)")
		text := join(random, 120, "a", "A", "Zq", "zQ", "q", "z", "k", "\u212A", "ſ", "s", "中", "é", "É", " ", "\xD6", "\x80", "\n", "\n", "\r\n")
		compare(t, expression, random.IntN(2) == 0, text)
	}
}

func TestLargeInputs(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	t.Run("line numbers carry across buffers", func(t *testing.T) {
		compare(t, "zzzz", false, join(random, 3*bufferSize, "z", "a", "b", "\n"))
	})
	t.Run("a line may be longer than the buffer", func(t *testing.T) {
		compare(t, "xz$", false, "a\n"+strings.Repeat("x", 3*bufferSize)+"z\nxz")
	})
	t.Run("an automaton that runs out of states starts afresh", func(t *testing.T) {
		compare(t, "[ac][a-d]{13}[xy]", false, join(random, 9000, "a", "b", "ab", "ba", "bb", "aa", "abba", "baab", "aaab", "bbba", "abab", "bx\n"))
	})
	t.Run("a line over the limit is reported", func(t *testing.T) {
		pattern, _ := Compile("z", false)
		err := pattern.NewSearcher().Search(t.Context(), strings.NewReader(strings.Repeat("x", MaxLine+1)), nil)
		if !errors.Is(err, ErrLongLine) {
			t.Errorf("got %v", err)
		}
	})
}
