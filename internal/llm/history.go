package llm

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"kalo/config"
	"kalo/internal/transcript"
)

const (
	maxCallID = 40

	noteInterrupted = "This call was interrupted, and its outcome is unknown."
	noteContinue    = "Continue."
	noteResultsRead = "I have the results."
)

// audience is all that a message's encoding depends on, besides the message.
type audience struct {
	api, provider, model string
	vision, gemini       bool

	resultNames, assistantAfterResults, thinkingAsText, reasoningContent bool
}

func audienceOf(m config.Model) audience {
	return audience{
		api: m.API, provider: m.Provider, model: m.ID,
		vision: m.Vision, gemini: isGemini(m),
		resultNames:           m.Compat.RequiresToolResultName,
		assistantAfterResults: m.Compat.RequiresAssistantAfterToolResult,
		thinkingAsText:        m.Compat.RequiresThinkingAsText,
		reasoningContent:      m.Compat.RequiresReasoningContent,
	}
}

// made reports whether m came from this model, the only one that may see its reasoning.
func (to *audience) made(m *transcript.Message) bool {
	return m.Model == to.model && m.Provider == to.provider && m.API == to.api
}

// takesResultImages reports whether the API has a place for images inside a tool result.
func (to *audience) takesResultImages() bool {
	return to.api == config.APIAnthropic || to.api == config.APIResponses
}

// An entry is a message in its place in a repaired history.
type entry struct {
	msg *transcript.Message
	// ids, if not nil, replace those of the message's calls, or the one that it answers.
	ids []string
	// imagesOnly makes a user message of a tool result's images.
	imagesOnly bool

	encoded []byte
	tokens  int
}

func (e *entry) role() string {
	if e.imagesOnly {
		return transcript.RoleUser
	}
	return e.msg.Role
}

// callID returns the id to send for the entry's nth call, whose own id is given.
func (e *entry) callID(n int, own string) string {
	if e.ids != nil {
		return e.ids[n]
	}
	return own
}

type repairer struct {
	to      audience
	out     []entry
	used    map[string]int        // how often each call id has been seen
	results []*transcript.Message // those of the current turn that no call has claimed
}

func newRepairer() any { return &repairer{used: map[string]int{}} }

// repair returns a history that every provider accepts: it begins and ends on
// the user's side, nothing in it is empty, and each call has a distinct id and
// one result, right after it. What it does to a message depends on no later turn.
// The entries are valid until r is reset.
func (r *repairer) repair(messages []*transcript.Message, to audience) []entry {
	r.to = to
	for i, m := range messages {
		switch {
		case m.Role == transcript.RoleUser && hasContent(m):
			r.addUser(entry{msg: m})
		case m.Role == transcript.RoleAssistant && m.StopReason != transcript.StopError && hasContent(m):
			r.addAssistant(m, messages[i+1:])
		}
	}
	if len(r.out) == 0 || r.lastRole() == transcript.RoleAssistant {
		r.add(transcript.RoleUser, noteContinue)
	}
	return r.out
}

// reset lets go of the messages, and keeps the buffers.
func (r *repairer) reset() {
	clear(r.out)
	clear(r.used)
	r.out, r.results = r.out[:0], nil
}

func (r *repairer) add(role, text string) {
	r.out = append(r.out, entry{msg: &transcript.Message{Role: role, Content: transcript.Text(text)}})
}

func (r *repairer) lastRole() string {
	if len(r.out) == 0 {
		return ""
	}
	return r.out[len(r.out)-1].role()
}

func (r *repairer) addUser(e entry) {
	if r.to.assistantAfterResults && r.lastRole() == transcript.RoleToolResult {
		r.add(transcript.RoleAssistant, noteResultsRead)
	}
	r.out = append(r.out, e)
}

// addAssistant adds m and the results of its calls, which are looked for up to the next reply.
func (r *repairer) addAssistant(m *transcript.Message, later []*transcript.Message) {
	if len(r.out) == 0 {
		r.add(transcript.RoleUser, noteContinue)
	}
	r.results = r.results[:0]
	for _, next := range later {
		if next.Role == transcript.RoleAssistant {
			break
		}
		if next.Role == transcript.RoleToolResult {
			r.results = append(r.results, next)
		}
	}

	at, renamed := len(r.out), false
	r.out = append(r.out, entry{msg: m})
	for i := range m.Content {
		call := &m.Content[i]
		if call.Type != transcript.BlockToolCall {
			continue
		}
		result := entry{msg: r.claimResult(call)}
		if id := r.distinctID(m, call.ID); id != call.ID {
			result.ids, renamed = []string{id}, true
		}
		r.out = append(r.out, result)
	}

	results := r.out[at+1:]
	for _, result := range results {
		if renamed {
			r.out[at].ids = append(r.out[at].ids, result.callID(0, result.msg.ToolCallID))
		}
		if r.to.vision && !r.to.takesResultImages() && hasImage(result.msg.Content) {
			r.addUser(entry{msg: result.msg, imagesOnly: true})
		}
	}
}

func (r *repairer) claimResult(call *transcript.Block) *transcript.Message {
	for i, result := range r.results {
		if result.ToolCallID == call.ID {
			r.results = slices.Delete(r.results, i, i+1)
			return result
		}
	}
	return &transcript.Message{
		Role: transcript.RoleToolResult, ToolCallID: call.ID, ToolName: call.Name,
		IsError: true, Content: transcript.Text(noteInterrupted),
	}
}

// distinctID returns id if it is new and acceptable, and otherwise a stand-in
// that is the same on every request.
func (r *repairer) distinctID(m *transcript.Message, id string) string {
	r.used[id]++
	count := r.used[id]
	// Kimi, for one, makes ids that others refuse, and does worse without them.
	theirs := id != "" && r.to.api == config.APICompletions && r.to.made(m)
	if count == 1 && (theirs || isSafeName(id, maxCallID)) {
		return id
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %s", count, id))
	return r.distinctID(m, fmt.Sprintf("call_%x", sum[:10]))
}

func isSafeName(s string, limit int) bool {
	return s != "" && len(s) <= limit && !strings.ContainsFunc(s, isUnsafeRune)
}

func isUnsafeRune(r rune) bool {
	safe := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_' || r == '-'
	return !safe
}

func hasContent(m *transcript.Message) bool {
	for i := range m.Content {
		switch b := &m.Content[i]; {
		case b.Type == transcript.BlockText && !isBlank(b.Text),
			b.Type == transcript.BlockImage && m.Role != transcript.RoleAssistant,
			b.Type == transcript.BlockToolCall && m.Role == transcript.RoleAssistant:
			return true
		}
	}
	return false
}

func hasImage(c transcript.Content) bool {
	return slices.ContainsFunc(c, func(b transcript.Block) bool { return b.Type == transcript.BlockImage })
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }
