// Package instance keeps a home to one server, and lets commands find it.
//
// The proof of life is a file lock, which the system drops however the process
// ends. What a killed server leaves behind is never believed.
package instance

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"

	"kalo/internal/atomicfile"
	"kalo/internal/fault"
)

// The files in a home's run folder.
const (
	lockFile  = "server.lock" // held for the server's life
	gateFile  = "gate.lock"   // held while trying lockFile, so that a probe is never taken for a server
	pidFile   = "server.pid"  // names the holder before it has a URL
	infoFile  = "server.json"
	tokenFile = "token"
)

// Info is how to reach a server.
type Info struct {
	URL   string `json:"url"`
	Token string `json:"token"`
	PID   int    `json:"pid"`
}

// Instance is the right to serve one home.
type Instance struct {
	dir   string
	lock  *flock.Flock
	token string
}

// Lock claims runDir for this process. If another server has it, the error
// is a fault.Conflict that says which.
func Lock(runDir string) (*Instance, error) {
	if err := os.MkdirAll(runDir, 0o700); err != nil {
		return nil, fmt.Errorf("make the run folder: %w", err)
	}
	gate := flock.New(filepath.Join(runDir, gateFile))
	if err := gate.Lock(); err != nil {
		return nil, fmt.Errorf("lock %s: %w", runDir, err)
	}
	defer gate.Close()

	in := &Instance{dir: runDir, lock: flock.New(filepath.Join(runDir, lockFile))}
	locked, err := in.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", runDir, err)
	}
	if !locked {
		return nil, fault.Conflict.Errorf("another server (%s) is using %s; stop it, or choose another home with --home", holder(runDir), filepath.Dir(runDir))
	}
	if err := in.moveIn(); err != nil {
		in.Release()
		return nil, err
	}
	return in, nil
}

func (in *Instance) moveIn() (err error) {
	if err := os.Remove(filepath.Join(in.dir, infoFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("clear up after the last server: %w", err)
	}
	if err := os.WriteFile(filepath.Join(in.dir, pidFile), []byte(strconv.Itoa(os.Getpid())), 0o600); err != nil {
		return fmt.Errorf("record the server's process id: %w", err)
	}
	in.token, err = loadToken(filepath.Join(in.dir, tokenFile))
	return err
}

// Token returns the home's token, which is the same after a restart.
func (in *Instance) Token() string { return in.token }

// Announce says that the server is ready at url.
func (in *Instance) Announce(url string) error {
	data, err := json.Marshal(Info{URL: url, Token: in.token, PID: os.Getpid()})
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(in.dir, infoFile), append(data, '\n'), 0o600)
}

// Release withdraws the announcement and frees the home. A second call does nothing.
func (in *Instance) Release() {
	if !in.lock.Locked() {
		return
	}
	// A file that cannot be removed does no harm without the lock.
	_ = os.Remove(filepath.Join(in.dir, infoFile))
	_ = os.Remove(filepath.Join(in.dir, pidFile))
	_ = in.lock.Close()
}

// Find returns the server of runDir, if one is alive and has announced itself.
func Find(runDir string) (Info, bool) {
	// Not created here: where there is no gate, no server has ever run.
	gate := flock.New(filepath.Join(runDir, gateFile), flock.SetFlag(os.O_RDONLY))
	if gate.Lock() != nil {
		return Info{}, false
	}
	defer gate.Close()

	probe := flock.New(filepath.Join(runDir, lockFile), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	if free, err := probe.TryRLock(); free || err != nil {
		return Info{}, false
	}
	return announced(runDir)
}

func announced(runDir string) (Info, bool) {
	var info Info
	data, err := os.ReadFile(filepath.Join(runDir, infoFile))
	if err != nil || json.Unmarshal(data, &info) != nil {
		return Info{}, false
	}
	return info, true
}

// holder describes the server that has the lock.
func holder(runDir string) string {
	if info, ok := announced(runDir); ok {
		return fmt.Sprintf("pid %d, at %s", info.PID, info.URL)
	}
	if pid, err := os.ReadFile(filepath.Join(runDir, pidFile)); err == nil {
		return fmt.Sprintf("pid %s, still starting", pid)
	}
	return "now stopping"
}
