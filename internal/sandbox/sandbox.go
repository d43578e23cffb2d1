// Package sandbox runs child processes that can do only what a Policy allows,
// and that never outlive Kalo.
//
// Every child is started by a launcher, which is Kalo's own binary run again.
// The launcher ends the child and all that it started when the child exits,
// when the context is done, and when Kalo dies, even by kill -9.
//
// Linux confines the child with Landlock and seccomp, and macOS with Seatbelt.
// Other systems do not confine it; Probe says what is enforced.
package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// launcherName is the os.Args[0] by which a launcher knows itself.
	launcherName = "kalo-launcher"

	// cannotRun is the exit code for a child that never started, as in a shell.
	cannotRun = 127

	// waitDelay bounds the wait for a launcher that was told to stop.
	waitDelay = 3 * time.Second
)

// Policy says what a child may do. Beyond these lists it may read everything
// but well-known credentials, and write to the temporary folders.
//
// Hidden always wins. Between Writable and ReadOnly the nearest enclosing path
// does, so a writable workspace can lie in a read-only home, or the reverse.
type Policy struct {
	Writable []string
	Hidden   []string // neither read nor written
	ReadOnly []string // not written, though inside something writable

	Network bool // also opens the credentials and package stores that go with it
	Off     bool // no confinement; the child still ends with Kalo
}

// Status is what this machine enforces.
type Status struct {
	Files   bool   `json:"files"`
	Network bool   `json:"network"`
	Detail  string `json:"detail"` // the mechanism and its gaps, for people
}

// Probe reports what this machine enforces. It asks the system only once.
func Probe() Status { return probeOnce() }

var probeOnce = sync.OnceValue(probe)

// mainCalled guards against a binary that, run as a launcher, would start
// itself over without end.
var mainCalled atomic.Bool

// Main must be the first call in main, and in the TestMain of a package that
// runs commands. It returns at once, unless this process is a launcher.
func Main() {
	mainCalled.Store(true)
	stage := stageNamed(os.Args[0])
	if stage == nil || len(os.Args) < 3 {
		return
	}
	var policy Policy
	code, err := 0, json.Unmarshal([]byte(os.Args[1]), &policy)
	if err == nil {
		code, err = stage(policy, os.Args[2:])
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "kalo: cannot run %s: %v\n", os.Args[2], err)
		code = cannotRun
	}
	os.Exit(code)
}

// A stage is one part of launching argv. It returns the process's exit code.
type stage func(policy Policy, argv []string) (int, error)

// Command prepares to run a program in dir, with env as its whole environment.
// The name is looked up in the PATH of env; when it cannot be run, the exit
// code is 127 and stderr says why. Death by a signal gives 128 plus its number.
//
// To end the program, cancel ctx: Process is the launcher, and killing that
// leaves nobody to clean up. ExtraFiles and SysProcAttr are not the caller's.
func Command(ctx context.Context, policy Policy, dir string, env []string, name string, args ...string) *exec.Cmd {
	self, err := executable()
	cmd := exec.CommandContext(ctx, self)
	cmd.Args = stageArgs(launcherName, policy, append([]string{name}, args...))
	cmd.Dir = dir
	cmd.Env = append([]string{}, env...) // nil would mean Kalo's own, keys and all
	cmd.WaitDelay = waitDelay
	cmd.Err = errors.Join(err, tether(cmd))
	if !mainCalled.Load() {
		cmd.Err = errors.New("sandbox.Main was not called at the start of this program")
	}
	return cmd
}

func stageArgs(name string, policy Policy, argv []string) []string {
	encoded, _ := json.Marshal(policy) // strings and booleans always encode
	return append([]string{name, string(encoded)}, argv...)
}
