package session

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"kalo/internal/llm"
	"kalo/internal/prose"
	"kalo/internal/transcript"
)

const foldHeading = "[From Kalo: a summary in place of the calls that you made here. It is a record, not a request.]\n"

// fold puts a summary in place of the entries from First to Last. The text is
// stored, so that a later version's wording cannot change an old request.
type fold struct {
	First   string `json:"first"`
	Last    string `json:"last"`
	Summary string `json:"summary"`
}

func (f fold) message() *transcript.Message {
	return &transcript.Message{Role: transcript.RoleUser, Content: transcript.Text(foldHeading + f.Summary)}
}

// isScratch reports whether the item is a reply with calls, or a result.
func (it item) isScratch() bool {
	return it.message.Role == transcript.RoleToolResult ||
		slices.ContainsFunc(it.message.Content, func(b transcript.Block) bool { return b.Type == transcript.BlockToolCall })
}

// scratchpads yields each unbroken run of calls and results. A task has
// several if the user steered it, and so their words stay where they were said.
func scratchpads(items []item) iter.Seq[[]item] {
	return func(yield func([]item) bool) {
		for from := 0; from < len(items); from++ {
			to := from
			for to < len(items) && items[to].isScratch() {
				to++
			}
			if to > from && !yield(items[from:to]) {
				return
			}
			from = to
		}
	}
}

// foldsOf returns the folds that would make the items smaller, and by how many tokens.
func foldsOf(items []item) (folds []fold, saved int) {
	for pad := range scratchpads(items) {
		f := fold{pad[0].id, pad[len(pad)-1].id, summariseTask(pad)}
		if less := estimate(pad) - llm.EstimateTokens(f.message()); less > 0 {
			folds, saved = append(folds, f), saved+less
		}
	}
	return folds, saved
}

// folded is a fold as the model gets it.
type folded struct {
	last    string
	message *transcript.Message
}

func byFirst(folds []fold) map[string]folded {
	index := map[string]folded{}
	for _, f := range folds {
		index[f.First] = folded{f.Last, f.message()}
	}
	return index
}

// foldsIn reads an entry's folds once in a turn.
func (s *scratch) foldsIn(e *transcript.Entry) map[string]folded {
	if known, ok := s.folds.Load(e); ok {
		return known.(map[string]folded)
	}
	folds := byFirst(dataOf[[]fold](e))
	s.folds.Store(e, folds)
	return folds
}

// fold skips what is no longer there, as a compaction may have taken it.
func (h *history) fold(folds map[string]folded) {
	h.counted, h.countedItems = 0, 0
	var items []item
	for i := 0; i < len(h.items); i++ {
		it := h.items[i]
		if f, ok := folds[it.id]; ok {
			if n := slices.IndexFunc(h.items[i:], func(it item) bool { return it.id == f.last }); n >= 0 {
				it.message, i = f.message, i+n
			}
		}
		items = append(items, it)
	}
	h.items = items
}

func (it item) isTaskSummary() bool {
	m := it.message
	return m.Role == transcript.RoleUser && len(m.Content) == 1 && strings.HasPrefix(m.Content[0].Text, foldHeading)
}

// describeFolds is what the user is shown of them. Paths and commands must not be read as Markdown.
func describeFolds(folds []fold) string {
	text := "The calls of finished tasks are now summaries, for the model only."
	for i, f := range folds {
		text += fmt.Sprintf("\n\nTask %d:\n%s", i+1, prose.Fenced(strings.TrimSpace(f.Summary)))
	}
	return text
}
