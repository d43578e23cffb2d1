package trash

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kalo/internal/atomicfile"
	"kalo/internal/fault"
)

// Undo takes back the session's latest turn that changed something and is not
// undone yet. A file that someone else has changed is left alone, unless force
// is set. Straight after an undo that left such files, force finishes that undo.
func (t *Trash) Undo(ctx context.Context, session string, force bool) (undone Undone, err error) {
	err = t.locked(ctx, func() error {
		if slices.ContainsFunc(t.calls(), func(c call) bool { return c.Turn.Session == session }) {
			return fault.Conflict.Errorf("this session is still changing files; stop it or let it finish, then undo")
		}
		journal, err := t.latest(session, force)
		if err != nil {
			return err
		}
		u := undoer{Trash: t, force: force}
		u.report.Turn = journal[0].Turn
		err = u.run(histories(journal))
		undone = u.report
		return err
	})
	return undone, err
}

// latest returns the journal of the turn to undo.
func (t *Trash) latest(session string, force bool) ([]entry, error) {
	holders := dated(list(t.path("turns", fileName(session))))
	var best []entry
	for i, h := range holders {
		if best != nil && h.used.UnixNano() < lastCall(best)-int64(2*time.Second) {
			break // file times are coarse, but not that coarse
		}
		journal, _, err := readLog[entry](h.path, 0)
		if err != nil {
			return nil, err
		}
		changed := histories(journal)
		if len(changed) == 0 {
			continue
		}
		if journal[len(journal)-1].Undo {
			if force && i == 0 && slices.ContainsFunc(changed, func(h history) bool { return h.net().Before.restorable() && !h.net().After.isDir() }) {
				return journal, nil
			}
		} else if best == nil || lastCall(journal) > lastCall(best) {
			best = journal
		}
	}
	if best == nil {
		return nil, fault.NotFound.Errorf("there is nothing to undo in this session")
	}
	return best, nil
}

func lastCall(journal []entry) int64 { return journal[len(journal)-1].End }

// undoer undoes one turn. The journal learns of it only at the end; after a
// crash the same undo runs again, and passes over what is already back.
type undoer struct {
	*Trash
	force   bool
	created map[string]string // the turn's new paths, by their lower case
	report  Undone
}

// step turns a path from its Before, as it is now, into its After.
type step struct {
	edit
	moot bool // the path is back already, and only the journal must hear of it
}

func (u *undoer) run(changed []history) error {
	done := entry{Turn: u.report.Turn, Start: time.Now().UnixNano(), Undo: true}
	skip := u.skipper(done.Turn.Workspace)
	u.created = map[string]string{}
	for _, h := range changed {
		if e := h.net(); e.Before.Kind == absent {
			u.created[strings.ToLower(e.Path)] = e.Path
		}
	}
	var steps []step
	for _, h := range changed {
		if skip(h.net().Path) {
			continue
		}
		s, ok, err := u.plan(h)
		if err != nil {
			return fmt.Errorf("nothing was undone, because %s could not be saved first: %w", s.Path, err)
		}
		if ok {
			steps = append(steps, s)
		}
	}
	if err := u.store.flush(); err != nil {
		return err
	}
	// Clear from the leaves up, then build from the root down. Folders stay
	// writable until the end, whatever their modes were and will be.
	failed := map[string]bool{}
	for _, s := range steps {
		failed[s.Path] = !u.try(s, openFolder)
	}
	for _, s := range slices.Backward(steps) {
		failed[s.Path] = failed[s.Path] || !u.try(s, clearWay)
	}
	for _, s := range steps {
		failed[s.Path] = failed[s.Path] || !u.try(s, u.build)
	}
	for _, s := range slices.Backward(steps) {
		if !failed[s.Path] && u.try(s, setFolderMode) {
			done.Edits = append(done.Edits, s.edit)
			u.report.add(s)
		}
	}
	slices.Reverse(u.report.Restored)
	slices.Reverse(u.report.Removed)
	// With a file that failed, the turn stays the one to undo.
	done.Undo = len(u.report.Failed) == 0 || len(done.Edits) == 0
	return u.record(done, true)
}

