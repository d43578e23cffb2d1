package mcp

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"kalo/actors"
	"kalo/config"
	"kalo/internal/watch"
)

// repeatStart is how long an actor has to take its link before it is told again.
const repeatStart = time.Second

// limits are the waits, which tests shorten.
type limits struct {
	firstRequest time.Duration // by a model request, for a server's first attempt
	handshake    time.Duration // long, as npx and uvx download the server first
	ping         time.Duration
	loan         time.Duration
}

// Service keeps the actors in line with mcp.json, and is the toolspec.Source of their tools.
type Service struct {
	system  *actors.System
	config  *config.Source
	version string
	limits  limits

	links atomic.Pointer[[]*link] // in the file's order; nil until started

	aligning sync.Mutex
	closed   bool
	loans    map[string]*loan // by session
	unwatch  func()
	repeat   *time.Timer
}

// New returns a Service that does nothing until it is started, or its tools are waited for.
func New(system *actors.System, source *config.Source, version string) *Service {
	return &Service{
		system: system, config: source, version: version, unwatch: func() {}, loans: map[string]*loan{},
		limits: limits{firstRequest: 5 * time.Second, handshake: time.Minute, ping: 10 * time.Second, loan: LoanTerm},
	}
}

// Start connects the servers in the background, and follows the file from then on.
func (v *Service) Start() error {
	v.align()
	return nil
}

// Close stops following the file. The connections end with their actors.
func (v *Service) Close() {
	v.aligning.Lock()
	v.closed = true
	v.aligning.Unlock()
	v.unwatch() // it waits for an align
}

// Wait implements toolspec.Starter.
func (v *Service) Wait(ctx context.Context) {
	v.align()
	v.waitFor(ctx, v.linksOf(""))
}

func (v *Service) waitFor(ctx context.Context, links []*link) {
	for _, l := range links {
		select {
		case <-l.tried:
		case <-time.After(time.Until(l.made.Add(v.limits.firstRequest))):
		case <-ctx.Done():
		}
	}
}

func (v *Service) started() bool { return v.links.Load() != nil }

func (v *Service) current() []*link {
	if links := v.links.Load(); links != nil {
		return *links
	}
	return nil
}

// linksOf returns the links lent to a session or, for "", those of the file.
func (v *Service) linksOf(session string) (links []*link) {
	for _, l := range v.current() {
		if l.session == session {
			links = append(links, l)
		}
	}
	return links
}

func (v *Service) link(name string) *link {
	for _, l := range v.current() {
		if l.entry.Name == name {
			return l
		}
	}
	return nil
}

// align gives each usable server, listed or lent, a link and an actor, and ends
// the rest. A server whose entry has changed, or that is named, starts afresh.
func (v *Service) align(restart ...string) {
	v.aligning.Lock()
	defer v.aligning.Unlock()
	if v.closed {
		return
	}
	var had []actors.Path
	var err error
	if !v.started() {
		had, err = v.leftOver()
		v.unwatch = watch.Files(func() { v.align() }, v.config.Home().Join("agent", "mcp.json"))
		v.repeat = time.AfterFunc(repeatStart, func() { v.align() })
	}
	for _, l := range v.current() {
		had = append(had, pathOf(l.entry.Name))
	}
	links := v.relink(restart)
	v.links.Store(&links)

	for _, path := range had {
		if v.link(path.ID()) == nil {
			err = errors.Join(err, v.system.Interject(path, "", stop{}))
		}
	}
	for _, l := range links {
		// Said until it is heard: an actor that is just finishing drops its mail.
		if !l.taken.Load() {
			err = errors.Join(err, v.system.Interject(pathOf(l.entry.Name), "", start{l.key}))
			v.repeat.Reset(repeatStart)
		}
	}
	if err != nil {
		slog.Error("cannot bring the MCP servers in line with their file", "error", err)
	}
}

// leftOver returns the actors of the last run.
func (v *Service) leftOver() (paths []actors.Path, err error) {
	infos, err := v.system.List(string(pathOf("")))
	for _, info := range infos {
		paths = append(paths, info.Path)
	}
	return paths, err
}

func (v *Service) relink(restart []string) (links []*link) {
	add := func(entry config.MCPServer, session string) {
		l := v.link(entry.Name)
		if l == nil || !reflect.DeepEqual(l.entry, entry) || slices.Contains(restart, entry.Name) {
			l = newLink(entry, l)
			l.session = session
		}
		links = append(links, l)
	}
	entries, _ := v.config.MCPServers() // the last good ones; mcp.list reports the error
	for _, entry := range entries {
		if entry.Enabled && entry.Problem == "" {
			add(entry, "")
		}
	}
	for session, lent := range v.loans {
		for _, entry := range lent.entries {
			add(entry, session)
		}
	}
	return links
}
