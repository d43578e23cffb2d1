package llm

import (
	"cmp"
	"net/http"

	"github.com/tidwall/gjson"

	"kalo/internal/transcript"
)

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
		a.readStop(event.Get("delta"))
	case "message_stop":
		a.finish = finishUnstated
	case "message": // a server that does not stream
		for _, block := range event.Get("content").Array() {
			a.start(block)
		}
		a.readUsage(event.Get("usage"))
		a.readStop(event)
	}
}

func (a *anthropicReader) readStop(from gjson.Result) {
	a.finish = from.Get("stop_reason").Str
	if why := from.Get("stop_details.explanation").Str; why != "" {
		a.finish += ": " + why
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
