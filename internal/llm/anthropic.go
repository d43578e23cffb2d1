package llm

import "kalo/internal/transcript"

// anthropic is Anthropic's Messages API.
type anthropic struct{}

const leastThinkingBudget = 1024

func (anthropic) settings(req *Request, maxTokens int) object {
	// At the top level the cache mark moves along by itself, so no message is ever rewritten.
	s := object{"max_tokens": maxTokens, "cache_control": ephemeral()}
	if req.System != "" {
		// A second mark lets new sessions share the tools and the prompt.
		s["system"] = []object{{"type": "text", "text": req.System, "cache_control": ephemeral()}}
	}
	setAnthropicThinking(s, req, maxTokens)
	return s
}

func setAnthropicThinking(s object, req *Request, maxTokens int) {
	t, budget := thinkingOf(req), min(thinkingBudget(req.Thinking), maxTokens*3/4)
	// From 5.5, thinking cannot be disabled, and holds what the model says between calls.
	always := req.Model.Reasoning && claudeAtLeast(req.Model.ID, 5, 5)
	switch {
	case always, t.on && claudeAtLeast(req.Model.ID, 4, 6):
		s["thinking"] = object{"type": "adaptive", "display": "summarized"}
		if t.on {
			s["output_config"] = object{"effort": t.effort}
		} else if t.off {
			s["output_config"] = object{"effort": "low"}
		}
	case t.on && budget >= leastThinkingBudget:
		s["thinking"] = object{"type": "enabled", "budget_tokens": budget}
	case t.off && req.Model.Reasoning:
		s["thinking"] = object{"type": "disabled"}
	}
}

func thinkingBudget(level string) int {
	switch level {
	case "minimal":
		return leastThinkingBudget
	case "low":
		return 2048
	case "medium":
		return 8192
	case "high":
		return 16384
	}
	return 32768
}

func (anthropic) tool(t Tool) any {
	return fields{{"name", t.Name}, {"description", t.Description}, {"input_schema", t.Schema}}
}

// conversation joins the blocks of neighbours on one side into one message,
// since all the results of a turn must arrive together.
func (anthropic) conversation(b *body, _ string, history []entry) {
	toAssistant, toUser := []byte(`]},{"role":"assistant","content":[`), []byte(`]},{"role":"user","content":[`)
	b.add([]byte(`"messages":[{"role":"user","content":[`), history[0].encoded[1:])
	for i := 1; i < len(history); i++ {
		e := &history[i]
		switch is := e.role() == transcript.RoleAssistant; {
		case is == (history[i-1].role() == transcript.RoleAssistant):
			b.add(e.encoded)
		case is:
			b.add(toAssistant, e.encoded[1:])
		default:
			b.add(toUser, e.encoded[1:])
		}
	}
	b.add([]byte("]}]"))
}

func (anthropic) message(e entry, to audience) []any {
	var content transcript.Content
	switch e.role() {
	case transcript.RoleToolResult:
		return []any{object{
			"type": "tool_result", "tool_use_id": e.callID(0, e.msg.ToolCallID),
			"content": stringOrParts(e.input(to), anthropicBlock), "is_error": e.msg.IsError,
		}}
	case transcript.RoleAssistant:
		content = e.output(to)
	default:
		content = e.input(to)
	}
	var blocks []any
	for _, b := range content {
		if b.Type != transcript.BlockThinking || b.ThinkingSignature != "" {
			blocks = append(blocks, anthropicBlock(b))
		}
	}
	return blocks
}

func anthropicBlock(b transcript.Block) any {
	switch {
	case b.Type == transcript.BlockImage:
		return object{"type": "image", "source": object{"type": "base64", "media_type": b.MimeType, "data": b.Data}}
	case b.Type == transcript.BlockToolCall:
		return object{"type": "tool_use", "id": b.ID, "name": b.Name, "input": b.Arguments}
	case b.Type == transcript.BlockThinking && b.Redacted:
		return object{"type": "redacted_thinking", "data": b.ThinkingSignature}
	case b.Type == transcript.BlockThinking:
		return object{"type": "thinking", "thinking": b.Thinking, "signature": b.ThinkingSignature}
	}
	return object{"type": "text", "text": b.Text}
}

func (anthropic) models(x *exchange) ([]string, error) {
	return x.list("/v1/models?limit=1000", "data.#.id")
}
