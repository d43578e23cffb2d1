package llm

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"kalo/config"
	"kalo/internal/llm/llmtest"
)

func TestErrorKinds(t *testing.T) {
	says := func(code, message string) string {
		return string(marshal(object{"error": object{"code": code, "message": message}}))
	}
	tests := []struct {
		name   string
		status int
		body   string
		want   Kind
	}{
		{"a proxy's error page", 502, "<html><title>Bad Gateway</title></html>", Transient},
		{"an overloaded server with no body", 529, "", Transient},
		{"a lock that timed out", 409, says("", "conflict"), Transient},
		{"GLM's spent plan", 429, says("1310", "Weekly/Monthly Limit Exhausted"), Billing},
		{"a rate limit that mentions tokens", 429, says("", "Rate limit reached: prompt is too long for 30000 tokens per minute"), Transient},
		{"Qwen's per-minute quota", 429, says("insufficient_quota", "Allocated quota exceeded, please increase your quota limit."), Transient},
		{"Gemini's rate limit", 429, `[{"error":{"code":429,"status":"RESOURCE_EXHAUSTED","message":"Check your plan and billing details."}}]`, Transient},
		{"OpenAI's empty account", 429, says("insufficient_quota", "You exceeded your current quota."), Billing},
		{"Anthropic's empty account", 400, says("", "Your credit balance is too low"), Billing},
		{"GLM's empty account", 429, says("1113", "请充值"), Billing},
		{"MiniMax's empty account", 500, says("", "insufficient balance (1008)"), Billing},
		{"Qwen's spent free tier", 403, says("AllocationQuota.FreeTierOnly", "exhausted"), Billing},
		{"DeepSeek's overflow", 400, says("", "This model's Maximum context length is 65536 tokens"), Overflow},
		{"Gemini's overflow", 400, `[{"error":{"message":"The input token count (9) exceeds the maximum"}}]`, Overflow},
		{"an upstream's overflow behind OpenRouter", 400, `{"error":{"message":"Provider returned error","metadata":{"raw":"prompt is too long"}}}`, Overflow},
		{"LM Studio's overflow", 400, `{"error":"The number of tokens to keep from the initial prompt is greater than the context length."}`, Overflow},
		{"Ollama's overflow", 400, `{"error":"prompt too long; exceeded max context length by 918 tokens"}`, Overflow},
		{"Groq's overflow", 400, says("", "Please reduce the length of the messages or completion."), Overflow},
		{"Together's overflow", 400, says("", "The input (9 tokens) is longer than the model's context length (8 tokens)."), Overflow},
		{"Copilot's overflow", 400, says("", "prompt token count of 9 exceeds the limit of 8"), Overflow},
		{"a body too large", 413, "too big", Overflow},
		{"too large a cap", 400, says("", "Range of max_tokens should be [1, 8192]"), Rejected},
		{"an unknown model", 404, says("model_not_found", "no such model"), Rejected},
		{"DeepSeek's moderation", 400, says("", "Content Exists Risk"), Moderation},
		{"OpenRouter's moderation", 403, says("", "This model requires moderation, and your input was flagged"), Moderation},
		{"a wrong key", 401, "Unauthorized", Auth},
		{"Gemini's wrong key", 400, `[{"error":{"message":"API key not valid."}}]`, Auth},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			m, srv := served(t, llmtest.Reply{Status: tt.status, Body: tt.body})
			_, err := New(nil).Stream(t.Context(), ask(m), nil)
			if kindOf(err) != tt.want || len(srv.Requests()) != 1 {
				t.Errorf("got %q (%v) after %d requests, want %q", kindOf(err), err, len(srv.Requests()), tt.want)
			}
		})
	}
}

func TestTheProviderSaysWhetherToRetry(t *testing.T) {
	tests := []struct {
		name, advice string
		status       int
		want         Kind
	}{
		{"a refusal that will pass", "true", 400, Transient},
		{"a failure that will not", "false", 500, Rejected},
		{"an overflow is still one", "false", 413, Overflow},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			m, _ := served(t, llmtest.Reply{Status: tt.status, Header: http.Header{"X-Should-Retry": {tt.advice}}})
			if _, err := New(nil).Stream(t.Context(), ask(m), nil); kindOf(err) != tt.want {
				t.Errorf("got %q (%v), want %q", kindOf(err), err, tt.want)
			}
		})
	}
}

