// Package telegram speaks the Telegram Bot API, by long polling.
//
// The bot's token is part of every address, so no error quotes one.
package telegram

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"kalo/actors/gateway/chat"
)

const (
	defaultBase = "https://api.telegram.org"
	maxReply    = 16 << 20
	maxUpload   = 50 << 20
	maxPhoto    = 10 << 20
	// conflictWait keeps the reason on show. A new poll would succeed at once, by ending the other program's.
	conflictWait = 15 * time.Second
)

// Service implements chat.Service and chat.FormPairer.
type Service struct {
	BaseURL func() string // as it is set now; empty is Telegram's own
	Client  *http.Client
}

// Describe implements chat.Service.
func (Service) Describe() chat.Description {
	return chat.Description{
		Name: "telegram", Title: "Telegram",
		Fields: []chat.ChannelField{{Key: "token", Label: "Bot token", Secret: true}},
		Limits: chat.Limits{
			Text: 4096, Measure: chat.UTF16Units, EditEvery: 2 * time.Second, File: maxUpload, Buttons: true,
			Gap: time.Second, Burst: 4, // Telegram allows short bursts, and says how long to wait after a longer one
		},
	}
}

// Open implements chat.Service.
func (s Service) Open(account chat.Account, notes chat.Notes) chat.Conn {
	return &bot{s, account.Secrets["token"], notes}
}

// Pair implements chat.FormPairer. A token says nothing of who owns it.
func (s Service) Pair(ctx context.Context, form map[string]string) (chat.Account, error) {
	b := &bot{Service: s, token: strings.TrimPrefix(form["token"], "bot")}
	if id, _, ok := strings.Cut(b.token, ":"); !ok || id == "" || url.PathEscape(b.token) != b.token {
		return chat.Account{}, errors.New("that is not a bot token; @BotFather gives one like 123456:ABC-def")
	}
	var me user
	err := b.call(ctx, "getMe", fields{}, &me)
	return chat.Account{Bot: "@" + me.Username, Secrets: map[string]string{"token": b.token}}, err
}

// bot implements chat.Conn, Listener, Editor and Typist.
type bot struct {
	Service
	token string
	notes chat.Notes
}

type fields = map[string]any

func (b *bot) base() string { return cmp.Or(b.BaseURL(), defaultBase) }

func (b *bot) call(ctx context.Context, method string, params fields, result any) error {
	body, err := json.Marshal(params)
	if err != nil {
		return err
	}
	return b.post(ctx, method, "application/json", bytes.NewReader(body), result)
}

func (b *bot) request(ctx context.Context, method, path, contentType string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, b.base()+path, body)
	if err != nil {
		return nil, chat.Expired.Errorf("the bot token does not fit in a web address")
	}
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	response, err := b.Client.Do(request)
	if err != nil {
		return nil, chat.CannotReach("Telegram", err)
	}
	return response, nil
}

func (b *bot) post(ctx context.Context, method, contentType string, body io.Reader, result any) error {
	response, err := b.request(ctx, http.MethodPost, "/bot"+b.token+"/"+method, contentType, body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer := reply{Result: result}
	err = json.NewDecoder(io.LimitReader(response.Body, maxReply)).Decode(&answer)
	if err != nil && response.StatusCode != http.StatusRequestEntityTooLarge { // which the web server in front answers with a page
		return chat.Unreachable.Errorf("Telegram answered %s, in a form that Kalo cannot read", response.Status)
	}
	if answer.OK {
		return nil
	}
	return answer.failure(response.StatusCode)
}

type reply struct {
	OK          bool
	Result      any
	Description string
	Parameters  struct {
		RetryAfter int `json:"retry_after"`
	}
}

func (r reply) failure(status int) chat.Error {
	failure := chat.Error{Reason: "Telegram said: " + r.Description, Wait: time.Duration(r.Parameters.RetryAfter) * time.Second}
	switch said := strings.ToLower(r.Description); {
	case status == http.StatusUnauthorized || status == http.StatusNotFound:
		failure.Trouble, failure.Reason = chat.Expired, "Telegram does not know the bot token; get one from @BotFather"
	case status == http.StatusConflict:
		failure.Wait = conflictWait
		failure.Reason = "another program is reading this bot's messages, or it has a webhook (" + r.Description + ")"
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
	case status == http.StatusForbidden || strings.Contains(said, "chat not found"):
		failure.Trouble = chat.Held // the user has blocked the bot, or never started it
	case status == http.StatusRequestEntityTooLarge:
		failure.Trouble, failure.Reason = chat.Refused, "Telegram takes no file over 50 MB from a bot"
	case strings.Contains(said, "file is too big"):
		failure.Trouble, failure.Reason = chat.Refused, "Telegram gives a bot no file over 20 MB; attach it in the web app"
	case strings.Contains(said, "entit") || strings.Contains(said, "text is empty") || strings.Contains(said, "non-empty"):
		failure.Trouble = chat.BadMarkup
	case strings.Contains(said, "too long"):
		failure.Trouble = chat.TooLong
	default:
		failure.Trouble = chat.Refused
	}
	return failure
}
