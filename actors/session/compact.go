package session

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kalo/actors"
	"kalo/config"
	"kalo/internal/llm"
	"kalo/internal/toolspec"
	"kalo/internal/transcript"
)

const (
	// maxCompactions is how often a turn makes room with no reply in between.
	maxCompactions = 2

	reserveTokens = 16384 // of the window, for the reply
	keepTokens    = 8000  // of the latest messages, which a summary leaves as they are
	keepResults   = 8     // latest messages, which are never stubbed
	summaryTries  = 3     // each with half as much text, while the provider says it is too long
)

//go:embed prompts/summary.md
var summaryPrompt string

// compactContext answers with compacted or refused.
type compactContext struct {
	request
	// Summarise skips the remedies that need no model.
	Summarise bool   `json:"summarise,omitempty"`
	Focus     string `json:"focus,omitempty"`
	// Task is the entry with which the running task began.
	Task string `json:"task,omitempty"`
}

type compacted struct {
	Folds []fold            `json:"folds,omitempty"` // made before Entry
	Entry *transcript.Entry `json:"entry"`           // nil if there was nothing else to drop
	Model string            `json:"model,omitempty"`
	// TooLong is the id of a message that would not fit whatever else were dropped.
	TooLong string `json:"tooLong,omitempty"`
}

// roomIn returns how many tokens a request may have before it is compacted.
func roomIn(model config.Model) int {
	return model.ContextWindow - min(reserveTokens, model.ContextWindow/4)
}

// makeRoom compacts the context. The reason is the provider's, if it has refused the request.
func (c *session) makeRoom(s *actors.Step, reason string) {
	if c.Turn.Compactions >= maxCompactions {
		c.abort(s, Failed, "Compacting did not make enough room; start a /new session, or pick a larger /model. The cause: "+reason)
		return
	}
	s.Start(compactContext{request: c.request(), Summarise: c.Turn.Compactions > 0, Task: c.Turn.First})
}

func (c *session) compacted(s *actors.Step, m compacted) {
	// The size is only an estimate, so the provider has had its say first.
	if m.TooLong != "" && c.Turn.Compactions > 0 {
		c.record(s, custom(typeWithheld, m.TooLong))
		c.abort(s, Failed, "The message is too long for the model, which will not see it; put the text in a file and give its path, or pick a larger /model.")
		return
	}
	c.Turn.Compactions++
	c.Turn.Failures = 0
	if len(m.Folds) > 0 {
		c.record(s, custom(typeFolds, m.Folds))
	}
	if m.Entry != nil {
		c.record(s, *m.Entry)
		c.charge(s, "compaction", m.Model, m.Entry.Usage)
	}
	c.ask(s)
}

func (v *Service) compact(ctx context.Context, run actors.Run, e compactContext) (actors.Message, error) {
	result, err := v.shrink(ctx, run.Actor.ID(), e)
	if err == nil {
		return result, nil
	}
	if failure, ok := errors.AsType[*llm.Error](err); ok && (failure.Kind == llm.Transient || failure.Kind == llm.Moderation) {
		return refusal(err)
	}
	return nil, fmt.Errorf("the conversation is too long for the model, and could not be summarised (its history is intact): %w", err)
}

// shrink returns the entry that makes the context smaller. It deletes nothing from the transcript.
func (v *Service) shrink(ctx context.Context, id string, e compactContext) (compacted, error) {
	req, _, err := v.prepare(e.request)
	if err != nil {
		return compacted{}, err
	}
	log, err := v.load(e.File)
	if err != nil {
		return compacted{}, err
	}
	room := roomIn(req.Model)
	h := historyOf(log.Path(e.Leaf), v.scratch(id)).fit(room)
	before := h.tokens(0)
	if n := len(h.items); n > 0 && h.items[n-1].message.Role == transcript.RoleUser && estimate(h.items[n-1:]) > req.Model.ContextWindow {
		return compacted{TooLong: h.items[n-1].id}, nil
	}

	if !e.Summarise {
		if thinned, ok := historyOf(log.Path(e.Leaf), v.scratch(id)).thin(e.Task, room, v.scratch(id)); ok {
			return thinned, nil
		}
	}

	cut := h.cut(room)
	if cut == 0 {
		return compacted{}, nil
	}
	reply, err := v.summarise(ctx, req, h.items[:cut], e.Focus)
	if err != nil {
		return compacted{}, err
	}
	entry := &transcript.Entry{Type: transcript.TypeCompaction, Summary: reply.Content.Text(), TokensBefore: before, Usage: reply.Usage}
	if cut < len(h.items) {
		entry.FirstKeptEntryID = h.items[cut].id
	}
	return compacted{Entry: entry, Model: req.Model.Ref()}, nil
}

