package llm

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"kalo/config"
	"kalo/internal/transcript"
)

const (
	maxParts = 4096 // blocks and calls in one reply

	// finishUnstated stands for a stream that ended properly but gave no reason.
	finishUnstated = "unstated"
)

// A reply is an answer that is still arriving.
type reply struct {
	onDelta func(Delta)
	parts   []*part
	usage   transcript.Usage
	// finish is the provider's reason, with any detail after a colon; "" while the reply is incomplete.
	finish string
}

// A part is a block whose text, reasoning or arguments are still arriving.
type part struct {
	transcript.Block
	text strings.Builder
}

func (r *reply) newPart(blockType string) *part {
	p := &part{Block: transcript.Block{Type: blockType}}
	r.parts = append(r.parts, p)
	return p
}

// isOver reports whether there is no more to read: the reply is whole, or past its limit.
func (r *reply) isOver() bool { return r.finish != "" || len(r.parts) > maxParts }

// write adds to p, and shows it unless it is a call's arguments.
func (r *reply) write(p *part, text string) {
	p.text.WriteString(text)
	switch {
	case text == "" || r.onDelta == nil:
	case p.Type == transcript.BlockText:
		r.onDelta(Delta{Text: text})
	case p.Type == transcript.BlockThinking:
		r.onDelta(Delta{Reasoning: text})
	}
}

// settle gives p the whole text that a closing event repeats, and shows what was not streamed.
func (r *reply) settle(p *part, whole string) {
	if rest, ok := strings.CutPrefix(whole, p.text.String()); ok {
		r.write(p, rest)
	} else if whole != "" {
		p.text.Reset()
		p.text.WriteString(whole)
	}
}

// message returns the finished reply, or why it is no answer.
func (r *reply) message(m config.Model, inputTokens int) (transcript.Message, error) {
	if len(r.parts) > maxParts {
		return transcript.Message{}, &failure{kind: Rejected, what: fmt.Sprintf("sent a reply of more than %d parts", maxParts)}
	}
	stop, err := stopReason(r.finish)
	if err != nil {
		return transcript.Message{}, err
	}
	content, err := r.content(stop == transcript.StopLength)
	if err != nil {
		return transcript.Message{}, err
	}
	msg := transcript.Message{
		Role: transcript.RoleAssistant, Content: content, Timestamp: time.Now().UnixMilli(),
		API: m.API, Provider: m.Provider, Model: m.ID, StopReason: stop,
	}
	if stop != transcript.StopLength {
		if !hasContent(&msg) {
			return transcript.Message{}, &failure{kind: Transient, what: "sent an empty reply"}
		}
		if len(content.Calls()) > 0 {
			msg.StopReason = transcript.StopToolUse
		}
	}
	if r.usage.Input+r.usage.CacheRead+r.usage.CacheWrite == 0 {
		r.usage.Input = inputTokens
	}
	if r.usage.Output == 0 {
		r.usage.Output = EstimateTokens(&msg)
	}
	msg.Usage = priced(r.usage, m.Price)
	return msg, nil
}

func errCutOff() error {
	return &failure{kind: Transient, what: "sent a reply that was cut off"}
}

func stopReason(finish string) (string, error) {
	ended := func(kind Kind) (string, error) {
		return "", &failure{kind: kind, words: "the reply ended with " + finish}
	}
	switch reason, _, _ := strings.Cut(strings.ToLower(finish), ":"); reason {
	case "":
		return "", errCutOff()
	case "length", "max_tokens", "max_output_tokens", "model_length":
		return transcript.StopLength, nil
	case "content_filter", "sensitive", "refusal", "safety", "recitation", "prohibited_content", "blocklist", "spii", "model_armor":
		return ended(Moderation)
	case "model_context_window_exceeded":
		return ended(Overflow)
	case "error", "network_error", "insufficient_system_resource", "aborted", "abort", "cancelled", "timeout",
		"function_call_filter", "malformed_function_call", "malformed_response", "unexpected_tool_call",
		"schema_enforcement_failed", "incomplete":
		return ended(Transient)
	}
	return transcript.StopDone, nil
}

// content returns the blocks of the reply; capped says that the output cap ended it.
func (r *reply) content(capped bool) (transcript.Content, error) {
	content, ids := transcript.Content{}, map[string]bool{"": true}
	for i, p := range r.parts {
		b, text := p.Block, strings.ToValidUTF8(p.text.String(), "\uFFFD")
		switch b.Type {
		case transcript.BlockText:
			if b.Text = text; text == "" {
				continue
			}
		case transcript.BlockThinking:
			if b.Thinking = text; text == "" && b.ThinkingSignature == "" {
				continue
			}
		case transcript.BlockToolCall:
			var parses bool
			b.Arguments, parses = parseArguments(text)
			// The last call may have been cut before its first argument.
			whole := parses && (!isBlank(text) || i < len(r.parts)-1)
			switch {
			case capped && !whole, b.Name == "" && isBlank(text):
				continue
			case r.finish == finishUnstated && !parses:
				return nil, errCutOff()
			case b.Name == "":
				return nil, &failure{kind: Transient, what: "sent a tool call with no name"}
			}
			if ids[b.ID] {
				b.ID = "call_" + rand.Text()
			}
			ids[b.ID] = true
		}
		content = append(content, b)
	}
	return content, nil
}

// parseArguments returns text as a JSON object, or else as a JSON string and false.
func parseArguments(text string) (json.RawMessage, bool) {
	if trimmed := strings.TrimSpace(text); trimmed == "" || trimmed == "null" {
		return json.RawMessage("{}"), true
	}
	if arguments, ok := compactObject([]byte(text)); ok {
		return arguments, true
	}
	var inner string // some models encode the object twice
	if json.Unmarshal([]byte(text), &inner) == nil {
		if arguments, ok := compactObject([]byte(inner)); ok {
			return arguments, true
		}
	}
	return marshal(text), false
}

// tokenCount reads a count, within bounds that keep sums from overflowing.
func tokenCount(v gjson.Result) int {
	return int(min(max(v.Int(), 0), 1<<28))
}
