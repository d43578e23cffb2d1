// Package linesearch finds the lines of a stream that match a regular expression.
//
// Package regexp has the last word on every line, but is too slow to be shown
// them all. Two sieves come first, and neither ever drops a match: a search for
// text that any match must contain, and then a coarse automaton.
package linesearch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"regexp/syntax"
	"slices"
)

const (
	// MaxLine is the length in bytes of the longest line that can be searched.
	MaxLine = 16 << 20

	maxPattern = 4096
	bufferSize = 128 << 10
)

// ErrLongLine ends the search of a stream that has a line over MaxLine.
var ErrLongLine = errors.New("a line is too long to search")

// Pattern is a compiled expression. It is safe for concurrent use.
type Pattern struct {
	exact   *regexp.Regexp
	program *syntax.Prog
	needles []needle
}

// Compile parses an expression in the syntax of package regexp.
func Compile(expression string, ignoreCase bool) (*Pattern, error) {
	if expression == "" || len(expression) > maxPattern {
		return nil, fmt.Errorf("a pattern has 1 to %d bytes", maxPattern)
	}
	if ignoreCase {
		expression = "(?i)" + expression
	}
	exact, err := regexp.Compile(expression)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	return &Pattern{exact: exact, program: program, needles: needlesOf(tree)}, nil
}

// Match is a line that matches.
type Match struct {
	Number int    // from 1
	Line   []byte // without its ending; valid only until the callback returns
	Start  int    // where in Line the first match begins
}

// Searcher searches one stream at a time, and keeps its buffers for the next.
type Searcher struct {
	pattern   *Pattern
	automaton *automaton
	buffer    []byte
	next      []int // where each needle next occurs in the chunk at hand
}

// NewSearcher returns a Searcher, for use by one goroutine.
func (p *Pattern) NewSearcher() *Searcher {
	return &Searcher{pattern: p, automaton: newAutomaton(p.program), next: make([]int, len(p.needles))}
}

// Search calls found for each matching line, until it returns false.
func (s *Searcher) Search(ctx context.Context, r io.Reader, found func(Match) bool) error {
	held, number := 0, 1
	for ctx.Err() == nil {
		if held == len(s.buffer) {
			if held > MaxLine {
				return ErrLongLine
			}
			s.buffer = append(s.buffer, make([]byte, min(max(held, bufferSize), MaxLine+1-held))...)
		}
		n, err := io.ReadFull(r, s.buffer[held:])
		held += n
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			s.searchChunk(s.buffer[:held], number, found)
			return nil
		}
		if err != nil {
			return err
		}
		chunk := s.buffer[:bytes.LastIndexByte(s.buffer, '\n')+1]
		if !s.searchChunk(chunk, number, found) {
			return nil
		}
		number += countLines(chunk)
		held = copy(s.buffer, s.buffer[len(chunk):])
	}
	return ctx.Err()
}

// searchChunk searches whole lines, the first of which has the given number,
// and reports whether to go on.
func (s *Searcher) searchChunk(chunk []byte, number int, found func(Match) bool) bool {
	for i := range s.next {
		s.next[i] = -1
	}
	counted := 0
	for from := 0; from < len(chunk); {
		at := s.candidate(chunk, from)
		if at == len(chunk) {
			break
		}
		start := from + bytes.LastIndexByte(chunk[from:at], '\n') + 1
		line, _, _ := bytes.Cut(chunk[start:], []byte("\n"))
		from = start + len(line) + 1
		if len(s.next) > 0 && s.automaton.find(line) == len(line) {
			continue
		}
		line = bytes.TrimSuffix(line, []byte("\r"))
		if span := s.pattern.exact.FindIndex(line); span != nil {
			number, counted = number+countLines(chunk[counted:start]), start
			if !found(Match{Number: number, Line: line, Start: span[0]}) {
				return false
			}
		}
	}
	return true
}

// candidate returns a position in the next line that may match, or len(chunk).
func (s *Searcher) candidate(chunk []byte, from int) int {
	if len(s.next) == 0 {
		return from + s.automaton.find(chunk[from:])
	}
	for i, at := range s.next {
		if at < from {
			s.next[i] = from + s.pattern.needles[i].find(chunk[from:])
		}
	}
	return slices.Min(s.next)
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }
