package trash

import (
	"os/exec"
	"slices"
	"testing"
)

func TestATrackedFileInAnIgnoredFolderIsRestored(t *testing.T) {
	d := newDesk(t, ".gitignore", "build/\n", "build/make.sh", "good", "build/out/made", "old")
	for _, args := range [][]string{{"init", "-q"}, {"add", "-f", "build/make.sh"}} {
		d.must(exec.CommandContext(t.Context(), "git", append([]string{"-C", d.root}, args...)...).Run())
	}
	d.command("1", func() { d.write("build/make.sh", "bad"); d.write("build/out/made", "new") })
	if got := d.undo(false).Restored; !slices.Equal(got, []string{"build/make.sh"}) {
		t.Errorf("restored %q", got)
	}
}
