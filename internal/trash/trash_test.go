package trash

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"kalo/internal/fault"
)

func TestUndoRestoresWhatACommandDid(t *testing.T) {
	tests := map[string]func(d *desk){
		"an overwritten file of the same size":  func(d *desk) { d.write("a.txt", "ONE\n") },
		"a small ignored file":                  func(d *desk) { d.write(".env", "") },
		"a deleted tree":                        func(d *desk) { d.remove("src") },
		"a deleted empty folder":                func(d *desk) { d.remove("empty") },
		"a new file in a folder that was empty": func(d *desk) { d.write("empty/n", "n") },
		"new files and their folders":           func(d *desk) { d.write("x/y/新.txt", "n") },
		"a renamed folder":                      func(d *desk) { d.move("src", "lib") },
		"a file renamed and then changed":       func(d *desk) { d.move("a.txt", "c.txt"); d.write("c.txt", "c") },
		"a name in another case":                func(d *desk) { d.move("a.txt", "A.txt"); d.move("src", "Src") },
		"a changed mode":                        func(d *desk) { d.must(os.Chmod(d.at("a.txt"), 0o444)) },
		"a folder made read-only":               func(d *desk) { d.write("src/n", "n"); d.must(os.Chmod(d.at("src"), 0o555)) },
		"a link pointed elsewhere":              func(d *desk) { d.remove("link"); d.must(os.Symlink("src", d.at("link"))) },
		"a file replaced by a folder":           func(d *desk) { d.remove("a.txt"); d.write("a.txt/in", "x") },
		"a folder replaced by a file":           func(d *desk) { d.remove("src"); d.write("src", "x") },
		"a folder replaced by a link":           func(d *desk) { d.remove("src"); d.must(os.Symlink("empty", d.at("src"))) },
		"a folder ignored and then emptied":     func(d *desk) { d.write(".gitignore", "src/\n"); d.remove("src/deep") },
		"a folder no longer ignored":            func(d *desk) { d.write(".gitignore", "") },
		"a file changed through a new hard link": func(d *desk) {
			d.must(os.Link(d.at("a.txt"), d.at("twin")))
			d.write("twin", "changed")
		},
		"a change that put the old time back": func(d *desk) {
			info, err := os.Stat(d.at("a.txt"))
			d.must(err)
			d.write("a.txt", "ONE\n")
			d.must(os.Chtimes(d.at("a.txt"), info.ModTime(), info.ModTime()))
		},
	}
	for name, change := range tests {
		for _, scans := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/full scan %v", name, scans), func(t *testing.T) {
				d := newDesk(t, "a.txt", "one\n", "src/deep/b.go", "b\n", ".env", "KEY=1", ".gitignore", ".env\nbuild/\n", "build/out", "o")
				d.must(os.Mkdir(d.at("empty"), 0o750))
				d.must(os.Symlink("a.txt", d.at("link")))
				before := d.picture()
				d.command("1", func() {
					if change(d); scans {
						d.Close()
					}
				})
				if undone := d.undo(false); len(undone.Changed)+len(undone.Unsaved)+len(undone.Failed) > 0 {
					t.Error(undone)
				}
				d.wantPicture(before)
				d.wantNothingToUndo()
			})
		}
	}
}

func TestRandomTurnsUndoInReverse(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	name := func() string {
		return filepath.Join(strings.Split(fmt.Sprintf("%03b", random.IntN(8))[random.IntN(3):], "")...)
	}
	d := newDesk(t)
	mutate := func() { // many of these fail, as a file is in the way
		path := d.at(name())
		_ = os.MkdirAll(filepath.Dir(path), 0o755)
		switch random.IntN(5) {
		case 0:
			_ = os.RemoveAll(path)
		case 1:
			_ = os.Rename(path, d.at(name()))
		default:
			_ = os.WriteFile(path, fmt.Append(nil, random.IntN(50)), 0o644)
		}
	}
	var pictures []map[string]string
	for turn := range 60 {
		before := d.picture()
		for range 1 + random.IntN(3) {
			d.command(fmt.Sprint(turn), func() { mutate(); mutate(); mutate() })
		}
		if !maps.Equal(before, d.picture()) {
			pictures = append(pictures, before)
		}
	}
	for _, want := range slices.Backward(pictures) {
		d.undo(false)
		d.wantPicture(want)
	}
	d.wantNothingToUndo()
}

