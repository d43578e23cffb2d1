package stamp

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestSame(t *testing.T) {
	old := time.Now().Add(-time.Hour)
	save := func(path, text string) error {
		return errors.Join(os.WriteFile(path, []byte(text), 0o600), os.Chtimes(path, old, old))
	}
	tests := []struct {
		name          string
		change        func(path string) error
		same, settled bool
	}{
		{"a file left alone", func(string) error { return nil }, true, true},
		{"an edit of the same length", func(path string) error { return os.WriteFile(path, []byte("two"), 0o600) }, false, false},
		{"an edit that keeps the time", func(path string) error { return save(path, "three") }, false, true},
		{"a file made read-only", func(path string) error { return os.Chmod(path, 0o400) }, false, true},
		{"a copy of the same length and time, renamed over it", func(path string) error {
			return errors.Join(save(path+"~", "two"), os.Rename(path+"~", path))
		}, false, true},
		{"a deleted file", os.Remove, false, false},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "note")
			err := save(path, "one")
			before, _ := os.Stat(path)
			if err := errors.Join(err, tt.change(path)); err != nil {
				t.Fatal(err)
			}
			after, _ := os.Stat(path)
			if same, settled := Same(before, after), after != nil && Settled(after); same != tt.same || settled != tt.settled {
				t.Errorf("same, settled = %v, %v; want %v, %v", same, settled, tt.same, tt.settled)
			}
		})
	}
	if !Same(nil, nil) {
		t.Error("a file that is still missing has changed")
	}
}
