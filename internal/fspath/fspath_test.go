//go:build unix

package fspath

import (
	"os"
	"path/filepath"
	"testing"
)

func TestRealFollowsLinksAsFarAsThePathExists(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	t.Chdir(t.TempDir())
	if err := os.Symlink(dir, "link"); err != nil {
		t.Fatal(err)
	}
	if got, want := Real("link/new/file"), dir+"/new/file"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestExpand(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	for path, want := range map[string]string{"~": "/home/me", "~/笔记": "/home/me/笔记", "~draft.docx": "~draft.docx", "a/~/b": "a/~/b"} {
		if got, err := Expand(path); got != want || err != nil {
			t.Errorf("Expand(%q) = %q, %v; want %q", path, got, err, want)
		}
	}
}

func TestWithinMindsCaseAndWholeNames(t *testing.T) {
	for path, want := range map[string]bool{"/a/b": true, "/a/b/c": true, "/a/bc": false, "/a/B": false, "/a": false} {
		if got := Within("/a/b", path); got != want || !Within("/", path) || Within("", path) {
			t.Errorf("Within(/a/b, %s) = %t", path, got)
		}
	}
}
