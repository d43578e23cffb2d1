package actors

import (
	"maps"
	"sync"

	"kalo/persistence"
)

type linesByFile = map[string][]persistence.Line

// backlog holds the store's pending lines by file, so that the reader of one
// file does not pay for the lines of a thousand others.
type backlog struct {
	store *persistence.Store

	mu     sync.Mutex
	byFile linesByFile
	next   uint64 // the first line that has not been read from the store
}

func (b *backlog) of(file string) []persistence.Line {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.catchUp()
	return b.byFile[file]
}

func (b *backlog) all() linesByFile {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.catchUp()
	return maps.Clone(b.byFile)
}

// drop forgets lines that all has returned, and that have since left the store.
func (b *backlog) drop(written linesByFile) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for file, lines := range written {
		if b.byFile[file] = b.byFile[file][len(lines):]; len(b.byFile[file]) == 0 {
			delete(b.byFile, file)
		}
	}
}

func (b *backlog) catchUp() {
	_ = b.store.View(func(v persistence.View) { // a closed store has no new lines
		for _, line := range v.Lines(b.next) {
			b.byFile[line.Name], b.next = append(b.byFile[line.Name], line), line.Number+1
		}
	})
}
