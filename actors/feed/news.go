package feed

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"kalo/internal/jsonfile"
)

const (
	maxLedger     = 5000 // keys; those of items still in the feed are the last to go
	maxAlertItems = 10
	valuesMark    = "=" // between the halves of a key for values: the recipe, and what it gave
)

func (s *Service) ledgerPath(id string) string { return s.path("seen", id+".json") }

// ledger returns the keys of what has been reported, oldest first, once it has put the latest in the file.
func (s *Service) ledger(id string, latest []string) ([]string, error) {
	var saved []string
	path := s.ledgerPath(id)
	if _, err := jsonfile.Load(path, &saved); err != nil {
		return nil, fmt.Errorf("%s: %w; delete it to start afresh", path, err)
	}
	if len(latest) == 0 || slices.Equal(saved[max(len(saved)-len(latest), 0):], latest) {
		return saved, nil
	}
	isLatest := setOf(latest)
	keys := slices.DeleteFunc(saved, func(key string) bool { return isLatest[key] || strings.Contains(key, valuesMark) })
	keys = append(keys, latest...)
	keys = keys[max(len(keys)-maxLedger, 0):]
	return keys, writeJSON(path, keys)
}

func setOf(keys []string) map[string]bool {
	set := make(map[string]bool, len(keys))
	for _, key := range keys {
		set[key] = true
	}
	return set
}

// tell returns what is new in a reading, or nil. For a note, it has also written that down.
func (s *Service) tell(sp *spec, r reading, reported []string) (*news, error) {
	seen, err := s.ledger(sp.ID, reported)
	if err != nil {
		return nil, err
	}
	compare := changedValues
	if sp.isRSS() {
		compare = newEntries
	}
	fresh, keys := compare(sp, r, seen)
	switch {
	case keys == nil:
		return nil, nil
	case sp.Surface == alert:
		return &news{Title: sp.Name, Text: alertText(fresh), Keys: keys}, nil
	}
	if err := s.writeNote(sp, fresh); err != nil {
		return nil, err
	}
	return &news{Keys: keys}, nil
}

func newEntries(_ *spec, r reading, seen []string) (fresh []FeedItem, keys []string) {
	isSeen := setOf(seen)
	for i, key := range r.keys {
		if !isSeen[key] {
			fresh, keys = append(fresh, r.items[i]), r.keys
		}
	}
	return fresh, keys
}

// changedValues raises no alert for the first reading of a recipe, which has nothing to differ from.
func changedValues(sp *spec, r reading, seen []string) (fresh []FeedItem, keys []string) {
	recipe, _ := json.Marshal(sp.Recipe) // it came from JSON
	values, _ := json.Marshal(r.items)
	prefix := digest(sp.Surface, sp.Request.URL, string(recipe)) + valuesMark
	key, last := prefix+digest(string(values)), ""
	if len(seen) > 0 {
		last = seen[len(seen)-1]
	}
	switch {
	case key == last:
		return nil, nil
	case sp.Surface == alert && !strings.HasPrefix(last, prefix):
		return nil, []string{key}
	}
	return r.items, []string{key}
}

func alertText(items []FeedItem) string {
	var lines []string
	for _, item := range items[:min(len(items), maxAlertItems)] {
		if !strings.Contains(item.Text, item.Link) {
			item.Text += " " + item.Link
		}
		lines = append(lines, item.Text)
	}
	if more := len(items) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("… +%d", more))
	}
	return strings.Join(lines, "\n")
}
