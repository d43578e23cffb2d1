package webhook

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"kalo/actors/gateway/chat"
)

const hookToken = "a-token-in-the-address"

// post sends a text through a service to a receiver, and returns the request as "query header body".
func post(t *testing.T, name, text string, status int, reply string) (request string, err error) {
	seen := make(chan string, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		seen <- r.URL.RawQuery + " " + r.Header.Get("Authorization") + " " + string(body)
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, reply)
	}))
	defer receiver.Close()
	for _, service := range Services(receiver.Client()) {
		if service.Describe().Name == name {
			account := chat.Account{Secrets: map[string]string{"url": receiver.URL + "/" + hookToken + "?k=1", "secret": "SECret"}}
			_, err = service.Open(account, nil).Send(t.Context(), chat.Outgoing{Key: "k1", Text: text})
		}
	}
	return <-seen, err
}

func TestNoServiceIsSentAMention(t *testing.T) {
	for name, want := range map[string]string{
		"slack":    `k=1  {"mrkdwn":false,"text":"&lt;@all&gt; *hi*","unfurl_links":false,"unfurl_media":false}`,
		"discord":  `k=1&wait=true  {"allowed_mentions":{"parse":[]},"content":"\\<@all> \\*hi\\*","flags":4}`,
		"dingtalk": `  {"msgUuid":"k1","msgtype":"text","text":{"content":"<@all> *hi*"}}`,
		"wecom":    `k=1  {"msgtype":"text","text":{"content":"＜@all> *hi*"}}`,
		"ntfy":     `k=1 Bearer SECret <@all> *hi*`,
	} {
		got, err := post(t, name, "<@all> *hi*", http.StatusOK, `{"errcode":0}`)
		if err != nil || !strings.HasSuffix(got, want) || strings.HasPrefix(got, "k=1&sign=") != (name == "dingtalk") {
			t.Errorf("%s got %s, want %s: %v", name, got, want, err)
		}
	}
}

func TestAServicesFailures(t *testing.T) {
	tests := []struct {
		name, service string
		status        int
		reply, reason string
		want          chat.Trouble
		wait          time.Duration
	}{
		{"a wrong signature inside a 200 is final", "dingtalk", 200, `{"errcode":310000,"errmsg":"sign not match"}`, "sign not match", chat.Refused, 0},
		{"a rate limit inside a 200 passes", "wecom", 200, `{"errcode":45009,"errmsg":"freq"}`, "45009", chat.Unreachable, time.Minute},
		{"some other page's 200 is no delivery", "wecom", 200, `<html>`, "check the address", chat.Refused, 0},
		{"a channel's web page is no webhook", "discord", 200, "\n<!DOCTYPE html>", "check the address", chat.Refused, 0},
		{"an echo of the token is left out", "wecom", 200, `{"errcode":93000,"errmsg":"bad ` + hookToken + `"}`, "bad …", chat.Refused, 0},
		{"a wait in the body is kept", "discord", 429, `{"message":"slow","retry_after":1.5}`, "slow", chat.Unreachable, 1500 * time.Millisecond},
		{"a closed channel is final", "slack", 410, "channel_is_archived", "channel_is_archived", chat.Refused, 0},
		{"a redirect is not followed", "ntfy", 302, "", "redirects", chat.Refused, 0},
		{"a server's error passes", "ntfy", 500, "", "500", chat.Unreachable, 0},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			_, err := post(t, tt.service, "hi", tt.status, tt.reply)
			if got, ok := errors.AsType[chat.Error](err); !ok || got.Trouble != tt.want || got.Wait != tt.wait || !strings.Contains(got.Reason, tt.reason) {
				t.Errorf("got %#v", err)
			}
		})
	}
}

func TestDingTalksSignatureMatchesPythonsHMAC(t *testing.T) {
	request := httptest.NewRequest(http.MethodPost, "/robot/send?access_token=x", nil)
	signDingTalk(request, "SECret", time.UnixMilli(1700000000000))
	if query := request.URL.Query(); query.Get("sign") != "F55vlsAdc0a3mVDx/8L2Nr6l+p28jgN7eSHFXdvW9I4=" || query.Get("access_token") != "x" {
		t.Errorf("the query is %v", query)
	}
}

func TestDiscordIsSentNoMarkupButWholeAddresses(t *testing.T) {
	text := "# a\n > __b__ 1-2\n-# https://a.example/~c_d#e"
	if got, want := escapeDiscord(text), "\\# a\n \\> \\_\\_b\\_\\_ 1-2\n\\-# https://a.example/~c_d#e"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzDiscordsEscapesLoseNothingAndFitTheMeasure(f *testing.F) {
	f.Add("# a\n> \\*b* `c` <@1> [d](https://a.example/_e_) ||中||")
	escape := regexp.MustCompile(`\\(.)`)
	f.Fuzz(func(t *testing.T, text string) {
		got := escapeDiscord(text)
		if escape.ReplaceAllString(got, "$1") != text || chat.UTF16Units(got) > discordSize(text) || strings.ContainsAny(escape.ReplaceAllString(got, ""), "*`<[|") {
			t.Errorf("%q became %q", text, got)
		}
	})
}

func TestNoServiceIsSentMoreThanItAllows(t *testing.T) {
	type rate struct {
		sends  int
		within time.Duration
	}
	published := map[string][]rate{
		"slack":    {{1, time.Second}},
		"discord":  {{30, time.Minute}},
		"dingtalk": {{20, time.Minute}},
		"wecom":    {{20, time.Minute}},
		"ntfy":     {{60, 5 * time.Second}, {60 + 11, time.Minute}},
	}
	for _, service := range Services(nil) {
		d := service.Describe()
		for _, allowed := range published[d.Name] {
			if most := 1 + d.Limits.Burst + int((allowed.within-1)/d.Limits.Gap); most > allowed.sends {
				t.Errorf("%s can be sent %d in %v, and allows %d", d.Name, most, allowed.within, allowed.sends)
			}
		}
	}
}
