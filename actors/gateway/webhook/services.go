package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"kalo/actors/gateway/chat"
)

type object = map[string]any

// Services returns the services that only carry notifications. Each is sent
// plain text, in a form that can mention nobody and fetches no link's preview.
func Services(client *http.Client) (services []chat.Service) {
	rows := []row{{
		name: "slack", title: "Slack",
		limits: chat.Limits{Text: 4000, Measure: func(text string) int { return chat.UTF16Units(escapeSlack(text)) }, Gap: time.Second},
		body: func(text, _ string) any {
			return object{"text": escapeSlack(text), "mrkdwn": false, "unfurl_links": false, "unfurl_media": false}
		},
	}, {
		name: "discord", title: "Discord",
		limits: chat.Limits{Text: 2000, Measure: discordSize, Gap: 2 * time.Second},
		body: func(text, _ string) any {
			const suppressEmbeds = 1 << 2
			return object{"content": escapeDiscord(text), "allowed_mentions": object{"parse": []string{}}, "flags": suppressEmbeds}
		},
		// Without wait, a message that Discord drops is reported as a success.
		prepare: func(r *http.Request, _ string) { addQuery(r, url.Values{"wait": {"true"}}) },
	}, {
		name: "dingtalk", title: "DingTalk", secretLabel: "Signing secret",
		limits: chat.Limits{Text: 4000, Gap: twentyAMinute},
		// Only those listed under "at" are mentioned.
		body: func(text, key string) any {
			return object{"msgtype": "text", "msgUuid": key, "text": object{"content": text}}
		},
		prepare: func(r *http.Request, secret string) { signDingTalk(r, secret, time.Now()) },
		waits:   map[int64]time.Duration{-1: 0, 130101: 10 * time.Minute, 410100: 10 * time.Minute},
	}, {
		name: "wecom", title: "WeCom",
		limits: chat.Limits{Text: 2048, Measure: func(text string) int { return len(escapeWeCom(text)) }, Gap: twentyAMinute},
		body: func(text, _ string) any {
			return object{"msgtype": "text", "text": object{"content": escapeWeCom(text)}}
		},
		waits: map[int64]time.Duration{-1: 0, 45009: time.Minute, 45033: 0},
	}, {
		name: "ntfy", title: "ntfy", secretLabel: "Access token",
		// From 4,096 bytes a text becomes an attachment. A client has 60 requests, and regains one in 5 s.
		limits: chat.Limits{Text: 4000, Gap: 5 * time.Second, Burst: 59},
		prepare: func(r *http.Request, token string) {
			if token != "" {
				r.Header.Set("Authorization", "Bearer "+token)
			}
		},
	}}
	for _, r := range rows {
		r.client = client
		services = append(services, r)
	}
	return services
}

const twentyAMinute = 3100 * time.Millisecond

// escapeSlack leaves no <!channel> or <@user>.
func escapeSlack(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;")
}

// discordMarkup finds a web address, or else a character that starts a style, a heading or a quote.
var discordMarkup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)https?://[\w.~/?#=&%+:-]+|[\\*_~|[<\x60]|^ *[#>-]`)
})

// escapeDiscord keeps text from becoming markup. An address is left alone, since an escape would break it.
func escapeDiscord(text string) string {
	return discordMarkup().ReplaceAllStringFunc(text, func(found string) string {
		if strings.HasPrefix(found, "http") {
			return found
		}
		last := len(found) - 1
		return found[:last] + `\` + found[last:]
	})
}

// discordSize counts every escape that may be needed, since that depends on where the text is cut.
func discordSize(text string) int {
	size := chat.UTF16Units(text)
	for _, r := range text {
		if strings.ContainsRune("\\*_~|[<`#>-", r) {
			size++
		}
	}
	return size
}

// escapeWeCom leaves no <@user> or <a href>. WeCom has no escapes, so the bracket becomes its wide twin.
func escapeWeCom(text string) string { return strings.ReplaceAll(text, "<", "＜") }

func signDingTalk(r *http.Request, secret string, now time.Time) {
	if secret == "" {
		return
	}
	stamp := strconv.FormatInt(now.UnixMilli(), 10)
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(stamp + "\n" + secret))
	addQuery(r, url.Values{"timestamp": {stamp}, "sign": {base64.StdEncoding.EncodeToString(mac.Sum(nil))}})
}

func addQuery(r *http.Request, more url.Values) {
	query := r.URL.Query()
	for key := range more {
		query.Set(key, more.Get(key))
	}
	r.URL.RawQuery = query.Encode()
}