func TestChangesAreTheNetEffect(t *testing.T) {
	d := newDesk(t, "a", "1\n2\n3\n4\n", "gone", "x\ny", "same", "s", "mine", "m")
	d.edit("1", "a", "2\n3\n1\n4\n")
	d.write("mine", "the user's edit")
	d.command("1", func() {
		d.write("a", "2\n3\n1\n4\n5\n")
		d.write("dir/bin", "\x00\n")
		d.write("temp", "t")
		d.write("same", "s")
		d.remove("gone")
	})
	d.command("1", func() { d.remove("temp") })
	d.wantChanges("1", Change{"a", Modified, 2, 1, false}, Change{"dir/bin", Created, 0, 0, false}, Change{"gone", Deleted, 0, 2, false})
	if got, want := d.undo(false).String(), "Restored a, gone.\nRemoved dir/bin."; got != want {
		t.Errorf("undo says %q, want %q", got, want)
	}
	d.want("mine", "the user's edit")
}

func TestLineCountsMatchTheLongestCommonSubsequence(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	lines := func() (ids []int) {
		for range random.IntN(12) {
			ids = append(ids, random.IntN(4))
		}
		return ids
	}
	for range 2000 {
		a, b := lines(), lines()
		var table [13][13]int
		for i := range a {
			for j := range b {
				if table[i+1][j+1] = max(table[i][j+1], table[i+1][j]); a[i] == b[j] {
					table[i+1][j+1] = table[i][j] + 1
				}
			}
		}
		counter := lineCounter{steps: maxDiffSteps}
		if got, want := counter.common(slices.Clone(a), slices.Clone(b), 4), table[len(a)][len(b)]; got != want {
			t.Fatalf("common(%v, %v) = %d, want %d", a, b, got, want)
		}
	}
}

func TestAWriteIsCoveredWhereverItGoes(t *testing.T) {
	d, outside := newDesk(t, "node_modules/x.js", "x"), newDesk(t, "real", "old")
	d.must(os.Symlink(outside.at("real"), d.at("link")))
	before := d.picture()
	d.edit("1", "link", "new")
	d.edit("1", "node_modules/x.js", "y")
	d.edit("1", "new/deep/file", "n")
	d.undo(false)
	d.wantPicture(before)
	outside.want("real", "old")
}

func TestUndoLeavesOtherPeoplesEdits(t *testing.T) {
	d := newDesk(t, "later", "0", "between", "0", "plain", "0", "earlier", "0")
	d.edit("1", "earlier", "1")
	d.edit("2", "between", "agent")
	d.write("between", "user")
	d.command("2", func() { d.write("later", "agent"); d.write("plain", "agent"); d.write("between", "user and agent") })
	d.write("later", "user")

	if got := d.undo(false); !reflect.DeepEqual([][]string{got.Changed, got.Restored}, [][]string{{"between", "later"}, {"plain"}}) {
		t.Errorf("undo = %+v", got)
	}
	d.want("later", "user")

	forced := d.undo(true)
	d.want("later", "0")
	d.want("between", "0")
	d.want("earlier", "1")
	if kept, _ := os.ReadFile(forced.Copies[1].At); string(kept) != "user" {
		t.Errorf("the kept copy holds %q, want the user's version", kept)
	}
	d.undo(true)
	d.want("earlier", "0")
}

func TestUndoNeverWritesThroughAPlantedLink(t *testing.T) {
	d, outside := newDesk(t, "dir/f", "0"), newDesk(t, "f", "1")
	d.edit("1", "dir/f", "1")
	d.remove("dir")
	d.must(os.Symlink(outside.root, d.at("dir")))
	if undone := d.undo(true); len(undone.Failed) != 1 {
		t.Errorf("undo = %+v, want one failure", undone)
	}
	outside.want("f", "1")
}

func TestATurnThatOnlyMadeCachesIsPassedOver(t *testing.T) {
	d := newDesk(t, "a", "0")
	d.edit("1", "a", "1")
	d.command("2", func() { d.write("__pycache__/a.pyc", "c") })
	d.undo(false)
	d.want("a", "0")
}

func TestSkippedPathsAreNeverCopied(t *testing.T) {
	d := newDesk(t, "home/token", "secret")
	d.command("1", func() { d.write("home/token", "changed") })
	d.edit("1", "home/token", "again")
	d.wantNothingToUndo()
	if stored := list(d.path("objects")); len(stored) > 0 {
		t.Errorf("stored %v", stored)
	}

	inside := Turn{Session: "inside", ID: "1", Workspace: d.at("home/work")}
	d.write("home/work/f", "0")
	d.must(d.Guard(t.Context(), inside, nil, func() { d.write("home/work/f", "1") }))
	_, err := d.Undo(t.Context(), "inside", false)
	d.must(err)
	d.want("home/work/f", "0")
}

