package harness

import (
	"encoding/json"
	"slices"

	"kalo/actors/session"
	"kalo/internal/rpc"
)

// Params are a method's parameters, spelled as a script would spell them.
type Params = map[string]any

// Try calls a method of the server, and returns its error. result may be nil.
func (k *Kalo) Try(method string, params Params, result any) error {
	if params == nil {
		params = Params{}
	}
	return k.client().Call(k.context(), method, params, result)
}

// Call calls a method that must succeed.
func (k *Kalo) Call(method string, params Params, result any) {
	k.t.Helper()
	if err := k.Try(method, params, result); err != nil {
		k.t.Fatalf("%s %v: %v", method, params, err)
	}
}

func (k *Kalo) client() rpc.Client { return rpc.Remote(k.Server.URL, k.Server.Token) }

// Send returns once a message is accepted.
func (k *Kalo) Send(id, text string) {
	k.t.Helper()
	k.Call("session.send", Params{"session": id, "text": text}, nil)
}

// Ask sends a message, and returns the session once it is idle or waits for an approval.
func (k *Kalo) Ask(id, text string) session.View {
	k.t.Helper()
	k.Send(id, text)
	return k.Settle(id)
}

// Approve allows the call that a session waits on, and settles again.
func (k *Kalo) Approve(id string) session.View {
	k.t.Helper()
	view := k.Settle(id)
	if view.Approval == nil {
		k.t.Fatalf("session %s waits for no approval; it holds %q", id, Dialogue(view))
	}
	k.Call("session.approve", Params{"session": id, "approval": view.Approval.ID, "allow": true}, nil)
	return k.Until(id, func(v session.View) bool {
		return v.Status == session.StatusIdle || v.Approval != nil && v.Approval.ID != view.Approval.ID
	})
}

// Get returns a session as it is now.
func (k *Kalo) Get(id string) (view session.View) {
	k.t.Helper()
	k.Call("session.get", Params{"session": id}, &view)
	return view
}

// Settle returns a session once it is idle or waits for an approval.
func (k *Kalo) Settle(id string) session.View {
	k.t.Helper()
	return k.Until(id, func(v session.View) bool { return v.Status != session.StatusRunning })
}

// Until looks at a session after each of its events, and returns it once ok accepts it.
func (k *Kalo) Until(id string, ok func(session.View) bool) session.View {
	k.t.Helper()
	events := k.Subscribe(rpc.Subscription{Prefix: "session/" + id})
	defer events.stream.Close()
	for ctx := k.context(); ; {
		view := k.Get(id)
		if ok(view) {
			return view
		}
		if _, err := events.stream.Next(ctx); err != nil {
			k.t.Fatalf("waiting on session %s, which is %s and holds %q: %v", id, view.Status, Dialogue(view), err)
		}
	}
}

// Dialogue returns each message that has text, as "role: text".
func Dialogue(view session.View) (lines []string) {
	for _, line := range view.Messages {
		if line.Text != "" {
			lines = append(lines, line.Role+": "+line.Text)
		}
	}
	return lines
}

// Answer returns the text of the newest reply.
func Answer(view session.View) string {
	for _, line := range slices.Backward(view.Messages) {
		if line.Role == "assistant" {
			return line.Text
		}
	}
	return ""
}

// Events is a websocket subscription. It ends with its server.
type Events struct {
	k      *Kalo
	stream rpc.Stream
}

// Subscribe opens a subscription.
func (k *Kalo) Subscribe(s rpc.Subscription) Events {
	k.t.Helper()
	stream, err := k.client().Subscribe(k.context(), s)
	check(k.t, err)
	k.t.Cleanup(stream.Close)
	return Events{k, stream}
}

// Through returns the events up to and including the next one of this type.
func (e Events) Through(eventType string) (events []rpc.Event) {
	e.k.t.Helper()
	for ctx := e.k.context(); ; {
		event, err := e.stream.Next(ctx)
		if err != nil {
			e.k.t.Fatalf("waiting for a %s event: %v", eventType, err)
		}
		if events = append(events, event); event.Type == eventType {
			return events
		}
	}
}

// Next waits for an event of this type, and decodes its data.
func (e Events) Next(eventType string, data any) {
	e.k.t.Helper()
	events := e.Through(eventType)
	check(e.k.t, json.Unmarshal(events[len(events)-1].Data, data))
}
