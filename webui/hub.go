package webui

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/olahol/melody"

	"kalo/internal/rpc"
)

const (
	// window is how many messages may wait for one client's socket.
	window = 64
	// stallTimeout is how long a client may take over one message before it is cut off.
	stallTimeout = time.Minute
	// pingPeriod is below the idle limit of common proxies.
	pingPeriod = 25 * time.Second
	// farewellTimeout is how long a client has, at shutdown, to read what it is owed.
	farewellTimeout = time.Second

	clientKey = "client"
)

// A hub joins each websocket to an rpc.Conn.
type hub struct {
	registry  *rpc.Registry
	subscribe rpc.Subscribe
	log       *slog.Logger
	melody    *melody.Melody

	open    context.Context
	endOpen context.CancelFunc
	mu      sync.Mutex // orders a client's arrival against the end of open
	clients sync.WaitGroup
	drained func() <-chan struct{}
}

func newHub(registry *rpc.Registry, subscribe rpc.Subscribe, log *slog.Logger) *hub {
	h := &hub{registry: registry, subscribe: subscribe, log: log, melody: melody.New()}
	h.open, h.endOpen = context.WithCancel(context.Background())
	h.drained = sync.OnceValue(h.drain)

	m := h.melody // it accepts any origin; the guard has checked that
	m.Config.MaxMessageSize = MaxRequest
	m.Config.MessageBufferSize = window + 1 // and the closing message
	m.Config.WriteWait = stallTimeout
	m.Config.PingPeriod = pingPeriod
	m.Config.PongWait = pingPeriod + stallTimeout
	accept := func(s *melody.Session, request []byte) { clientOf(s).conn.Accept(request) }
	m.HandleConnect(h.connect)
	m.HandleMessage(accept)
	m.HandleMessageBinary(accept)
	m.HandleSentMessage(func(s *melody.Session, _ []byte) { <-clientOf(s).unsent })
	m.HandleError(func(s *melody.Session, _ error) { clientOf(s).hangUp() })
	m.HandleDisconnect(func(s *melody.Session) { clientOf(s).disconnect() })
	return h
}

func (h *hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !h.admit() {
		http.Error(w, "the server is shutting down", http.StatusServiceUnavailable)
		return
	}
	defer h.clients.Done()
	if err := h.melody.HandleRequest(w, r); err != nil {
		h.log.Debug("websocket refused", "from", r.RemoteAddr, "error", err)
	}
}

func (h *hub) admit() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.open.Err() != nil {
		return false
	}
	h.clients.Add(1)
	return true
}

func (h *hub) connect(s *melody.Session) {
	c := &client{
		session: s,
		socket:  s.Request.Context().Value(connKey{}).(net.Conn),
		unsent:  make(chan struct{}, window),
		gone:    make(chan struct{}),
	}
	c.conn = rpc.NewConn(h.registry, h.subscribe, c.send)
	s.Set(clientKey, c)
	c.unwatch = context.AfterFunc(h.open, c.dismiss)
}

// dismiss asks the clients to leave, and admits no more.
func (h *hub) dismiss() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.endOpen()
}

// wait returns once the dismissed clients have left. If ctx ends first, it cuts them off.
func (h *hub) wait(ctx context.Context) error {
	select {
	case <-h.drained():
		return nil
	case <-ctx.Done():
		sessions, _ := h.melody.Sessions() // fails only when none is left
		for _, s := range sessions {
			_ = s.Request.Context().Value(connKey{}).(net.Conn).Close()
		}
		return ctx.Err()
	}
}

func (h *hub) drain() <-chan struct{} {
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		// A session that ends while melody is closing would hang, so it closes last.
		h.clients.Wait()
		_ = h.melody.Close()
	}()
	return drained
}

// A client is one websocket. Melody drops what does not fit its buffer, and
// says nothing, so a message first takes a place in unsent and holds it until written.
type client struct {
	session *melody.Session
	socket  net.Conn
	conn    *rpc.Conn
	unsent  chan struct{}
	unwatch func() bool

	gone     chan struct{}
	goneOnce sync.Once
}

func clientOf(s *melody.Session) *client {
	return s.MustGet(clientKey).(*client)
}

func (c *client) send(ctx context.Context, message []byte) error {
	select {
	case c.unsent <- struct{}{}:
		return c.session.Write(message)
	case <-c.gone:
		return net.ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

// dismiss answers the running calls and says goodbye.
func (c *client) dismiss() {
	c.conn.Close()
	_ = c.session.CloseWithMsg(melody.FormatCloseMessage(melody.CloseGoingAway, "the server is shutting down"))
	select {
	case <-c.gone:
	case <-time.After(farewellTimeout):
		c.hangUp()
	}
}

// hangUp closes the socket itself, as melody's Close would queue behind what is unsent.
func (c *client) hangUp() {
	c.goneOnce.Do(func() {
		close(c.gone)
		_ = c.socket.Close()
	})
}

func (c *client) disconnect() {
	c.unwatch()
	c.hangUp()
	c.conn.Close()
}

type connKey struct{}

// withConn keeps a request's connection, which melody does not hand out.
func withConn(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}