func TestWhatCouldNotBeSavedIsNamed(t *testing.T) {
	d := newDesk(t, "huge", "", "node_modules/x", "x", ".gitignore", "*.log", "big.log", strings.Repeat("x", MaxIgnoredBytes+1))
	d.must(os.Truncate(d.at("huge"), MaxFileBytes+1))
	err := d.Guard(t.Context(), d.turn("1"), []string{d.at("huge")}, func() { t.Error("the write ran") })
	if !errors.Is(err, fault.TooLarge) {
		t.Errorf("writing a huge file: %v, want a refusal", err)
	}
	d.command("1", func() { d.write("huge", "small"); d.remove("node_modules"); d.remove("big.log") })
	d.wantChanges("1", Change{"big.log", Deleted, 0, 0, true}, Change{"huge", Modified, 0, 0, true}, Change{"node_modules", Deleted, 0, 0, true})
	if got := d.undo(false).Unsaved; !slices.Equal(got, []string{"big.log", "huge", "node_modules"}) {
		t.Errorf("unsaved = %v", got)
	}
	d.want("huge", "small")
}

func TestAFileMovedInIsNotRemoved(t *testing.T) {
	d := newDesk(t, "old", "the only copy")
	birth, known := born(d.at("old"))
	after, err := look(d.at("old"))
	d.must(err)
	for start, movedIn := range map[int64]bool{birth: false, birth + 1e9: known} {
		edits := []edit{{Path: d.at("old"), After: after}}
		if markBroughtIn(edits, start); edits[0].Before.restorable() == movedIn {
			t.Errorf("born %d ns before the command: removable = %v", start-birth, movedIn)
		}
	}
}

func TestChangeDoesNotRunUnlessSaved(t *testing.T) {
	d := newDesk(t, "a", strings.Repeat("x", 2000))
	never := func() { t.Error("the change ran") }
	d.cap = 1000
	if err := d.Guard(t.Context(), d.turn("1"), nil, never); !errors.Is(err, fault.TooLarge) || !strings.Contains(err.Error(), "/workspace") {
		t.Errorf("too large a workspace: %v", err)
	}
	d.cap = 0
	d.must(os.WriteFile(d.path("objects"), nil, 0o600)) // in the way of the folder
	for _, paths := range [][]string{nil, {d.at("a")}} {
		if err := d.Guard(t.Context(), d.turn("1"), paths, never); err == nil {
			t.Errorf("Guard(%v) succeeded with a broken store", paths)
		}
	}
}

func TestACommandThatOutgrowsTheLimitIsStillUndone(t *testing.T) {
	d := newDesk(t, "a", "0")
	d.cap = 10_000
	d.command("1", func() { d.write("a", "1"); d.write("big", strings.Repeat("x", 20_000)) })
	d.undo(false)
	d.want("a", "0")
}

func TestTheCapDropsTheOldestTurns(t *testing.T) {
	d := newDesk(t)
	d.cap = 1 << 20
	content := func(turn, file int) string { return strings.Repeat(fmt.Sprintf("%04d%04d", turn, file), 1000) }
	const turns, files = 60, 8 // enough files for a pack each turn
	for turn := range turns {
		d.command(fmt.Sprint(turn), func() {
			for file := range files {
				d.write(fmt.Sprint(file), content(turn, file))
			}
		})
		if size := diskSize(d.dir); size > d.cap {
			t.Fatalf("after turn %d the trash holds %d bytes", turn, size)
		}
	}
	turn := turns - 1
	for ; ; turn-- {
		if _, err := d.Undo(t.Context(), d.turn("").Session, false); err != nil {
			break
		}
		d.want("0", content(turn-1, 0))
		d.want("7", content(turn-1, 7))
	}
	if kept := turns - 1 - turn; kept < 8 || kept > 16 {
		t.Errorf("%d turns were kept, want those that fit", kept)
	}
}

func TestLongUseKeepsTheStoreCompact(t *testing.T) {
	d := newDesk(t)
	const turns, files = 40, 50
	for turn := range turns {
		d.command(fmt.Sprint(turn), func() {
			for file := range files {
				d.write(fmt.Sprint(file), fmt.Sprint(turn, file))
			}
		})
	}
	if packs, logged := len(list(d.path("packs"))), d.indexes[d.root].logged; packs > 32 || logged > 1300 {
		t.Errorf("%d packs and %d index edits", packs, logged)
	}
	for turn := range turns {
		changes, err := d.Changes(t.Context(), d.turn(fmt.Sprint(turn)))
		if d.must(err); len(changes) != files || slices.ContainsFunc(changes, func(c Change) bool { return c.Added != 1 }) {
			t.Fatalf("turn %d: %v", turn, changes)
		}
	}
}
