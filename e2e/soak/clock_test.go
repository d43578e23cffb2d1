//go:build linux && amd64

package soak

import (
	"encoding/binary"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"kalo/e2e/harness"
)

const day = 24 * time.Hour

// builds holds the programs, for all tests.
var builds string

func TestMain(m *testing.M) {
	var err error
	if builds, err = os.MkdirTemp("", "kalo-soak-"); err != nil {
		panic(err)
	}
	m.Run()
	_ = os.RemoveAll(builds) // it is in temp, so a failure leaves only litter
}

var shiftable = sync.OnceValues(func() (string, error) { return build("kalo") })

// build compiles the product with the movable clock, and any other files of testdata, added to its main package.
func build(name string, extras ...string) (program string, err error) {
	here, err := os.Getwd()
	if err != nil {
		return "", err
	}
	added := map[string]string{}
	for _, file := range append(extras, "clock.go", "clock.s") {
		added[filepath.Join(here, "../../cmd/kalo", "soak_"+file)] = filepath.Join(here, "testdata", file)
	}
	dir, err := os.MkdirTemp(builds, name)
	if err != nil {
		return "", err
	}
	overlay, err := harness.Overlay(dir, added)
	if err != nil {
		return "", err
	}
	program = filepath.Join(builds, name)
	return program, harness.Build(program, overlay, "-ldflags=-s -w -checklinkname=0")
}

// clock is the time as one installation's processes see it. It runs as the real one does, and jumps.
type clock struct {
	t               *testing.T
	file            *os.File
	wall, monotonic time.Duration // ahead of the real ones
	redated         time.Time
}

// installWithClock gives k a copy of the program, and returns that copy's clock.
func installWithClock(t *testing.T, k *harness.Kalo, program string) *clock {
	dir := t.TempDir()
	k.Program = filepath.Join(dir, "kalo")
	check(t, os.Link(program, k.Program))
	file, err := os.Create(filepath.Join(dir, "clock"))
	check(t, err)
	t.Cleanup(func() { check(t, file.Close()) })
	c := &clock{t: t, file: file}
	c.shift(0, 0)
	return c
}

func (c *clock) now() time.Time { return time.Now().Add(c.wall) }

// pass lets time go by: timers fire, and so do timeouts, when the process next wakes.
func (c *clock) pass(d time.Duration) { c.shift(d, d) }

// set moves only the wall clock, as a person or a closed lid does.
func (c *clock) set(by time.Duration) { c.shift(by, 0) }

func (c *clock) shift(wall, monotonic time.Duration) {
	c.wall, c.monotonic = c.wall+wall, c.monotonic+monotonic
	seconds := [2]int64{int64(c.wall / time.Second), int64(c.monotonic / time.Second)}
	check(c.t, binary.Write(io.NewOffsetWriter(c.file, 0), binary.NativeEndian, seconds))
}

// redate gives what has been written since the last call this clock's time, as the kernel stamped it with the real one.
func (c *clock) redate(home string) {
	since := c.redated
	c.redated = time.Now()
	_ = filepath.WalkDir(home, func(path string, entry fs.DirEntry, _ error) error {
		if info, err := entry.Info(); err == nil && info.ModTime().After(since) && !info.ModTime().After(c.redated) {
			_ = os.Chtimes(path, time.Time{}, info.ModTime().Add(c.wall)) // it may have just gone
		}
		return nil
	})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
