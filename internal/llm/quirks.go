package llm

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"kalo/config"
)

// The values of config.Compat.ThinkingFormat that differ from OpenAI's reasoning_effort.
const (
	thinkDeepSeek     = "deepseek"
	thinkZAI          = "zai"
	thinkQwen         = "qwen"
	thinkChatTemplate = "qwen-chat-template"
	thinkOpenRouter   = "openrouter"
)

const (
	fieldMaxTokens           = "max_tokens"
	fieldMaxCompletionTokens = "max_completion_tokens"
)

// withQuirks fills in what m's host is known to need, since a models.json
// may give a well-known endpoint any name and no compat settings.
func withQuirks(m config.Model) config.Model {
	c := &m.Compat
	host := hostOf(m)
	at := func(domain string) bool { return host == domain || strings.HasSuffix(host, "."+domain) }
	switch {
	case at("deepseek.com"), at("moonshot.ai"), at("moonshot.cn"):
		if !strings.HasPrefix(m.ID, "kimi-k3") { // which takes reasoning_effort
			c.ThinkingFormat = cmp.Or(c.ThinkingFormat, thinkDeepSeek)
		}
		c.RequiresReasoningContent = true
	case at("z.ai"), at("bigmodel.cn"):
		c.ThinkingFormat = cmp.Or(c.ThinkingFormat, thinkZAI)
	case at("aliyuncs.com"):
		c.ThinkingFormat = cmp.Or(c.ThinkingFormat, thinkQwen)
	case at("openrouter.ai"):
		c.ThinkingFormat = cmp.Or(c.ThinkingFormat, thinkOpenRouter)
	case at("openai.com"), at("minimax.io"), at("minimaxi.com"), isOpenAIReasoner(m.ID):
		c.MaxTokensField = cmp.Or(c.MaxTokensField, fieldMaxCompletionTokens)
	}

	m.BaseURL = strings.TrimRight(m.BaseURL, "/")
	switch m.API {
	case config.APIGoogle:
		m.BaseURL = strings.TrimSuffix(m.BaseURL, "/openai") + "/openai"
	case config.APIAnthropic:
		m.BaseURL = strings.TrimSuffix(m.BaseURL, "/v1")
	}
	return m
}

func hostOf(m config.Model) string {
	u, err := url.Parse(m.BaseURL)
	if err != nil {
		return ""
	}
	return u.Host
}

func isGemini(m config.Model) bool {
	return m.API == config.APIGoogle || hostOf(m) == "generativelanguage.googleapis.com"
}

func isOpenAIReasoner(id string) bool {
	oSeries := len(id) > 1 && id[0] == 'o' && '1' <= id[1] && id[1] <= '9'
	return oSeries || gptAtLeast(id, 5, 0)
}

// gptAtLeast reports whether id names a GPT model of that version or a later one.
func gptAtLeast(id string, major, minor int) bool {
	if !strings.HasPrefix(id, "gpt-") {
		return false
	}
	var gotMajor, gotMinor int
	_, _ = fmt.Sscanf(id, "gpt-%1d.%d", &gotMajor, &gotMinor) // what is missing stays 0
	return gotMajor > major || gotMajor == major && gotMinor >= minor
}

// claudeAtLeast is gptAtLeast for Claude. A name with no version counts as the latest.
func claudeAtLeast(id string, major, minor int) bool {
	_, name, isClaude := strings.Cut(id, "claude-")
	var version []int
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '-' || r == '.' }) {
		if n, err := strconv.Atoi(word); err == nil && n < 100 { // longer numbers are dates
			version = append(version, n)
		}
	}
	return isClaude && (len(version) == 0 || slices.Compare(version, []int{major, minor}) >= 0)
}

const thinkingOff = "off"

// thinking is a request's thinking level, in the model's terms.
type thinking struct {
	on, off bool   // neither: leave it to the provider
	effort  string // the provider's word, if it has one
}

func thinkingOf(req *Request) thinking {
	word, mapped := req.Model.ThinkingLevels[req.Thinking]
	off := req.Thinking == thinkingOff
	switch {
	case req.Thinking == "", mapped && word == nil, !off && !req.Model.Reasoning:
		return thinking{}
	case mapped:
		return thinking{on: !off, off: off, effort: *word}
	case off:
		return thinking{off: true}
	}
	// Only low, medium and high are understood everywhere.
	switch req.Thinking {
	case "minimal":
		return thinking{on: true, effort: "low"}
	case "xhigh", "max":
		return thinking{on: true, effort: "high"}
	}
	return thinking{on: true, effort: req.Thinking}
}
