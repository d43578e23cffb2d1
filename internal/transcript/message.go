package transcript

import (
	"encoding/json"
	"strings"
)

// The roles of a Message.
const (
	RoleUser       = "user"
	RoleAssistant  = "assistant"
	RoleToolResult = "toolResult"
	RoleBash       = "bashExecution" // a command that the user ran
	RoleCustom     = "custom"
)

// The types of a Block.
const (
	BlockText     = "text"
	BlockThinking = "thinking"
	BlockImage    = "image"
	BlockToolCall = "toolCall"
)

// Why an assistant message ended.
const (
	StopDone    = "stop"
	StopLength  = "length"
	StopToolUse = "toolUse"
	StopError   = "error"
	StopAborted = "aborted"
)

// Message is one utterance, in a form that belongs to no provider.
// It is never changed once it is part of a Log, so its address can key a cache.
type Message struct {
	Role      string  `json:"role"`
	Content   Content `json:"content"`
	Timestamp int64   `json:"timestamp"` // Unix milliseconds

	API          string `json:"api,omitempty"`
	Provider     string `json:"provider,omitempty"`
	Model        string `json:"model,omitempty"`
	Usage        *Usage `json:"usage,omitempty"`
	StopReason   string `json:"stopReason,omitempty"`
	ErrorMessage string `json:"errorMessage,omitempty"`

	ToolCallID string          `json:"toolCallId,omitempty"`
	ToolName   string          `json:"toolName,omitempty"`
	IsError    bool            `json:"isError,omitempty"`
	Details    json.RawMessage `json:"details,omitempty"` // for people; never sent to a model

	Command            string `json:"command,omitempty"`
	Output             string `json:"output,omitempty"`
	ExitCode           int    `json:"exitCode,omitempty"`
	Cancelled          bool   `json:"cancelled,omitempty"`
	ExcludeFromContext bool   `json:"excludeFromContext,omitempty"`

	CustomType string `json:"customType,omitempty"`
	Display    bool   `json:"display,omitempty"`
}

// Content is the body of a message.
type Content []Block

// Block is one piece of content. Type says which fields apply.
type Block struct {
	Type string `json:"type"`

	Text          string `json:"text,omitempty"`
	TextSignature string `json:"textSignature,omitempty"`

	Thinking          string `json:"thinking,omitempty"`
	ThinkingSignature string `json:"thinkingSignature,omitempty"`
	Redacted          bool   `json:"redacted,omitempty"`

	Data     string `json:"data,omitempty"` // base64
	MimeType string `json:"mimeType,omitempty"`

	ID               string          `json:"id,omitempty"`
	Name             string          `json:"name,omitempty"`
	Arguments        json.RawMessage `json:"arguments,omitempty"`
	ThoughtSignature string          `json:"thoughtSignature,omitempty"`
}

// Usage counts the tokens of one model call. Input leaves out cached tokens.
type Usage struct {
	Input       int  `json:"input"`
	Output      int  `json:"output"`
	CacheRead   int  `json:"cacheRead"`
	CacheWrite  int  `json:"cacheWrite"`
	TotalTokens int  `json:"totalTokens"`
	Cost        Cost `json:"cost"`
}

// Cost is the price of a Usage, in the currency of the model's price list.
type Cost struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cacheRead"`
	CacheWrite float64 `json:"cacheWrite"`
	Total      float64 `json:"total"`
}

// Text returns content made of one text block.
func Text(text string) Content {
	return Content{{Type: BlockText, Text: text}}
}

// Text returns the visible text, with a line break between blocks.
func (c Content) Text() string {
	return c.join(BlockText, func(b *Block) string { return b.Text })
}

// Thinking returns the reasoning, with a line break between blocks.
func (c Content) Thinking() string {
	return c.join(BlockThinking, func(b *Block) string { return b.Thinking })
}

// Calls returns the tool calls, in order.
func (c Content) Calls() []Block {
	var calls []Block
	for _, b := range c {
		if b.Type == BlockToolCall {
			calls = append(calls, b)
		}
	}
	return calls
}

func (c Content) join(blockType string, field func(*Block) string) string {
	var parts []string
	for i := range c {
		if text := field(&c[i]); c[i].Type == blockType && text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n")
}
