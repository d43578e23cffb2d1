//go:build peers && linux

package peers

// A peer is an agent under measurement. Kalo is one too, and gets no other treatment.
type peer interface {
	name() string
	install() error
	// readTool names the tool that reads the file in its "path" argument.
	readTool() string
	// configure points a new home at the site's model.
	configure(*site)
	// oneShot is the command that answers a prompt in a new session, and exits.
	oneShot(s *site, prompt string) []string
	// serve starts the long-lived process, and returns once it takes messages.
	serve(*site) (*process, client)
}

// A client talks to a peer's long-lived process.
type client interface {
	// send gives an idle session a message, and makes the session if it is new.
	send(session, text string)
	// queue puts a message behind the running turn, and returns once the peer has acknowledged it.
	queue(session, text string)
	// shown returns text that includes the answers that the session's user can see.
	shown(session string) string
}

// object is a JSON object to send.
type object = map[string]any
