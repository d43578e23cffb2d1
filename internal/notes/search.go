package notes

import (
	"cmp"
	"slices"
	"strings"

	"kalo/internal/fault"
	"kalo/internal/fold"
	"kalo/internal/frontmatter"
)

const (
	// MaxQueryBytes bounds a query.
	MaxQueryBytes = 2000

	usualHits    = 50
	maxHits      = 500
	hitsPerNote  = 3
	hitRunes     = 160
	leadingRunes = 30 // shown before a match that is far into its line
	maxLines     = 64 // of one note, for one term, among which the best are picked
)

// NoteQuery is a search. Case and character width do not matter.
type NoteQuery struct {
	NoteFilter
	Query string `json:"query"`
	Limit int    `json:"limit,omitempty"` // of hits
	// Loose looks for the words of a query that no note holds as it is.
	Loose bool `json:"loose,omitempty"`
}

// NoteHit is a line of a note.
type NoteHit struct {
	Path  string  `json:"path"`
	Line  int     `json:"line"` // from 1
	Text  string  `json:"text"`
	Title string  `json:"title"`
	Score float64 `json:"score"` // the note's
	Why   string  `json:"why"`   // the sum that gives the score
}

// NoteHits is the result of a search: the best note first, its lines in order.
type NoteHits struct {
	Hits     []NoteHit `json:"hits"`
	Terms    []string  `json:"terms"`    // what was looked for, folded
	Matching int       `json:"matching"` // notes, with those past the limit
	Searched int       `json:"searched"`
}

// Search finds a text of any length anywhere in the notes.
func (l *Library) Search(q NoteQuery) (NoteHits, error) {
	result := NoteHits{Hits: []NoteHit{}, Terms: []string{}}
	if len(q.Query) > MaxQueryBytes || q.Limit < 0 || q.Limit > maxHits {
		return result, fault.Invalid.Errorf("a search takes a query of at most %d bytes, and gives at most %d hits", MaxQueryBytes, maxHits)
	}
	query, limit := strings.TrimSpace(fold.String(q.Query)), cmp.Or(q.Limit, usualHits)
	if query == "" {
		return result, nil
	}
	var notes searchable
	var err error
	if l.cataloged.Load() || q.Orphans {
		notes, err = l.current()
	} else {
		defer l.preload()
		l.skimming.Lock()
		defer l.skimming.Unlock()
		notes, err = newOutline(l.dir)
	}
	if err != nil {
		return result, err
	}
	r := rank(notes, q.NoteFilter, []term{{text: query}}, limit)
	if words := termsOf(query); r.total == 0 && q.Loose && len(words) > 0 {
		r = rank(notes, q.NoteFilter, words, limit)
	}
	result.Matching, result.Searched = r.total, r.searched
	for _, t := range r.terms {
		result.Terms = append(result.Terms, t.text)
	}
	for _, note := range r.best {
		if result.Hits = append(result.Hits, l.hitsIn(r, note)...); len(result.Hits) >= limit {
			result.Hits = result.Hits[:limit]
			break
		}
	}
	return result, nil
}

// spot is a line that holds terms.
type spot struct {
	line, column int // from 0; the column is in folded bytes
	weight       float64
}

// bestLines returns the lines of a folded text that hold most of the query, in order.
func (r ranking) bestLines(text string) []spot {
	var spots []spot
	for i, t := range r.terms {
		line, start := 0, 0
		for range maxLines {
			at := t.index(text, start)
			if at < 0 {
				break
			}
			line += strings.Count(text[start:at], "\n")
			if known := slices.IndexFunc(spots, func(s spot) bool { return s.line == line }); known >= 0 {
				spots[known].weight += r.weights[i]
			} else {
				spots = append(spots, spot{line, at - strings.LastIndexByte(text[:at], '\n') - 1, r.weights[i]})
			}
			end := strings.IndexByte(text[at:], '\n')
			if end < 0 {
				break
			}
			line, start = line+1, at+end+1
		}
	}
	slices.SortFunc(spots, func(a, b spot) int { return cmp.Or(cmp.Compare(b.weight, a.weight), a.line-b.line) })
	spots = spots[:min(len(spots), hitsPerNote)]
	slices.SortFunc(spots, func(a, b spot) int { return a.line - b.line })
	return spots
}

// hitsIn reads the note again, as it was searched folded.
func (l *Library) hitsIn(r ranking, note ranked) (hits []NoteHit) {
	saved, _ := l.read(note.Path) // one that has just gone has no lines
	data, _ := decode(saved.data)
	text := frontmatter.WithLineFeeds(string(data))
	hit, spots := NoteHit{Path: note.Path, Line: 1, Text: note.Title, Title: note.Title, Score: note.score, Why: r.explain(note)}, r.bestLines(fold.String(text))
	if len(spots) == 0 {
		return []NoteHit{hit} // only its name matches
	}
	number := 0
	for line := range strings.Lines(text) {
		if number++; number == spots[0].line+1 {
			hit.Line, hit.Text = number, around(line, spots[0].column)
			if hits, spots = append(hits, hit), spots[1:]; len(spots) == 0 {
				break
			}
		}
	}
	return hits
}
