package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"kalo/internal/transcript"
)

func (chat) stream(x *exchange, r *reply) error {
	client, doer := newOpenAI(x)
	// The request is empty because the doer supplies the body.
	stream, err := client.CreateChatCompletionStream(x.ctx, openai.ChatCompletionRequest{})
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()

	c := newChatReader(r)
	err = each(parsed(stream.RecvRaw), func(chunk gjson.Result) (bool, error) {
		before := r.finish
		err := c.read(chunk)
		switch {
		case r.finish == "":
		case before == "":
			x.endWithin(usageWait)
		case c.progressed:
			x.ending = false // some servers give a finish reason with every chunk
			x.watchdog.Reset(x.idle)
		}
		return len(r.parts) > maxParts, err
	})
	// Once the answer is whole, only the provider's final word can undo it.
	f, stated := errors.AsType[*failure](err)
	if err != nil && (!x.ending || stated && f.kind != Transient) {
		return err
	}
	if doer.events.done {
		r.finish = cmp.Or(r.finish, finishUnstated)
	}
	c.end()
	return nil
}

// chatReader gathers the chunks of a chat completion.
type chatReader struct {
	*reply
	reasoning, tagged, extra, answer *part

	tags    thinkTags
	details reasoningDetails
	calls   callTable
	// progressed says whether the latest chunk added to the reply.
	progressed bool
	sawDelta   bool
}

func newChatReader(r *reply) *chatReader {
	c := &chatReader{reply: r, calls: callTable{reply: r}}
	c.reasoning = r.newPart(transcript.BlockThinking)
	c.tagged = r.newPart(transcript.BlockThinking)
	c.details.part = r.newPart(transcript.BlockThinking)
	c.extra = r.newPart(transcript.BlockThinking)
	c.answer = r.newPart(transcript.BlockText)
	return c
}

func (c *chatReader) read(chunk gjson.Result) error {
	c.progressed = false
	c.openAIUsage(chunk.Get("usage"), "prompt_tokens", "completion_tokens")
	var whole gjson.Result
	for key, value := range chunk.Get("choices.0").ForEach {
		switch key.Str {
		case "delta":
			c.readDelta(value)
			c.sawDelta = c.sawDelta || c.progressed
		case "message":
			whole = value
		case "usage":
			c.openAIUsage(value, "prompt_tokens", "completion_tokens")
		case "error":
			if isStated(value) {
				return readFailure(0, value)
			}
		case "finish_reason":
			c.readFinish(value.Str)
		}
	}
	// A whole message stands in for a stream, or repeats one.
	if whole.IsObject() && !c.sawDelta {
		c.readDelta(whole)
	}
	return nil
}

// readFinish keeps the first reason, unless it was a plain stop and a later one says more.
func (c *chatReader) readFinish(reason string) {
	if stop, _ := stopReason(c.finish); reason != "" && reason != "null" && (c.finish == "" || stop == transcript.StopDone) {
		c.finish = reason
	}
}

func (c *chatReader) readDelta(delta gjson.Result) {
	var content, details gjson.Result
	for key, value := range delta.ForEach {
		switch key.Str {
		case formReasoningContent, formReasoning, formReasoningText:
			c.readReasoning(key.Str, value)
		case "reasoning_details":
			details = value
		case "extra_content":
			if value.IsObject() {
				c.extra.ThinkingSignature = value.Raw
			}
		case "content", "refusal":
			if value.Str != "" || value.IsArray() {
				content = value
			}
		case "tool_calls":
			for _, call := range value.Array() {
				c.progressed = true
				c.calls.read(call)
			}
		}
	}
	for _, detail := range details.Array() {
		text := c.details.add(detail)
		if c.reasoning.text.Len() == 0 { // else it repeats the plain field
			c.write(c.details.part, text)
		}
	}
	for _, piece := range content.Array() {
		c.readText(cmp.Or(piece.Str, piece.Get("text").Str))
	}
}

// readReasoning follows one field, the first with any text: some servers send the same in two.
func (c *chatReader) readReasoning(form string, value gjson.Result) {
	p := c.reasoning
	if value.Type != gjson.String {
		return
	}
	if p.text.Len() == 0 && (value.Str != "" || form == formReasoningContent) {
		p.ThinkingSignature = form
	}
	if p.ThinkingSignature == form && value.Str != "" {
		c.progressed = true
		c.write(p, value.Str)
	}
}

func (c *chatReader) readText(text string) {
	c.progressed = c.progressed || text != ""
	c.writeSplit(c.tags.split(text))
}

func (c *chatReader) writeSplit(reasoning, answer string) {
	if reasoning != "" {
		c.tagged.ThinkingSignature = formThinkTags
	}
	c.write(c.tagged, reasoning)
	c.write(c.answer, answer)
}

func (c *chatReader) end() {
	c.writeSplit(c.tags.flush())
	c.details.end()
	// Empty reasoning has to go back only beside a call.
	if c.reasoning.text.Len() == 0 && len(c.calls.all) == 0 {
		c.reasoning.ThinkingSignature = ""
	}
}

// reasoningDetails gathers OpenRouter's reasoning_details, joining the fragments of each.
type reasoningDetails struct {
	part  *part
	items []*reasoningDetail
}

type reasoningDetail struct {
	identity  string
	fields    map[string]json.RawMessage
	textField string // "" for one that comes whole
	text      strings.Builder
}

// add takes a fragment and returns its readable text.
func (d *reasoningDetails) add(fragment gjson.Result) string {
	if !fragment.IsObject() {
		return ""
	}
	kind := fragment.Get("type").Str
	identity := kind + " " + fragment.Get("index").Raw
	last := len(d.items) - 1
	if last < 0 || d.items[last].textField == "" || d.items[last].identity != identity {
		item := &reasoningDetail{identity: identity, fields: map[string]json.RawMessage{}}
		if name := strings.TrimPrefix(kind, "reasoning."); slices.Contains([]string{"text", "summary"}, name) {
			item.textField = name
		}
		d.items, last = append(d.items, item), last+1
	}
	item, text := d.items[last], ""
	for key, value := range fragment.ForEach {
		if key.Str == item.textField {
			text = value.Str
		} else if item.fields[key.Str] == nil || value.String() != "" {
			item.fields[key.Str] = json.RawMessage(value.Raw)
		}
	}
	item.text.WriteString(text)
	return text
}

func (d *reasoningDetails) end() {
	var list []map[string]json.RawMessage
	for _, item := range d.items {
		if item.textField != "" {
			item.fields[item.textField] = marshal(item.text.String())
		}
		list = append(list, item.fields)
	}
	if list != nil {
		d.part.ThinkingSignature = string(marshal(list))
	}
}
