package notes

import (
	"iter"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"kalo/internal/fold"
	"kalo/internal/frontmatter"
)

// outline knows only the paths of the notes. It serves a search that would otherwise wait for a catalog.
type outline struct {
	root  string
	names []string
}

func newOutline(dir string) (outline, error) {
	root, err := realRoot(dir)
	if err != nil {
		return outline{}, err
	}
	s := scanner{root: root, folders: map[string]bool{}, skipped: map[string]string{}}
	names := s.walk("", nil)
	if len(names) > maxFiles {
		return outline{}, errCrowded(dir)
	}
	return outline{root, slices.DeleteFunc(names, func(name string) bool { return kindOf(name) != noteFile })}, nil
}

// findAll reads every file, and describes only those that hold a term.
func (o outline) findAll(filter NoteFilter, terms []term) findings {
	sampler, sieve := reader{root: o.root}, sieveFor(terms)
	anchorIn(len(o.names), func(n int) string { text, _ := sampler.skim(o.names[n]); return sampler.fold(text) }, terms, sieve.runs)

	all := findings{notes: make([]*entry, len(o.names)), each: make([]finding, len(o.names)*len(terms))}
	var bytes atomic.Int64
	inParallel(len(o.names), func(share iter.Seq[int]) {
		r, read := reader{root: o.root}, int64(0)
		r.pinned, _ = os.Open(o.root) // without it, reading is only slower
		defer r.pinned.Close()
		for n := range share {
			name := o.names[n]
			text, size := r.skim(name)
			read += size
			folded, passed := sieve.sift(&r, name, text)
			if !passed {
				continue
			}
			e := &entry{NoteInfo: NoteInfo{Path: name}, kind: noteFile, size: size}
			if e.fillForRanking(frontmatter.Parse(borrow(text))); filter.admits(nil, e) {
				if e.day == "" {
					e.day = dayChanged(r.absolute(name))
				}
				all.notes[n] = e
				all.add(n, terms, folded)
			}
		}
		bytes.Add(read)
	})
	all.bytes = bytes.Load()
	return all
}

func dayChanged(path string) string {
	info, err := os.Lstat(path)
	if err != nil {
		return ""
	}
	return info.ModTime().Format(time.DateOnly)
}

// skim returns a note's text, and the size of its file. One that cannot be read has neither.
func (r *reader) skim(name string) (text []byte, size int64) {
	data, _ := r.load(name)
	if text = data; len(data) > 0 && data[0] >= 0xFE { // UTF-16; to check all the rest would take as long as reading it
		text, _ = decode(data)
	}
	return text, int64(len(data))
}

// sieve tells which notes hold a term, with as little folding and parsing as it can.
type sieve struct {
	terms []term
	runs  []term // the Chinese of each term, if all have some
	// A title reads otherwise than it is typed only by its spaces, quotes and escapes.
	spelled bool
}

func sieveFor(terms []term) sieve {
	s := sieve{terms: terms, spelled: slices.ContainsFunc(terms, func(t term) bool { return strings.ContainsAny(t.text, " '") })}
	for _, t := range terms {
		s.runs = append(s.runs, term{text: fold.HanIn(t.text)})
	}
	if slices.Contains(s.runs, term{}) {
		s.runs = nil
	}
	return s
}

func (s sieve) sift(r *reader, name string, text []byte) (folded string, passed bool) {
	named, escaped := anyIn(s.terms, fold.String(stem(name))), strings.Contains(borrow(text), `\`)
	if s.runs != nil && !named && !escaped && !anyIn(s.runs, borrow(text)) && !fold.MayGainHan(borrow(text)) {
		return "", false
	}
	folded = r.fold(text)
	return folded, named || anyIn(s.terms, folded) || (s.spelled || escaped) && anyIn(s.terms, fold.String(frontmatter.Parse(borrow(text)).Line("title")))
}

func anyIn(terms []term, text string) bool {
	return slices.ContainsFunc(terms, func(t term) bool { return t.isIn(text) })
}
