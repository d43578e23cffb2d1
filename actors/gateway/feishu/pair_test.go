package feishu

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"kalo/actors/gateway/chat"
	"kalo/actors/gateway/feishu/feishutest"
)

func paired(domain, owner, bot string) chat.Account {
	account := newAccount(feishutest.AppID, feishutest.Secret, domain)
	account.Owner, account.Bot = owner, bot
	return account
}

func TestScanningCreatesAnAppForWhoeverScanned(t *testing.T) {
	w := newWorld(t)
	w.FailScan("authorization_pending")
	w.Scan("lark")
	var page screen
	got, err := w.service.Scan(t.Context(), chat.Account{}, &page)
	if want := paired(domainLark, feishutest.Owner, feishutest.BotName); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}

	shown, _ := url.Parse(page.shown)
	zip, err := gzip.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(shown.Query().Get("addons"))))
	if err != nil {
		t.Fatal(err)
	}
	var asked struct{ Callbacks struct{ Items []string } }
	if err := json.NewDecoder(zip).Decode(&asked); err != nil || len(asked.Callbacks.Items) != 1 || shown.Query().Get("user_code") != "AB12" {
		t.Errorf("the code is %s, which asks for %+v (%v)", page.shown, asked, err)
	}
}

func TestAScanThatFailsSaysWhy(t *testing.T) {
	for problem, want := range map[string]string{"access_denied": "declined", "expired_token": "expired", "tenant_closed": "tenant_closed"} {
		t.Run(problem, func(t *testing.T) {
			w := newWorld(t)
			w.FailScan(problem)
			if _, err := w.service.Scan(t.Context(), chat.Account{}, &screen{}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestTheFormIsCheckedWithTheService(t *testing.T) {
	w := newWorld(t)
	form := map[string]string{keyAppID: feishutest.AppID, keySecret: "mistyped"}
	if _, err := w.service.Pair(t.Context(), form); err == nil || !strings.Contains(err.Error(), "App Secret") {
		t.Errorf("a wrong secret gave %v", err)
	}
	form[keySecret] = feishutest.Secret
	if got, err := w.service.Pair(t.Context(), form); err != nil || !reflect.DeepEqual(got, paired(domainFeishu, "", feishutest.BotName)) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestLarkHasHostsOfItsOwn(t *testing.T) {
	s := Service{BaseURL: func() string { return "" }}
	got := s.apiOf(paired(domainLark, "", "")).base() + " " + s.address("accounts", domainFeishu)
	if want := "https://open.larksuite.com https://accounts.feishu.cn"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAdoptingTheDesktopAppsFile(t *testing.T) {
	whole := `{"appId":"cli_fake","appSecret":"` + feishutest.Secret + "\",\r\n" + `"boundOpenId":"ou_1","domain":"lark","botName":"小卡","boundAt":"2026-09-14T01:30:00Z"}`
	tests := []struct {
		name, text, problem string
		found               bool
	}{
		{name: "a whole file is adopted", text: whole, found: true},
		{name: "a byte order mark does no harm", text: "\ufeff" + whole, found: true},
		{name: "nor do spaces pasted around a value, or capitals", text: strings.NewReplacer(`"cli_fake"`, `" cli_fake "`, "lark", "Lark").Replace(whole), found: true},
		{name: "a blank file holds nothing", text: "\n"},
		{name: "half an account is reported", text: `{"appId":"cli_fake"}`, problem: "appSecret"},
		{name: "a broken file is reported by line", text: whole[:len(whole)-1] + ":}", problem: "line 2"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			s := Service{OldFile: filepath.Join(t.TempDir(), "feishu.json")}
			if err := os.WriteFile(s.OldFile, []byte(tt.text), 0o600); err != nil {
				t.Fatal(err)
			}
			got, found, err := s.Adopt()
			if (err != nil) != (tt.problem != "") || err != nil && !strings.Contains(err.Error(), tt.problem) {
				t.Errorf("the error is %v, want %q", err, tt.problem)
			}
			if found != tt.found || found && !reflect.DeepEqual(got, paired(domainLark, "ou_1", "小卡")) {
				t.Errorf("got %+v, %v", got, found)
			}
		})
	}
}
