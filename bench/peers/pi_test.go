//go:build peers && linux

package peers

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
)

const piVersion = "0.73.1"

// pi has no server. Its long-lived form is the RPC mode, which holds one session at a time.
type pi struct{}

func (pi) name() string     { return "pi" }
func (pi) readTool() string { return "read" }

func (pi) install() error {
	return installFromNPM(cached("pi-"+piVersion), "@mariozechner/pi-coding-agent@"+piVersion)
}

func (pi) configure(s *site) {
	s.setenv("PI_OFFLINE=1", "PI_TELEMETRY=0", "PI_SKIP_VERSION_CHECK=1")
	s.write(".pi/agent/models.json", `{"providers": `+s.model.provider()+`}`)
}

func (pi) command(args ...string) []string {
	return append([]string{cached("pi-"+piVersion, "node_modules/.bin/pi"), "--provider", "mock", "--model", "mock"}, args...)
}

func (p pi) oneShot(_ *site, prompt string) []string { return p.command("-p", prompt) }

func (p pi) serve(s *site) (*process, client) {
	c := &piClient{site: s}
	c.process = s.start(&c.output, p.command("--mode", "rpc", "--continue")...)
	c.call(object{"type": "get_state"})
	return c.process, c
}

type piClient struct {
	site    *site
	process *process
	output  lines
	session string
}

// call returns the data of a command's response.
func (c *piClient) call(command object) string {
	id := rand.Text()
	command["id"] = id
	c.site.check(json.NewEncoder(c.process.stdin).Encode(command))
	c.site.await(fmt.Sprint(command["type"]), func() bool { return len(c.output.matching(id)) > 0 })
	var response struct {
		Success bool
		Error   string
		Data    json.RawMessage
	}
	c.site.check(json.Unmarshal([]byte(c.output.matching(id)[0]), &response))
	if !response.Success {
		c.site.check(fmt.Errorf("%s: %s", command["type"], response.Error))
	}
	return string(response.Data)
}

func (c *piClient) send(session, text string) {
	if c.session != "" && c.session != session {
		c.call(object{"type": "new_session"})
	}
	c.session = session
	c.call(object{"type": "prompt", "message": text})
}

func (c *piClient) queue(_, text string) {
	c.call(object{"type": "prompt", "message": text, "streamingBehavior": "followUp"})
}

func (c *piClient) shown(string) string { return c.call(object{"type": "get_messages"}) }
