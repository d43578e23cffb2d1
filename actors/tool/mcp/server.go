// Package mcp offers the tools of MCP servers, one actor a server: those in
// agent/mcp.json, and those that a client lends to one session.
//
// A server that fails is data: its actor shows why, and tries again after a
// growing delay. Its tools stay on offer meanwhile, so that requests stay
// cacheable. Connections live in memory, and are made again after a restart.
// A call that was cut off is never repeated.
package mcp

import (
	"fmt"
	"time"

	"kalo/actors"
)

// EventStatus is emitted, with an MCPHealth, when a server's status or tools change.
const EventStatus = "mcp.status"

// The statuses of a server. Only the first three have an actor.
const (
	Connecting = "connecting"
	Connected  = "connected"
	Retrying   = "retrying"
	Stopped    = "stopped" // switched off, removed, or not needed by this command
	Invalid    = "invalid" // its entry in the file cannot be used
)

const (
	firstRetry = time.Second
	lastRetry  = 5 * time.Minute
)

// MCPHealth is how a server is doing.
type MCPHealth struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	Tools  int    `json:"tools"`
	// Reason and Stderr tell of the latest failure, until the server is connected again.
	Reason   string    `json:"reason,omitempty"`
	Stderr   string    `json:"stderr,omitempty"`
	Failures int       `json:"failures,omitempty"` // in a row
	RetryAt  time.Time `json:"retry_at,omitzero"`
}

// Messages name their link by its key, which tells them from those of a link
// that an edit or a restart has replaced. They hold no setting, as settings hold secrets.
type (
	start struct {
		Key string `json:"key"`
	}
	stop   struct{}
	retry  struct{}
	listed struct {
		Key   string `json:"key"`
		Tools int    `json:"tools"`
	}
	lost struct {
		Reason string `json:"reason"`
		Stderr string `json:"stderr,omitempty"`
		Proven bool   `json:"proven,omitempty"` // it had worked, so the delays start over
	}
	replaced struct{}

	// hold is the effect that connects, and watches the connection until it ends.
	hold start
)

// Kind returns the kind of actor that keeps a server connected.
func (v *Service) Kind() actors.Kind {
	return actors.Kind{
		Name: "mcp",
		New:  func(string) actors.Actor { return &server{} },
		Messages: actors.Names{
			"start": start{}, "stop": stop{}, "retry": retry{}, "listed": listed{}, "lost": lost{}, "replaced": replaced{},
		},
		Effects: []actors.Effect{actors.Repeatable("hold", v.hold)},
	}
}

func pathOf(name string) actors.Path { return actors.Path("mcp/" + name) }

type server struct {
	Key    string    `json:"key"`
	Health MCPHealth `json:"health"`
}

// Status implements actors.Worker.
func (a *server) Status() string { return a.Health.Status }

// Handle implements actors.Actor.
func (a *server) Handle(s *actors.Step, msg actors.Message) error {
	before := a.Health
	switch m := msg.(type) {
	case start:
		if m.Key != a.Key {
			a.Key, a.Health = m.Key, MCPHealth{Name: s.Self().ID()}
			a.connect(s)
		}
	case retry:
		if a.Health.Status == Retrying {
			a.connect(s)
		}
	case listed:
		if m.Key == a.Key {
			a.Health = MCPHealth{Name: a.Health.Name, Status: Connected, Tools: m.Tools, Failures: a.Health.Failures}
			s.Emit(EventStatus, a.Health) // the tools may differ though their number does not
			return nil
		}
	case lost:
		a.backOff(s, m)
	case actors.EffectFailed:
		a.backOff(s, lost{Reason: m.Reason})
	case actors.DeadLetter:
		a.backOff(s, lost{Reason: m.Reason})
	case replaced:
		// A start or a stop is on its way.
	case stop:
		a.Health = MCPHealth{Name: s.Self().ID(), Status: Stopped}
		s.Finish()
	default:
		return fmt.Errorf("unexpected message %T", msg)
	}
	if a.Health != before {
		s.Emit(EventStatus, a.Health)
	}
	return nil
}

func (a *server) connect(s *actors.Step) {
	a.Health.Status, a.Health.RetryAt = Connecting, time.Time{}
	s.Cancel(retry{})
	s.Start(hold{a.Key})
}

func (a *server) backOff(s *actors.Step, m lost) {
	h := &a.Health
	if m.Proven {
		h.Failures = 0
	}
	h.Failures++
	h.Status, h.Reason, h.Stderr = Retrying, m.Reason, m.Stderr
	h.RetryAt = s.Now().Add(actors.Backoff(firstRetry, lastRetry, h.Failures))
	s.After(h.RetryAt.Sub(s.Now()), retry{})
}