// thin makes room with no model: it folds the finished tasks and, if that is
// too little, stubs old results too. Either costs the cache as a summary
// does, so it is not ok unless it frees enough to last.
func (h *history) thin(task string, room int, scratch *scratch) (thinned compacted, ok bool) {
	size := func() int { return estimate((&history{items: slices.Clone(h.items)}).fit(room).items) }
	target := min(room, size()) / 2

	// If a compaction has taken the task's start, all that is left belongs to it.
	if thinned.Folds, _ = foldsOf(h.items[:max(0, h.index(task))]); len(thinned.Folds) > 0 {
		if h.fold(byFirst(thinned.Folds)); size() <= target {
			return thinned, true
		}
	}
	end := len(h.items) - keepResults
	if end <= 0 {
		return thinned, false
	}
	end = h.firstRecorded(end)
	h.stub(end, scratch)
	thinned.Entry = new(custom(typeStub, h.items[end].id))
	return thinned, size() <= target
}

// firstRecorded returns the first index from i on whose item has an entry of
// its own. An update from Kalo has none, and is never last.
func (h *history) firstRecorded(i int) int {
	for i < len(h.items)-1 && h.items[i].id == "" {
		i++
	}
	return i
}

// cut returns how many items a summary should replace. What is kept never
// starts with a result, so a call and its results stay together.
func (h *history) cut(room int) int {
	keep := min(keepTokens, room/4, estimate(h.items)/2)
	cut, tail := len(h.items), 0
	for i := len(h.items) - 1; i >= 0; i-- {
		it := h.items[i]
		tail += llm.EstimateTokens(it.message)
		if it.message.Role == transcript.RoleToolResult || it.id == "" {
			continue
		}
		// The latest exchange is what the model must act on, so it may be larger.
		latest := cut == len(h.items) && (it.message.Role == transcript.RoleUser || tail <= room/2)
		if tail > keep && !latest {
			break
		}
		cut = i
	}
	return cut
}

func (v *Service) summarise(ctx context.Context, req llm.Request, items []item, focus string) (reply transcript.Message, err error) {
	if focus != "" {
		focus = "\n\nThe user wants the summary to focus on: " + focus
	}
	text := narrate(items, 2000)
	req.System = summaryPrompt
	// Two bytes a token is safe for Chinese too.
	limit := min(len(text), 2*roomIn(req.Model))
	for range summaryTries {
		prompt := "<conversation>\n" + toolspec.Clip(text, limit) + "</conversation>\n\nWrite the summary." + focus
		req.Messages = []*transcript.Message{{Role: transcript.RoleUser, Content: transcript.Text(prompt)}}
		reply, err = v.LLM.Stream(ctx, req, nil)
		if failure, ok := errors.AsType[*llm.Error](err); !ok || failure.Kind != llm.Overflow {
			break
		}
		limit /= 2
	}
	if err == nil && strings.TrimSpace(reply.Content.Text()) == "" {
		err = errors.New("the model wrote no summary")
	}
	return reply, err
}

// narrate renders messages as plain text, in which no call needs a result. It
// cuts each call's arguments and each result to limit bytes.
func narrate(items []item, limit int) string {
	var text strings.Builder
	for _, it := range items {
		m := it.message
		if said := m.Content.Text(); m.Role == transcript.RoleToolResult {
			fmt.Fprintf(&text, "[result of %s]\n%s\n", m.ToolName, cmp.Or(toolspec.Clip(said, limit), "(empty)"))
		} else if said != "" {
			fmt.Fprintf(&text, "[%s]\n%s\n", m.Role, said)
		}
		for _, call := range m.Content.Calls() {
			fmt.Fprintf(&text, "[call] %s %s\n", call.Name, toolspec.Clip(string(call.Arguments), limit))
		}
	}
	return text.String()
}
