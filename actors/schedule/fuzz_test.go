package schedule

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
)

func FuzzSavingATaskChangesNoOther(f *testing.F) {
	f.Add(`{"Tasks": [{"id": "a", "kind": "watch", "schedule": "@daily", "script": "true", "x": [1]}, /* b */ {"id": 2}, 3,]}`)
	f.Add(`{"tasks": [{"id": "a"}], "TASKS": null}`)
	f.Add("{\"tasks\": [")
	f.Fuzz(func(t *testing.T, text string) {
		file := &taskFile{path: filepath.Join(t.TempDir(), "schedules.json")}
		if err := os.WriteFile(file.path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		before, broken := file.load()
		err := file.edit(func(entries []entry) ([]entry, error) { return append(entries, entry{raw: `{"id": "new"}`}), nil })
		if saved, _ := os.ReadFile(file.path); broken != nil {
			if err == nil || string(saved) != text {
				t.Errorf("%q is broken, and became %q", text, saved)
			}
			return
		}
		after, loadErr := file.load()
		same := func(a, b entry) bool { return a.revision == b.revision && reflect.DeepEqual(a.Schedule, b.Schedule) }
		if err != nil || loadErr != nil || len(after) != len(before)+1 || !slices.EqualFunc(before, after[:len(before)], same) {
			t.Errorf("%q gives %v, and then %v, %v, %v", text, before, after, err, loadErr)
		}
	})
}
