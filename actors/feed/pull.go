package feed

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"kalo/internal/extract"
)

// FeedSnapshot is the outcome of a feed's latest fetch, as feeds/state/ holds it.
type FeedSnapshot struct {
	ID    string     `json:"id"`
	At    string     `json:"at"` // when that fetch ended
	OK    bool       `json:"ok"`
	MS    int64      `json:"ms"`
	Items []FeedItem `json:"items"`
	Error string     `json:"error,omitempty"`
	// Stale means that the items are from an earlier fetch, or an earlier run of Kalo.
	Stale   bool   `json:"stale,omitempty"`
	ItemsAt string `json:"itemsAt,omitempty"` // of the fetch that last gave them, if this one failed
}

// FeedItem is one line of a feed.
type FeedItem struct {
	Text  string         `json:"text"`
	Trend *extract.Trend `json:"trend"`
	Link  string         `json:"link,omitempty"`
}

func (a FeedItem) equal(b FeedItem) bool {
	return a.Text == b.Text && a.Link == b.Link && (a.Trend == b.Trend || a.Trend != nil && b.Trend != nil && *a.Trend == *b.Trend)
}

// reading is what one fetch gave.
type reading struct {
	err        error
	took       time.Duration
	reply      string
	validators validators
	items      []FeedItem
	keys       []string // of RSS: one for each item
}

// read fetches a source and extracts its items.
func (s *Service) read(ctx context.Context, transport http.RoundTripper, sp *spec, known validators) (r reading) {
	start := time.Now()
	keys, err := readSecrets(s.path(secretsFile), sp.Request.secretNames())
	if err == nil {
		r.reply, r.validators, err = fetch(ctx, transport, sp, keys, known)
	}
	if err == nil {
		err = r.extract(sp, keys)
	}
	r.err, r.took = err, time.Since(start)
	return r
}

func (r *reading) extract(sp *spec, keys secrets) (err error) {
	var entries []entry
	var rows []extract.Row
	if sp.isRSS() {
		entries, err = parseEntries(r.reply, sp.Request.URL)
		for _, e := range entries {
			rows = append(rows, e.row())
		}
	} else {
		rows, err = sp.Rows.Cut(r.reply)
	}
	if err != nil {
		return err
	}
	items, err := sp.Render(rows)
	for _, made := range items {
		item := FeedItem{Text: keys.hide(made.Text)} // again, now that escapes are undone
		if made.Trend != "" {
			item.Trend = new(made.Trend)
		}
		if sp.isRSS() {
			key := entries[made.Row].key()
			if slices.Contains(r.keys, key) {
				continue
			}
			item.Link, r.keys = keys.hide(entries[made.Row].Link), append(r.keys, key)
		}
		r.items = append(r.items, item)
	}
	if err == nil && len(items) == 0 && !sp.isRSS() { // a quiet news source is not a broken one
		return errors.New("the reply gave no items; preview the feed to compare its fields with the reply")
	}
	return err
}

// snapshot returns what follows an old snapshot.
func (r reading) snapshot(old FeedSnapshot, now time.Time) FeedSnapshot {
	next := FeedSnapshot{ID: old.ID, At: now.UTC().Format("2006-01-02T15:04:05.000Z"), OK: true, MS: r.took.Milliseconds(), Items: old.Items}
	switch {
	case r.err == nil:
		next.Items = r.items
	case !errors.Is(r.err, errNotModified):
		next.OK, next.Error, next.Stale, next.ItemsAt = false, r.err.Error(), len(old.Items) > 0, old.ItemsAt
		if old.OK && next.Stale {
			next.ItemsAt = old.At
		}
	}
	if next.Items == nil {
		next.Items = []FeedItem{}
	}
	return next
}
