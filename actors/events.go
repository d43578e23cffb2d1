package actors

import (
	"context"
	"strings"
	"sync"

	"kalo/internal/fault"
	"kalo/internal/rpc"
	"kalo/persistence"
)

const (
	// EventGap stands for live events that a slow watcher missed. It has no data.
	EventGap = "events.gap"

	maxLiveBacklog = 4096
	eventPage      = 256
)

var errTooOld = fault.TooOld.Errorf("those events are no longer kept, so load the current state and subscribe again")

// Watcher follows events with its own cursor, so nobody waits for it. Stored
// events are never skipped; missed live ones are replaced by an EventGap.
type Watcher struct {
	sys    *System
	prefix string
	nudged signal

	cursor uint64      // the last stored event that was read
	page   []rpc.Event // read, and not yet returned
	live   []liveEvent // guarded by watchers.mu
}

type liveEvent struct {
	rpc.Event
	after uint64 // the stored event that it follows
}

type watchers struct {
	mu  sync.Mutex
	all map[*Watcher]bool
}

// Subscribe returns a Watcher, which the caller must close.
func (s *System) Subscribe(sub rpc.Subscription) (rpc.Stream, error) {
	w := &Watcher{sys: s, prefix: sub.Prefix, nudged: newSignal(), cursor: s.seq()}
	if sub.After != nil {
		newest := w.cursor
		// A cursor from the future belongs to a store that has been deleted.
		if w.cursor = *sub.After; w.cursor > newest {
			return nil, errTooOld
		}
		if err := w.read(newest); err != nil {
			return nil, err
		}
	}
	s.watchers.mu.Lock()
	defer s.watchers.mu.Unlock()
	s.watchers.all[w] = true
	return w, nil
}

// Next waits for the next event.
func (w *Watcher) Next(ctx context.Context) (rpc.Event, error) {
	for len(w.page) == 0 {
		if err := w.advance(ctx); err != nil {
			return rpc.Event{}, err
		}
	}
	event := w.page[0]
	w.page = w.page[1:]
	return event, nil
}

// advance takes whichever events come next, or waits for some.
func (w *Watcher) advance(ctx context.Context) error {
	last := w.takeLive()
	switch {
	case len(w.page) > 0:
		return nil
	case w.cursor < last:
		return w.read(last)
	}
	select {
	case <-w.nudged:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// takeLive moves the live events that are due to the page. It returns how far
// the stored ones may be read without overtaking a live one.
func (w *Watcher) takeLive() (last uint64) {
	w.sys.watchers.mu.Lock()
	defer w.sys.watchers.mu.Unlock()
	for ; len(w.live) > 0; w.live = w.live[1:] {
		if w.live[0].after > w.cursor {
			return w.live[0].after
		}
		w.page = append(w.page, w.live[0].Event)
	}
	return w.sys.seq()
}

// read fills the page with stored events, going no further than last.
func (w *Watcher) read(last uint64) error {
	last = min(last, w.cursor+eventPage)
	var events []persistence.Event
	if err := w.sys.store.View(func(v persistence.View) { events = v.Events(w.cursor+1, last) }); err != nil {
		return err
	}
	if uint64(len(events)) < last-w.cursor {
		return errTooOld
	}
	w.cursor = last
	for _, e := range events {
		if strings.HasPrefix(e.Actor, w.prefix) {
			w.page = append(w.page, rpc.Event{Seq: e.Seq, Actor: e.Actor, Type: e.Name, Data: e.Body})
		}
	}
	return nil
}

// Close ends the subscription.
func (w *Watcher) Close() {
	w.sys.watchers.mu.Lock()
	defer w.sys.watchers.mu.Unlock()
	delete(w.sys.watchers.all, w)
}

// Publish sends a live event to the clients that are connected now. It is not stored.
func (s *System) Publish(from Path, eventType string, data any) {
	event := liveEvent{rpc.Event{Actor: string(from), Type: eventType, Data: mustMarshal(data)}, s.seq()}
	s.watchers.mu.Lock()
	defer s.watchers.mu.Unlock()
	for w := range s.watchers.all {
		if !strings.HasPrefix(event.Actor, w.prefix) {
			continue
		}
		if len(w.live) >= maxLiveBacklog {
			w.live = []liveEvent{{rpc.Event{Type: EventGap, Data: mustMarshal(nil)}, event.after}}
		}
		w.live = append(w.live, event)
		w.nudged.raise()
	}
}

func (ws *watchers) nudge() {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for w := range ws.all {
		w.nudged.raise()
	}
}

func (s *System) seq() (seq uint64) {
	_ = s.store.View(func(v persistence.View) { seq = v.Seq }) // a closed store has no more events
	return seq
}
