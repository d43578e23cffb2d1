package mcp

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"kalo/actors"
	"kalo/config"
	"kalo/internal/clip"
	"kalo/internal/mask"
	"kalo/internal/toolspec"
)

const (
	pingEvery   = time.Minute
	relistPause = 200 * time.Millisecond // a burst of changes is one listing

	maxReasonBytes = 1 << 10
	maxStderrBytes = 2 << 10
)

// link is the part of a server that lives in memory, for one version of its entry.
type link struct {
	entry   config.MCPServer
	session string // the one that it is lent to, if it is not from the file
	key     string
	made    time.Time
	taken   atomic.Bool   // by its actor
	tried   chan struct{} // closed when the first attempt has an outcome
	// turn is held while a process lives. It passes from link to link, so that
	// the old process has let go of its ports and locks before the new one starts.
	turn *sync.Mutex

	mu    sync.Mutex
	state linkState
}

type linkState struct {
	tools   []toolspec.Tool // the latest list, which outlives the connection
	conn    *connection
	failure lost
	next    chan struct{} // closed when this state is out of date
}

func newLink(entry config.MCPServer, old *link) *link {
	l := &link{entry: entry, key: rand.Text(), made: time.Now(), tried: make(chan struct{}), turn: &sync.Mutex{}}
	l.state.next = l.tried
	if old != nil {
		l.turn, l.state.tools = old.turn, old.now().tools
	}
	return l
}

func (l *link) now() linkState {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.state
}

func (l *link) set(state linkState) {
	l.mu.Lock()
	defer l.mu.Unlock()
	close(l.state.next)
	l.state, l.state.next = state, make(chan struct{})
}

func (v *Service) hold(ctx context.Context, run actors.Run, e hold) (actors.Message, error) {
	l := v.link(run.Actor.ID())
	if l == nil || l.key != e.Key {
		return replaced{}, nil
	}
	l.taken.Store(true)
	l.turn.Lock()
	defer l.turn.Unlock()

	conn, err := v.connect(ctx, l)
	defer conn.close()
	if err == nil {
		err = v.watch(ctx, l, conn)
	}
	failure := lost{Reason: "it was stopped"}
	if ctx.Err() == nil {
		failure = v.explain(conn, err)
	}
	l.set(linkState{tools: l.now().tools, failure: failure})
	return failure, nil
}

// watch keeps the link's tools up to date, and returns why the connection ended.
func (v *Service) watch(ctx context.Context, l *link, conn *connection) error {
	err := v.relist(ctx, l, conn)
	var due <-chan time.Time
	for tick := time.Tick(pingEvery); err == nil; {
		select {
		case <-conn.changed:
			if due == nil {
				due = time.After(relistPause)
			}
		case <-due:
			due, err = nil, v.relist(ctx, l, conn)
		case <-conn.doubted:
			if err = errBroken; !conn.broken.Load() {
				err = conn.ping(ctx, v.limits.ping)
			}
		case <-tick:
			err = conn.ping(ctx, v.limits.ping)
			conn.proven.Store(true)
		case err = <-conn.ended:
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

func (v *Service) relist(ctx context.Context, l *link, conn *connection) error {
	remote, err := within(ctx, v.limits.handshake, conn.list)
	if err != nil {
		return err
	}
	secrets := conn.entry.Secrets()
	for _, r := range remote {
		r.Description = mask.Text(r.Description, secrets) // some quote their own settings
	}
	tools := v.adopt(l.entry.Name, remote)
	l.set(linkState{tools: tools, conn: conn})
	return v.system.Send(pathOf(l.entry.Name), listed{l.key, len(tools)})
}

// explain tells of a failure without its secrets.
func (v *Service) explain(conn *connection, err error) lost {
	reason, stderr := conn.account(err)
	secrets := slices.Concat(v.config.Secrets(), conn.entry.Secrets())
	// Masked before it is cut, so that no half of a secret is left.
	stderr = mask.Text(stderr, secrets)
	return lost{
		Reason: toolspec.Clip(mask.Text(reason, secrets), maxReasonBytes),
		Stderr: strings.TrimSpace(strings.ToValidUTF8(clip.Tail(stderr, maxStderrBytes), "")),
		Proven: conn.proven.Load(),
	}
}

func (f lost) describe() string {
	if f.Stderr == "" {
		return f.Reason
	}
	return f.Reason + "\nThe end of its stderr:\n" + f.Stderr
}

// await returns a connection that is not known to be broken. A server that is
// waiting for its next attempt makes it now.
func (v *Service) await(ctx context.Context, name string) (*connection, error) {
	ctx, cancel := context.WithTimeout(ctx, v.limits.handshake)
	defer cancel()
	for attempting := false; ; {
		l := v.link(name)
		if l == nil {
			return nil, errors.New("it has been switched off or removed")
		}
		state := l.now()
		switch {
		case state.conn != nil && state.conn.usable():
			return state.conn, nil
		case state.conn == nil && attempting:
			return nil, errors.New(state.failure.describe())
		}
		_ = v.system.Send(pathOf(name), retry{}) // without an actor yet, it is about to start anyway
		select {
		case <-state.next:
			attempting = state.conn == nil && v.link(name) == l
		case <-time.After(firstRetry / 4): // the actor may not have heard of the failure yet
		case <-ctx.Done():
			return nil, errors.New("it is still starting")
		}
	}
}
