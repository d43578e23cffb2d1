package notes

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
)

// What a term earns by where it is. A title outweighs all the rest together.
const (
	titlePoints      = 6
	wholeTitlePoints = 2
	tagPoints        = 1.5
	fileNamePoints   = 1.5
	textPoints       = 2 // approached as occurrences grow, as in BM25
)

// finding is where one term is in one note.
type finding struct {
	title, wholeTitle, tag, fileName bool
	count                            uint8
}

func find(t term, e *entry, text string) finding {
	f := finding{title: t.isIn(e.title), tag: t.isIn(e.tags), count: t.count(text)}
	f.wholeTitle, f.fileName = f.title && len(e.title) == len(t.text), !f.title && t.isIn(e.name)
	return f
}

// each gives the points of a finding, one cause at a time. Length is the note's, over the mean.
func (f finding) each(length float64, give func(cause string, points float64)) {
	if f.title {
		give("title", titlePoints)
	}
	if f.wholeTitle {
		give("whole title", wholeTitlePoints)
	}
	if f.tag {
		give("tag", tagPoints)
	}
	if f.fileName {
		give("file name", fileNamePoints)
	}
	if n := float64(f.count); n > 0 {
		give("text", textPoints*n/(n+0.3+0.9*length))
	}
}

// ranking is the notes that hold any of some terms.
type ranking struct {
	terms           []term
	weights         []float64 // of the terms, adding up to 1; a rare one counts for more
	meanLength      float64
	best            []ranked
	total, searched int
}

type ranked struct {
	*entry
	findings []finding // by term
	score    float64
}

func betterFirst(a, b ranked) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return newerFirst(a.entry, b.entry)
}

// searchable is a catalog or an outline.
type searchable interface {
	findAll(NoteFilter, []term) findings
}

// findings is what a pass over the notes has found.
type findings struct {
	notes []*entry  // all that were searched; one with no finding may be nil
	each  []finding // note after note, one for each term
	bytes int64
}

func (f findings) add(n int, terms []term, text string) {
	for i, t := range terms {
		f.each[n*len(terms)+i] = find(t, f.notes[n], text)
	}
}

// rank looks for the terms in every note that a filter picks, and keeps the best so many.
func rank(notes searchable, filter NoteFilter, terms []term, keep int) ranking {
	found := notes.findAll(filter, terms)
	r := ranking{terms: terms, weights: weigh(found.each, len(terms)), searched: len(found.notes)}
	r.meanLength = float64(found.bytes+1) / float64(r.searched+1)
	for n, e := range found.notes {
		note := ranked{entry: e, findings: found.each[n*len(terms):][:len(terms)]}
		if note.score = r.score(note); note.score == 0 {
			continue
		}
		if r.total++; len(r.best) < keep || betterFirst(note, r.best[keep-1]) < 0 {
			at, _ := slices.BinarySearchFunc(r.best, note, betterFirst)
			r.best = slices.Insert(r.best[:min(len(r.best), keep-1)], at, note)
		}
	}
	return r
}

func (c *catalog) findAll(filter NoteFilter, terms []term) findings {
	sampler := reader{root: c.root}
	anchorIn(len(c.notes), func(n int) string { return sampler.foldedText(c.notes[n]) }, terms)
	all := findings{notes: c.notes, each: make([]finding, len(c.notes)*len(terms))}
	for _, e := range c.notes {
		if e.length > 0 { // not one that is too large to read
			all.bytes += e.size
		}
	}
	inParallel(len(c.notes), func(share iter.Seq[int]) {
		r := reader{root: c.root}
		for n := range share {
			if filter.admits(c, c.notes[n]) {
				all.add(n, terms, r.foldedText(c.notes[n]))
			}
		}
	})
	return all
}

// weigh gives each term its inverse document frequency, as a share. One that no note has gets none.
func weigh(findings []finding, terms int) []float64 {
	weights := make([]float64, terms)
	for i, f := range findings {
		if f != (finding{}) {
			weights[i%terms]++
		}
	}
	sum := 0.0
	for i, holders := range weights {
		if holders > 0 {
			weights[i] = math.Log(1 + (float64(len(findings)/terms)-holders+0.5)/(holders+0.5))
			sum += weights[i]
		}
	}
	for i := range weights {
		weights[i] /= cmp.Or(sum, 1)
	}
	return weights
}

// score is scaled by how much of the query a note covers, so that one word in
// a title does not beat all the words in a text.
func (r ranking) score(note ranked) float64 {
	score := 0.0
	for i, f := range note.findings {
		if f != (finding{}) {
			f.each(r.length(note), func(_ string, points float64) { score += r.weights[i] * points })
		}
	}
	coverage := r.coverage(note)
	return score * coverage * coverage
}

func (r ranking) length(note ranked) float64 { return float64(note.size) / r.meanLength }

func (r ranking) coverage(note ranked) (share float64) {
	for i, f := range note.findings {
		if f != (finding{}) {
			share += r.weights[i]
		}
	}
	return share
}

// explain spells out the sum that score makes.
func (r ranking) explain(note ranked) string {
	var parts []string
	for i, f := range note.findings {
		var causes []string
		f.each(r.length(note), func(cause string, points float64) {
			if cause == "text" {
				cause = fmt.Sprintf("%d in text", f.count)
			}
			causes = append(causes, fmt.Sprintf("%s %.2f", cause, points))
		})
		switch {
		case len(r.terms) == 1:
			return strings.Join(causes, " + ")
		case causes != nil:
			parts = append(parts, fmt.Sprintf("%s %.2f × (%s)", r.terms[i].text, r.weights[i], strings.Join(causes, " + ")))
		}
	}
	return fmt.Sprintf("%s; all × %.2f², the share of the words found", strings.Join(parts, " + "), r.coverage(note))
}
