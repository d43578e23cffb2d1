package llm

import (
	"cmp"
	"errors"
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
		if r.finish != "" && (before == "" || c.progressed) {
			x.endWithin(usageWait)
		}
		return len(r.parts) > maxParts, err
	})
	// Once the answer is whole, only the provider's final word can undo it.
	f, stated := errors.AsType[*failure](err)
	if err != nil && (r.finish == "" || stated && f.kind != Transient) {
		return err
	}
	if doer.events.done || c.sawWhole && !doer.events.framed {
		r.finish = cmp.Or(r.finish, finishUnstated)
	}
	c.end()
	return nil
}

// chatReader gathers the chunks of a chat completion.
type chatReader struct {
	*reply
	reasoning, tagged, extra, answer *part

	surrogates surrogates
	tags       thinkTags
	details    reasoningDetails
	calls      callTable
	// progressed says whether the latest chunk added to the reply.
	progressed bool
	sawDelta   bool
	sawWhole   bool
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
		c.sawWhole = true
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
		if piece.IsObject() {
			piece = piece.Get("text")
		}
		c.readText(c.surrogates.join(piece))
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

// surrogates mends a character whose two \u escapes came in different chunks,
// as from servers that cut text by UTF-16 units.
type surrogates struct {
	first string
}

func (s *surrogates) join(text gjson.Result) string {
	if text.Type != gjson.String || s.first == "" && !strings.HasSuffix(text.Str, "\uFFFD") {
		return text.Str
	}
	raw := s.first + text.Raw[1:len(text.Raw)-1]
	s.first = ""
	if i := len(raw) - len(`\ud800`); i >= 0 && strings.HasPrefix(raw[i:], `\u`) {
		if unit := strings.ToLower(raw[i+2:]); "d800" <= unit && unit < "dc00" {
			raw, s.first = raw[:i], raw[i:]
		}
	}
	return gjson.Parse(`"` + raw + `"`).Str
}
