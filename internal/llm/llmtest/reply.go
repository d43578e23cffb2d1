package llmtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
)

// Reply is what the provider answers.
type Reply struct {
	Text, Reasoning string
	Calls           []Call

	// Status, if it is an error, is sent with Body.
	Status int
	// Body is sent as it is, in place of a made-up stream.
	Body   string
	Header http.Header
	// Cut ends the stream with no finish reason.
	Cut bool
	// Hold pauses the stream after Text, until it yields or the client leaves.
	Hold <-chan struct{}

	// InputTokens includes CachedTokens. It defaults to a quarter of the request's bytes.
	InputTokens, CachedTokens int
}

// Say returns a reply that answers with text.
func Say(text string) Reply { return Reply{Text: text} }

// Use returns a reply that calls one tool.
func Use(name, argumentsJSON string) Reply {
	return Reply{Calls: []Call{{Name: name, Arguments: argumentsJSON}}}
}

type object = map[string]any

func encode(v object) []byte {
	data, _ := json.Marshal(v) // strings and numbers always encode
	return data
}

func (s *Server) stream(w http.ResponseWriter, req Request, reply Reply) {
	send := func(chunk object) {
		_, _ = fmt.Fprintf(w, "data: %s\n\n", encode(chunk))
		_ = http.NewResponseController(w).Flush()
	}
	delta := func(d object) { send(object{"choices": []object{{"index": 0, "delta": d}}}) }

	delta(object{"role": "assistant"})
	for _, piece := range pieces(reply.Reasoning) {
		delta(object{"reasoning_content": piece})
	}
	for _, piece := range pieces(reply.Text) {
		delta(object{"content": piece})
	}
	if !s.hold(w, req, reply) {
		return
	}
	finish := "stop"
	for i, call := range reply.Calls {
		finish = "tool_calls"
		id := cmp.Or(call.ID, fmt.Sprintf("call_%d", s.callIDs.Add(1)))
		delta(object{"tool_calls": []object{{"index": i, "id": id, "type": "function", "function": object{"name": call.Name}}}})
		for _, piece := range pieces(call.Arguments) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}})
		}
	}
	if reply.Cut {
		return
	}
	send(object{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": finish}}})
	send(object{"choices": []object{}, "usage": object{
		"prompt_tokens":         cmp.Or(reply.InputTokens, max(len(req.Body)/4, reply.CachedTokens)),
		"completion_tokens":     (len(reply.Text)+len(reply.Reasoning))/4 + 1,
		"prompt_tokens_details": object{"cached_tokens": reply.CachedTokens},
	}})
	_, _ = fmt.Fprint(w, "data: [DONE]\n\n")
}

// pieces cuts text in up to three, between characters.
func pieces(text string) []string {
	var out []string
	runes := []rune(text)
	for piece := range slices.Chunk(runes, max(1, (len(runes)+2)/3)) {
		out = append(out, string(piece))
	}
	return out
}
