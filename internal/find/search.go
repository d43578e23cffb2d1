// Package find looks for the user's files by name, for /find and /send.
//
// It needs no index and no other program, so it is the same on every system.
// A search reads folders level by level, and when its time is up it returns
// what the shallower ones held.
package find

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"kalo/internal/fold"
)

const (
	// MaxHits is how many files a search returns.
	MaxHits = 10
	readers = 8
)

// Hit is one file that was found.
type Hit struct {
	Path     string
	Size     int64
	Modified time.Time

	exact bool
}

// Result is the best hits: whole names first, then the newest.
type Result struct {
	Hits []Hit
	// More is set if other files match too, and Partial if some folders were not reached.
	More, Partial bool
}

type search struct {
	query    Query
	roots    []string
	withheld func(path string) bool

	mu     sync.Mutex
	result Result
	next   []string // the folders one level down
}

// Search looks under roots, which are absolute and hold no links, until ctx ends.
// It follows no link, and leaves out what is hidden or withheld.
func Search(ctx context.Context, q Query, roots []string, withheld func(path string) bool) Result {
	s := &search{query: q, roots: slices.Compact(slices.Sorted(slices.Values(roots))), withheld: withheld}
	done := make(chan struct{})
	go func() {
		defer close(done)
		s.walk(ctx)
	}()
	select {
	case <-done:
	case <-ctx.Done(): // a dead network drive can hold a read for minutes
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return Result{slices.Clone(s.result.Hits), s.result.More, ctx.Err() != nil}
}

func (s *search) walk(ctx context.Context) {
	for level := s.roots; len(level) > 0 && ctx.Err() == nil; level, s.next = s.next, nil {
		folders := make(chan string)
		var reading sync.WaitGroup
		for range readers {
			reading.Go(func() {
				for folder := range folders {
					s.read(ctx, folder)
				}
			})
		}
		for _, folder := range level {
			folders <- folder
		}
		close(folders)
		reading.Wait()
	}
}

// read skips a folder that it may not open, as a file manager's search would.
func (s *search) read(ctx context.Context, folder string) {
	if ctx.Err() != nil {
		return
	}
	entries, _ := os.ReadDir(folder)
	var below []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case strings.HasPrefix(name, "."):
		case entry.IsDir():
			if path := filepath.Join(folder, name); !isClutter(name) && !slices.Contains(s.roots, path) {
				below = append(below, path)
			}
		case entry.Type().IsRegular() && s.query.matchesName(fold.String(name)) && ctx.Err() == nil:
			s.consider(filepath.Join(folder, name), entry)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.next = append(s.next, below...)
}

// isClutter names the folders that programs fill, and that nobody means by "my files".
func isClutter(name string) bool {
	switch name {
	case "node_modules", "__pycache__", "site-packages", "Library", "AppData", "$RECYCLE.BIN", "$Recycle.Bin":
		return true
	}
	return false
}

func (s *search) consider(path string, entry fs.DirEntry) {
	info, err := entry.Info()
	if err != nil || !s.query.matchesTime(info.ModTime()) {
		return
	}
	hit := Hit{path, info.Size(), info.ModTime(), s.query.names(fold.String(entry.Name()))}
	s.mu.Lock()
	defer s.mu.Unlock()
	at, _ := slices.BinarySearchFunc(s.result.Hits, hit, compare)
	// Asking whether a file is withheld is slow, so it waits until the answer matters.
	if at == MaxHits && s.result.More || s.withheld(path) {
		return
	}
	if s.result.Hits = slices.Insert(s.result.Hits, at, hit); len(s.result.Hits) > MaxHits {
		s.result.Hits, s.result.More = s.result.Hits[:MaxHits], true
	}
}

func compare(a, b Hit) int {
	switch {
	case a.exact == b.exact:
		return cmp.Or(b.Modified.Compare(a.Modified), strings.Compare(a.Path, b.Path))
	case a.exact:
		return -1
	default:
		return 1
	}
}
