package linesearch

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

const (
	maxStates = 2048 // a kilobyte each; when they run out, they are built afresh

	unknown = 0  // a transition that has not been worked out
	matched = -1 // a transition that completes a match
	rowSize = 256
	initial = rowSize // the state at the start of a line
)

// automaton is a DFA over bytes, built as it is used. It accepts every line
// that the program does, and a few more: it takes $ and \b to hold everywhere,
// and does not tell one non-ASCII character from another.
type automaton struct {
	program *syntax.Prog
	table   []int32          // a row for each state; a state is the index of its row
	threads [][]uint32       // for each row, the instructions that wait for a character
	states  map[string]int32 // by threads
	always  bool             // the empty text is accepted
}

func newAutomaton(program *syntax.Prog) *automaton {
	a := &automaton{program: program}
	a.reset()
	return a
}

func (a *automaton) reset() {
	var start []uint32
	a.always = a.follow(&start, map[uint32]bool{}, uint32(a.program.Start), true)
	a.table = make([]int32, 2*rowSize)
	a.threads = [][]uint32{nil, start}
	a.states = map[string]int32{}
}

// find returns a position in the first line that is accepted, or len(text).
func (a *automaton) find(text []byte) int {
	if a.always {
		return 0
	}
	state, table := int32(initial), a.table
	for at, b := range text {
		next := table[int(state)+int(b)]
		if next <= unknown {
			if next == unknown {
				next = a.learn(state, b)
				table = a.table
			}
			if next == matched {
				return at
			}
		}
		state = next
	}
	return len(text)
}

// learn works out a transition, and remembers it.
func (a *automaton) learn(state int32, b byte) int32 {
	from := a.threads[state/rowSize]
	if len(a.threads) == maxStates {
		a.reset()
		return a.step(from, b)
	}
	next := a.step(from, b)
	a.table[int(state)+int(b)] = next
	return next
}

func (a *automaton) step(from []uint32, b byte) int32 {
	if b == '\n' {
		return initial
	}
	var threads []uint32
	seen := map[uint32]bool{}
	a.follow(&threads, seen, uint32(a.program.Start), false)
	for _, pc := range from {
		inst := &a.program.Inst[pc]
		if accepts(inst, b) && a.follow(&threads, seen, inst.Out, false) {
			return matched
		}
		if !utf8.RuneStart(b) { // probably the rest of a character that was already taken
			a.follow(&threads, seen, pc, false)
		}
	}
	slices.Sort(threads)
	key := keyOf(threads)
	if _, ok := a.states[key]; !ok {
		a.states[key] = int32(len(a.table))
		a.threads = append(a.threads, threads)
		a.table = append(a.table, make([]int32, rowSize)...)
	}
	return a.states[key]
}

func keyOf(threads []uint32) string {
	key := make([]byte, 0, 4*len(threads))
	for _, pc := range threads {
		key = binary.LittleEndian.AppendUint32(key, pc)
	}
	return string(key)
}

// follow adds the instructions that can be reached from pc without reading,
// and reports whether the end of the program is among them.
func (a *automaton) follow(threads *[]uint32, seen map[uint32]bool, pc uint32, atLineStart bool) bool {
	if seen[pc] {
		return false
	}
	seen[pc] = true
	switch inst := &a.program.Inst[pc]; inst.Op {
	case syntax.InstMatch:
		return true
	case syntax.InstFail:
		return false
	case syntax.InstAlt, syntax.InstAltMatch:
		return a.follow(threads, seen, inst.Out, atLineStart) || a.follow(threads, seen, inst.Arg, atLineStart)
	case syntax.InstEmptyWidth:
		needsStart := syntax.EmptyOp(inst.Arg)&(syntax.EmptyBeginLine|syntax.EmptyBeginText) != 0
		return (atLineStart || !needsStart) && a.follow(threads, seen, inst.Out, atLineStart)
	case syntax.InstCapture, syntax.InstNop:
		return a.follow(threads, seen, inst.Out, atLineStart)
	default:
		*threads = append(*threads, pc)
		return false
	}
}

// accepts reports whether an instruction may take a character that has byte b.
func accepts(inst *syntax.Inst, b byte) bool {
	if b < utf8.RuneSelf {
		return inst.MatchRune(rune(b))
	}
	if len(inst.Rune) == 1 && syntax.Flags(inst.Arg)&syntax.FoldCase != 0 && foldsBeyondASCII(inst.Rune[0]) {
		return true
	}
	return len(inst.Rune) > 0 && inst.Rune[len(inst.Rune)-1] > unicode.MaxASCII
}
