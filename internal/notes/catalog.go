package notes

import (
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"
	"time"
)

const (
	idleAfter = 5 * time.Minute
	tendEvery = time.Second
	// preloadAfter leaves the cores to a search that follows the first at once.
	preloadAfter = 200 * time.Millisecond
	// restFactor keeps tending to a small share of one core, where it must walk a large folder.
	restFactor = 20
)

// catalog is the library at one moment. It never changes.
type catalog struct {
	root                 string   // with links resolved
	notes, images, types []*entry // in no order
	skipped              []string // a sentence for each
	bytes                int

	sorted func() []*entry // the notes
	graph  func() *graph
}

func newCatalog(root string, files map[string]*entry, skipped []string) *catalog {
	c := &catalog{root: root, notes: make([]*entry, 0, len(files)), skipped: skipped}
	for _, e := range files {
		c.bytes += e.length
		switch e.kind {
		case noteFile:
			c.notes = append(c.notes, e)
		case imageFile:
			c.images = append(c.images, e)
		default:
			c.types = append(c.types, e)
		}
	}
	c.sorted = sync.OnceValue(func() []*entry { return slices.SortedFunc(slices.Values(c.notes), newerFirst) })
	c.graph = sync.OnceValue(func() *graph { return newGraph(c) })
	return c
}

// current returns the catalog, with every edit made before the call.
func (l *Library) current() (*catalog, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.used = time.Now()
	l.tendIn(tendEvery)
	return l.refresh()
}

// preload has the catalog read in the background. Whoever holds the lock is most likely reading it already.
func (l *Library) preload() {
	if l.mu.TryLock() {
		defer l.mu.Unlock()
		l.used = time.Now()
		l.tendIn(preloadAfter)
	}
}

func (l *Library) refresh() (*catalog, error) {
	if s := l.scanner; s == nil || s.scratch.size.Load() > int64(s.catalog.bytes)+maxWaste {
		l.drop()
		l.scanner = &scanner{scratch: scratch{dir: l.scratch}, yield: &l.skimming}
	}
	c, err := l.scanner.refresh(l.dir)
	if err != nil {
		l.drop()
	}
	l.cataloged.Store(err == nil)
	return c, err
}

func (l *Library) drop() {
	if l.scanner != nil {
		l.scanner.watcher.Close()
	}
	l.scanner, l.announced = nil, nil
	l.cataloged.Store(false)
}

// wrote follows every change that the library makes.
func (l *Library) wrote(changesIndex bool) {
	l.mu.Lock()
	if changesIndex {
		l.indexDue = true
		l.tendIn(tendEvery)
	}
	l.mu.Unlock()
	l.changed()
}

// Start lets the library work in the background, though only after it has been
// used: it tells of edits made by hand, keeps INDEX.md, and drops an idle catalog.
func (l *Library) Start() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tending = true
}

// Close ends background work, and brings INDEX.md up to date if a write is owed to it.
func (l *Library) Close() {
	l.writing.Lock()
	l.mu.Lock()
	due := l.indexDue
	l.tending, l.used = false, time.Time{}
	if l.timer != nil {
		l.timer.Stop()
	}
	if !due {
		l.drop()
	}
	l.mu.Unlock()
	l.writing.Unlock()
	if due {
		l.tend()
	}
}

func (l *Library) tendIn(wait time.Duration) {
	if l.tending && l.timer == nil {
		l.timer = time.AfterFunc(wait, l.tend)
	}
}

func (l *Library) tend() {
	started := time.Now()
	l.writing.Lock()
	defer l.writing.Unlock()
	c, news, due := l.look()
	if news {
		l.changed()
	}
	if c != nil && (news || due) {
		if err := l.deriveIndex(c, due); err != nil {
			slog.Warn("the index of the notes was not written", "cause", err)
		}
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	l.timer = nil
	if l.scanner != nil && time.Since(l.used) < idleAfter {
		l.tendIn(max(tendEvery, min(restFactor*time.Since(started), time.Minute)))
		return
	}
	if l.drop(); l.tending {
		go debug.FreeOSMemory() // an idle server may not collect for minutes
	}
}

// look returns the catalog if there is a use for it, whether it is news, and whether INDEX.md is due.
func (l *Library) look() (c *catalog, news, due bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if due, l.indexDue = l.indexDue, false; l.scanner == nil && !due && time.Since(l.used) >= idleAfter {
		return nil, false, false
	}
	c, _ = l.refresh() // the next search or list reports the error
	news, l.announced = c != l.announced, c
	return c, news, due
}
