package schedule

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
	"github.com/tidwall/sjson"

	"kalo/internal/fault"
	"kalo/internal/jsonfile"
	"kalo/internal/stamp"
)

const maxTasks = 1000

// entry is one element of the file's list.
type entry struct {
	Schedule
	raw      string
	revision string // changes with any edit
	problem  error  // why it cannot run
	// addressable means that its id is sound and its own, so that it can have an actor.
	addressable bool
}

// inherited returns the last run that the program before Kalo noted in the file, if any.
func (e entry) inherited() (last Firing, ok bool) {
	fields := gjson.Parse(e.raw)
	started, err := time.Parse(time.RFC3339, fields.Get("lastRun").Str)
	return Firing{
		ID: "inherited", Cause: causeTime, Started: started,
		Result: cmp.Or(fields.Get("lastResult").Str, resultOK), Output: fields.Get("lastOutput").Str,
	}, err == nil
}

// taskFile is schedules.json. While it is broken, its last good content stays in force.
type taskFile struct {
	path string

	mu      sync.Mutex
	seen    fs.FileInfo
	entries []entry
	err     error
}

// load returns the entries in force, and what is wrong with the file as a whole.
func (f *taskFile) load() ([]entry, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	info, err := os.Stat(f.path)
	if err != nil || f.err != nil || !stamp.Same(info, f.seen) {
		f.seen = info
		f.read()
	}
	return f.entries, f.err
}

// find returns the entry with an id. That there is none is known only of a sound file.
func (f *taskFile) find(id string) (entry, error) {
	entries, err := f.load()
	if i := indexOf(entries, id); i >= 0 {
		return entries[i], nil
	}
	if err != nil {
		return entry{}, err
	}
	return entry{}, notFound(id)
}

// runnable is find for an entry that has no problem.
func (f *taskFile) runnable(id string) (entry, error) {
	e, err := f.find(id)
	if err != nil {
		return e, err
	}
	return e, e.problem
}

func indexOf(entries []entry, id string) int {
	return slices.IndexFunc(entries, func(e entry) bool { return e.addressable && e.ID == id })
}

func notFound(id string) error {
	return fault.NotFound.Errorf("there is no schedule called %.80q", id)
}

func (f *taskFile) read() (text []byte) {
	var shape struct{ Tasks []json.RawMessage }
	text, err := jsonfile.Load(f.path, &shape)
	if err == nil && len(shape.Tasks) > maxTasks {
		err = fmt.Errorf("it has %d tasks, and the limit is %d", len(shape.Tasks), maxTasks)
	}
	if err != nil {
		f.err = fault.Invalid.Errorf("%s: %w", f.path, err)
		return nil
	}
	f.entries, f.err = nil, nil
	taken := map[string]bool{}
	for _, item := range jsonfile.Get(gjson.ParseBytes(text), "tasks").Array() {
		e := entry{raw: item.Raw, revision: fmt.Sprintf("%.8x", sha256.Sum256(pretty.Ugly([]byte(item.Raw))))}
		err := jsonfile.Decode([]byte(item.Raw), &e.Schedule)
		if err == nil {
			err = e.check()
		} else {
			// Decode it again where it stands, so that the error has the file's line number.
			err = jsonfile.Decode([]byte(strings.Repeat("\n", jsonfile.LineAt(text, item.Index)-1)+item.Raw), &Schedule{})
		}
		if _, ok := e.inherited(); !ok && err == nil && item.Get("lastRun").String() != "" {
			err = errors.New("lastRun is not a time such as 2027-01-31T09:00:00Z; mend it or remove it")
		}
		// An id names a history file, and some disks ignore case.
		if key := strings.ToLower(e.ID); taken[key] {
			err = fmt.Errorf("an earlier task has the id %q too; change one", e.ID)
		} else if validID().MatchString(e.ID) {
			taken[key], e.addressable = true, true
		}
		if err != nil {
			e.problem = fault.Invalid.Errorf("%s: task %d (%.64s): %w", f.path, len(f.entries)+1, e.ID, err)
		}
		f.entries = append(f.entries, e)
	}
	return text
}

// edit replaces the list with what change makes of it, as it is on disk now.
// Only the raw text of the entries counts.
func (f *taskFile) edit(change func([]entry) ([]entry, error)) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	text := string(f.read())
	f.seen = nil
	if f.err != nil {
		return fmt.Errorf("nothing was saved: %w", f.err)
	}
	entries, err := change(slices.Clone(f.entries))
	if err != nil {
		return err
	}
	items := make([]string, len(entries))
	for i, e := range entries {
		items[i] = e.raw
	}
	if text, err = sjson.SetRaw(text, jsonfile.Spelling(text, "tasks"), "["+strings.Join(items, ",")+"]"); err != nil {
		return err
	}
	if len(entries) > maxTasks || len(pretty.Pretty([]byte(text))) > jsonfile.MaxSize {
		return fault.TooLarge.Errorf("there may be at most %d schedules, of %d MB in all; delete one first", maxTasks, jsonfile.MaxSize>>20)
	}
	return jsonfile.Save(f.path, []byte(text))
}

// rewrite makes the entry describe t. Fields that Kalo does not know stay, and so does their order.
func (e *entry) rewrite(t Schedule) (err error) {
	for field, value := range reflect.ValueOf(t).Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if value.IsZero() {
			e.raw, err = jsonfile.Delete(e.raw, name)
		} else {
			err = e.set(name, value.Interface())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *entry) set(name string, value any) (err error) {
	e.raw, err = jsonfile.Set(e.raw, name, value)
	return err
}
