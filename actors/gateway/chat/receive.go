package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"kalo/actors"
	"kalo/config"
)

const (
	maxStrangers = 10
	// clockSlack allows for a service that gives times in whole seconds, by a clock of its own.
	clockSlack = 5 * time.Second
)

func (l *link) listen(ctx context.Context, _ listen) (actors.Message, error) {
	l.listening.Lock()
	defer l.listening.Unlock()
	defer l.up.Store(false)
	err := errors.New("the connection was closed")
	if listener, ok := l.open().(Listener); ok && ctx.Err() == nil {
		if failure := listener.Listen(ctx, l); failure != nil {
			err = failure
		}
	}
	return dropped{l.explain(err)}, nil
}

// Connected implements Receiver.
func (l *link) Connected() {
	if !l.up.Swap(true) {
		_ = l.hub.system().Send(l.path(), connected{}) // only a store that is closing refuses it
	}
}

// Allowed implements Receiver.
func (l *link) Allowed(user string) bool { return allows(l.saved(), user) }

func allows(c config.Channel, user string) bool {
	return running(c) && user != "" && (user == c.Owner || slices.Contains(c.Allow, user))
}

// Receive implements Receiver.
func (l *link) Receive(in Incoming) error {
	pairing := !in.Group && l.holdsCode(in)
	if !pairing && !l.Allowed(in.From) {
		l.noteStranger(in)
		return nil
	}
	if in.Group || l.tooOld(in) {
		return nil
	}
	l.learnLanguage(in)
	written := l.hub.system().Now()
	if latest := in.Time.Add(clockSlack); !in.Time.IsZero() && latest.Before(written) {
		written = latest
	}
	// The message is known before its sender is the owner, so a repeat of it is never taken for a prompt.
	if err := l.hub.system().Queue(l.path(), in.From+":"+in.ID, heard{in, written, pairing}); err != nil {
		return err
	}
	if !pairing {
		l.overtake(in)
		return nil
	}
	defer l.changed()
	return l.hub.Config.EditChannel(l.Name, func(c *config.Channel) { c.Owner, c.Code = in.From, "" })
}

// tooOld reports whether a message was written before the time that the notes give, if any.
// Notes that come from a backup give one, since their cursor may lead to messages answered long ago.
func (l *link) tooOld(in Incoming) bool {
	notes := l.openNotes()
	if notes == nil || in.Time.IsZero() {
		return false
	}
	earliest, err := time.Parse(time.RFC3339, notes.Get("not-before"))
	return err == nil && in.Time.Add(clockSlack).Before(earliest)
}

func (l *link) holdsCode(in Incoming) bool {
	saved := l.saved()
	return saved.Owner == "" && saved.Code != "" && in.From != "" && strings.Contains(strings.ToUpper(in.Text), strings.ToUpper(saved.Code))
}

// noteStranger keeps a name for the settings page, in memory, so that strangers cost no disk.
func (l *link) noteStranger(in Incoming) {
	defer l.changed()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.strangers = slices.DeleteFunc(l.strangers, func(s ChannelStranger) bool { return s.ID == in.From })
	stranger := ChannelStranger{ID: in.From, Name: fmt.Sprintf("%.64s", in.Name), Time: l.hub.system().Now()}
	l.strangers = slices.Insert(l.strangers[:min(len(l.strangers), maxStrangers-1)], 0, stranger)
}
