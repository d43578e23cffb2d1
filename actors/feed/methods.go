package feed

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"kalo/internal/fault"
	"kalo/internal/rpc"
)

// The events, which are live only.
const (
	EventTick    = "feed.tick"     // with a FeedView, after a fetch
	EventChanged = "feeds.changed" // a file was added, edited or removed
)

const (
	maxPreviewReply = 8000 // characters
	maxViewItems    = 50
)

// FeedView is a feed as it stands.
type FeedView struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Surface  string `json:"surface"`
	EverySec int    `json:"every_sec"`
	// State is off, waiting (for its first fetch), ok, failing or quiet.
	State    string       `json:"state"`
	Failures int          `json:"failures"`
	NextAt   time.Time    `json:"next_at,omitzero"`
	Snapshot FeedSnapshot `json:"snapshot"`
	More     int          `json:"more"` // items left out of the snapshot
}

// FeedList is the result of feeds.list.
type FeedList struct {
	Feeds    []FeedView `json:"feeds"`
	Problems []string   `json:"problems"`
}

// FeedRef names a feed.
type FeedRef struct {
	ID string `json:"id"`
}

// FeedFile is the content of a feed's file. To save over one, give the version that was read.
type FeedFile struct {
	Spec    json.RawMessage `json:"spec"`
	Version string          `json:"version,omitempty"`
}

// FeedPreview is what a spec makes of its source's reply.
type FeedPreview struct {
	Snapshot FeedSnapshot `json:"snapshot"`
	Reply    string       `json:"reply"` // its start
	Warnings []string     `json:"warnings"`
}

// Register adds the RPC methods and events.
func (s *Service) Register(r *rpc.Registry) {
	rpc.Method(r, "feeds.list", func(context.Context, rpc.Empty) (FeedList, error) { return s.list(), nil })
	rpc.Method(r, "feeds.get", func(_ context.Context, p FeedRef) (FeedFile, error) { return s.get(p.ID) })
	rpc.Method(r, "feeds.save", func(_ context.Context, p FeedFile) (FeedRef, error) {
		sp, err := s.save(p.Spec, func(version string) bool { return version == p.Version })
		if err != nil {
			return FeedRef{}, err
		}
		return FeedRef{sp.ID}, nil
	})
	rpc.Method(r, "feeds.preview", func(ctx context.Context, p FeedFile) (FeedPreview, error) {
		return s.preview(ctx, s.transport, p.Spec)
	})
	rpc.Method(r, "feeds.pull", func(_ context.Context, p FeedRef) (rpc.Empty, error) { return rpc.Empty{}, s.pull(p.ID) })
	rpc.Method(r, "feeds.delete", func(_ context.Context, p FeedRef) (rpc.Empty, error) { return rpc.Empty{}, s.remove(p.ID) })
	rpc.EventType[FeedView](r, EventTick)
	rpc.EventType[rpc.Empty](r, EventChanged)
}

// view needs Service.mu.
func (src *source) view() FeedView {
	sp := src.file.spec
	v := FeedView{
		ID: sp.ID, Name: sp.Name, Surface: sp.Surface, EverySec: int(sp.EverySec),
		Failures: src.failures, NextAt: src.due, Snapshot: src.snapshot, More: max(len(src.snapshot.Items)-maxViewItems, 0),
	}
	v.Snapshot.Items = v.Snapshot.Items[:len(v.Snapshot.Items)-v.More]
	switch {
	case !sp.enabled():
		v.State, v.NextAt, v.Snapshot.Stale = "off", time.Time{}, len(v.Snapshot.Items) > 0
	case src.failures >= quietAfter:
		v.State = "quiet"
	case src.snapshot.Error != "":
		v.State = "failing"
	case src.saved.IsZero():
		v.State = "waiting"
	default:
		v.State = "ok"
	}
	return v
}

func (s *Service) list() FeedList {
	list := FeedList{Feeds: []FeedView{}, Problems: append([]string{}, s.Problems()...)}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(s.sources)) {
		list.Feeds = append(list.Feeds, s.sources[id].view())
	}
	return list
}

func (s *Service) get(id string) (FeedFile, error) {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	_, text, err := s.open(id)
	return FeedFile{Spec: text, Version: digest(string(text))}, err
}

// pull brings the next fetch forward. One that is under way counts as that fetch.
func (s *Service) pull(id string) error {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	file, _, err := s.open(id)
	switch {
	case err != nil:
		return err
	case s.stop == nil:
		return fault.Unavailable.Errorf("feeds are polled only by kalo serve; kalo feed test fetches one now")
	case !file.spec.enabled():
		return fault.Invalid.Errorf("the feed %s is switched off", id)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sources[id].hurry(s.system.Now())
	return nil
}

// Test previews the spec in a file. It needs no actors, and changes nothing.
func (s *Service) Test(ctx context.Context, path string) (preview FeedPreview, err error) {
	text, err := readPlain(path)
	if err == nil {
		preview, err = s.preview(ctx, s.transport, text)
	}
	if err != nil {
		return preview, fmt.Errorf("%s: %w", path, err)
	}
	return preview, nil
}

// preview gives an error only for a bad spec: a failed fetch is in the snapshot.
func (s *Service) preview(ctx context.Context, transport http.RoundTripper, text []byte) (FeedPreview, error) {
	sp, err := parseSpec(text)
	if err != nil {
		return FeedPreview{}, fault.Invalid.Errorf("%w", err)
	}
	r := s.read(ctx, transport, sp, validators{})
	preview := FeedPreview{
		Snapshot: r.snapshot(FeedSnapshot{ID: sp.ID}, time.Now()),
		Reply:    fmt.Sprintf("%.*s", maxPreviewReply, r.reply),
		Warnings: append([]string{}, sp.Warnings()...),
	}
	names := sp.Request.secretNames()
	keys, err := readSecrets(s.path(secretsFile), names)
	for _, name := range names {
		if err == nil && keys[name] == "" {
			preview.Warnings = append(preview.Warnings, fmt.Sprintf("%s has no %s, so it was left empty", s.path(secretsFile), name))
		}
	}
	if !sp.isRSS() && strings.Contains(r.reply, "\uFFFD") {
		preview.Warnings = append(preview.Warnings, "the reply is not valid in the declared encoding; request.encoding can be utf-8 or gbk")
	}
	return preview, nil
}
