package webhook

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"kalo/actors/gateway"
	"kalo/actors/gateway/chat"
	"kalo/internal/jsonfile"
)

// row is one service's webhook. It implements chat.Service and chat.FormPairer.
type row struct {
	name, title string
	secretLabel string // of a second, optional field
	limits      chat.Limits
	body        func(text, key string) any // nil sends the text itself
	prepare     func(r *http.Request, secret string)
	// waits is set for a service that reports failure as an errcode inside a 200.
	// It has the codes that pass, each with its wait; any other is final.
	waits map[int64]time.Duration

	client *http.Client
}

func (r row) Describe() chat.Description {
	fields := []chat.ChannelField{{Key: "url", Label: "Webhook address", Secret: true}}
	if r.secretLabel != "" {
		fields = append(fields, chat.ChannelField{Key: "secret", Label: r.secretLabel, Secret: true, Optional: true})
	}
	return chat.Description{Name: r.name, Title: r.title, Fields: fields, Limits: r.limits}
}

// Pair sends nothing: the only way to check a webhook is a test message.
func (r row) Pair(_ context.Context, form map[string]string) (chat.Account, error) {
	address, err := url.Parse(form["url"])
	if err != nil || address.Scheme != "https" && address.Scheme != "http" || address.Host == "" {
		return chat.Account{}, errors.New("that is not a web address; copy the whole of it, from https://")
	}
	return chat.Account{Bot: address.Hostname(), Secrets: form}, nil
}

func (r row) Open(account chat.Account, _ chat.Notes) chat.Conn {
	return hook{r, account.Secrets["url"], account.Secrets["secret"]}
}

type hook struct {
	row
	address, secret string
}

func (h hook) Send(ctx context.Context, m chat.Outgoing) (id string, err error) {
	body, contentType := m.Text, "text/plain; charset=utf-8"
	if h.body != nil {
		body, contentType = jsonfile.Encode(h.body(m.Text, m.Key)), "application/json; charset=utf-8"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.address, strings.NewReader(body))
	if err != nil {
		return "", chat.Refused.Errorf("the webhook is not a web address")
	}
	if request.Header.Set("Content-Type", contentType); h.prepare != nil {
		h.prepare(request, h.secret)
	}
	response, err := withoutRedirects(h.client).Do(request)
	if err != nil {
		return "", chat.Unreachable.Errorf("%s", explain(err, request.URL.Hostname()))
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(io.LimitReader(response.Body, maxDrain)) // half a reply is judged as it is
	return "", h.judge(response, string(reply))
}

func (h hook) judge(response *http.Response, reply string) error {
	if response.StatusCode/100 == 3 {
		return chat.Refused.Errorf("%s redirects; give the address that it leads to", h.title)
	}
	if err := verdict(response); err != nil {
		failure := chat.Error{Reason: err.Error() + h.said(reply)}
		if _, final := errors.AsType[gateway.Refused](err); final {
			failure.Trouble = chat.Refused
		} else if away, ok := errors.AsType[gateway.Unreachable](err); ok {
			failure.Wait = max(away.Wait, time.Duration(gjson.Get(reply, "retry_after").Num*float64(time.Second)))
		}
		return failure
	}
	code := gjson.Get(reply, "errcode")
	// An address copied from the browser's bar leads to a web page, which takes any POST.
	if strings.HasPrefix(strings.TrimSpace(reply), "<") || h.waits != nil && !code.Exists() {
		return chat.Refused.Errorf("the answer is not %s's; check the address", h.title)
	}
	if h.waits == nil || code.Int() == 0 {
		return nil
	}
	wait, passing := h.waits[code.Int()]
	failure := chat.Error{Reason: h.title + " answered " + code.String() + h.said(reply), Wait: wait}
	if !passing {
		failure.Trouble = chat.Refused
	}
	return failure
}

// said returns the service's own reason, less any token from the address.
func (h hook) said(reply string) string {
	reason := strings.TrimSpace(reply)
	if gjson.Valid(reply) {
		reason = gjson.Get(reply, "errmsg").Str + gjson.Get(reply, "message").Str + gjson.Get(reply, "error").Str
	} else if strings.ContainsAny(reason, " <\n") { // Slack's is one word
		return ""
	}
	for part := range strings.FieldsFuncSeq(h.address, func(r rune) bool { return strings.ContainsRune("/?&=", r) }) {
		if len(part) >= 16 {
			reason = strings.ReplaceAll(reason, part, "…")
		}
	}
	if reason == "" {
		return ""
	}
	return ": " + reason
}
