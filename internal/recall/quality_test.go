package recall

import (
	"os"
	"slices"
	"strings"
	"testing"
)

const shown = 5

type question struct {
	terms Terms
	right []int
}

// labelled reads the model-labelled set, and deals its questions into two halves.
func labelled(t *testing.T) (texts []Terms, halves [2][]question) {
	data, err := os.ReadFile("testdata/quality.txt")
	if err != nil {
		t.Fatal(err)
	}
	var ids []string
	for line := range strings.Lines(string(data)) {
		head, text, _ := strings.Cut(line, " | ")
		switch kind, names, _ := strings.Cut(head, " "); kind {
		case "m":
			ids, texts = append(ids, names), append(texts, TermsOf(text))
		case "q":
			q := question{terms: TermsOf(text)}
			for name := range strings.SplitSeq(names, ",") {
				if i := slices.Index(ids, name); i >= 0 {
					q.right = append(q.right, i)
				} else if name != "-" {
					t.Fatalf("there is no memory called %q", name)
				}
			}
			half := len(halves[0]) - len(halves[1])
			halves[half] = append(halves[half], q)
		}
	}
	return texts, halves
}

// quality counts what a model would be shown. F2 weighs a miss above a needless memory, which costs only tokens.
type quality struct{ Precision, Recall, F2, Quiet, Top5 float64 }

func measure(x *Index, questions []question) quality {
	var given, good, ranked, wanted, unrelated, quiet float64
	for _, q := range questions {
		before := given
		for _, hit := range x.Rank(q.terms, shown) {
			right := slices.Contains(q.right, hit.Text)
			hit.Recalled = hit.Recalled || x.floor == 0 // plain BM25 gives all that it finds
			ranked, given, good = ranked+count(right), given+count(hit.Recalled), good+count(right && hit.Recalled)
		}
		wanted += float64(len(q.right))
		unrelated, quiet = unrelated+count(q.right == nil), quiet+count(q.right == nil && given == before)
	}
	return quality{good / given, good / wanted, 5 * good / (4*wanted + given), quiet / unrelated, ranked / wanted}
}

func count(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// tune returns the constants with the best F2, among those that leave four in five unrelated questions alone.
func tune(x *Index, questions []question, decays []float32) (best tuning) {
	top := 0.0
	for _, decay := range decays {
		for _, single := range []float32{0.15, 0.3, 0.5, 0.7} {
			for _, slope := range []float64{0.25, 0.5} { // never 0: the set has no long pasted text, but life has
				for _, floor := range []float32{0.4, 0.6, 0.7, 0.8, 0.9, 1, 1.2} {
					for _, share := range []float32{0.15, 0.3, 0.45, 0.6} {
						x.tuning = tuning{single, decay, floor, slope, share}
						if q := measure(x, questions); q.F2 > top && q.Quiet >= 0.8 {
							best, top = x.tuning, q.F2
						}
					}
				}
			}
		}
	}
	return best
}

// With -v it prints the table in docs/performance.md.
func TestRecallIsTunedOnOneHalfAndMeasuredOnTheOther(t *testing.T) {
	texts, halves := labelled(t)
	x := NewIndex(texts)
	shipped := x.tuning
	if best := tune(x, halves[0], []float32{0.3, 0.6, 1}); best != shipped {
		t.Errorf("the tuning half now prefers %+v to %+v", best, shipped)
	}
	t.Logf("%d memories; %d questions to tune, %d to report", len(texts), len(halves[0]), len(halves[1]))
	results := map[string]quality{}
	for name, constants := range map[string]tuning{"plain BM25": {single: 1}, "BM25 with a floor": tune(x, halves[0], []float32{0}), "shipped": shipped} {
		x.tuning = constants
		results[name] = measure(x, halves[1])
		t.Logf("%-18s %.2f with %v; F2 on the tuning half %.2f", name, results[name], constants, measure(x, halves[0]).F2)
	}
	if got := results["shipped"]; got.F2 < results["plain BM25"].F2 || got.Recall < 0.7 || got.Quiet < 0.6 {
		t.Errorf("recall has become worse: %+v", results)
	}
}
