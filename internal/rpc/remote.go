package rpc

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"kalo/internal/fault"
)

const handshakeTimeout = 10 * time.Second

// Remote returns a client of the server at url. It never uses a proxy, which
// would see the token. A server that cannot be reached is fault.Unavailable.
func Remote(url, token string) Client {
	return &remote{url: strings.TrimRight(url, "/"), token: token, transport: &http.Transport{DisableKeepAlives: true}}
}

type remote struct {
	url, token string
	// Each call has its own connection, so none is left open or found dead.
	transport http.RoundTripper
}

func (r *remote) Call(ctx context.Context, method string, params, result any) error {
	encoded, err := encodeParams(method, params)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url+"/rpc", bytes.NewReader(newRequest(method, encoded)))
	if err != nil {
		return r.unreachable(ctx, err)
	}
	req.Header = r.header()
	req.Header.Set("Content-Type", "application/json")
	resp, err := r.transport.RoundTrip(req)
	if err != nil {
		return r.unreachable(ctx, err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return r.refused(resp)
	}
	var response frame
	if err := json.NewDecoder(resp.Body).Decode(&response); err != nil {
		return r.unreachable(ctx, err)
	}
	if response.Error != nil {
		return response.Error.err()
	}
	return decodeResult(method, response.Result, result)
}

func (r *remote) Subscribe(ctx context.Context, s Subscription) (Stream, error) {
	dialer := websocket.Dialer{HandshakeTimeout: handshakeTimeout}
	socket, resp, err := dialer.DialContext(ctx, "ws"+strings.TrimPrefix(r.url, "http")+"/ws", r.header())
	if errors.Is(err, websocket.ErrBadHandshake) {
		defer resp.Body.Close()
		return nil, r.refused(resp)
	}
	if err != nil {
		return nil, r.unreachable(ctx, err)
	}
	if err := r.request(ctx, socket, s); err != nil {
		_ = socket.Close()
		return nil, err
	}
	life, stop := context.WithCancel(context.Background())
	stream := &remoteStream{socket: socket, stop: stop, events: make(chan Event)}
	go func() {
		defer close(stream.events)
		stream.err = r.relay(life, socket, stream.events)
	}()
	return stream, nil
}

// request subscribes and waits for the answer, which comes before any event.
func (r *remote) request(ctx context.Context, socket *websocket.Conn, s Subscription) error {
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	if err := socket.WriteMessage(websocket.TextMessage, newRequest(methodSubscribe, encode(s))); err != nil {
		return r.unreachable(ctx, err)
	}
	var response frame
	if err := socket.ReadJSON(&response); err != nil {
		return r.unreachable(ctx, err)
	}
	if response.Error != nil {
		return response.Error.err()
	}
	return nil
}

// relay passes on events until the subscription ends, and returns why it did.
func (r *remote) relay(ctx context.Context, socket *websocket.Conn, events chan<- Event) error {
	for {
		var notification struct {
			Method string
			Params struct {
				Event
				Lost
			}
		}
		if err := socket.ReadJSON(&notification); err != nil {
			return r.unreachable(ctx, err)
		}
		switch notification.Method {
		case notifyLost:
			return notification.Params.Code.Errorf("%s", notification.Params.Message)
		case notifyEvent:
			select {
			case events <- notification.Params.Event:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
}

func (r *remote) header() http.Header {
	return http.Header{"Authorization": {"Bearer " + r.token}}
}

func (r *remote) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err // without the addresses
	}
	return fault.Unavailable.Errorf("cannot reach the server at %s (%w); check that `kalo serve` is running", r.url, err)
}

func (r *remote) refused(resp *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 300)) // the status will do without it
	reason, _, _ := strings.Cut(string(body), "\n")
	err := fmt.Errorf("the server at %s refused the request: %s", r.url, cmp.Or(reason, resp.Status))
	switch {
	case resp.StatusCode == http.StatusRequestEntityTooLarge:
		return fault.TooLarge.Errorf("%w", err)
	case resp.StatusCode < http.StatusInternalServerError:
		return fault.Invalid.Errorf("%w", err)
	default:
		return fault.Unavailable.Errorf("%w", err)
	}
}

func newRequest(method string, params json.RawMessage) []byte {
	return encode(frame{Version: version, ID: json.RawMessage("1"), Method: method, Params: params})
}

func (f *failure) err() error {
	return cmp.Or(f.Data.Code, fault.Internal).Errorf("%s", f.Message)
}

type remoteStream struct {
	socket *websocket.Conn
	stop   context.CancelFunc
	events chan Event
	err    error // set before events is closed
}

func (s *remoteStream) Next(ctx context.Context) (Event, error) {
	select {
	case event, ok := <-s.events:
		if !ok {
			return Event{}, s.err
		}
		return event, nil
	case <-ctx.Done():
		return Event{}, ctx.Err()
	}
}

func (s *remoteStream) Close() {
	s.stop()
	_ = s.socket.Close()
}
