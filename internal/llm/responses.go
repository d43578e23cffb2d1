package llm

import (
	"encoding/json"

	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"kalo/internal/transcript"
)

// responses is OpenAI's Responses API. Nothing is stored at the provider: each
// request carries the whole history, with reasoning in its encrypted form and
// no item ids, which the provider would try to look up.
type responses struct{}

const leastResponsesCap = 16

func (responses) settings(req *Request, maxTokens int) object {
	s := object{"store": false, "max_output_tokens": max(maxTokens, leastResponsesCap)}
	if req.Model.Reasoning || isOpenAIReasoner(req.Model.ID) {
		s["include"] = []openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent}
	}
	switch t := thinkingOf(req); {
	case t.on:
		s["reasoning"] = object{"effort": t.effort, "summary": "auto"}
	case t.effort != "":
		s["reasoning"] = object{"effort": t.effort}
	}
	return s
}

func (responses) tool(t Tool) any {
	// Strict, the default, would make every optional parameter required.
	return fields{{"type", "function"}, {"name", t.Name}, {"description", t.Description}, {"parameters", t.Schema}, {"strict", false}}
}

func (responses) conversation(b *body, system string, history []entry) {
	b.addList("input", system, history)
}

func (responses) message(e entry, to audience) []any {
	switch e.role() {
	case transcript.RoleUser:
		return []any{roleContent{Role: "user", Content: stringOrParts(e.input(to), responsesPart)}}
	case transcript.RoleToolResult:
		return []any{object{
			"type": "function_call_output", "call_id": e.callID(0, e.msg.ToolCallID),
			"output": stringOrParts(e.input(to), responsesPart),
		}}
	}
	var items []any
	for _, b := range e.output(to) {
		if item := responsesItem(b); item != nil {
			items = append(items, item)
		}
	}
	return items
}

func responsesPart(b transcript.Block) any {
	if b.Type == transcript.BlockImage {
		return object{"type": "input_image", "image_url": dataURL(b), "detail": "auto"}
	}
	return object{"type": "input_text", "text": b.Text}
}

// responsesItem returns an assistant's block as an input item, or nil if it cannot go back.
// A thinking block's signature is the reasoning item as it came.
func responsesItem(b transcript.Block) object {
	switch b.Type {
	case transcript.BlockToolCall:
		return object{"type": "function_call", "call_id": b.ID, "name": b.Name, "arguments": string(b.Arguments)}
	case transcript.BlockThinking:
		stored := struct {
			Encrypted string          `json:"encrypted_content"`
			Summary   json.RawMessage `json:"summary"`
		}{Summary: json.RawMessage("[]")}
		if json.Unmarshal([]byte(b.ThinkingSignature), &stored) != nil || stored.Encrypted == "" {
			return nil
		}
		return object{"type": "reasoning", "encrypted_content": stored.Encrypted, "summary": stored.Summary}
	}
	item := object{"role": "assistant", "content": b.Text}
	if phase := gjson.Get(b.TextSignature, "phase").Str; phase != "" {
		item["phase"] = phase
	}
	return item
}

func (responses) models(x *exchange) ([]string, error) { return chat{}.models(x) }
