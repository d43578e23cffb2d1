//go:build unix

package e2e

import (
	"io/fs"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"kalo/actors/session"
	"kalo/e2e/harness"
	"kalo/internal/llm/llmtest"
	"kalo/internal/rpc"
)

func TestWhoIsLetIn(t *testing.T) {
	t.Parallel()
	k := harness.New(t)
	k.Start()
	bearer, cookie := "Bearer "+k.Server.Token, signIn(t, k)
	const foreign = "https://other.example"
	tests := []struct {
		name   string
		header http.Header
		want   int
	}{
		{"a script with the token", http.Header{"Authorization": {bearer}}, http.StatusOK},
		{"Kalo's own page", http.Header{"Cookie": {cookie}, "Origin": {k.Server.URL}}, http.StatusOK},
		{"not a caller with no token", http.Header{}, http.StatusUnauthorized},
		{"not a caller with a wrong token", http.Header{"Authorization": {bearer + "x"}}, http.StatusUnauthorized},
		{"not another site's page with the cookie", http.Header{"Cookie": {cookie}, "Origin": {foreign}}, http.StatusForbidden},
		{"not another site's page with the token", http.Header{"Authorization": {bearer}, "Origin": {foreign}}, http.StatusForbidden},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			req, err := http.NewRequest(http.MethodPost, k.Server.URL+"/rpc", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"actors.list"}`))
			check(t, err)
			req.Header = tt.header.Clone()
			req.Header.Set("Content-Type", "application/json")
			resp, err := http.DefaultClient.Do(req)
			check(t, err)
			defer resp.Body.Close()
			if resp.StatusCode != tt.want {
				t.Errorf("POST /rpc gave %s, want %d", resp.Status, tt.want)
			}

			socket, resp, err := new(websocket.Dialer).Dial("ws"+strings.TrimPrefix(k.Server.URL, "http")+"/ws", tt.header)
			if resp == nil {
				t.Fatal(err)
			}
			defer resp.Body.Close()
			got := resp.StatusCode
			if err == nil {
				defer socket.Close()
				got = http.StatusOK
			}
			if got != tt.want {
				t.Errorf("/ws gave %s, want %d", resp.Status, tt.want)
			}
		})
	}
}

// signIn opens the link as a browser does, and returns the cookie that it gets.
func signIn(t *testing.T, k *harness.Kalo) string {
	jar, err := cookiejar.New(nil)
	check(t, err)
	resp, err := (&http.Client{Jar: jar}).Get(k.Server.URL + "/?token=" + k.Server.Token)
	check(t, err)
	defer resp.Body.Close()
	cookies := jar.Cookies(resp.Request.URL)
	if resp.StatusCode != http.StatusOK || len(cookies) != 1 {
		t.Fatalf("the link gave %s and %d cookies", resp.Status, len(cookies))
	}
	return cookies[0].String()
}

func TestAHomeHasOneServerAndOnePrivateToken(t *testing.T) {
	t.Parallel()
	k := harness.New(t)
	k.Start()
	first := k.Server
	info, err := os.Stat(k.InHome("run/server.json"))
	check(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("server.json has mode %v", info.Mode())
	}

	second := k.Run("serve")
	if second.Code == 0 {
		t.Error("a second server exited with code 0")
	}
	wantSentence(t, second.Stderr, "pid "+strconv.Itoa(first.PID), first.URL)
	wantIn(t, harness.ReadFile(t, k.InHome("run/server.json")), first.URL)
	k.Call("actors.list", nil, nil)

	if k.Restart(); k.Server.Token != first.Token || k.Server.PID == first.PID {
		t.Errorf("the server was %+v and is %+v; want a new pid and the same token", first, k.Server)
	}
	if k.Stop(); strings.Contains(k.Log(), first.Token) {
		t.Error("the token was printed to a log")
	}
}

func TestAKeyInTheEnvironmentIsFoundAndGoesOnlyToItsProvider(t *testing.T) {
	t.Parallel()
	const key = "sk-made-up-0a1b2c3d4e5f6a7b8c9d"
	k := harness.New(t)
	k.Setenv("DEEPSEEK_API_KEY", key)
	k.Setenv("MY_COPY", key)
	k.Start("--mode", "bypass")
	var info struct{ Model string }
	if k.Call("server.info", nil, &info); !strings.HasPrefix(info.Model, "deepseek/") {
		t.Fatalf("with no settings but the key, the model is %q", info.Model)
	}

	rules := harness.Rules(`show the environment => call bash {"command": "env | tee env.txt"}`)
	model := llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply {
		if r.LastUser() == "quote the key" {
			return llmtest.Reply{Status: http.StatusUnauthorized, Body: `{"error":{"message":"Incorrect API key: ` + key + `"}}`}
		}
		return rules(r)
	})
	harness.WriteFile(t, k.InHome("agent/models.json"), `{"providers":{"deepseek":{"baseUrl":"`+model.URL+`"}}}`)
	events := k.Subscribe(rpc.Subscription{})
	places := map[string]string{}
	for _, prompt := range []string{"show the environment", "quote the key"} {
		// kalo run also lends the server its own environment, key included.
		result := k.Run("run", "--session", "s", prompt)
		places["what kalo run printed"] += result.Stdout + result.Stderr
		for _, event := range events.Through(session.EventTurnEnded) {
			places["the events"] += string(event.Data)
		}
	}
	wantIn(t, places["what kalo run printed"], "KALO_OFFLINE=1", "Incorrect API key")
	k.Ask("web", "show the environment")
	k.Stop()

	places["the log"] = k.Log()
	for _, r := range model.Requests() {
		wantIn(t, r.Header.Get("Authorization"), "Bearer "+key)
		places["the requests' bodies"] += string(r.Body)
	}
	// This takes in the project's env.txt, which no mask has touched.
	check(t, filepath.WalkDir(filepath.Dir(k.Home), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			places[path] = harness.ReadFile(t, path)
		}
		return err
	}))
	wantIn(t, places[k.InProject("env.txt")], "KALO_OFFLINE=1")
	for place, text := range places {
		if strings.Contains(text, key) {
			t.Errorf("the key is in %s", place)
		}
	}
}
