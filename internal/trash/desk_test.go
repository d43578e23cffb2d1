package trash

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"kalo/internal/fault"
	"kalo/internal/fspath"
)

// desk is a workspace with a trash.
type desk struct {
	testing.TB
	*Trash
	root string
	cap  int64
}

// newDesk takes names and contents in turn.
func newDesk(tb testing.TB, files ...string) *desk {
	d := &desk{TB: tb, root: fspath.Real(tb.TempDir())}
	d.Trash = Open(tb.TempDir(), Options{
		MaxBytes: func() int64 { return d.cap },
		Skip:     func() []string { return []string{d.at("home")} },
	})
	tb.Cleanup(d.Close)
	for pair := range slices.Chunk(files, 2) {
		d.write(pair[0], pair[1])
	}
	return d
}

func (d *desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desk) at(name string) string { return filepath.Join(d.root, name) }
func (d *desk) turn(id string) Turn   { return Turn{Session: "s/../一", ID: id, Workspace: d.root} }
func (d *desk) remove(name string)    { d.must(os.RemoveAll(d.at(name))) }
func (d *desk) move(from, to string)  { d.must(os.Rename(d.at(from), d.at(to))) }

func (d *desk) write(name, content string) {
	d.must(os.MkdirAll(filepath.Dir(d.at(name)), 0o755))
	d.must(os.WriteFile(d.at(name), []byte(content), 0o644))
}

func (d *desk) command(id string, change func()) {
	d.Helper()
	d.must(d.Guard(d.Context(), d.turn(id), nil, change))
}

func (d *desk) edit(id, name, content string) {
	d.Helper()
	d.must(d.Guard(d.Context(), d.turn(id), []string{d.at(name)}, func() { d.write(name, content) }))
}

func (d *desk) undo(force bool) Undone {
	d.Helper()
	undone, err := d.Undo(d.Context(), d.turn("").Session, force)
	d.must(err)
	return undone
}

func (d *desk) wantChanges(id string, want ...Change) {
	d.Helper()
	got, err := d.Changes(d.Context(), d.turn(id))
	if d.must(err); !slices.Equal(got, want) {
		d.Errorf("changes of %s = %v, want %v", id, got, want)
	}
}

func (d *desk) want(name, want string) {
	d.Helper()
	if got, _ := os.ReadFile(d.at(name)); string(got) != want {
		d.Errorf("%s holds %.40q, want %.40q", name, got, want)
	}
}

func (d *desk) wantNothingToUndo() {
	d.Helper()
	if undone, err := d.Undo(d.Context(), d.turn("").Session, false); !errors.Is(err, fault.NotFound) {
		d.Errorf("Undo = %v, %v; want nothing to undo", undone, err)
	}
}

// picture describes every path in the workspace.
func (d *desk) picture() map[string]string {
	picture := map[string]string{}
	d.must(filepath.Walk(d.root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			data, _ := os.ReadFile(path)
			content = string(data)
		}
		picture[display(d.root, path)] = fmt.Sprint(info.Mode(), " ", content)
		return nil
	}))
	return picture
}

func (d *desk) wantPicture(want map[string]string) {
	d.Helper()
	if got := d.picture(); !maps.Equal(got, want) {
		d.Fatalf("workspace = %q\nwant        %q", got, want)
	}
}
