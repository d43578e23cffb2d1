package llm

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"kalo/config"
	"kalo/internal/transcript"
)

// longConversation returns a request with 30 tools and about n messages of 1 KiB, most of them tool steps.
func longConversation(n int) Request {
	req := ask(model(config.APICompletions))
	req.Model.ContextWindow = 1 << 20
	req.System = strings.Repeat("Be brief. ", 500)
	for i := range 30 {
		req.Tools = append(req.Tools, Tool{fmt.Sprint("tool", i), "Does a thing.", []byte(`{"properties":{"path":{"type":"string"}}}`)})
	}
	for i := range n / 2 {
		id, kib := fmt.Sprint("call_", i), strings.Repeat("a line of text.\n", 64)
		req.Messages = append(req.Messages, assistant(textBlock(kib), call(id)), result(id, kib))
	}
	return req
}

// BenchmarkStep is a whole call, short of the socket: one new message, the body read out, a reply parsed.
func BenchmarkStep(b *testing.B) {
	answer := sse(text("Reading."), fragment(`"id":"x",`, "f", `{"p":`), fragment("", "", `"a"}`), finish("tool_calls"), "[DONE]")
	for _, n := range []int{100, 1000} {
		req := longConversation(n)
		c := answering(func(r *http.Request) io.Reader {
			_, _ = io.Copy(io.Discard, r.Body)
			return strings.NewReader(answer)
		})
		b.Run(fmt.Sprint("messages=", n), func(b *testing.B) {
			b.ReportAllocs()
			req.Messages = append(req.Messages, &transcript.Message{})
			sent(b, c, req)
			for b.Loop() {
				req.Messages[len(req.Messages)-1] = user("go on")
				if _, err := c.Stream(b.Context(), req, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(fmt.Sprint("copy-only=", n), func(b *testing.B) {
			body := []byte(sent(b, c, req))
			for b.Loop() {
				_ = bytes.Clone(body)
			}
		})
	}
}
