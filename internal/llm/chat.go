package llm

import (
	"cmp"
	"encoding/json"
	"strings"

	"kalo/internal/transcript"
)

// chat is OpenAI's chat completions API, which most providers copy.
type chat struct{}

// A thinking block's signature records the form in which the reasoning came,
// and so must go back: one of these, a JSON array of reasoning_details, or a
// JSON object of extra_content.
const (
	formReasoningContent = "reasoning_content"
	formReasoning        = "reasoning"
	formReasoningText    = "reasoning_text"
	formThinkTags        = "think"
)

// geminiUnsigned makes Gemini accept a call that another model made.
const geminiUnsigned = "skip_thought_signature_validator"

func (chat) settings(req *Request, maxTokens int) object {
	m := req.Model
	s := object{cmp.Or(m.Compat.MaxTokensField, fieldMaxTokens): maxTokens}
	if enabled(m.Compat.SupportsUsageInStreaming) {
		s["stream_options"] = object{"include_usage": true}
	}
	if m.Compat.ThinkingFormat == thinkOpenRouter && strings.HasPrefix(m.ID, "anthropic/") {
		s["cache_control"] = ephemeral()
	}
	if t := thinkingOf(req); t.on || t.off {
		setChatThinking(s, req, t)
	}
	if len(req.Tools) > 0 && gptAtLeast(m.ID, 5, 4) {
		s["reasoning_effort"] = "none" // these reason with tools only on the Responses API
	}
	return s
}

func enabled(byDefault *bool) bool { return byDefault == nil || *byDefault }

func setChatThinking(s object, req *Request, t thinking) {
	switch req.Model.Compat.ThinkingFormat {
	case thinkDeepSeek, thinkZAI:
		toggle := object{"type": "disabled"}
		if t.on {
			toggle["type"] = "enabled"
			if req.Model.Compat.ThinkingFormat == thinkZAI {
				toggle["clear_thinking"] = false
			}
		}
		s["thinking"] = toggle
	case thinkQwen:
		s["enable_thinking"] = t.on
	case thinkChatTemplate:
		s["chat_template_kwargs"] = object{"enable_thinking": t.on}
	case thinkOpenRouter:
		if t.effort != "" {
			s["reasoning"] = object{"effort": t.effort}
		}
	default:
		if t.effort != "" && enabled(req.Model.Compat.SupportsReasoningEffort) {
			s["reasoning_effort"] = t.effort
		}
	}
}

func (chat) tool(t Tool) any {
	return fields{{"type", "function"}, {"function", fields{
		{"name", t.Name}, {"description", t.Description}, {"parameters", t.Schema},
	}}}
}

func (chat) conversation(b *body, system string, history []entry) {
	b.addList("messages", system, history)
}

type chatMessage struct {
	Role             string          `json:"role"`
	Content          any             `json:"content"`
	Name             string          `json:"name,omitempty"`
	ToolCallID       string          `json:"tool_call_id,omitempty"`
	ReasoningContent *string         `json:"reasoning_content,omitempty"`
	Reasoning        string          `json:"reasoning,omitempty"`
	ReasoningText    string          `json:"reasoning_text,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
	ExtraContent     json.RawMessage `json:"extra_content,omitempty"`
	ToolCalls        []object        `json:"tool_calls,omitempty"`
}

func (chat) message(e entry, to audience) []any {
	switch e.role() {
	case transcript.RoleAssistant:
		return []any{chatAssistant(e.output(to), to)}
	case transcript.RoleToolResult:
		m := chatMessage{Role: "tool", Content: e.input(to).Text(), ToolCallID: e.callID(0, e.msg.ToolCallID)}
		if to.resultNames {
			m.Name = safeToolName(e.msg.ToolName)
		}
		return []any{m}
	}
	return []any{chatMessage{Role: "user", Content: stringOrParts(e.input(to), chatPart)}}
}

func chatPart(b transcript.Block) any {
	if b.Type == transcript.BlockImage {
		return object{"type": "image_url", "image_url": object{"url": dataURL(b)}}
	}
	return object{"type": "text", "text": b.Text}
}

func chatAssistant(content transcript.Content, to audience) chatMessage {
	m := chatMessage{Role: "assistant"}
	var inline string
	for _, b := range content {
		switch b.Type {
		case transcript.BlockThinking:
			inline += m.addReasoning(b, to)
		case transcript.BlockToolCall:
			m.addCall(b, to)
		}
	}
	m.Content = inline + content.Text()
	if to.reasoningContent && m.ReasoningContent == nil {
		m.ReasoningContent = new("")
	}
	return m
}

// addReasoning returns b to the field that it came in, or else as text to put before the answer.
func (m *chatMessage) addReasoning(b transcript.Block, to audience) (inline string) {
	switch form := b.ThinkingSignature; {
	case form == formThinkTags, to.thinkingAsText && b.Thinking != "":
		return thinkOpen + b.Thinking + thinkClose + "\n\n"
	case form == formReasoningContent, form == "" && to.reasoningContent:
		m.ReasoningContent = &b.Thinking
	case form == formReasoning:
		m.Reasoning = b.Thinking
	case form == formReasoningText:
		m.ReasoningText = b.Thinking
	case !json.Valid([]byte(form)):
	case form[0] == '[':
		m.ReasoningDetails = json.RawMessage(form)
	case form[0] == '{':
		m.ExtraContent = json.RawMessage(form)
	}
	return ""
}

func (m *chatMessage) addCall(b transcript.Block, to audience) {
	call := object{"id": b.ID, "type": "function", "function": object{"name": b.Name, "arguments": string(b.Arguments)}}
	if to.gemini && len(m.ToolCalls) == 0 {
		b.ThoughtSignature = cmp.Or(b.ThoughtSignature, geminiUnsigned)
	}
	if b.ThoughtSignature != "" {
		call["extra_content"] = object{"google": object{"thought_signature": b.ThoughtSignature}}
	}
	m.ToolCalls = append(m.ToolCalls, call)
}

func (chat) models(x *exchange) ([]string, error) {
	return x.list("/models", "data.#.id")
}

func ephemeral() object { return object{"type": "ephemeral"} }
