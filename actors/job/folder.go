package job

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/tidwall/gjson"

	"kalo/internal/fault"
	"kalo/internal/jsonfile"
)

// The endings of a job's files.
const (
	recordFile  = ".json"
	logFile     = ".log"
	metricsFile = ".metrics.jsonl"
	lockFile    = ".lock" // held by the keeper for as long as it lives
	killFile    = ".kill" // asks the keeper to end the job, and says why
)

const (
	maxFinished = 200

	lostDetail = "Its keeper process is gone, as after a reboot, so the outcome is unknown."
)

// folder is where jobs are kept. Servers, commands and keepers all use it, and take turns.
type folder struct {
	Dir string
	// Lock is the file on which they take turns. Sandboxed commands cannot open it, so none can hold it.
	Lock string
}

// turn is a folder that this goroutine has to itself.
type turn struct{ folder }

// during runs do in a turn.
func during[T any](f folder, do func(turn) (T, error)) (result T, err error) {
	if err := os.MkdirAll(filepath.Dir(f.Lock), 0o700); err != nil {
		return result, err
	}
	lock := flock.New(f.Lock)
	if err := lock.Lock(); err != nil {
		return result, fmt.Errorf("lock %s: %w", f.Lock, err)
	}
	defer lock.Close()
	return do(turn{f})
}

func (f folder) path(id, ending string) string { return filepath.Join(f.Dir, id+ending) }

func (f folder) has(id, ending string) bool {
	_, err := os.Lstat(f.path(id, ending))
	return !errors.Is(err, fs.ErrNotExist)
}

// ids returns the jobs that have a file with this ending.
func (f folder) ids(ending string) (ids []string) {
	entries, _ := os.ReadDir(f.Dir) // there is none before the first job
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), ending); ok && checkID(id) == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

func (f folder) get(id string) (record, error) {
	return during(f, func(t turn) (record, error) { return t.current(id) })
}

func (f folder) update(id string, change func(*record)) (record, error) {
	return during(f, func(t turn) (record, error) { return t.amend(id, change) })
}

// list returns the jobs, newest first, and a sentence for each record that cannot be read.
func (f folder) list() (records []record, problems []string) {
	for _, id := range f.ids(recordFile) {
		if r, err := f.get(id); err == nil {
			records = append(records, r)
		} else if !errors.Is(err, fault.NotFound) {
			problems = append(problems, err.Error())
		}
	}
	slices.SortStableFunc(records, func(a, b record) int { return cmp.Compare(b.StartedAt, a.StartedAt) })
	return records, problems
}

// remove deletes a finished job.
func (f folder) remove(id string) error {
	_, err := during(f, func(t turn) (record, error) {
		r, err := t.current(id)
		if err != nil {
			return r, err
		}
		if !r.finished() {
			return r, fault.Conflict.Errorf("job %s has not ended; kill it first", id)
		}
		return r, t.erase(id, logFile, metricsFile, killFile, lockFile, recordFile)
	})
	return err
}

// prune removes all but the jobs that finished last. One whose end is yet to be reported stays.
func (f folder) prune() {
	records, _ := f.list()
	records = slices.DeleteFunc(records, func(r record) bool { return !r.finished() || !r.Reported })
	slices.SortStableFunc(records, func(a, b record) int { return cmp.Compare(b.FinishedAt, a.FinishedAt) })
	for _, r := range records[min(len(records), maxFinished):] {
		_ = f.remove(r.ID) // the next prune tries again
	}
}

func (t turn) erase(id string, endings ...string) error {
	for _, ending := range endings {
		if err := os.Remove(t.path(id, ending)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// current returns a job's record, having closed it if its keeper has died.
func (t turn) current(id string) (record, error) {
	r, _, err := t.read(id)
	if err != nil || r.finished() || t.kept(id) {
		return r, err
	}
	r, err = t.amend(id, func(r *record) {
		r.Status, r.Detail, r.FinishedAt = failed, lostDetail, time.Now().UnixMilli()
	})
	if err != nil {
		return r, err
	}
	return r, t.erase(id, killFile, lockFile)
}

// kept reports whether a job's keeper lives. The system drops a lock however its holder ends.
func (t turn) kept(id string) bool {
	probe := flock.New(t.path(id, lockFile), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	return !free && !errors.Is(err, fs.ErrNotExist)
}

// read returns a record as it stands, and its text.
func (t turn) read(id string) (r record, text []byte, err error) {
	if err := checkID(id); err != nil {
		return r, nil, err
	}
	if !t.has(id, recordFile) {
		return r, nil, notFound(id)
	}
	path := t.path(id, recordFile)
	if text, err = jsonfile.Load(path, &r); err == nil {
		r.ID, r.Status = id, strings.ToLower(strings.TrimSpace(r.Status))
		err = r.check()
	}
	if err != nil {
		return r, nil, fault.Invalid.Errorf("%s: %w; mend the file or delete it", path, err)
	}
	return r, text, nil
}

// amend writes the fields that change alters, and leaves the rest of the file as it is.
func (t turn) amend(id string, change func(*record)) (record, error) {
	r, text, err := t.read(id)
	if err != nil {
		return r, err
	}
	before := fieldsOf(r)
	change(&r)
	after := fieldsOf(r)
	if before.Raw == after.Raw {
		return r, nil
	}
	edited := string(text)
	// Neither edit can fail on valid JSON and a plain key.
	for key, value := range after.ForEach {
		if before.Get(key.Str).Raw != value.Raw {
			edited, _ = jsonfile.Set(edited, key.Str, json.RawMessage(value.Raw))
		}
	}
	for key := range before.ForEach {
		if !after.Get(key.Str).Exists() {
			edited, _ = jsonfile.Delete(edited, key.Str)
		}
	}
	return r, t.write(id, []byte(edited))
}

func (t turn) write(id string, text []byte) error {
	return jsonfile.Save(t.path(id, recordFile), text)
}

func fieldsOf(r record) gjson.Result { return gjson.Parse(jsonfile.Encode(r)) }
