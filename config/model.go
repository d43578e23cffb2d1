package config

import "encoding/json"

// The wire protocols that a provider can speak.
const (
	APICompletions = "openai-completions"
	APIResponses   = "openai-responses"
	APIAnthropic   = "anthropic-messages"
	APIGoogle      = "google-generative-ai"
	APIOllama      = "ollama-chat"
)

// Model is everything needed to call one model, with defaults filled in.
type Model struct {
	Provider string
	ID       string
	API      string
	BaseURL  string // without a trailing slash
	Key      string `json:"-"`
	// AuthHeader also sends the key as a bearer token, to an API that has another header for it.
	AuthHeader bool
	Headers    map[string]string `json:"-"`

	ContextWindow int
	MaxTokens     int
	Reasoning     bool
	Vision        bool
	Price         Price
	Compat        Compat
	// Sampling is merged into every request body.
	Sampling map[string]json.RawMessage
	// ThinkingLevels maps a thinking level to the provider's word for it; nil marks it unsupported.
	ThinkingLevels map[string]*string
}

// Ref returns the "provider/model" name that settings and sessions use.
func (m Model) Ref() string { return m.Provider + "/" + m.ID }

// Price is the cost of a million tokens.
type Price struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cacheRead"`
	CacheWrite float64 `json:"cacheWrite"`
}

// Compat lists the ways in which an OpenAI-style endpoint departs from the usual.
type Compat struct {
	SupportsReasoningEffort          *bool  `json:"supportsReasoningEffort,omitempty"`
	SupportsUsageInStreaming         *bool  `json:"supportsUsageInStreaming,omitempty"`
	MaxTokensField                   string `json:"maxTokensField,omitempty"`
	RequiresToolResultName           bool   `json:"requiresToolResultName,omitempty"`
	RequiresAssistantAfterToolResult bool   `json:"requiresAssistantAfterToolResult,omitempty"`
	RequiresThinkingAsText           bool   `json:"requiresThinkingAsText,omitempty"`
	// RequiresReasoningContent sends reasoning_content on every tool-call message, even when it is empty.
	RequiresReasoningContent bool   `json:"requiresReasoningContent,omitempty"`
	ThinkingFormat           string `json:"thinkingFormat,omitempty"`
}
