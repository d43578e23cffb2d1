package trash

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// usage spares every call a count of the trash. Pruning corrects it.
type usage struct {
	bytes int64
	kept  int64 // what the last pruning left
}

// readUsage counts the files if the figures are lost.
func readUsage(dir string) (u usage) {
	data, _ := os.ReadFile(filepath.Join(dir, "usage"))
	if _, err := fmt.Sscan(string(data), &u.bytes, &u.kept); err != nil {
		return usage{bytes: diskSize(dir)}
	}
	return u
}

// write overwrites in place: a fixed width needs no truncation, which is slow.
func (u usage) write(dir string) error {
	f, err := os.OpenFile(filepath.Join(dir, "usage"), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(f, "%20d %20d\n", u.bytes, u.kept)
	return errors.Join(err, f.Close())
}

func diskSize(path string) (size int64) {
	info, err := os.Lstat(path)
	if err != nil {
		return 0
	}
	if !info.IsDir() {
		return info.Size()
	}
	for _, child := range list(path) {
		size += diskSize(child)
	}
	return size
}

// holder is a journal or an index: a file that keeps contents alive.
type holder struct {
	path string
	used time.Time
}

// dated returns holders, the last used first.
func dated(paths []string) []holder {
	var holders []holder
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			holders = append(holders, holder{path, info.ModTime()})
		}
	}
	slices.SortFunc(holders, func(a, b holder) int { return b.used.Compare(a.used) })
	return holders
}

// prune brings a trash that is over its cap down to three quarters of it, by
// dropping the turns and workspaces that were used longest ago. It keeps the
// latest turn, and what running calls need, at any size.
func (t *Trash) prune() error {
	limit, u := t.maxBytes(), readUsage(t.dir)
	if u.bytes <= limit || u.bytes <= u.kept+limit/8 {
		return nil
	}
	live, pinned := map[string]bool{}, map[string]bool{}
	var size int64
	mark := func(edits []edit, force bool) bool {
		fresh, total := map[string]bool{}, size
		for _, e := range edits {
			for _, s := range []state{e.Before, e.After} {
				if s.Hash != "" && !live[s.Hash] && !fresh[s.Hash] {
					fresh[s.Hash], total = true, total+s.Stamp.Size
				}
			}
		}
		if !force && total > limit/4*3 {
			return false
		}
		for hash := range fresh {
			live[hash] = true
		}
		size = total
		return true
	}
	for _, c := range t.calls() {
		mark(slices.Concat(c.Edits, c.others), true)
		pinned[t.journalPath(c.Turn)] = true
		if c.Command {
			pinned[t.indexPath(c.Turn.Workspace)] = true
		}
	}
	paths := list(t.path("workspaces"))
	for _, session := range list(t.path("turns")) {
		paths = append(paths, list(session)...)
	}
	sawTurn, full := false, false
	for _, h := range dated(paths) {
		isTurn := filepath.Dir(h.path) != t.path("workspaces")
		needed := pinned[h.path] || isTurn && !sawTurn
		sawTurn = sawTurn || isTurn
		if needed || !full {
			edits, err := held(h.path, isTurn, needed)
			if err != nil {
				return err
			}
			size += diskSize(h.path)
			// The workspace in use is kept too, or the next command would copy it again.
			if mark(edits, needed || !isTurn && time.Since(h.used) < idleTime) {
				continue
			}
			full = true
		}
		if err := remove(h.path); err != nil {
			return err
		}
		if isTurn {
			_ = os.Remove(filepath.Dir(h.path)) // goes with its last turn
		}
	}
	if err := t.store.sweep(live); err != nil {
		return err
	}
	size = diskSize(t.dir)
	return usage{size, size}.write(t.dir)
}

// held returns the edits in a holder. An index that no command is reading is
// first cut down to the present.
func held(path string, isTurn, inUse bool) (edits []edit, err error) {
	if isTurn {
		journal, _, err := readLog[entry](path, 0)
		for _, e := range journal {
			edits = append(edits, e.Edits...)
		}
		return edits, err
	}
	if !inUse {
		return compactIndex(path)
	}
	batches, _, err := readLog[[]edit](path, headerSize)
	return slices.Concat(batches...), err
}
