package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"kalo/internal/transcript"
)

// ollama is Ollama's own chat API, the only one of its two that can set the context size.
type ollama struct{}

func (ollama) settings(req *Request, maxTokens int) object {
	// The real window may be smaller than num_ctx, which Ollama lowers to what the model was trained for.
	s := object{"truncate": false, "options": object{"num_ctx": req.Model.ContextWindow, "num_predict": maxTokens}}
	switch t := thinkingOf(req); {
	case t.on && strings.Contains(req.Model.ID, "gpt-oss"): // it ignores a boolean
		s["think"] = t.effort
	case t.on || t.off:
		s["think"] = t.on
	}
	return s
}

func (ollama) tool(t Tool) any { return chat{}.tool(t) }

func (ollama) conversation(b *body, system string, history []entry) {
	b.addList("messages", system, history)
}

type ollamaMessage struct {
	Role       string   `json:"role"`
	Content    string   `json:"content"`
	Thinking   string   `json:"thinking,omitempty"`
	Images     []string `json:"images,omitempty"`
	ToolCalls  []object `json:"tool_calls,omitempty"`
	ToolName   string   `json:"tool_name,omitempty"`
	ToolCallID string   `json:"tool_call_id,omitempty"`
}

func (ollama) message(e entry, to audience) []any {
	m := ollamaMessage{Role: e.role()}
	var content transcript.Content
	switch e.role() {
	case transcript.RoleAssistant:
		content = e.output(to)
	case transcript.RoleToolResult:
		m.Role, m.ToolName, m.ToolCallID = "tool", e.msg.ToolName, e.callID(0, e.msg.ToolCallID)
		fallthrough
	default:
		content = e.input(to)
	}
	m.Content, m.Thinking = content.Text(), content.Thinking()
	for _, b := range content {
		switch b.Type {
		case transcript.BlockImage:
			m.Images = append(m.Images, b.Data)
		case transcript.BlockToolCall:
			m.ToolCalls = append(m.ToolCalls, object{"id": b.ID, "function": object{"name": b.Name, "arguments": b.Arguments}})
		}
	}
	return []any{m}
}

func (ollama) models(x *exchange) ([]string, error) {
	return x.list("/api/tags", "models.#.name")
}

func (ollama) stream(x *exchange, r *reply) error {
	// An Ollama too old to know "truncate" would drop the start of the conversation without a word.
	// The estimate runs high, hence the margin.
	if least := x.inputTokens * 3 / 4; least > x.model.ContextWindow {
		return &failure{kind: Overflow, what: fmt.Sprintf("cannot fit about %d tokens in a window of %d", least, x.model.ContextWindow)}
	}
	if err := x.call(http.MethodPost, "/api/chat"); err != nil {
		if f, ok := errors.AsType[*failure](err); ok && f.status == http.StatusNotFound {
			f.remedy = "run `ollama pull " + x.model.ID + "`, or check the provider's baseUrl"
		}
		return err
	}
	reasoning, answer := r.newPart(transcript.BlockThinking), r.newPart(transcript.BlockText)
	write := func(thought, text string) {
		r.write(reasoning, thought)
		r.write(answer, text)
	}
	var tags thinkTags
	return each(newEvents(x).next, func(line gjson.Result) (bool, error) {
		message := line.Get("message")
		write(message.Get("thinking").Str, "")
		write(tags.split(message.Get("content").Str))
		for _, call := range message.Get("tool_calls").Array() {
			p := r.newPart(transcript.BlockToolCall)
			p.ID, p.Name = call.Get("id").Str, call.Get("function.name").Str
			r.write(p, call.Get("function.arguments").String())
		}
		if line.Get("done").Bool() {
			write(tags.flush())
			r.finish = cmp.Or(line.Get("done_reason").Str, finishUnstated)
			u := &r.usage
			u.CacheRead, u.Output = tokenCount(line.Get("prompt_eval_cached_count")), tokenCount(line.Get("eval_count"))
			u.Input = max(tokenCount(line.Get("prompt_eval_count"))-u.CacheRead, 0)
		}
		return r.isOver(), nil
	})
}
