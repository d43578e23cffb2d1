package webui

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/gorilla/websocket"

	"kalo/internal/fault"
	"kalo/internal/rpc"
)

func (f fixture) dial(t *testing.T) *websocket.Conn {
	t.Helper()
	var dialer websocket.Dialer
	socket, resp, err := dialer.Dial("ws"+strings.TrimPrefix(f.url, "http")+"/ws", http.Header{"Authorization": {"Bearer " + testToken}})
	must(t, err)
	_ = resp.Body.Close()
	t.Cleanup(func() { _ = socket.Close() })
	return socket
}

func send(t *testing.T, socket *websocket.Conn, id int, method string, params any) {
	t.Helper()
	must(t, socket.WriteJSON(map[string]any{"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
}

type frame struct {
	ID     int
	Result json.RawMessage
	Params rpc.Event
}

func receive(t *testing.T, socket *websocket.Conn) (f frame) {
	t.Helper()
	must(t, socket.ReadJSON(&f))
	return f
}

// A backlog is a stream whose events, up to last, are all ready at once.
type backlog struct {
	seq, last uint64
	data      json.RawMessage
	end       error // what follows the last event; silence when nil
	closed    chan struct{}
}

func newBacklog(last uint64, size int) *backlog {
	return &backlog{last: last, data: json.RawMessage(`"` + strings.Repeat("x", size) + `"`), closed: make(chan struct{})}
}

func (b *backlog) Next(ctx context.Context) (rpc.Event, error) {
	switch {
	case b.seq < b.last:
		b.seq++
		return rpc.Event{Seq: b.seq, Actor: "session/a", Type: "tick", Data: b.data}, nil
	case b.end != nil:
		return rpc.Event{}, b.end
	default:
		<-ctx.Done()
		return rpc.Event{}, ctx.Err()
	}
}

func (b *backlog) Close() { close(b.closed) }

func (b *backlog) subscribe(rpc.Subscription) (rpc.Stream, error) { return b, nil }

func TestAStalledClientDelaysNobodyAndMissesNothing(t *testing.T) {
	const events = 5 * window
	heavy := newBacklog(events, 48<<10) // more than the system's socket buffers hold
	f := start(t, Options{Subscribe: func(s rpc.Subscription) (rpc.Stream, error) {
		if s.Prefix == "heavy" {
			return heavy, nil
		}
		return newBacklog(events, 10), nil
	}})
	stalled := f.dial(t)
	send(t, stalled, 1, "events.subscribe", rpc.Subscription{Prefix: "heavy"})
	if got := receive(t, stalled); got.ID != 1 || string(got.Result) != "{}" {
		t.Fatalf("the first message is %+v, want the answer {}", got)
	}

	var others sync.WaitGroup
	for range 99 {
		stream, err := f.client.Subscribe(t.Context(), rpc.Subscription{})
		must(t, err)
		defer stream.Close()
		others.Go(func() {
			for want := uint64(1); want <= events; want++ {
				if got, err := stream.Next(t.Context()); err != nil || got.Seq != want {
					t.Errorf("got event %d, %v; want %d", got.Seq, err, want)
					return
				}
			}
		})
	}
	others.Wait()

	for want := uint64(1); want <= events; want++ {
		if got := receive(t, stalled).Params.Seq; got != want {
			t.Fatalf("the stalled client got event %d, want %d", got, want)
		}
	}
}

func TestAStreamEndsWithItsClient(t *testing.T) {
	tests := []struct {
		name string
		end  func(fixture, *websocket.Conn) error
	}{
		{"a stalled client leaves", func(_ fixture, socket *websocket.Conn) error { return socket.Close() }},
		{"the server stops without waiting for it", func(f fixture, _ *websocket.Conn) error { return f.Shutdown(context.Background()) }},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			endless := newBacklog(1<<60, 64<<10)
			f := start(t, Options{Subscribe: endless.subscribe})
			socket := f.dial(t)
			send(t, socket, 1, "events.subscribe", nil)
			receive(t, socket)
			receive(t, socket)
			must(t, tt.end(f, socket))
			<-endless.closed
		})
	}
}

func TestASlowCallBlocksNeitherOtherCallsNorPings(t *testing.T) {
	ponged := make(chan struct{})
	registry := rpc.NewRegistry()
	rpc.Method(registry, "slow", func(context.Context, rpc.Empty) (rpc.Empty, error) {
		<-t.Context().Done()
		return rpc.Empty{}, nil
	})
	socket := start(t, Options{Registry: registry}).dial(t)
	socket.SetPongHandler(func(string) error {
		close(ponged)
		return nil
	})
	send(t, socket, 1, "slow", nil)
	must(t, socket.WriteMessage(websocket.PingMessage, nil))
	attachment := strings.Repeat("x", 1<<20)
	send(t, socket, 2, "echo", text{attachment})
	if got := receive(t, socket); got.ID != 2 || !strings.Contains(string(got.Result), attachment) {
		t.Errorf("got %d bytes for call %d, want the whole echo", len(got.Result), got.ID)
	}
	<-ponged
}

func TestRemoteStreamsSayWhyTheyEnd(t *testing.T) {
	trimmed := newBacklog(1, 1)
	trimmed.end = fault.TooOld.Errorf("reload")
	f := start(t, Options{Subscribe: func(s rpc.Subscription) (rpc.Stream, error) {
		switch {
		case s.After != nil:
			return nil, trimmed.end
		case s.Prefix == "trimmed":
			return trimmed, nil
		default:
			return newBacklog(0, 0), nil
		}
	}})
	ctx := t.Context()
	if _, err := f.client.Subscribe(ctx, rpc.Subscription{After: new(uint64)}); !errors.Is(err, fault.TooOld) {
		t.Errorf("an old cursor gave %v, want too_old", err)
	}
	if _, err := rpc.Remote(f.url, "wrong").Subscribe(ctx, rpc.Subscription{}); err == nil || !strings.Contains(err.Error(), "token") {
		t.Errorf("a wrong token gave %v", err)
	}

	behind, err := f.client.Subscribe(ctx, rpc.Subscription{Prefix: "trimmed"})
	must(t, err)
	defer behind.Close()
	if got, err := behind.Next(ctx); err != nil || got.Actor != "session/a" || got.Type != "tick" || string(got.Data) != `"x"` {
		t.Errorf("the first event is %+v, %v", got, err)
	}
	if _, err := behind.Next(ctx); !errors.Is(err, fault.TooOld) || err.Error() != "reload" {
		t.Errorf("falling behind gave %v, want too_old", err)
	}

	quiet, err := f.client.Subscribe(ctx, rpc.Subscription{})
	must(t, err)
	defer quiet.Close()
	must(t, f.Shutdown(ctx))
	if _, err := quiet.Next(ctx); !errors.Is(err, fault.Unavailable) {
		t.Errorf("a shutdown gave %v, want unavailable", err)
	}
}
