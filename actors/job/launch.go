package job

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"kalo/internal/atomicfile"
	"kalo/internal/fault"
	"kalo/internal/mask"
	"kalo/internal/sandbox"
)

// keeperName is the os.Args[0] by which a keeper knows itself.
const keeperName = "kalo-keeper"

const maxLive = 32

// order is all that a keeper is told. It comes through a pipe, and is never stored.
type order struct {
	JobSpec
	Folder folder
	ID     string // if empty, the next of its kind
	Kind   string
	Owner  string

	Shell     string
	Workspace string
	Policy    sandbox.Policy
	Env       []string
	Secrets   []string // to keep out of the job's files
}

// receipt is a keeper's answer to its order.
type receipt struct {
	ID    string
	Code  fault.Code
	Error string
}

// launch starts a keeper, and returns the job's id once its record is on disk.
func launch(o order) (string, error) {
	text, err := json.Marshal(o)
	if err != nil {
		return "", err
	}
	cmd := sandbox.Detached(keeperName, o.Env)
	cmd.Dir, cmd.Stdin = o.Workspace, bytes.NewReader(text)
	answer, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", fmt.Errorf("start the job's keeper: %w", err)
	}
	var r receipt
	err = json.NewDecoder(answer).Decode(&r)
	go func() { _ = cmd.Wait() }() // only so that no zombie is left

	switch {
	case err != nil:
		return "", fmt.Errorf("the job's keeper died as it started; look at the list of jobs before you try again: %w", err)
	case r.Error != "":
		return "", r.Code.Errorf("%s", r.Error)
	}
	return r.ID, nil
}

// Main must follow sandbox.Main, in main and in the TestMain of a package that
// starts jobs. It returns at once, unless this process is a keeper.
func Main() {
	if os.Args[0] != keeperName {
		return
	}
	// Whoever gave the order may be dead by the time of the answer.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx := untilSignal()

	var k keeper
	if err := json.NewDecoder(os.Stdin).Decode(&k.order); err != nil {
		os.Exit(1)
	}
	fresh, err := during(k.Folder, k.claim)
	r := receipt{ID: k.ID}
	if err != nil {
		r.Code, r.Error = fault.CodeOf(err), err.Error()
	}
	_ = json.NewEncoder(os.Stdout).Encode(r)
	if fresh && err == nil {
		k.keep(ctx)
	}
	os.Exit(0)
}

// claim makes the job's files, unless it has a record already. The lock comes
// before the record, and the record before the command: so a job with no record
// never ran, and an open record with no lock has lost its keeper.
func (k *keeper) claim(t turn) (fresh bool, err error) {
	if k.ID != "" && t.has(k.ID, recordFile) {
		return false, nil
	}
	live := 0
	for _, id := range t.ids(lockFile) {
		if t.kept(id) {
			live++
		}
	}
	if live >= maxLive {
		return false, fault.Unavailable.Errorf("%d jobs are under way, which is the limit; wait for one to end, or kill one", live)
	}
	if err := os.MkdirAll(t.Dir, 0o700); err != nil {
		return false, err
	}
	if k.ID == "" {
		if k.ID, err = t.nextID(k.Kind); err != nil {
			return false, err
		}
	}
	k.lock = flock.New(t.path(k.ID, lockFile))
	if locked, err := k.lock.TryLock(); err != nil {
		return false, err
	} else if !locked {
		return false, fault.Conflict.Errorf("an earlier job called %s is still ending; try again in a moment", k.ID)
	}
	if err := t.erase(k.ID, logFile, metricsFile, killFile); err != nil {
		return false, err
	}
	if k.output, err = newOutput(k.order, k.trimLog); err != nil {
		return false, err
	}
	return true, t.write(k.ID, []byte(fieldsOf(k.firstRecord()).Raw))
}

func (o order) firstRecord() record {
	r := record{
		ID: o.ID, Kind: o.Kind, Label: firstLine(o.mask(o.Label)), Command: o.mask(o.Command),
		Dir: o.Workspace, LogPath: o.Folder.path(o.ID, logFile), Owner: o.Owner,
		Gate: o.Gate.masked(o.mask), Health: o.Health.masked(o.mask), Rules: o.Rules,
		Status: running, PID: os.Getpid(), StartedAt: time.Now().UnixMilli(),
	}
	r.Label = r.label()
	if o.Gate != nil {
		r.Status = queued
	}
	return r
}

func (o order) mask(text string) string { return mask.Text(text, o.Secrets) }

// nextID counts in a file, so that a deleted job's id never names another.
func (t turn) nextID(kind string) (string, error) {
	counter := filepath.Join(t.Dir, "."+kind+".count")
	text, _ := os.ReadFile(counter) // without it, counting starts at the first free number
	n, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	for {
		n++
		if id := fmt.Sprintf("%s-%d", kind, n); !t.has(id, recordFile) {
			return id, atomicfile.Write(counter, fmt.Appendln(nil, n), 0o600)
		}
	}
}
