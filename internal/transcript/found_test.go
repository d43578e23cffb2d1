package transcript

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

func TestFindDoesNotRememberEverySessionThatEverWas(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "2026-01-02T12-00-00-000Z_trip.jsonl"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	l := NewLibrary(dir)
	for n := range maxFound {
		l.found[strconv.Itoa(n)] = "deleted.jsonl"
	}
	if _, ok := l.Find("trip"); !ok || len(l.found) > maxFound {
		t.Errorf("found it: %v, and remembers %d", ok, len(l.found))
	}
}
