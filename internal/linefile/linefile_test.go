package linefile

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func FuzzAnAppendCutAnywhereIsCompleted(f *testing.F) {
	f.Add("one two three", uint8(1), uint16(20))
	f.Add("中文 中文", uint8(0), uint16(6))
	f.Add("all there", uint8(0), uint16(999))
	f.Fuzz(func(t *testing.T, words string, earlier uint8, cut uint16) {
		var lines [][]byte
		for id, word := range strings.Fields(words) {
			line, _ := json.Marshal(map[string]any{"id": id, "text": word})
			lines = append(lines, line)
		}
		pending := lines[min(int(earlier), len(lines)):]
		want := string(join(lines))
		written := min(len(want)-len(join(pending))+int(cut), len(want))
		path := filepath.Join(t.TempDir(), "lines")
		err := errors.Join(os.WriteFile(path, []byte(want[:written]), 0o600), AppendMissing(path, pending), AppendMissing(path, pending))
		if got, _ := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("%q became %q, %v; want %q", want[:written], got, err, want)
		}
	})
}
