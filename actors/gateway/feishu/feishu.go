// Package feishu is the protocol of Feishu and Lark, for package chat.
//
// Events arrive on the official SDK's long connection, and are acknowledged once
// they are on disk. The few other calls are made here: the SDK's pairing ignores
// the proxy and offline settings, and its API client would link in every Feishu product.
package feishu

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"kalo/actors/gateway/chat"
	"kalo/internal/jsonfile"
)

// The keys of an account, and of the pairing form.
const (
	keyAppID  = "app_id"
	keySecret = "app_secret"
	keyDomain = "domain"
)

// The two installations of the service, which share no accounts.
const (
	domainFeishu = "feishu"
	domainLark   = "lark"
)

// Service is a chat.Service that is paired by QR code or by form.
type Service struct {
	// BaseURL gives the address that stands in for all of the service's, or "".
	BaseURL func() string
	Client  *http.Client
	Dialer  *websocket.Dialer
	// OldFile is where the desktop app kept its pairing.
	OldFile string
}

// Describe implements chat.Service.
func (Service) Describe() chat.Description {
	return chat.Description{
		Name: "feishu", Title: "Feishu / Lark",
		Fields: []chat.ChannelField{
			{Key: keyAppID, Label: "App ID"},
			{Key: keySecret, Label: "App Secret", Secret: true},
			{Key: keyDomain, Label: "Service", Choices: []string{domainFeishu, domainLark}},
		},
		Limits: chat.Limits{
			Text: maxText, Measure: encodedSize,
			Gap:       220 * time.Millisecond, // five a second to one user
			EditEvery: 3 * time.Second,        // every edit counts against a free tenant's monthly quota
			File:      maxFile,
			Buttons:   true,
		},
	}
}

// Open implements chat.Service.
func (s Service) Open(account chat.Account, _ chat.Notes) chat.Conn {
	return &conn{api: s.apiOf(account), dialer: s.Dialer}
}

// conn is a chat.Listener and a chat.Editor.
type conn struct {
	api    *api
	dialer *websocket.Dialer
}

// Pair implements chat.FormPairer.
func (s Service) Pair(ctx context.Context, form map[string]string) (chat.Account, error) {
	account := newAccount(form[keyAppID], form[keySecret], form[keyDomain])
	client := s.apiOf(account)
	if _, err := client.bearer(ctx); err != nil {
		return chat.Account{}, err
	}
	account.Bot = client.botName(ctx)
	return account, nil
}

// Adopt implements chat.Adopter.
func (s Service) Adopt() (chat.Account, bool, error) {
	var old struct{ AppID, AppSecret, BoundOpenID, Domain, BotName string }
	if _, err := jsonfile.Load(s.OldFile, &old); err != nil {
		return chat.Account{}, false, fmt.Errorf("%s: %w", s.OldFile, err)
	}
	switch {
	case old.AppID == "" && old.AppSecret == "":
		return chat.Account{}, false, nil
	case old.AppID == "" || old.AppSecret == "":
		return chat.Account{}, false, fmt.Errorf("%s needs both appId and appSecret; mend it, or pair Feishu in the settings", s.OldFile)
	}
	account := newAccount(old.AppID, old.AppSecret, old.Domain)
	account.Owner, account.Bot = strings.TrimSpace(old.BoundOpenID), old.BotName
	return account, true, nil
}

func newAccount(id, secret, domain string) chat.Account {
	if domain = strings.ToLower(strings.TrimSpace(domain)); domain != domainLark {
		domain = domainFeishu
	}
	return chat.Account{
		Values:  map[string]string{keyAppID: strings.TrimSpace(id), keyDomain: domain},
		Secrets: map[string]string{keySecret: strings.TrimSpace(secret)},
	}
}

func (s Service) apiOf(account chat.Account) *api {
	return &api{
		client: s.Client, appID: account.Values[keyAppID], secret: account.Secrets[keySecret],
		base: func() string { return s.address("open", account.Values[keyDomain]) },
	}
}

// address returns where one of a domain's hosts is: "open" or "accounts".
func (s Service) address(host, domain string) string {
	site := "feishu.cn"
	if domain == domainLark {
		site = "larksuite.com"
	}
	return cmp.Or(s.BaseURL(), "https://"+host+"."+site)
}
