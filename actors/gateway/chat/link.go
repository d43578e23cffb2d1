package chat

import (
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"kalo/actors"
	"kalo/actors/gateway"
	"kalo/config"
	"kalo/internal/toolspec"
)

const maxReason = 400 // bytes

// link is the side of a channel that faces its service. The actor's effects are its methods.
type link struct {
	Description
	hub     *Hub
	service Service

	listening sync.Mutex // held through Listen
	up        atomic.Bool

	sending  sync.Mutex // held through a send
	nextSend time.Time

	mu        sync.Mutex
	account   string // what conn was opened for
	conn      Conn
	notes     *notes
	strangers []ChannelStranger // newest first
	scan      *scan
	unadopted string // why an older home's account cannot be used
}

func (l *link) path() actors.Path { return gateway.PathOf(l.Name) }

func (l *link) saved() config.Channel {
	saved, _ := l.hub.Config.Channel(l.Name)
	return saved
}

func running(c config.Channel) bool { return c.Paired() && !c.Off && c.Problem == "" }

func accountOf(c config.Channel) Account {
	return Account{Owner: c.Owner, Bot: c.Bot, Values: c.Values, Secrets: c.Secrets}
}

// fingerprint tells one account from another. It is empty for a channel that must not run.
func fingerprint(c config.Channel) string {
	if !running(c) {
		return ""
	}
	return digest(c.Values, c.Secrets)
}

// open returns the client of the account as it is now, or nil.
func (l *link) open() Conn {
	saved := l.saved()
	l.mu.Lock()
	defer l.mu.Unlock()
	if account := fingerprint(saved); account != l.account {
		if l.account, l.conn, l.notes = account, nil, nil; account != "" {
			l.notes = &notes{path: l.notesFile(), account: account}
			l.conn = l.service.Open(accountOf(saved), l.notes)
		}
	}
	return l.conn
}

// openNotes returns the notes of the account as it is now, or nil.
func (l *link) openNotes() *notes {
	l.open()
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.notes
}

func (l *link) notesFile() string { return filepath.Join(l.hub.Config.ChannelNotes(), l.Name+".json") }

func (l *link) listens() bool {
	_, ok := l.open().(Listener)
	return ok
}

func (l *link) changed() { l.hub.system().Publish(l.path(), EventChanged, struct{}{}) }

func (l *link) mask(text string) string { return l.hub.Gateway.Mask(text) }

// explain returns a failure in a form that can be stored and shown.
func (l *link) explain(err error) Error {
	failure := troubleOf(err)
	failure.Reason = toolspec.Clip(l.mask(failure.Reason), maxReason)
	return failure
}

// refresh tells the actor to look at its file. A channel that was never paired gets no actor.
func (l *link) refresh(now bool) error {
	defer l.changed()
	if !l.hub.Gateway.Serving {
		return nil
	}
	snap, err := l.hub.system().Inspect(l.path(), &channel{})
	if err != nil || !snap.Exists && !l.saved().Paired() {
		return err
	}
	return l.hub.system().Interject(l.path(), "", refresh{Seq: snap.Seq, Now: now})
}
