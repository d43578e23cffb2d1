package rpc

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"kalo/internal/fault"
)

const (
	// maxPending is how many messages of one client may await their answer.
	// Past it the transport stops reading, so nothing is refused or dropped.
	maxPending = 256
	// patience is how long a request holds up those behind it.
	patience = 100 * time.Millisecond
	// closingGrace is how long calls may go on after their client has gone.
	closingGrace = 2 * time.Second
)

// Send delivers a message to a client, waiting while the client is behind.
// It fails only when ctx ends or the client has gone.
type Send func(ctx context.Context, message []byte) error

// Conn serves one client over a two-way transport, with at most one subscription.
//
// Requests run one at a time, in the order accepted, except that a slow one is
// overtaken. Calls of the same method never overtake each other, so that a
// client's prompts reach their session in the order sent.
type Conn struct {
	registry  *Registry
	subscribe Subscribe
	send      Send

	calls, open          context.Context // open ends when Close begins, calls when its grace is over
	cancelCalls, endOpen context.CancelFunc
	pending              chan struct{}
	running              sync.WaitGroup

	mu     sync.Mutex
	clear  chan struct{}            // closed when the latest request no longer holds up the next
	latest map[string]chan struct{} // by method; closed when its latest call is answered

	stopPump func() // needs no lock, as calls of events.subscribe never overlap
}

// NewConn returns a connection that answers through send. The caller must Close it.
func NewConn(r *Registry, s Subscribe, send Send) *Conn {
	c := &Conn{
		registry: r, subscribe: s, send: send,
		pending:  make(chan struct{}, maxPending),
		clear:    make(chan struct{}),
		latest:   map[string]chan struct{}{},
		stopPump: func() {},
	}
	close(c.clear)
	c.calls, c.cancelCalls = context.WithCancel(context.Background())
	c.open, c.endOpen = context.WithCancel(context.Background())
	return c
}

// Accept takes a request or a batch, and answers it in the background.
// After Close it does nothing.
func (c *Conn) Accept(request []byte) {
	select {
	case c.pending <- struct{}{}:
	case <-c.open.Done():
		return
	}
	m := parse(request)

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.open.Err() != nil {
		return
	}
	ahead, cleared, answered := c.clear, make(chan struct{}), make(chan struct{})
	c.clear = cleared
	sameMethod := c.joinQueues(m, answered)
	c.running.Go(func() {
		defer func() { <-c.pending }()
		defer close(answered)
		<-ahead
		letPass := sync.OnceFunc(func() { close(cleared) })
		defer letPass()
		defer time.AfterFunc(patience, letPass).Stop()
		for _, earlier := range sameMethod {
			<-earlier
		}
		c.answer(m, answered)
	})
}

// joinQueues makes m the latest call of its methods, and returns the calls that it must follow.
func (c *Conn) joinQueues(m message, answered chan struct{}) (earlier []chan struct{}) {
	for _, request := range m.requests {
		if _, known := c.registry.methods[request.Method]; !known {
			continue
		}
		if before := c.latest[request.Method]; before != nil && before != answered {
			earlier = append(earlier, before)
		}
		c.latest[request.Method] = answered
	}
	return earlier
}

// Close ends the subscription, gives the accepted calls a moment to finish,
// cancels those that have not, and waits for them all.
func (c *Conn) Close() {
	c.mu.Lock()
	c.endOpen()
	c.mu.Unlock()
	defer c.cancelCalls()
	defer time.AfterFunc(closingGrace, c.cancelCalls).Stop()
	c.running.Wait()
}

func (c *Conn) answer(m message, answered <-chan struct{}) {
	subscribe := typed(func(_ context.Context, s Subscription) (Empty, error) {
		return Empty{}, c.replaceSubscription(s, answered)
	})
	response := m.answer(c.calls, func(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
		if method == methodSubscribe {
			return subscribe.run(ctx, method, params)
		}
		return c.registry.Call(ctx, method, params)
	})
	if response != nil {
		_ = c.send(c.calls, response) // nobody is left to tell
	}
}

// replaceSubscription makes the answer a border: the events before it are of
// the old subscription, those after it of the new. A refusal changes nothing.
func (c *Conn) replaceSubscription(s Subscription, answered <-chan struct{}) error {
	stream, err := c.subscribe(s)
	if err != nil {
		return err
	}
	c.stopPump()
	ctx, cancel := context.WithCancel(c.open)
	stopped := make(chan struct{})
	c.stopPump = func() {
		cancel()
		<-stopped
	}
	c.running.Go(func() {
		defer close(stopped)
		defer stream.Close()
		select {
		case <-answered:
		case <-ctx.Done():
			return
		}
		if err := c.pump(ctx, stream); ctx.Err() == nil {
			_ = c.notify(ctx, notifyLost, Lost{fault.CodeOf(err), err.Error()}) // nobody is left to tell
		}
	})
	return nil
}

// pump forwards events at the client's own pace, until it cannot.
func (c *Conn) pump(ctx context.Context, stream Stream) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("event stream panicked", "cause", cause, "stack", string(debug.Stack()))
			err = fault.Internal.Errorf("the events stopped through a bug in Kalo; the log has the details")
		}
	}()
	for ctx.Err() == nil {
		event, err := stream.Next(ctx)
		if err != nil {
			return err
		}
		if len(event.Data) == 0 {
			event.Data = nil // encodes as null, where an empty slice would fail
		}
		if err := c.notify(ctx, notifyEvent, event); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (c *Conn) notify(ctx context.Context, method string, params any) error {
	notification, err := json.Marshal(struct {
		Version string `json:"jsonrpc"`
		Method  string `json:"method"`
		Params  any    `json:"params"`
	}{version, method, params})
	if err != nil {
		return fmt.Errorf("encode an event: %w", err)
	}
	return c.send(ctx, notification)
}
