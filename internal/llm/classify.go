package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"kalo/internal/retryafter"
)

// httpFailure reads an error response, whose body may be JSON, HTML or plain text.
func httpFailure(status int, header http.Header, body []byte) *failure {
	var f *failure
	if json.Valid(body) {
		doc := gjson.ParseBytes(body)
		if doc.IsArray() {
			doc = doc.Get("0")
		}
		f = readFailure(status, doc)
	} else {
		f = &failure{kind: classify(status, "", string(body)), words: pageTitle(string(body))}
	}
	f.status = status
	f.retryAfter = cmp.Or(retryafter.Of(header), f.retryAfter)
	// Anthropic's and OpenAI's own clients put this header before the status.
	switch advice := header.Get("X-Should-Retry"); {
	case advice == "true" && f.kind == Rejected:
		f.kind = Transient
	case advice == "false" && f.kind == Transient:
		f.kind, f.what, f.remedy = Rejected, "could not answer, and says not to try again", "use another model for now"
	}
	return f
}

// pageTitle returns the title of an HTML page, and any other text as it is.
func pageTitle(text string) string {
	if _, rest, ok := strings.Cut(text, "<title>"); ok {
		text, _, _ = strings.Cut(rest, "</title>")
	}
	return text
}

// eventFailure returns the failure that an event of a stream reports, if any.
func eventFailure(event gjson.Result) error {
	for key, value := range event.ForEach {
		switch {
		case key.Str == "error" && isStated(value),
			(key.Str == "type" || key.Str == "object") && value.Str == "error",
			key.Str == "base_resp" && value.Get("status_code").Int() != 0,
			key.Str == "code" && isStated(value) && firstText(event, "message", "msg") != "" && !event.Get("choices").IsArray():
			return readFailure(0, event)
		}
	}
	return nil
}

// isStated reports whether v says anything: providers write "no error" in many ways.
func isStated(v gjson.Result) bool {
	if v.Type != gjson.JSON {
		return v.Str != "" || v.Num != 0
	}
	for _, member := range v.ForEach {
		if member.Str != "" || member.Num != 0 || member.IsObject() {
			return true
		}
	}
	return false
}

// readFailure reads a JSON error. Without an HTTP status, its code stands in for one.
func readFailure(status int, doc gjson.Result) *failure {
	detail := doc
	if e := doc.Get("error"); e.IsObject() {
		detail = e
	}
	code := cmp.Or(detail.Get("code").String(), doc.Get("base_resp.status_code").String())
	for _, stated := range []string{code, detail.Get("status").String(), detail.Get("status_code").String()} {
		if n, err := strconv.Atoi(stated); status == 0 && err == nil && 400 <= n && n < 600 {
			status = n
		}
	}
	words := cmp.Or(firstText(detail, "message", "msg", "error", "detail", "base_resp.status_msg"), doc.Raw)
	if upstream := detail.Get("metadata.raw").String(); upstream != "" {
		words += ": " + upstream
	}
	labels := code + " " + detail.Get("type").Str + " " + detail.Get("status").Str
	f := &failure{kind: classify(status, code, labels+" "+words), words: words}
	if delay, err := time.ParseDuration(detail.Get("details.#.retryDelay|0").Str); err == nil {
		f.retryAfter = min(max(delay, 0), retryafter.Max)
	}
	return f
}

func firstText(doc gjson.Result, paths ...string) string {
	for _, path := range paths {
		if text := doc.Get(path).Str; text != "" {
			return text
		}
	}
	return ""
}

// classify goes by wording before status, which misleads: an empty account can
// be a 400, 402, 429 or 500. The numeric codes are those of GLM and MiniMax.
func classify(status int, code, text string) Kind {
	text = strings.ToLower(text)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(text, p) })
	}
	limited := says("rate limit", "rate_limit", "throttling", "per minute", "too many requests", "allocated quota exceeded")
	switch {
	case code == "1301", code == "1026", code == "1027",
		says("content exists risk", "data_inspection_failed", "datainspectionfailed", "high risk", "content_filter",
			"content_policy", "content management policy", "moderation", "inappropriate content", "was flagged",
			"bio_policy", "policy_violation"):
		return Moderation
	case status == http.StatusPaymentRequired, code == "1113", code == "1310", code == "1008",
		says("credit balance is too low", "billing_error", "exceeded_current_quota_error", "arrearage",
			"freetieronly", "insufficient balance", "insufficient_balance", "insufficient_user_quota", "余额不足"),
		// Qwen uses OpenAI's code for a per-minute limit, and links to its token-limit page.
		says("insufficient_quota") && !limited && !says("aliyun", "alibabacloud", "token-limit"):
		return Billing
	case says("signature") && says("thinking", "thought"), says("encrypted content", "encrypted_content"):
		return Signature // relays pass it on as a 429 too
	case status == http.StatusTooManyRequests, limited, code == "1302":
		return Transient
	case status == http.StatusRequestEntityTooLarge, code == "1261",
		says("maximum context length", "prompt is too long", "request_too_large", "context_length_exceeded",
			"exceeds the context", "exceeded model token limit", "total message size", "context window exceeds",
			"context_window_exceeded", "prompt exceeds max length", "range of input length should be",
			"exceeds the available context", "exceed context limit", "maximum prompt length", "input is too long",
			"greater than the context length", "reduce the length of the messages", "longer than the model's context", "prompt too long"),
		says("input token count") && says("exceeds the maximum"), says("prompt token count") && says("exceeds the limit"):
		return Overflow
	case status == http.StatusRequestTimeout, status == http.StatusConflict, status >= http.StatusInternalServerError:
		return Transient
	case status == http.StatusUnauthorized, status == http.StatusForbidden, code == "1004",
		says("authentication_error", "permission_error", "invalid_api_key", "api key not valid", "valid api key"):
		return Auth
	case status != 0, code == "2013", code == "data_residency_mismatch", strings.Contains(code, "image"),
		says("invalid_request", "invalid_param", "invalid_prompt", "not_found"):
		return Rejected
	}
	return Transient // an unknown failure in mid-reply
}

// blamesThinking reports whether a request was refused for its thinking level.
func blamesThinking(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.kind == Rejected && f.status != 0 && slices.ContainsFunc([]string{"think", "reasoning", "effort", "思考"}, func(word string) bool {
		return strings.Contains(strings.ToLower(f.words), word)
	})
}
