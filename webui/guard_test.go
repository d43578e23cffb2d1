package webui

import (
	"cmp"
	"maps"
	"net/http"
	"strings"
	"testing"
)

func (f fixture) signIn(t *testing.T, token string) *http.Cookie {
	t.Helper()
	cookie, err := http.ParseSetCookie(f.fetch(t, http.MethodGet, "/?token="+token, "", nil).header.Get("Set-Cookie"))
	must(t, err)
	return cookie
}

func TestWhoMayCall(t *testing.T) {
	f := start(t, Options{Hosts: []string{"Study.lan"}})
	name := f.signIn(t, testToken).Name
	bearer, cookie := "Bearer "+testToken, name+"="+testToken
	tests := []struct {
		name    string
		query   string
		headers headers
		refusal int
	}{
		{"a script with the token", "", headers{"Authorization": bearer}, 0},
		{"the scheme in another case", "", headers{"Authorization": "bearer " + testToken}, 0},
		{"Kalo's own page", "", headers{"Cookie": cookie, "Origin": f.url}, 0},
		{"its page at a LAN address", "", headers{"Cookie": cookie, "Host": "192.168.1.20:7421", "Origin": "http://192.168.1.20:7421"}, 0},
		{"its page at an IPv6 address", "", headers{"Cookie": cookie, "Host": "[::1]:7421", "Origin": "http://[::1]:7421"}, 0},
		{"its page at localhost", "", headers{"Cookie": cookie, "Host": "localhost:7421", "Origin": "http://localhost:7421"}, 0},
		{"its page behind a proxy with a password", "", headers{"Cookie": cookie, "Host": "study.lan", "Origin": "https://study.lan", "Authorization": "Basic eDp5"}, 0},
		{"not without a token", "", nil, 401},
		{"not with an empty one", "", headers{"Authorization": "Bearer "}, 401},
		{"not with part of it", "", headers{"Authorization": bearer[:len(bearer)-1]}, 401},
		{"not with a wrong cookie", "", headers{"Cookie": name + "=wrong"}, 401},
		{"not with the token in the address", "?token=" + testToken, nil, 401},
		{"not another site, even with the cookie", "", headers{"Cookie": cookie, "Origin": "https://other.example"}, 403},
		{"nor with the token", "", headers{"Authorization": bearer, "Origin": "https://other.example"}, 403},
		{"not another port of localhost", "", headers{"Cookie": cookie, "Host": "localhost:7421", "Origin": "http://localhost:3000"}, 403},
		{"not a sandboxed page", "", headers{"Cookie": cookie, "Origin": "null"}, 403},
		{"not under an unknown name", "", headers{"Cookie": cookie, "Host": "other.example", "Origin": "http://other.example"}, 403},
		{"nor one that starts like a known name", "", headers{"Authorization": bearer, "Host": "localhost.other.example"}, 403},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got := f.fetch(t, http.MethodPost, "/rpc"+tt.query, `{"jsonrpc":"2.0","id":1,"method":"echo"}`, tt.headers)
			if want := cmp.Or(tt.refusal, http.StatusOK); got.status != want {
				t.Errorf("/rpc answered %d %q, want %d", got.status, got.body, want)
			}
			upgrade := headers{"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA=="}
			maps.Copy(upgrade, tt.headers)
			got = f.fetch(t, http.MethodGet, "/ws"+tt.query, "", upgrade)
			if want := cmp.Or(tt.refusal, http.StatusSwitchingProtocols); got.status != want {
				t.Errorf("/ws answered %d %q, want %d", got.status, got.body, want)
			}
		})
	}
}

func TestSigningIn(t *testing.T) {
	f := start(t, Options{})
	for _, path := range []string{"/", "/?token=wrong", "/index.html"} {
		got := f.fetch(t, http.MethodGet, path, "", nil)
		if got.status != http.StatusUnauthorized || got.header.Get("Set-Cookie") != "" ||
			!strings.Contains(got.body, "Sign in / 登录") || strings.Contains(got.body, testToken) {
			t.Errorf("a stranger at %s got %+v, want the sign-in page", path, got)
		}
	}

	if got := f.fetch(t, http.MethodGet, "/?token="+testToken+"&lang=zh", "", nil).header.Get("Location"); got != "/?lang=zh" {
		t.Errorf("the link leads to %q, want /?lang=zh", got)
	}
	cookie := f.signIn(t, testToken)
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.MaxAge <= 0 {
		t.Errorf("the cookie is %v, want it lasting, HttpOnly and SameSite", cookie)
	}
	page := f.fetch(t, http.MethodGet, "/", "", headers{"Cookie": cookie.Name + "=" + cookie.Value})
	index, err := dist.ReadFile("dist/index.html")
	must(t, err)
	if page.body != string(index) || !strings.Contains(page.header.Get("Content-Security-Policy"), "script-src 'self';") {
		t.Errorf("with the cookie the page is %+v, want the app under its policy", page)
	}

	if other := start(t, Options{Token: "another"}).signIn(t, "another"); other.Name == cookie.Name {
		t.Errorf("two servers both call their cookie %s", other.Name)
	}
}

func TestAServerWithoutATokenAdmitsNobody(t *testing.T) {
	if newGuard("", nil).isToken("") {
		t.Error("the empty token was accepted")
	}
}
