package llmtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	openai "github.com/sashabaranov/go-openai"
)

// Request is one chat request, as the provider saw it.
type Request struct {
	Body     []byte
	Header   http.Header
	Model    string
	Messages []Message // the system message included
	Tools    []string
	// Done is closed when the client goes away or the reply ends.
	Done <-chan struct{}
}

// Message is one message of a Request. Role is system, user, assistant or tool.
type Message struct {
	Role, Text, ToolCallID string
	Calls                  []Call
}

// Call is a tool call. In a Reply, an empty ID is made up.
type Call struct {
	ID, Name, Arguments string
}

// Last returns the newest message.
func (r Request) Last() Message {
	if len(r.Messages) == 0 {
		return Message{}
	}
	return r.Messages[len(r.Messages)-1]
}

// LastUser returns the text of the newest user message.
func (r Request) LastUser() string {
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == openai.ChatMessageRoleUser {
			return m.Text
		}
	}
	return ""
}

func parseRequest(body []byte) (Request, error) {
	req := Request{Body: body}
	var wire struct {
		Model    string                         `json:"model"`
		Messages []openai.ChatCompletionMessage `json:"messages"`
		Tools    []openai.Tool                  `json:"tools"`
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return req, fmt.Errorf("the request is not valid: %w", err)
	}
	req.Model = wire.Model
	for _, tool := range wire.Tools {
		if tool.Function != nil {
			req.Tools = append(req.Tools, tool.Function.Name)
		}
	}
	for _, m := range wire.Messages {
		msg := Message{Role: m.Role, Text: m.Content, ToolCallID: m.ToolCallID}
		for _, part := range m.MultiContent {
			msg.Text += part.Text
		}
		for _, call := range m.ToolCalls {
			msg.Calls = append(msg.Calls, Call{call.ID, call.Function.Name, call.Function.Arguments})
		}
		req.Messages = append(req.Messages, msg)
	}
	return req, checkPairs(req.Messages)
}

// checkPairs requires that each call has an id of its own, and one result right after it.
func checkPairs(messages []Message) error {
	var open []string
	seen := map[string]bool{}
	for _, m := range messages {
		if m.Role == openai.ChatMessageRoleTool {
			i := slices.Index(open, m.ToolCallID)
			if i < 0 {
				return fmt.Errorf("tool message %q answers no preceding tool call", m.ToolCallID)
			}
			open = slices.Delete(open, i, i+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		for _, call := range m.Calls {
			if call.ID == "" || seen[call.ID] {
				return fmt.Errorf("tool call id %q is empty or repeated", call.ID)
			}
			seen[call.ID] = true
			open = append(open, call.ID)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("tool calls %q are not followed by their results", open)
	}
	return nil
}
