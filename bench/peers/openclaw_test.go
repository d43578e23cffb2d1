//go:build peers && linux

package peers

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"github.com/gorilla/websocket"
)

const (
	openClawVersion = "2026.9.6"
	openClawPort    = "18789"
	openClawToken   = "bench-token"
)

// openClaw's long-lived form is its gateway, which is driven over the websocket that its own clients use.
type openClaw struct{}

func (openClaw) name() string     { return "OpenClaw" }
func (openClaw) readTool() string { return "read" }

func (openClaw) path(name string) string { return cached("openclaw-"+openClawVersion, name) }

// install also runs the one script that OpenClaw needs, with no network and a home of its own.
func (o openClaw) install() error {
	return installFromNPM(o.path(""), "openclaw@"+openClawVersion, isolated(
		"env", "-i", "-C", o.path("node_modules/openclaw"), "HOME="+o.path("home"), "PATH="+nodeBin()+":/usr/bin:/bin",
		"node", "scripts/postinstall-bundled-plugins.mjs"))
}

// configure turns off only what calls out: updates, telemetry, discovery, embeddings and the model catalogue.
func (openClaw) configure(s *site) {
	s.setenv("OPENCLAW_NO_AUTO_UPDATE=1", "OPENCLAW_DISABLE_BONJOUR=1", "OPENCLAW_OFFLINE=1")
	s.write(".openclaw/openclaw.json", fmt.Sprintf(`{
		"update": {"checkOnStart": false},
		"telemetry": {"enabled": false},
		"discovery": {"mdns": {"mode": "off"}},
		"memory": {"search": {"provider": "none"}},
		"logging": {"file": %q},
		"gateway": {"mode": "local", "bind": "loopback", "port": %s, "auth": {"mode": "token", "token": %q}},
		"agents": {"defaults": {"workspace": %q, "model": {"primary": "mock/mock"}}},
		"models": {"catalogRefresh": {"enabled": false}, "providers": %s}
	}`, filepath.Join(s.home, "openclaw.log"), openClawPort, openClawToken, s.workspace, s.model.provider()))
}

func (o openClaw) oneShot(_ *site, prompt string) []string {
	return []string{o.path("node_modules/.bin/openclaw"), "agent", "--local", "--session-id", rand.Text(), "-m", prompt}
}

func (o openClaw) serve(s *site) (*process, client) {
	p := s.start(s.log, o.path("node_modules/.bin/openclaw"), "gateway", "run")
	address := net.JoinHostPort("127.0.0.1", openClawPort)
	s.await("the gateway", func() bool {
		response, err := (&http.Client{Timeout: patience}).Get("http://" + address + "/readyz")
		if err != nil {
			return false
		}
		defer response.Body.Close()
		return response.StatusCode == http.StatusOK
	})
	return p, openClawClient{s, "ws://" + address}
}

type openClawClient struct {
	site *site
	url  string
}

// call has a connection to itself, as "openclaw gateway call" has, so the gateway streams to nobody in between.
func (c openClawClient) call(method string, params object) string {
	conn, response, err := new(websocket.Dialer).Dial(c.url, nil)
	c.site.check(err)
	defer response.Body.Close()
	defer conn.Close()
	c.site.check(conn.SetReadDeadline(time.Now().Add(patience)))
	c.exchange(conn, "connect", object{
		"minProtocol": 4, "maxProtocol": 4, "auth": object{"token": openClawToken},
		"client": object{"id": "cli", "mode": "cli", "version": openClawVersion, "platform": "linux"},
		"role":   "operator", "scopes": []string{"operator.read", "operator.write"},
	})
	return c.exchange(conn, method, params)
}

func (c openClawClient) exchange(conn *websocket.Conn, method string, params object) string {
	c.site.check(conn.WriteJSON(object{"type": "req", "id": method, "method": method, "params": params}))
	for {
		var frame struct {
			ID             string
			OK             bool
			Payload, Error json.RawMessage
		}
		c.site.check(conn.ReadJSON(&frame))
		if frame.ID != method {
			continue // an event
		}
		if !frame.OK {
			c.site.check(fmt.Errorf("%s: %s", method, frame.Error))
		}
		return string(frame.Payload)
	}
}

func (c openClawClient) send(session, text string) {
	c.call("chat.send", object{"sessionKey": "agent:main:" + session, "message": text, "idempotencyKey": rand.Text()})
}

// queue asks for a turn of its own, as by default the message would steer the running one.
func (c openClawClient) queue(session, text string) {
	c.call("chat.send", object{"sessionKey": "agent:main:" + session, "message": text, "idempotencyKey": rand.Text(), "queueMode": "followup"})
}

func (c openClawClient) shown(session string) string {
	return c.call("chat.history", object{"sessionKey": "agent:main:" + session})
}
