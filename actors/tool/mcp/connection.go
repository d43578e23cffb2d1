package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kalo/config"
)

const (
	// handshakeVersion is the last revision that opens with initialize. It is tried
	// first, as older servers die or fall silent at the probe that later ones open with.
	handshakeVersion = "2025-11-25"

	maxMessageBytes = 32 << 20
	maxTools        = 2000 // of one server
	closeGrace      = 2 * time.Second
)

var (
	errSilent  = errors.New("it gave no answer")
	errBroken  = errors.New("its session has ended")
	errExpired = errors.New("it has forgotten the session, and did not take the call")
)

// connection is one session with a server, or an attempt at one.
type connection struct {
	entry   config.MCPServer // resolved
	session *sdk.ClientSession
	process *process // nil over HTTP
	cut     context.CancelFunc

	ended   chan error
	changed signal // its tools have
	doubted signal // a call went wrong

	calls  atomic.Int32 // in flight
	proven atomic.Bool
	broken atomic.Bool
}

type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// connect returns a connection even beside an error, to be explained and closed.
func (v *Service) connect(ctx context.Context, l *link) (c *connection, err error) {
	entry := l.entry
	if l.session == "" { // a lender has filled in its own variables
		if entry, err = v.config.ResolveMCP(entry); err != nil {
			return &connection{cut: func() {}}, err
		}
	}
	c, err = v.dial(ctx, entry, handshakeVersion)
	if _, refused := errors.AsType[*jsonrpc.Error](err); refused || hasStatus(err, http.StatusBadRequest) {
		c.close()
		c, err = v.dial(ctx, entry, "")
	}
	// A server from before streamable HTTP refuses the POST, and entries often give no type.
	if entry.Transport == config.MCPHTTP && hasStatus(err, http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed) {
		entry.Transport = config.MCPSSE
		older, olderErr := v.dial(ctx, entry, handshakeVersion)
		if olderErr == nil {
			c.close()
			return older, nil
		}
		older.close()
	}
	return c, err
}

// hasStatus goes by the error's text, which is all that the SDK keeps of an HTTP status.
func hasStatus(err error, statuses ...int) bool {
	return err != nil && slices.ContainsFunc(statuses, func(status int) bool { return strings.Contains(err.Error(), http.StatusText(status)) })
}

func (v *Service) dial(ctx context.Context, entry config.MCPServer, version string) (*connection, error) {
	// The connection outlives ctx for a moment, to close in good order.
	life, cut := context.WithCancel(context.WithoutCancel(ctx))
	c := &connection{entry: entry, cut: cut, ended: make(chan error, 1), changed: make(signal, 1), doubted: make(signal, 1)}
	if err := ctx.Err(); err != nil {
		return c, err
	}
	var transport sdk.Transport
	var err error
	if entry.Transport != config.MCPStdio {
		transport = httpTransport(life, entry, v.config.HTTPClient())
	} else if c.process, transport, err = startProcess(life, entry, v.config.ChildEnv(os.Environ())); err != nil {
		return c, err
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "kalo", Version: v.version}, &sdk.ClientOptions{
		Capabilities:           &sdk.ClientCapabilities{},
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { c.changed.raise() },
	})
	c.session, err = within(ctx, v.limits.handshake, func(context.Context) (*sdk.ClientSession, error) {
		return client.Connect(life, transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	})
	if err == nil {
		go func() {
			err := c.session.Wait()
			c.broken.Store(true)
			c.ended <- cmp.Or(err, sdk.ErrConnectionClosed)
		}()
	}
	return c, err
}

// within returns on time even if do ignores its context, as a write to a full
// pipe does. Closing the connection then releases it.
func within[T any](ctx context.Context, limit time.Duration, do func(context.Context) (T, error)) (zero T, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("%w in %v", errSilent, limit))
	defer cancel()
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if p := recover(); p != nil {
				err = fmt.Errorf("its answer could not be read: %v", p)
			}
			done <- err
		}()
		value, err = do(ctx)
	}()
	select {
	case err = <-done:
		if err == nil {
			return value, nil
		}
	case <-ctx.Done():
	}
	return zero, cmp.Or(context.Cause(ctx), err)
}

func (c *connection) list(ctx context.Context) (tools []*sdk.Tool, err error) {
	seen := map[string]bool{"": true}
	for cursor := ""; ; {
		page, err := c.session.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor})
		if lacksMethod(err) {
			return tools, nil
		}
		if err != nil {
			return nil, err
		}
		if tools = append(tools, page.Tools...); max(len(tools), len(seen)) > maxTools {
			return nil, fmt.Errorf("it lists more than the limit of %d tools", maxTools)
		}
		if cursor = page.NextCursor; seen[cursor] {
			return tools, nil
		}
		seen[cursor] = true
	}
}

func lacksMethod(err error) bool {
	e, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && e.Code == jsonrpc.CodeMethodNotFound
}

// ping spares a server that has a call in hand, as many do one thing at a time.
func (c *connection) ping(ctx context.Context, limit time.Duration) error {
	if c.calls.Load() > 0 {
		return nil
	}
	_, err := within(ctx, limit, func(ctx context.Context) (any, error) {
		if c.session.InitializeResult().ProtocolVersion > handshakeVersion {
			return c.session.Discover(ctx, &sdk.DiscoverParams{})
		}
		return nil, c.session.Ping(ctx, nil)
	})
	// Over HTTP, any other refusal may mean that the server has forgotten the session.
	if _, answered := errors.AsType[*jsonrpc.Error](err); lacksMethod(err) || answered && c.process != nil {
		return nil
	}
	return err
}

func (c *connection) call(ctx context.Context, params *sdk.CallToolParams) (*sdk.CallToolResult, error) {
	var refused atomic.Bool
	ctx = context.WithValue(ctx, refusedKey{}, &refused)
	c.calls.Add(1)
	result, err := within(ctx, c.entry.Timeout, func(ctx context.Context) (*sdk.CallToolResult, error) {
		return c.session.CallTool(ctx, params)
	})
	c.calls.Add(-1)
	if err == nil {
		c.proven.Store(true)
		return result, nil
	}
	if refused.Load() {
		err = errExpired
		c.broken.Store(true)
	}
	c.doubted.raise()
	return nil, err
}

// usable asks the process too, as a call hears of its exit before the session does.
func (c *connection) usable() bool {
	return !c.broken.Load() && (c.process == nil || !c.process.hasExited())
}

// account returns the likeliest cause of err, and what the server last printed.
func (c *connection) account(err error) (reason, stderr string) {
	if c.process != nil {
		return c.process.account(err)
	}
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	reason = err.Error()
	if u, _ := url.Parse(c.entry.URL); u != nil && u.RequestURI() != "/" {
		reason = strings.ReplaceAll(reason, u.RequestURI(), "") // some services put the key in the path
	}
	if hasStatus(err, http.StatusUnauthorized) {
		reason += "; put a valid token in its headers, as Kalo has no OAuth sign-in"
	}
	return reason, ""
}

// close lets calls in flight finish and the server leave by itself, briefly, and then cuts it off.
func (c *connection) close() {
	if c.session != nil {
		_, _ = within(context.Background(), closeGrace, func(context.Context) (any, error) { return nil, c.session.Close() })
	}
	if c.process != nil {
		c.process.hangUp()
		defer c.process.wait()
	}
	c.cut()
}
