package llm

import (
	"cmp"
	"slices"

	"kalo/config"
	"kalo/internal/transcript"
)

const (
	// A Chinese character is three bytes and at most about one token. English
	// has nearer four bytes to a token, so the estimate errs on the safe side.
	bytesPerToken = 3
	imageTokens   = 1600
	messageTokens = 4

	defaultOutputCap = 16384
	leastOutputCap   = 512
)

// EstimateTokens guesses how much of a context window m fills, without reading its text.
func EstimateTokens(m *transcript.Message) int {
	tokens, size := messageTokens, 0
	for i := range m.Content {
		b := &m.Content[i]
		if b.Type == transcript.BlockImage {
			tokens += imageTokens
		}
		size += len(b.Text) + len(b.Thinking) + len(b.Name) + len(b.Arguments)
	}
	return tokens + (size+bytesPerToken-1)/bytesPerToken
}

// estimateInput guesses the size of a request whose prompt and tools take fixedBytes.
// The provider's last count corrects the guess, but only downwards and only so
// far: it may date from before a compaction.
func estimateInput(fixedBytes int, history []entry) int {
	guess, counted := 0, 0
	for i := range slices.Backward(history) {
		e := &history[i]
		if counted == 0 && e.msg.Role == transcript.RoleAssistant && e.msg.Usage != nil && e.msg.Usage.TotalTokens > 0 {
			counted = e.msg.Usage.TotalTokens + guess
		}
		guess += e.tokens
	}
	guess += fixedBytes / bytesPerToken
	if counted == 0 {
		return guess
	}
	return max(min(counted, guess), guess*2/3)
}

// outputCap returns a cap that fits in the window beside the input. It shrinks
// by halves, so that it seldom differs from one request to the next.
func outputCap(req *Request, input int) int {
	limit := cmp.Or(req.Model.MaxTokens, defaultOutputCap)
	if req.MaxTokens > 0 {
		limit = min(limit, req.MaxTokens)
	}
	window := req.Model.ContextWindow
	for window > 0 && input+limit > window-window/50 && limit > leastOutputCap {
		limit = max(limit/2, leastOutputCap)
	}
	return limit
}

// priced fills in the total and the cost of u.
func priced(u transcript.Usage, p config.Price) *transcript.Usage {
	const million = 1e6
	u.TotalTokens = u.Input + u.Output + u.CacheRead + u.CacheWrite
	u.Cost = transcript.Cost{
		Input:      float64(u.Input) * p.Input / million,
		Output:     float64(u.Output) * p.Output / million,
		CacheRead:  float64(u.CacheRead) * p.CacheRead / million,
		CacheWrite: float64(u.CacheWrite) * p.CacheWrite / million,
	}
	u.Cost.Total = u.Cost.Input + u.Cost.Output + u.Cost.CacheRead + u.Cost.CacheWrite
	return &u
}
