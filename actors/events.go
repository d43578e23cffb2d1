package actors

import (
	"context"
	"slices"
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
	maxDueBacklog  = 4096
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

	// Guarded by watchers.mu.
	live []liveEvent
	// Of the stored events after blind that have been sifted, only those in due are for this watcher.
	blind uint64
	due   []uint64
}

type liveEvent struct {
	rpc.Event
	after uint64 // the stored event that it follows
}

type watchers struct {
	store *persistence.Store

	mu       sync.Mutex
	byPrefix map[string][]*Watcher
	sifted   uint64 // the last stored event that nudge has seen, while there is a watcher
}

// of returns the watchers of an actor, at a cost that does not grow with the others.
func (ws *watchers) of(actor string) (found []*Watcher) {
	for end := range len(actor) + 1 {
		found = append(found, ws.byPrefix[actor[:end]]...)
	}
	return found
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
	if len(s.watchers.byPrefix) == 0 {
		s.watchers.sifted = s.seq()
	}
	w.blind = s.watchers.sifted
	s.watchers.byPrefix[w.prefix] = append(s.watchers.byPrefix[w.prefix], w)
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
		return w.read(w.skip(last))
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

// skip moves the cursor past events that are known to be for others, but not
// past last. It returns how far to read from there.
func (w *Watcher) skip(last uint64) uint64 {
	w.sys.watchers.mu.Lock()
	defer w.sys.watchers.mu.Unlock()
	if w.cursor < w.blind {
		return min(last, w.blind)
	}
	for len(w.due) > 0 && w.due[0] <= w.cursor {
		w.due = w.due[1:]
	}
	if len(w.due) == 0 {
		w.cursor = max(w.cursor, min(last, w.sys.watchers.sifted))
		return last
	}
	w.cursor = min(last, w.due[0]-1)
	run := 1
	for run < min(len(w.due), eventPage) && w.due[run] == w.due[run-1]+1 {
		run++
	}
	return min(last, w.due[run-1])
}

// read fills the page with stored events, going no further than last.
func (w *Watcher) read(last uint64) error {
	if last == w.cursor {
		return nil
	}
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
	ws := &w.sys.watchers
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.byPrefix[w.prefix] = slices.DeleteFunc(ws.byPrefix[w.prefix], func(other *Watcher) bool { return other == w })
	if len(ws.byPrefix[w.prefix]) == 0 {
		delete(ws.byPrefix, w.prefix)
	}
}

// Publish sends a live event to the clients that are connected now. It is not stored.
func (s *System) Publish(from Path, eventType string, data any) {
	event := liveEvent{rpc.Event{Actor: string(from), Type: eventType, Data: mustMarshal(data)}, s.seq()}
	s.watchers.mu.Lock()
	defer s.watchers.mu.Unlock()
	for _, w := range s.watchers.of(event.Actor) {
		if len(w.live) >= maxLiveBacklog {
			w.live = []liveEvent{{rpc.Event{Type: EventGap, Data: mustMarshal(nil)}, event.after}}
		}
		w.live = append(w.live, event)
		w.nudged.raise()
	}
}

// nudge sifts the new stored events, and wakes the watchers that they are for.
// Were each watcher to read them all, watching every session would cost the square of their number.
func (ws *watchers) nudge() {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if len(ws.byPrefix) == 0 {
		return
	}
	var events []persistence.Event
	_ = ws.store.View(func(v persistence.View) { // a closed store has no more events
		if v.Seq > ws.sifted {
			events, ws.sifted = v.Events(ws.sifted+1, v.Seq), v.Seq
		}
	})
	for _, e := range events {
		for _, w := range ws.of(e.Actor) {
			if w.due = append(w.due, e.Seq); len(w.due) > maxDueBacklog {
				w.blind, w.due = e.Seq, nil
			}
			w.nudged.raise()
		}
	}
}

func (s *System) seq() (seq uint64) {
	_ = s.store.View(func(v persistence.View) { seq = v.Seq }) // a closed store has no more events
	return seq
}
