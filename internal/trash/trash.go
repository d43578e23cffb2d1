// Package trash keeps what a turn changes, so that the turn can be undone.
//
// File contents are stored once, under their hash. Each workspace has an index
// of what its files last held, and each turn a journal of its edits. A call
// leaves a marker on disk while it runs; if the process dies, whoever next uses
// the trash finds the marker and completes the journal.
package trash

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"kalo/internal/fspath"
)

// The limits on what is saved.
const (
	DefaultMaxBytes = 1 << 30  // the whole trash, and so any one workspace
	MaxFileBytes    = 64 << 20 // one file
	MaxIgnoredBytes = 1 << 20  // one ignored file, before a command
	MaxEntries      = 200_000  // files and folders in a workspace
)

// Options are read at each use, so they follow the settings. Either may be nil.
type Options struct {
	// MaxBytes caps the trash; zero means DefaultMaxBytes.
	MaxBytes func() int64
	// Skip lists absolute paths that are never copied or restored. One that
	// contains the workspace does not apply inside the workspace.
	Skip func() []string
}

// Turn names the unit of undo. A subagent uses its parent's.
type Turn struct {
	Session   string `json:"session"`
	ID        string `json:"id"`
	Workspace string `json:"workspace"`
}

// Trash is a store of earlier file contents. Any number of goroutines and
// processes may share one folder.
type Trash struct {
	dir  string
	opts Options
	busy chan struct{} // held with the lock file; guards everything below

	store   *store
	indexes map[string]*index // by workspace
}

// Open returns the trash in dir. It touches nothing until first used.
func Open(dir string, opts Options) *Trash {
	return &Trash{dir: dir, opts: opts, busy: make(chan struct{}, 1), indexes: map[string]*index{}}
}

// Close lets go of the memory and watches held for recent workspaces. It
// happens by itself for an idle one, and the trash can be used again after it.
func (t *Trash) Close() {
	t.busy <- struct{}{}
	defer func() { <-t.busy }()
	for root := range t.indexes {
		t.release(root)
	}
}

// locked runs work with the trash to itself, once abandoned calls are settled.
func (t *Trash) locked(ctx context.Context, work func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case t.busy <- struct{}{}:
		defer func() { <-t.busy }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := os.MkdirAll(t.path("calls"), 0o700); err != nil {
		return err
	}
	lock := flock.New(t.path("lock"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("lock the trash: %w", err)
	}
	defer func() { _ = lock.Close() }()
	t.store = &store{dir: t.dir}
	defer t.store.close()
	t.settleAbandoned()
	return work()
}

func (t *Trash) path(names ...string) string {
	return filepath.Join(t.dir, filepath.Join(names...))
}

func (t *Trash) maxBytes() int64 {
	if t.opts.MaxBytes != nil {
		if n := t.opts.MaxBytes(); n > 0 {
			return n
		}
	}
	return DefaultMaxBytes
}

// skipper returns the test for paths that must be left alone.
func (t *Trash) skipper(root string) func(path string) bool {
	own := fspath.Real(t.dir)
	var skipped []string
	if t.opts.Skip != nil {
		for _, path := range t.opts.Skip() {
			skipped = append(skipped, fspath.Real(path))
		}
	}
	return func(path string) bool {
		for _, dir := range skipped {
			if fspath.Within(dir, path) && (!fspath.Within(dir, root) || !fspath.Within(root, path)) {
				return true
			}
		}
		return fspath.Within(own, path)
	}
}

// fileName makes a file name out of any text.
func fileName(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// remove deletes a file that may be gone already.
func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}