// plan decides about one path, and saves what its step would overwrite.
func (u *undoer) plan(h history) (s step, ok bool, err error) {
	e := h.net()
	name := display(u.report.Turn.Workspace, e.Path)
	s.edit = edit{Path: e.Path, After: e.Before}
	if !e.Before.restorable() {
		if _, ok := describe("", e); ok {
			u.report.Unsaved = append(u.report.Unsaved, name)
		}
		return s, false, nil
	}
	if dir := filepath.Dir(e.Path); !throughLink(dir) && !u.respelled(e.Path) {
		if s.Before, err = u.capture(e.Path); err != nil && !errors.Is(err, errUnreadable) {
			return s, false, err
		}
	}
	now := s.Before
	foreign := !now.same(e.After) || len(h.runs) > 1
	switch {
	case now.same(e.Before):
		s.Before, s.moot = e.After, true
		return s, true, nil
	case !e.Before.hasContent() && !now.hasContent():
		return s, true, nil // only folders: no content is at stake
	case foreign && !u.force:
		u.report.Changed = append(u.report.Changed, name)
		return s, false, nil
	case !now.restorable():
		u.report.Unsaved = append(u.report.Unsaved, name)
		return s, false, nil
	case foreign && now.Kind == file:
		return s, true, u.keepCopy(name, s)
	}
	return s, true, nil
}

// respelled reports whether path only seems to exist, on a disk that ignores
// case, because the turn renamed it to another spelling.
func (u *undoer) respelled(path string) bool {
	other, ok := u.created[strings.ToLower(path)]
	if !ok || other == path {
		return false
	}
	a, errA := os.Lstat(path)
	b, errB := os.Lstat(other)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// keepCopy gives someone else's version a plain file that they can be shown.
func (u *undoer) keepCopy(name string, s step) error {
	data, err := u.store.load(s.Path, &s.Before)
	if err != nil {
		return err
	}
	u.report.Copies = append(u.report.Copies, Copy{Path: name, At: u.store.loosePath(s.Before.Hash)})
	return u.store.putLoose(s.Before.Hash, data)
}

// try runs one stage of a step and reports whether it succeeded.
func (u *undoer) try(s step, stage func(step) error) bool {
	if s.moot {
		return true
	}
	err := stage(s)
	if err == nil {
		return true
	}
	if !errors.Is(err, errFolderInUse) {
		u.report.Failed = append(u.report.Failed, fmt.Sprintf("%s (%v)", display(u.report.Turn.Workspace, s.Path), err))
	}
	return false
}

var errFolderInUse = errors.New("the folder holds other files")

func openFolder(s step) error {
	if s.Before.Kind != folder {
		return nil
	}
	return os.Chmod(s.Path, s.Before.Mode|0o700)
}

func clearWay(s step) error {
	if s.Before.Kind == absent || s.Before.Kind == s.After.Kind && s.After.Kind != link {
		return nil
	}
	err := remove(s.Path)
	if err != nil && s.Before.isDir() && s.After.Kind == absent {
		return errFolderInUse
	}
	return err
}

func (u *undoer) build(s step) error {
	if s.After.Kind == absent {
		return nil
	}
	dir := filepath.Dir(s.Path)
	if throughLink(dir) {
		return errors.New("one of its folders is now a link")
	}
	if s.After.Kind == folder {
		return os.MkdirAll(s.Path, 0o700)
	}
	data, err := u.store.get(s.After.Hash)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil { //nolint:gosec // the user's folder, under their umask
		return err
	}
	if s.After.Kind == link {
		return os.Symlink(string(data), s.Path)
	}
	return atomicfile.Write(s.Path, data, s.After.Mode)
}

func setFolderMode(s step) error {
	if s.After.Kind != folder {
		return nil
	}
	return os.Chmod(s.Path, s.After.Mode)
}
