//go:build peers && linux

package peers

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"kalo/actors/session"
	"kalo/e2e/harness"
	"kalo/internal/instance"
	"kalo/internal/rpc"
)

type kalo struct{}

func (kalo) name() string     { return "Kalo" }
func (kalo) readTool() string { return "read_file" }
func (kalo) install() error   { return nil }

func (kalo) configure(s *site) {
	s.setenv("KALO_OFFLINE=1", "KALO_LISTEN=127.0.0.1:0", "KALO_WORKSPACE="+s.workspace)
	s.write(".kalo/agent/models.json", `{"providers": `+s.model.provider()+`}`)
}

func (kalo) oneShot(s *site, prompt string) []string {
	return []string{harness.Binary(s.t), "run", prompt}
}

func (kalo) serve(s *site) (*process, client) {
	p := s.start(s.log, harness.Binary(s.t), "serve")
	var info instance.Info
	s.await("server.json", func() bool {
		text, err := os.ReadFile(filepath.Join(s.home, ".kalo/run/server.json"))
		return err == nil && json.Unmarshal(text, &info) == nil && info.PID == p.cmd.Process.Pid
	})
	return p, kaloClient{s, rpc.Remote(info.URL, info.Token)}
}

type kaloClient struct {
	site *site
	rpc  rpc.Client
}

func (c kaloClient) send(id, text string) {
	c.site.check(c.rpc.Call(c.site.t.Context(), "session.send", harness.Params{"session": id, "text": text}, nil))
}

func (c kaloClient) queue(id, text string) { c.send(id, text) }

func (c kaloClient) shown(id string) string {
	var view session.View
	c.site.check(c.rpc.Call(c.site.t.Context(), "session.get", harness.Params{"session": id}, &view))
	return strings.Join(harness.Dialogue(view), "\n")
}
