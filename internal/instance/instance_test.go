package instance

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"kalo/internal/fault"
)

const testURL = "http://127.0.0.1:7421"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func lock(t *testing.T, dir string) *Instance {
	t.Helper()
	in, err := Lock(dir)
	must(t, err)
	t.Cleanup(in.Release)
	return in
}

func wantNoServer(t *testing.T, dir, when string) {
	t.Helper()
	if info, ok := Find(dir); ok {
		t.Errorf("found %+v %s", info, when)
	}
}

func TestAServerIsFoundFromAnnounceToRelease(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "run")
	wantNoServer(t, dir, "in a new home")
	in := lock(t, dir)
	wantNoServer(t, dir, "before it was ready")

	must(t, in.Announce(testURL))
	if got, ok := Find(dir); !ok || got != (Info{testURL, in.Token(), os.Getpid()}) {
		t.Errorf("Find = %+v, %v", got, ok)
	}
	data, err := os.ReadFile(filepath.Join(dir, "server.json"))
	must(t, err)
	if want := fmt.Sprintf(`{"url":%q,"token":%q,"pid":%d}`+"\n", testURL, in.Token(), os.Getpid()); string(data) != want {
		t.Errorf("server.json is %s, want %s", data, want)
	}
	wantPrivate(t, filepath.Join(dir, "server.json"))
	wantPrivate(t, filepath.Join(dir, "token"))

	in.Release()
	if _, err := os.Stat(filepath.Join(dir, "server.json")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("server.json outlived its server: %v", err)
	}
	next := lock(t, dir)
	must(t, next.Announce(testURL))
	in.Release()
	if got, _ := Find(dir); got.Token != in.Token() {
		t.Errorf("after a restart Find = %+v, want the same token", got)
	}
}

func wantPrivate(t *testing.T, path string) {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("%s has mode %v, want 0600", path, info.Mode())
	}
}

func TestASecondServerIsToldWhoHoldsTheHome(t *testing.T) {
	dir := t.TempDir()
	first := lock(t, dir)
	refused := func(want string) {
		t.Helper()
		_, err := Lock(dir)
		if !errors.Is(err, fault.Conflict) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), first.Token()) {
			t.Errorf("got %v, want a conflict with %s", err, want)
		}
	}
	refused(fmt.Sprintf("pid %d, still starting", os.Getpid()))
	must(t, first.Announce(testURL))
	refused(fmt.Sprintf("pid %d, at %s", os.Getpid(), testURL))
	if _, ok := Find(dir); !ok {
		t.Error("the refused server disturbed the first")
	}
}

func TestAKilledServerIsNotBelieved(t *testing.T) {
	dir := t.TempDir()
	killed := lock(t, dir)
	must(t, killed.Announce(testURL))
	must(t, killed.lock.Close()) // all that the system does for a killed process
	wantNoServer(t, dir, "after it was killed")
	lock(t, dir)
	wantNoServer(t, dir, "while its successor was starting")
}

func TestProbesNeverFailAStartingServer(t *testing.T) {
	dir := t.TempDir()
	var probes sync.WaitGroup
	t.Cleanup(probes.Wait)
	for range 3 {
		probes.Go(func() {
			for t.Context().Err() == nil {
				Find(dir)
			}
		})
	}
	for range 200 {
		lock(t, dir).Release()
	}
}

func TestTokenFile(t *testing.T) {
	const own = "my-own_token-0123456789"
	tests := []struct {
		name, content string
		want          string // a prefix of the token
		refused       bool
	}{
		{"one saved by a Windows editor is kept", "\ufeff" + own + "\r\n\r\n", own, false},
		{"an emptied file gets a new token", "\n", "", false},
		{"a short one is refused", "1234", "", true},
		{"so is one that a cookie cannot carry", own + "; x", "", true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, "token")
			must(t, os.WriteFile(path, []byte(tt.content), 0o644))
			if tt.refused {
				if _, err := Lock(dir); err == nil || !strings.Contains(err.Error(), path) {
					t.Fatalf("got %v, want an error that names the file", err)
				}
				if kept, _ := os.ReadFile(path); string(kept) != tt.content {
					t.Errorf("the file was changed to %q", kept)
				}
				must(t, os.Remove(path)) // the remedy
			}
			if got := lock(t, dir).Token(); len(got) < minTokenLength || !strings.HasPrefix(got, tt.want) || got != strings.TrimSpace(got) {
				t.Errorf("the token is %q", got)
			}
			wantPrivate(t, path)
		})
	}
}
