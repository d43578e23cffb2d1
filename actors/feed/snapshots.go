package feed

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"kalo/internal/atomicfile"
)

const (
	// resaveAfter is how far the time in an unchanged snapshot's file may fall behind.
	resaveAfter = 5 * time.Minute
	// saveGap leaves the disk to conversations, however many feeds change.
	saveGap = 50 * time.Millisecond
	// finalWriters share the writing that is left when Kalo stops.
	finalWriters = 16
)

func (s *Service) snapshotPath(id string) string { return s.path("state", id+".json") }

// loadSnapshot takes an unreadable file for none, as the next fetch replaces it.
func (s *Service) loadSnapshot(id string) (snapshot FeedSnapshot) {
	if text, err := os.ReadFile(s.snapshotPath(id)); err != nil || json.Unmarshal(text, &snapshot) != nil {
		snapshot = FeedSnapshot{}
	}
	snapshot.ID, snapshot.Items, snapshot.Stale = id, append([]FeedItem{}, snapshot.Items...), len(snapshot.Items) > 0
	return snapshot
}

// queueSave needs s.mu.
func (s *Service) queueSave(src *source, now time.Time) {
	src.saved = now
	if !slices.Contains(s.saveQueue, src) {
		s.saveQueue = append(s.saveQueue, src)
	}
	select {
	case s.saveWanted <- struct{}{}:
	default:
	}
}

// keepSnapshots writes the queued snapshots in turn and, when ctx ends, all that are behind.
func (s *Service) keepSnapshots(ctx context.Context) {
	for ctx.Err() == nil {
		wanted, gap := s.saveWanted, (<-chan time.Time)(nil)
		if src := s.nextToSave(); src != nil {
			s.saveSnapshot(src)
			wanted, gap = nil, time.After(saveGap)
		}
		select {
		case <-wanted:
		case <-gap:
		case <-ctx.Done():
		}
	}
	s.mu.Lock()
	sources := slices.Collect(maps.Values(s.sources))
	s.mu.Unlock()
	var writers errgroup.Group
	writers.SetLimit(finalWriters)
	for _, src := range sources {
		writers.Go(func() error {
			s.saveSnapshot(src)
			return nil
		})
	}
	_ = writers.Wait() // each logs its own failure
}

func (s *Service) nextToSave() (src *source) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.saveQueue) > 0 {
		src, s.saveQueue = s.saveQueue[0], s.saveQueue[1:]
	}
	return src
}

func (s *Service) saveSnapshot(src *source) {
	s.saving.RLock()
	defer s.saving.RUnlock()
	s.mu.Lock()
	snapshot, wanted := src.snapshot, src.unsaved && s.sources[src.id] == src
	src.unsaved = false
	s.mu.Unlock()
	if !wanted {
		return
	}
	if err := writeJSON(s.snapshotPath(src.id), snapshot); err != nil {
		slog.Warn("a feed's snapshot was not saved", "cause", err)
	}
}

func writeJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(path, append(text, '\n'), 0o600)
}
