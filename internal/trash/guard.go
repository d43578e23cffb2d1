package trash

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"kalo/internal/fault"
	"kalo/internal/fspath"
)

// call is a change under way. Its marker is a log whose first record is the
// call; the Edits of later records are other turns' work in the meantime.
type call struct {
	Turn    Turn // with its workspace resolved
	Start   int64
	Command bool
	Header  string // of the index, for a command
	Offset  int64  // where the index stood
	Edits   []edit // for a write: its paths, with their Before

	marker string
	others []edit
}

// aliveExt marks the file that a call's process holds locked while it lives.
const aliveExt = ".alive"

// Guard saves what change may destroy, runs it, and records what it changed.
// paths are the absolute files of a write; nil means a command, which may touch
// anything in the workspace. An error always means that change did not run.
func (t *Trash) Guard(ctx context.Context, turn Turn, paths []string, change func()) error {
	turn.Workspace = fspath.Real(turn.Workspace)
	c := call{Turn: turn, Command: paths == nil, marker: t.path("calls", rand.Text())}
	alive := flock.New(c.marker + aliveExt)
	defer func() { _ = alive.Close() }()
	err := t.locked(ctx, func() error {
		if err := t.prepare(ctx, &c, paths); err != nil {
			return err
		}
		if err := alive.Lock(); err != nil {
			return err
		}
		c.Start = time.Now().UnixNano()
		_, err := t.store.appendLog(c.marker, 0, c)
		return err
	})
	if err != nil {
		return fmt.Errorf("nothing was changed, because the files could not be saved for undo: %w", err)
	}
	defer func() {
		err := t.locked(context.WithoutCancel(ctx), func() error {
			_ = alive.Close()
			if err := t.settle(c.marker); err != nil {
				return err
			}
			return errors.Join(t.prune(), t.store.mergePacks())
		})
		if err != nil { // the marker stays, so the next use tries again
			slog.Warn("the trash could not finish recording a change", "error", err)
		}
	}()
	change()
	return nil
}

// prepare saves all that the call may destroy.
func (t *Trash) prepare(ctx context.Context, c *call, paths []string) error {
	root := c.Turn.Workspace
	if c.Command {
		mode := scanSteady
		if len(t.commandsIn(root)) == 0 {
			mode = scanAfresh
			if x := t.indexes[root]; x != nil && x.bloated() {
				if _, err := compactIndex(x.path); err != nil {
					return err
				}
			}
		}
		x, err := t.refresh(ctx, root, mode)
		if err != nil {
			return err
		}
		c.Header, c.Offset = x.header, x.offset
		return nil
	}
	skip := t.skipper(root)
	for _, given := range paths {
		for _, path := range reach(given) {
			if skip(path) {
				continue
			}
			st, err := t.capture(path)
			if err != nil {
				return err
			}
			if st.hasContent() && st.Hash == "" {
				return fault.TooLarge.Errorf("%s is over the %d MiB limit for one file; change it with a command, which undo will not cover", path, MaxFileBytes>>20)
			}
			c.Edits = append(c.Edits, edit{Path: path, Before: st})
		}
	}
	return nil
}

// capture returns the state of path, saved unless it is too large.
func (t *Trash) capture(path string) (state, error) {
	st, err := look(path)
	if err != nil {
		return st, fmt.Errorf("%s %w: %w", path, errUnreadable, errors.Unwrap(err))
	}
	if st.hasContent() && st.Stamp.Size <= MaxFileBytes {
		err = t.store.save(path, &st)
	}
	return st, err
}

// settle writes what a call changed to its turn's journal, and ends the call.
// A crash may make it happen twice, which reads the same as once.
func (t *Trash) settle(marker string) error {
	c, ok, err := readCall(marker)
	if err != nil {
		return err
	}
	if ok {
		find := t.writeEdits
		if c.Command {
			find = t.commandEdits
		}
		edits, err := find(c)
		if err != nil {
			return err
		}
		edits = slices.DeleteFunc(edits, edit.trivial)
		if err := t.record(entry{Turn: c.Turn, Start: c.Start, Edits: edits}, !c.Command); err != nil {
			return err
		}
	}
	return errors.Join(remove(marker), remove(marker+aliveExt))
}

