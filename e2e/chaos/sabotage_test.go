//go:build linux && chaos

package chaos

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"kalo/e2e/harness"
)

// sabotage returns the flag that has go compile one file of the product with a
// piece replaced. The product itself has no switch that breaks it.
func sabotage(t *testing.T, file, old, with string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join("..", "..", file))
	check(t, err)
	source := harness.ReadFile(t, path)
	if strings.Count(source, old) != 1 {
		t.Fatalf("%s no longer has %q once; update this test", file, old)
	}
	dir := t.TempDir()
	broken := filepath.Join(dir, "broken.go")
	harness.WriteFile(t, broken, strings.Replace(source, old, with, 1))
	overlay, err := harness.Overlay(dir, map[string]string{path: broken})
	check(t, err)
	return overlay
}

func TestARemovedDedupIsCaught(t *testing.T) {
	overlay := sabotage(t, "actors/send.go", "_, repeat = v.Seen(", "_, _ = v.Seen(")
	program := filepath.Join(t.TempDir(), "kalo")
	check(t, harness.Build(program, overlay))
	if v := judge(newCampaign(t, program).run(10)); !v.broke(doubled) {
		t.Errorf("the checker found only %q", v.Violations)
	}
}

// SIGKILL cannot show a missing sync, as what was written is still in the kernel's cache.
func TestARemovedSyncIsCaught(t *testing.T) {
	const test = "TestAcknowledgedCommitsSurviveAPowerCutWithNoGapInTheEvents"
	overlay := sabotage(t, "persistence/committer.go", "{Sync: tx.urgent}", "{Sync: false}")
	out, _ := exec.CommandContext(t.Context(), "go", "test", overlay, "-vet=off", "-run", test, "kalo/persistence").CombinedOutput()
	if !strings.Contains(string(out), "--- FAIL: "+test) {
		t.Errorf("the power cut did not show it:\n%s", out)
	}
}
