package retention

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func TestSweepDrafts(t *testing.T) {
	tests := []struct {
		name, file string
		age        time.Duration // at the start
		stays      bool
	}{
		{"a draft from before the start goes", "agent/jobs/.kalo-1.tmp", time.Second, false},
		{"a draft that is being written stays", "agent/.kalo-1.tmp", -time.Second, true},
		{"another program's draft stays", "workspace/.other-1.tmp", day, true},
		{"a folder with a draft's name stays", ".kalo-1.tmp/notes.md", day, true},
		{"a project's dependencies are not searched", "workspace/node_modules/.kalo-1.tmp", day, true},
		{"a link is not followed", "vault/.kalo-1.tmp", day, true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			home := t.TempDir()
			if err := os.Symlink(t.TempDir(), filepath.Join(home, "vault")); err != nil {
				t.Fatal(err)
			}
			path := filepath.Join(home, tt.file)
			synctest.Test(t, func(t *testing.T) {
				put(t, path, 1, time.Now().Add(-tt.age))
				SweepDrafts(t.Context(), home)
			})
			if _, err := os.Stat(path); (err == nil) != tt.stays {
				t.Errorf("the home holds %q", left(home))
			}
		})
	}
}
