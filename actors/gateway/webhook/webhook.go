// Package webhook holds the channels that only POST notifications: to
// notify.webhook, and to the services that take them at an address.
//
// The address often holds a token, so no error quotes it.
package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"

	"kalo/actors"
	"kalo/actors/gateway"
	"kalo/config"
	"kalo/internal/retryafter"
)

// maxDrain is how much of a reply is read, so that its connection can be used again.
const maxDrain = 64 << 10

// Channel implements gateway.Channel.
type Channel struct {
	URL    func() string // as it is set now; empty if it is not
	Client *http.Client
}

// Name implements gateway.Channel.
func (Channel) Name() string { return "webhook" }

// Enabled implements gateway.Channel.
func (c Channel) Enabled() bool { return c.URL() != "" }

// Push implements gateway.Channel.
func (c Channel) Push(ctx context.Context, n actors.Notification) error {
	address := c.URL()
	if address == "" {
		return gateway.Refused{Reason: "notify.webhook is no longer set"}
	}
	body, err := json.Marshal(struct {
		ID    string `json:"id"`
		Title string `json:"title"`
		Text  string `json:"text"`
	}{n.ID, n.Title, n.Text})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return gateway.Refused{Reason: "notify.webhook is not a web address"}
	}
	request.Header.Set("Content-Type", "application/json")

	response, err := withoutRedirects(c.Client).Do(request)
	if err != nil {
		return gateway.Unreachable{Reason: explain(err, request.URL.Hostname())}
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxDrain) // the status is the whole answer
	return verdict(response)
}

// withoutRedirects is needed because a followed one turns into a GET, whose success would deliver nothing.
func withoutRedirects(base *http.Client) *http.Client {
	client := *base
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &client
}

func verdict(response *http.Response) error {
	code := response.StatusCode
	reason := strings.TrimSpace("the receiver answered " + strconv.Itoa(code) + " " + http.StatusText(code))
	switch code {
	case http.StatusRequestTimeout, http.StatusTooEarly, http.StatusTooManyRequests,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return gateway.Unreachable{Reason: reason, Wait: retryafter.Of(response.Header)}
	}
	switch code / 100 {
	case 2:
		return nil
	case 3:
		return gateway.Refused{Reason: reason + "; set notify.webhook to the address that it redirects to"}
	case 4:
		return gateway.Refused{Reason: reason}
	}
	return errors.New(reason)
}

// explain gives the innermost cause: the errors around it name the address.
func explain(err error, host string) string {
	if os.IsTimeout(err) {
		return "the receiver did not answer in time"
	}
	if errors.Is(err, config.ErrOffline) {
		return config.ErrOffline.Error()
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	cause := err.Error()
	if host != "" {
		cause = strings.ReplaceAll(cause, host, "its host")
	}
	return "the receiver cannot be reached: " + cause
}
