package session

import (
	"fmt"
	"slices"

	"kalo/internal/llm"
	"kalo/internal/toolspec"
	"kalo/internal/transcript"
	"kalo/internal/usage"
)

// stubOver is the size in bytes above which an old result is worth leaving out.
const stubOver = 600

// history is what a model sees of a transcript.
//
// Providers cache a request's prefix, so a new entry may only add to the end.
// The exceptions are a compaction, a batch of folds or stubs, and what a provider refused.
type history struct {
	items []item
	// system is the first briefing, which ends the system prompt; told is all
	// that the model has been told, by the name of the section.
	system string
	told   map[string]string
	// counted is the provider's count of the first countedItems, if they still stand.
	counted, countedItems int
}

type item struct {
	id      string
	message *transcript.Message
}

func historyOf(path []*transcript.Entry, scratch *scratch) *history {
	entries := transcript.Context(path)
	h := &history{items: make([]item, 0, len(entries)+1)}
	// The entries that a compaction kept follow it here, but are older.
	kept := len(entries) > 0 && entries[0].Type == transcript.TypeCompaction
	for _, e := range entries {
		kept = kept && e.ParentID != entries[0].ID
		switch e.CustomType {
		case typeBriefing:
			if !kept {
				h.brief(dataOf[[]section](e))
			}
		case typeFolds:
			h.fold(scratch.foldsIn(e))
		case typeStub:
			h.stub(h.index(dataOf[string](e)), scratch)
		case typeWithheld:
			h.withhold(dataOf[string](e))
		case typeNoImages:
			h.dropImages()
		case typeUnsigned:
			h.unsign()
		}
		if m := e.ForModel(); m != nil {
			h.items = append(h.items, item{e.ID, m})
			if m.Usage != nil && m.Role == transcript.RoleAssistant && !kept {
				h.counted, h.countedItems = usage.Of(m.Usage).Tokens(), len(h.items)
			}
		}
	}
	return h
}

func (h *history) index(id string) int {
	return slices.IndexFunc(h.items, func(it item) bool { return it.id == id })
}

func (h *history) messages() []*transcript.Message {
	messages := make([]*transcript.Message, len(h.items))
	for i, it := range h.items {
		messages[i] = it.message
	}
	return messages
}

// tokens estimates the size of a request. It takes the larger of two figures,
// since a provider that truncates in silence reports too few.
func (h *history) tokens(overhead int) int {
	return max(overhead+estimate(h.items), h.counted+estimate(h.items[h.countedItems:]))
}

func estimate(items []item) (tokens int) {
	for _, it := range items {
		tokens += llm.EstimateTokens(it.message)
	}
	return tokens
}

// withhold drops the entry with the given id and all after it. If a compaction
// has taken that entry, all since the summary is of the same turn.
//
// Results that no reply has followed go too. Their turn ended before the
// provider saw them, so they may be what it refused.
func (h *history) withhold(id string) {
	from := h.index(id)
	if from < 0 {
		from = min(1, len(h.items))
	}
	h.items, h.counted, h.countedItems = h.items[:from], 0, 0
	for i, it := range slices.Backward(h.items) {
		if it.message.Role == transcript.RoleAssistant {
			break
		}
		if it.message.Role == transcript.RoleToolResult || it.isTaskSummary() {
			h.rewrite(i, transcript.Text("[This result is left out: the provider refused a request that held it.]"))
		}
	}
}

// rewrite gives an item other content. Its message is the transcript's, and stays as it is.
func (h *history) rewrite(i int, content transcript.Content) {
	changed := *h.items[i].message
	changed.Content = content
	h.items[i].message = &changed
}

func isImage(block transcript.Block) bool { return block.Type == transcript.BlockImage }

func (it item) hasImage() bool { return slices.ContainsFunc(it.message.Content, isImage) }

func (h *history) dropImages() {
	h.counted, h.countedItems = 0, 0
	for i, it := range h.items {
		if it.hasImage() {
			rest := slices.DeleteFunc(slices.Clone(it.message.Content), isImage)
			h.rewrite(i, append(rest, transcript.Text("[An image is left out: the provider refused a request that held it.]")...))
		}
	}
}

// isSigned reports whether the item has reasoning that would go back to the model that made it.
func (it item) isSigned() bool {
	return it.message.Model != "" && slices.ContainsFunc(it.message.Content, func(b transcript.Block) bool {
		return b.ThinkingSignature != "" || b.ThoughtSignature != ""
	})
}

// unsign makes signed replies look like another model's, whose reasoning is never sent.
func (h *history) unsign() {
	for i, it := range h.items {
		if it.isSigned() {
			h.rewrite(i, it.message.Content)
			h.items[i].message.Model = ""
		}
	}
}

// fit cuts each result to about a quarter of the room, which is in tokens.
// A larger one would be summarised away before a small model had read it.
func (h *history) fit(room int) *history {
	for i, it := range h.items {
		m := it.message
		if m.Role == transcript.RoleToolResult && len(m.Content) > 0 && len(m.Content[0].Text) > room {
			content := slices.Clone(m.Content)
			content[0].Text = toolspec.Clip(content[0].Text, room) + "\n[This was cut to fit your context window; ask for less at a time.]"
			h.rewrite(i, content)
		}
	}
	return h
}

// stub leaves out the long results among the first n items.
func (h *history) stub(n int, scratch *scratch) {
	scratch.mu.Lock()
	defer scratch.mu.Unlock()
	h.counted, h.countedItems = 0, 0
	var asked *transcript.Message
	for i := range n {
		m := h.items[i].message
		if m.Role == transcript.RoleAssistant {
			asked = m
		}
		if m.Role != transcript.RoleToolResult || sizeOf(m) <= stubOver || detailsOf(m).Session != "" {
			continue // a subagent's report cannot be had again for the price of a call
		}
		if scratch.stubs[m] == nil {
			scratch.stubs[m] = stubOf(m, asked)
		}
		h.items[i].message = scratch.stubs[m]
	}
}

func stubOf(result, asked *transcript.Message) *transcript.Message {
	var arguments string
	if asked != nil {
		for _, call := range asked.Content.Calls() {
			if call.ID == result.ToolCallID {
				arguments = toolspec.Clip(string(call.Arguments), 200)
			}
		}
	}
	stub := *result
	stub.Content = transcript.Text(fmt.Sprintf("[%d bytes of old output from %s %s are left out to save room.]",
		sizeOf(result), result.ToolName, arguments))
	return &stub
}

func sizeOf(m *transcript.Message) (bytes int) {
	for _, block := range m.Content {
		bytes += len(block.Text) + len(block.Data)
	}
	return bytes
}
