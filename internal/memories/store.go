package memories

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"kalo/internal/frontmatter"
	"kalo/internal/stamp"
)

const (
	maxCards     = 100_000
	maxFileBytes = 256 << 10
	// Up to smallFolder cards, every question looks at every file. Past it that
	// is done in the background, at most once in sweepEvery.
	smallFolder = 300
	sweepEvery  = 2 * time.Second
)

// Store is a folder of cards. It is safe for concurrent use.
type Store struct {
	dir string

	writing  sync.Mutex
	sweeping sync.Mutex
	latest   atomic.Pointer[Snapshot]
	due      atomic.Int64 // when the next sweep in the background may start, in Unix nanoseconds
}

// Open returns the cards in dir, without reading anything yet.
func Open(dir string) *Store { return &Store{dir: dir} }

// Path returns the file of a card.
func (s *Store) Path(slug string) string { return filepath.Join(s.dir, slug+".md") }

// Now returns the cards as they are on disk. Only files that have changed are read.
func (s *Store) Now() *Snapshot {
	s.sweeping.Lock()
	defer s.sweeping.Unlock()
	before := cmp.Or(s.latest.Load(), &Snapshot{})
	now := *before
	now.folder, _ = os.Stat(s.dir)
	var trouble error
	now.files, trouble = s.sweep(before.files)
	if before.index == nil || !maps.EqualFunc(before.files, now.files, func(a, b file) bool { return a.card == b.card }) {
		now.arrange()
	}
	now.Problems = nil
	for _, f := range now.files {
		if f.problem != "" {
			now.Problems = append(now.Problems, f.problem)
		}
	}
	if slices.Sort(now.Problems); trouble != nil {
		now.Problems = append(now.Problems, fmt.Sprintf("%s: %v", s.dir, trouble))
	}
	s.latest.Store(&now)
	s.due.Store(time.Now().Add(sweepEvery).UnixNano())
	return &now
}

// Recent is Now for a caller that must not wait for a large folder. It may
// miss an edit made in place to a card, until a sweep that it starts has ended.
func (s *Store) Recent() *Snapshot {
	known := s.latest.Load()
	if known == nil || len(known.files) <= smallFolder {
		return s.Now()
	}
	if folder, _ := os.Stat(s.dir); !stamp.Same(folder, known.folder) {
		return s.Now()
	}
	if due := s.due.Load(); time.Now().UnixNano() > due && s.due.CompareAndSwap(due, time.Now().Add(sweepEvery).UnixNano()) {
		go s.Now()
	}
	return known
}

func (s *Store) sweep(known map[string]file) (map[string]file, error) {
	entries, err := os.ReadDir(s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	files := make(map[string]file, len(entries))
	for _, e := range entries {
		name := e.Name()
		slug, isCard := strings.CutSuffix(name, ".md")
		if !isCard && name[0] != '.' && strings.EqualFold(filepath.Ext(name), ".md") {
			files[name] = file{problem: filepath.Join(s.dir, name) + ": its name must end in a small .md; rename it"}
		}
		if !isCard || name[0] == '.' || strings.EqualFold(slug, "README") {
			continue
		}
		if len(files) == maxCards {
			return files, fmt.Errorf("only its first %d memories are read; move some to a subfolder", maxCards)
		}
		if info, err := os.Stat(s.Path(slug)); err == nil && info.Mode().IsRegular() {
			files[slug] = s.reread(slug, info, known[slug])
		}
	}
	return files, err
}

func (s *Store) reread(slug string, info fs.FileInfo, known file) file {
	if known.settled && stamp.Same(info, known.info) {
		return known
	}
	f := file{info: info, settled: stamp.Settled(info)}
	text, err := s.read(slug)
	if err == nil && known.card != nil && known.card.Version == digest(text) {
		f.card = known.card
	} else if err == nil {
		f.card, err = parse(slug, text, info.ModTime())
	}
	if err != nil {
		f.problem = fmt.Sprintf("%s: %v", s.Path(slug), err)
	}
	return f
}

func (s *Store) read(slug string) (string, error) {
	if info, err := os.Stat(s.Path(slug)); err == nil && info.Size() > maxFileBytes {
		return "", fmt.Errorf("it is over %d KB; keep long text as a note", maxFileBytes>>10)
	}
	data, err := os.ReadFile(s.Path(slug))
	if err != nil {
		return "", err
	}
	return frontmatter.Text(data)
}
