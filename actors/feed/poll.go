package feed

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"kalo/actors"
)

const (
	maxRetryDelay = 10 * time.Minute
	quietAfter    = 12 // failures in a row
	// clockCheck bounds a sleep, since Go's timers stand still while a laptop's lid is closed.
	clockCheck = 10 * time.Second
)

// source is what is known of a feed while Kalo runs. Service.mu guards the fields after the gap.
type source struct {
	id      string
	polling sync.Mutex    // held by the effect, so that its successor cannot overlap it
	wake    chan struct{} // due has changed

	file       *specFile
	snapshot   FeedSnapshot
	validators validators
	failures   int
	due        time.Time
	abandon    context.CancelFunc // ends the fetch that is under way, if any
	saved      time.Time          // when the snapshot was last sent to be written
	unsaved    bool               // whether the file lacks the latest fetch
}

func retryDelay(every time.Duration, failures int) time.Duration {
	if every >= maxRetryDelay {
		return every
	}
	return min(every<<min(failures, quietAfter), maxRetryDelay)
}

// hurry moves the next fetch.
func (src *source) hurry(due time.Time) {
	src.due = due
	select {
	case src.wake <- struct{}{}:
	default:
	}
}

// poll fetches a feed in its rhythm until there is news.
func (s *Service) poll(ctx context.Context, run actors.Run, p poll) (actors.Message, error) {
	src := s.find(run.Actor.ID())
	if src == nil {
		<-ctx.Done() // the actor is about to be retired
		return nil, ctx.Err()
	}
	src.polling.Lock()
	defer src.polling.Unlock()
	if p.Reported != nil {
		if _, err := s.ledger(src.id, p.Reported); err != nil {
			slog.Warn("a feed's ledger was not saved", "cause", err) // the next fetch tries again, and shows it
		}
	}
	for s.await(ctx, src) {
		if found := s.tick(ctx, src, p.Reported); found != nil {
			return *found, nil
		}
	}
	return nil, ctx.Err()
}

// await reports whether a fetch came due before ctx ended.
func (s *Service) await(ctx context.Context, src *source) bool {
	for ctx.Err() == nil {
		s.mu.Lock()
		sp, wait := src.file.spec, src.due.Sub(s.system.Now())
		setBack := wait > retryDelay(sp.every(), src.failures) // the clock, that is
		s.mu.Unlock()
		var timer <-chan time.Time
		if sp.enabled() {
			if wait <= 0 || setBack {
				return true
			}
			timer = time.After(min(wait, clockCheck))
		}
		select {
		case <-timer:
		case <-src.wake:
		case <-ctx.Done():
		}
	}
	return false
}

// tick fetches once, and shows the outcome.
func (s *Service) tick(ctx context.Context, src *source, reported []string) (found *news) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.mu.Lock()
	sp, known, due := src.file.spec, src.validators, src.due
	src.abandon = cancel
	s.mu.Unlock()

	r := s.read(ctx, s.transport, sp, known)
	if r.err == nil && (sp.Surface == alert || sp.Surface == note) {
		found, r.err = s.tell(sp, r, reported)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	src.abandon = nil
	if ctx.Err() != nil { // the spec has changed, or Kalo is stopping
		return nil
	}
	if r.err == nil && found == nil {
		src.validators = r.validators // with news they wait, lest a 304 hide what the actor never got
	}
	s.record(src, r, due)
	return found
}

func (s *Service) record(src *source, r reading, due time.Time) {
	now, old, every := s.system.Now(), src.snapshot, src.file.spec.every()
	src.snapshot, src.unsaved = r.snapshot(old, now), true
	if src.snapshot.OK {
		// Counting from when it was due keeps the period, and keeps feeds spread after a long sleep.
		src.failures, src.due = 0, now.Add(every-max(now.Sub(due), 0)%every)
	} else {
		src.failures++
		src.due = now.Add(retryDelay(every, src.failures))
	}
	changed := src.snapshot.Error != old.Error || !slices.EqualFunc(src.snapshot.Items, old.Items, FeedItem.equal)
	if changed || now.Sub(src.saved) >= resaveAfter {
		s.queueSave(src, now)
	}
	s.system.Publish(pathOf(src.id), EventTick, src.view())
}
