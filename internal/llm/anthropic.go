package llm

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"kalo/internal/transcript"
)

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
	t, adaptive := thinkingOf(req), thinksAdaptively(req.Model.ID)
	switch budget := min(thinkingBudget(req.Thinking), maxTokens*3/4); {
	case t.on && adaptive:
		s["thinking"] = object{"type": "adaptive", "display": "summarized"}
		s["output_config"] = object{"effort": t.effort}
	case t.on && budget >= leastThinkingBudget:
		s["thinking"] = object{"type": "enabled", "budget_tokens": budget}
	case t.off && req.Model.Reasoning && !adaptive:
		s["thinking"] = object{"type": "disabled"}
	}
	return s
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

// thinksAdaptively reports whether id names Claude 4.6 or later, which take an effort and no budget.
func thinksAdaptively(id string) bool {
	_, name, isClaude := strings.Cut(id, "claude-")
	var version []int
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '-' || r == '.' }) {
		if n, err := strconv.Atoi(word); err == nil && n < 100 { // longer numbers are dates
			version = append(version, n)
		}
	}
	return isClaude && (len(version) == 0 || version[0] > 4 || version[0] == 4 && len(version) > 1 && version[1] >= 6)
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

func (anthropic) stream(x *exchange, r *reply) error {
	if err := x.call(http.MethodPost, "/v1/messages"); err != nil {
		return err
	}
	a := anthropicReader{reply: r, blocks: map[int64]*part{}}
	return each(newEvents(x).next, func(event gjson.Result) (bool, error) {
		a.read(event)
		return r.isOver(), nil
	})
}

type anthropicReader struct {
	*reply
	blocks map[int64]*part
}

func (a *anthropicReader) read(event gjson.Result) {
	switch event.Get("type").Str {
	case "message_start":
		a.readUsage(event.Get("message.usage"))
	case "content_block_start":
		a.blocks[event.Get("index").Int()] = a.start(event.Get("content_block"))
	case "content_block_delta":
		if p := a.blocks[event.Get("index").Int()]; p != nil {
			a.extend(p, event.Get("delta"))
		}
	case "message_delta":
		a.readUsage(event.Get("usage"))
		a.finish = event.Get("delta.stop_reason").Str
	case "message_stop":
		a.finish = finishUnstated
	case "message": // a server that does not stream
		for _, block := range event.Get("content").Array() {
			a.start(block)
		}
		a.readUsage(event.Get("usage"))
		a.finish = event.Get("stop_reason").Str
	}
}

// start returns the part for a new block, or nil for a kind that is not known.
func (a *anthropicReader) start(block gjson.Result) (p *part) {
	switch block.Get("type").Str {
	case "text":
		p = a.newPart(transcript.BlockText)
		a.write(p, block.Get("text").Str)
	case "thinking":
		p = a.newPart(transcript.BlockThinking)
		p.ThinkingSignature = block.Get("signature").Str
		a.write(p, block.Get("thinking").Str)
	case "redacted_thinking":
		p = a.newPart(transcript.BlockThinking)
		p.Redacted, p.ThinkingSignature = true, block.Get("data").Str
	case "tool_use":
		p = a.newPart(transcript.BlockToolCall)
		p.ID, p.Name = block.Get("id").Str, block.Get("name").Str
		if input := block.Get("input"); input.IsObject() && len(input.Map()) > 0 {
			a.write(p, input.Raw)
		}
	}
	return p
}

func (a *anthropicReader) extend(p *part, delta gjson.Result) {
	if delta.Get("type").Str == "signature_delta" {
		p.ThinkingSignature += delta.Get("signature").Str
		return
	}
	a.write(p, firstText(delta, "text", "thinking", "partial_json"))
}

// readUsage takes running totals, any of which may be left out.
func (a *anthropicReader) readUsage(usage gjson.Result) {
	u := &a.usage
	u.Input = cmp.Or(tokenCount(usage.Get("input_tokens")), u.Input)
	u.Output = cmp.Or(tokenCount(usage.Get("output_tokens")), u.Output)
	u.CacheRead = cmp.Or(tokenCount(usage.Get("cache_read_input_tokens")), u.CacheRead)
	u.CacheWrite = cmp.Or(tokenCount(usage.Get("cache_creation_input_tokens")), u.CacheWrite)
}
