package watch

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestEachChangeIsNoticedOnce(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "later")
	file := filepath.Join(dir, "a.json")
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int32
		defer Files(func() { calls.Add(1) }, dir)()
		synctest.Wait()
		for _, step := range []struct {
			name string
			do   func() error
			want int32
		}{
			{"starting", func() error { return nil }, 1},
			{"a new subfolder", func() error { return os.MkdirAll(filepath.Join(dir, "state"), 0o700) }, 0},
			{"a new file", func() error { return os.WriteFile(file, []byte("1"), 0o600) }, 1},
			{"an edit", func() error { return os.WriteFile(file, []byte("22"), 0o600) }, 1},
			{"a file in the subfolder", func() error { return os.WriteFile(filepath.Join(dir, "state", "b"), nil, 0o600) }, 0},
			{"a deletion", func() error { return os.Remove(file) }, 1},
		} {
			if err := step.do(); err != nil {
				t.Fatal(err)
			}
			time.Sleep(2*interval + time.Millisecond)
			if got := calls.Swap(0); got != step.want {
				t.Errorf("%s: %d calls, want %d", step.name, got, step.want)
			}
		}
	})
}