func TestAReplyThatEndsBadlyIsNoAnswer(t *testing.T) {
	chat := func(reason string) string { return sse(text("half"), finish(reason), "[DONE]") }
	claude := func(delta string) string {
		return sse(`{"type":"content_block_start","content_block":{"type":"text","text":"half"}}`, `{"type":"message_delta","delta":`+delta+`}`)
	}
	failed := func(code string) string {
		return sse(`{"type":"response.failed","response":{"error":{"code":"` + code + `","message":"No."}}}`)
	}
	tests := []struct {
		name, api, body string
		want            Kind
		says            string
	}{
		{"Gemini's filter, with its cause", config.APIGoogle, chat("content_filter: OTHER"), Moderation, "OTHER"},
		{"Gemini's own word for a filter", config.APIGoogle, chat("BLOCKLIST"), Moderation, "BLOCKLIST"},
		{"Gemini's malformed call", config.APIGoogle, chat("function_call_filter: MALFORMED_FUNCTION_CALL"), Transient, "MALFORMED"},
		{"Claude's refusal, with its explanation", config.APIAnthropic, claude(`{"stop_reason":"refusal","stop_details":{"explanation":"Not that"}}`), Moderation, "Not that"},
		{"Claude's output that fits no schema", config.APIAnthropic, claude(`{"stop_reason":"schema_enforcement_failed"}`), Transient, "schema"},
		{"OpenAI's policy", config.APIResponses, failed("misalignment_policy_violation"), Moderation, "No"},
		{"OpenAI's bad image, named so that a session can leave it out", config.APIResponses, failed("image_too_small"), Rejected, "image"},
		{"OpenAI's wrong region", config.APIResponses, failed("data_residency_mismatch"), Rejected, "No"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			_, err := canned(tt.body).Stream(t.Context(), ask(model(tt.api)), nil)
			if kindOf(err) != tt.want || !strings.Contains(err.Error(), tt.says) {
				t.Errorf("got %q (%v), want %q saying %q", kindOf(err), err, tt.want, tt.says)
			}
		})
	}
}

func TestAnErrorNamesTheHostAndHidesTheKey(t *testing.T) {
	m, _ := served(t, llmtest.Reply{Status: 401, Body: `{"error":{"message":"Incorrect key\n` + llmtest.Key + `."}}`})
	_, err := New(nil).Stream(t.Context(), ask(m), nil)
	want := "provider mock (" + hostOf(m) + ") refused the API key (HTTP 401): Incorrect key [secret]; " +
		"check that the key is set and belongs to this host, region and plan"
	if err == nil || err.Error() != want {
		t.Errorf("error = %v\nwant    %s", err, want)
	}
}

func TestRetryAfter(t *testing.T) {
	tests := []struct {
		name, header, value, body string
		want                      time.Duration
	}{
		{"seconds", "Retry-After", "7", "", 7 * time.Second},
		{"milliseconds", "Retry-After-Ms", "250", "", 250 * time.Millisecond},
		{"a far date is capped", "Retry-After", "Fri, 01 Jan 2999 00:00:00 GMT", "", 24 * time.Hour},
		{"nonsense is no wait", "Retry-After", "NaN", "", 0},
		{"Gemini puts it in the body", "Retry-After", "", `[{"error":{"details":[{},{"retryDelay":"12s"}]}}]`, 12 * time.Second},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			m, _ := served(t, llmtest.Reply{Status: 429, Body: tt.body, Header: http.Header{tt.header: {tt.value}}})
			_, err := New(nil).Stream(t.Context(), ask(m), nil)
			if e, ok := errors.AsType[*Error](err); !ok || e.RetryAfter != tt.want {
				t.Errorf("error = %#v, want a wait of %v", err, tt.want)
			}
		})
	}
}

func TestFailuresOnOurSide(t *testing.T) {
	dropping := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer dropping.Close()
	endless := answering(func(*http.Request) io.Reader { return strings.NewReader("data: " + strings.Repeat("[", maxEvent+1)) })
	tests := []struct {
		name   string
		client *Client
		change func(*Request)
		want   Kind
		says   string
	}{
		{"a dropped connection", New(nil), func(r *Request) { r.Model.BaseURL = dropping.URL }, Transient, "cannot be reached"},
		{"an address with no scheme", canned(""), func(r *Request) { r.Model.BaseURL = "localhost:8080" }, Rejected, "baseUrl"},
		{"an address that does not parse", canned(""), func(r *Request) { r.Model.BaseURL = "http://a b" }, Rejected, "baseUrl"},
		{"an unknown API", canned(""), func(r *Request) { r.Model.API = "soap" }, Rejected, config.APIAnthropic},
		{"a line without end", endless, func(*Request) {}, Rejected, "32 MiB"},
		{"a history that Ollama would silently cut", canned(""), func(r *Request) {
			r.Model.API, r.Model.ContextWindow, r.System = config.APIOllama, 4096, strings.Repeat("word ", 9000)
		}, Overflow, "window of 4096"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			req := ask(model(config.APICompletions))
			tt.change(&req)
			if _, err := tt.client.Stream(t.Context(), req, nil); kindOf(err) != tt.want || !strings.Contains(err.Error(), tt.says) {
				t.Errorf("got %q (%v), want %q saying %q", kindOf(err), err, tt.want, tt.says)
			}
		})
	}
}
