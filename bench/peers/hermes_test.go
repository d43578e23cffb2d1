//go:build peers && linux

package peers

import (
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"kalo/internal/llm/llmtest"
)

const (
	hermesVersion = "0.19.0"
	ircAddress    = "127.0.0.1:6667"
)

// hermes's long-lived form is its gateway. That queues messages and resumes
// turns only for a chat service, not for its HTTP API, so the client is the
// simplest service that it knows: an IRC server, with a user for each session.
type hermes struct{}

func (hermes) name() string     { return "Hermes" }
func (hermes) readTool() string { return "read_file" }

func (hermes) path(name string) string { return cached("hermes-"+hermesVersion, name) }

// install takes only wheels, which run no code as they are installed.
func (h hermes) install() error {
	return installOnce(h.path(""),
		[]string{"python3", "-m", "venv", h.path("")},
		[]string{h.path("bin/python"), "-m", "pip", "install", "--only-binary", ":all:", "hermes-agent==" + hermesVersion})
}

// configure turns off only what downloads: optional packages, a command scanner and the model catalogue.
func (hermes) configure(s *site) {
	s.write(".hermes/config.yaml", fmt.Sprintf(`
model: {provider: custom, default: mock, base_url: %q, api_key: %q, context_length: 200000}
terminal: {cwd: %q}
security: {allow_lazy_installs: false, tirith_enabled: false}
model_catalog: {enabled: false}
`, s.model.url, llmtest.Key, s.workspace))
}

func (h hermes) oneShot(_ *site, prompt string) []string {
	return []string{h.path("bin/hermes"), "-z", prompt}
}

func (h hermes) serve(s *site) (*process, client) {
	listener, err := net.Listen("tcp", ircAddress)
	s.check(err)
	defer listener.Close()
	s.check(listener.(*net.TCPListener).SetDeadline(time.Now().Add(patience)))
	host, port, _ := strings.Cut(ircAddress, ":")
	s.setenv("IRC_SERVER="+host, "IRC_PORT="+port, "IRC_USE_TLS=false", "IRC_NICKNAME=hermes", "IRC_CHANNEL=#bench", "IRC_ALLOW_ALL_USERS=true")
	p := s.start(s.log, h.path("bin/hermes"), "gateway", "run")

	c := &hermesClient{site: s}
	c.conn, err = listener.Accept()
	s.check(err)
	go func() {
		defer c.conn.Close()
		_, _ = io.Copy(io.MultiWriter(&c.heard, s.log), c.conn) // until the gateway is killed
	}()
	c.awaitLine("USER ")
	c.say(":bench 001 hermes :Welcome")
	c.awaitLine("JOIN ")
	return p, c
}

type hermesClient struct {
	site  *site
	conn  net.Conn
	heard lines
}

func (c *hermesClient) say(line string) {
	_, err := io.WriteString(c.conn, line+"\r\n")
	c.site.check(err)
}

func (c *hermesClient) awaitLine(text string) {
	c.site.await(text, func() bool { return len(c.heard.matching(text)) > 0 })
}

func (c *hermesClient) send(session, text string) {
	c.say(fmt.Sprintf(":%s!user@bench PRIVMSG hermes :%s", session, text))
}

// queue uses a command, as by default the message would interrupt the running turn.
func (c *hermesClient) queue(session, text string) {
	c.send(session, "/queue "+text)
	c.awaitLine("Queued for the next turn")
}

func (c *hermesClient) shown(session string) string {
	return strings.Join(c.heard.matching("PRIVMSG "+session+" :"), "\n")
}