func (t *Trash) writeEdits(c call) ([]edit, error) {
	for i, e := range c.Edits {
		after, err := t.capture(e.Path)
		if err != nil && !errors.Is(err, errUnreadable) {
			return nil, err
		}
		c.Edits[i].After = after
	}
	return c.Edits, nil
}

func (t *Trash) commandEdits(c call) ([]edit, error) {
	x, err := t.refresh(context.Background(), c.Turn.Workspace, scanSteady)
	if errors.Is(err, fault.TooLarge) {
		x, err = t.refresh(context.Background(), c.Turn.Workspace, scanKnown)
	}
	if err != nil || x.header != c.Header { // someone has emptied the trash
		return nil, err
	}
	batches, _, err := readLog[[]edit](x.path, c.Offset)
	if err != nil {
		return nil, err
	}
	var edits []edit
	position := map[string]int{}
	for _, e := range slices.Concat(batches...) {
		if i, ok := position[e.Path]; ok {
			edits[i].After = e.After
		} else {
			position[e.Path] = len(edits)
			edits = append(edits, e)
		}
	}
	for _, other := range c.others {
		if i, ok := position[other.Path]; ok && edits[i].Before.same(other.Before) {
			edits[i].Before = other.After
		}
	}
	markBroughtIn(edits, c.Start)
	return edits, nil
}

// markBroughtIn finds files that look created but are older than the command:
// it moved them in from a place that is not saved, so they may be the only copy.
func markBroughtIn(edits []edit, start int64) {
	const clockLag = int64(20 * time.Millisecond) // of file times behind the clock
	inodes, hashes := map[uint64]bool{}, map[string]bool{}
	for _, e := range edits {
		if e.Before.Hash != "" {
			inodes[e.Before.Stamp.Inode], hashes[e.Before.Hash] = true, true
		}
	}
	for i, e := range edits {
		if e.Before.Kind != absent || !e.After.hasContent() || inodes[e.After.Stamp.Inode] || hashes[e.After.Hash] {
			continue
		}
		if birth, ok := born(e.Path); ok && birth < start-clockLag && e.After.Stamp.Links == 1 {
			edits[i].Before.Kind = unknown
		}
	}
}

// settleAbandoned settles the calls whose process died or failed to record them.
func (t *Trash) settleAbandoned() {
	for _, path := range list(t.path("calls")) {
		if filepath.Ext(path) != aliveExt {
			continue
		}
		alive := flock.New(path)
		free, err := alive.TryLock()
		_ = alive.Close()
		if free {
			err = t.settle(path[:len(path)-len(aliveExt)])
		}
		if err != nil {
			slog.Warn("the trash could not record an interrupted change", "error", err)
		}
	}
}

// readCall reads a marker; ok is false if the call never began.
func readCall(marker string) (c call, ok bool, err error) {
	records, _, err := readLog[call](marker, 0)
	if err != nil || len(records) == 0 {
		return call{}, false, err
	}
	c = records[0]
	c.marker = marker
	for _, other := range records[1:] {
		c.others = append(c.others, other.Edits...)
	}
	return c, true, nil
}

// calls returns the calls under way, in any process.
func (t *Trash) calls() []call {
	var calls []call
	for _, path := range list(t.path("calls")) {
		if filepath.Ext(path) == aliveExt {
			continue
		}
		if c, ok, _ := readCall(path); ok { // settling reports one that is unreadable
			calls = append(calls, c)
		}
	}
	return calls
}

func (t *Trash) commandsIn(root string) []call {
	return slices.DeleteFunc(t.calls(), func(c call) bool { return !c.Command || c.Turn.Workspace != root })
}

// record adds an entry to its turn's journal. If its edits are certainly its
// own, running commands of other turns are told not to claim them.
func (t *Trash) record(e entry, certain bool) error {
	if len(e.Edits) == 0 && !e.Undo {
		return nil
	}
	e.End = time.Now().UnixNano()
	path := t.journalPath(e.Turn)
	if _, err := t.store.appendLog(path, 0, e); err != nil {
		return err
	}
	end := time.Unix(0, e.End) // finer than the file system's clock, for the size cap
	if err := os.Chtimes(path, end, end); err != nil || !certain {
		return err
	}
	for _, c := range t.calls() {
		if c.Command && c.Turn != e.Turn {
			if _, err := t.store.appendLog(c.marker, 0, call{Edits: e.Edits}); err != nil {
				return err
			}
		}
	}
	return nil
}
