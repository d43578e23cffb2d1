package llm

import (
	"cmp"
	"strings"

	openai "github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"kalo/internal/transcript"
)

func (responses) stream(x *exchange, r *reply) error {
	client, _ := newOpenAI(x)
	// The request is empty because the doer supplies the body.
	stream, err := client.CreateResponseStream(x.ctx, openai.CreateResponseRequest{})
	if err != nil {
		return err
	}
	defer func() { _ = stream.Close() }()
	s := responsesReader{reply: r, items: map[itemKey]*part{}}
	return each(parsed(stream.RecvRaw), func(event gjson.Result) (bool, error) {
		err := s.read(event)
		return r.isOver(), err
	})
}

type responsesReader struct {
	*reply
	items   map[itemKey]*part
	anyDone bool
}

type itemKey struct {
	index     int64
	blockType string
}

func (s *responsesReader) item(index int64, blockType string) *part {
	key := itemKey{index, blockType}
	if s.items[key] == nil {
		s.items[key] = s.newPart(blockType)
	}
	return s.items[key]
}

func (s *responsesReader) read(event gjson.Result) error {
	index, delta := event.Get("output_index").Int(), event.Get("delta").Str
	switch event.Get("type").Str {
	case "response.output_text.delta", "response.refusal.delta":
		s.write(s.item(index, transcript.BlockText), delta)
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		s.write(s.item(index, transcript.BlockThinking), delta)
	case "response.reasoning_summary_part.added":
		if p := s.item(index, transcript.BlockThinking); p.text.Len() > 0 {
			s.write(p, "\n\n")
		}
	case "response.function_call_arguments.delta":
		s.write(s.item(index, transcript.BlockToolCall), delta)
	case "response.output_item.added":
		s.readItem(index, event.Get("item"))
	case "response.output_item.done":
		s.anyDone = true
		s.readItem(index, event.Get("item"))
	case "response.completed", "response.incomplete":
		return s.readEnd(event.Get("response"), strings.TrimPrefix(event.Get("type").Str, "response."))
	case "response.failed":
		f := readFailure(0, event.Get("response"))
		if code := event.Get("response.error.code").Str; code != "" {
			f.words = code + ": " + f.words // it may be all that names the cause
		}
		return f
	case "":
		if event.Get("object").Str == "response" { // a server that does not stream
			return s.readEnd(event, "incomplete")
		}
	}
	return nil
}

func (s *responsesReader) readItem(index int64, item gjson.Result) {
	joined := func(path, separator string) string {
		var texts []string
		for _, piece := range item.Get(path).Array() {
			texts = append(texts, firstText(piece, "text", "refusal"))
		}
		return strings.Join(texts, separator)
	}
	switch item.Get("type").Str {
	case "message":
		p := s.item(index, transcript.BlockText)
		s.settle(p, joined("content", ""))
		if phase := item.Get("phase").Str; phase != "" {
			p.TextSignature = string(marshal(object{"phase": phase}))
		}
	case "reasoning":
		p := s.item(index, transcript.BlockThinking)
		s.settle(p, cmp.Or(joined("summary", "\n\n"), joined("content", "")))
		if item.Get("encrypted_content").Str != "" {
			p.ThinkingSignature = item.Raw
		}
	case "function_call":
		p := s.item(index, transcript.BlockToolCall)
		p.ID, p.Name = cmp.Or(item.Get("call_id").Str, p.ID), cmp.Or(item.Get("name").Str, p.Name)
		s.settle(p, item.Get("arguments").String())
	}
}

func (s *responsesReader) readEnd(response gjson.Result, status string) error {
	if err := eventFailure(response); err != nil {
		return err
	}
	if !s.anyDone {
		for i, item := range response.Get("output").Array() {
			s.readItem(int64(i), item)
		}
	}
	s.openAIUsage(response.Get("usage"), "input_tokens", "output_tokens")
	s.finish = cmp.Or(firstText(response, "incomplete_details.reason", "status"), status)
	if stop, _ := stopReason(s.finish); stop == transcript.StopDone && s.finish != "completed" {
		s.finish = "incomplete"
	}
	return nil
}
