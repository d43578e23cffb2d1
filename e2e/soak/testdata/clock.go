package main

// The soak adds this file and clock.s to the program with go build -overlay.
// The runtime reads both of its clocks through one pointer into the vDSO, so
// turning that pointer moves time for every package and timer, and recompiles none.

import (
	"os"
	"path/filepath"
	"syscall"
	"unsafe"
)

//go:linkname clockGettime runtime.vdsoClockgettimeSym
var clockGettime uintptr

var (
	realClockGettime uintptr
	clockShifts      *[2]int64 // seconds, by clock id: the wall clock, then the monotonic one
)

func shiftedClockGettimeAddress() uintptr

// init maps the file beside the program, in which the soak keeps the shifts.
func init() {
	program, _ := os.Executable()
	file, err := os.Open(filepath.Join(filepath.Dir(program), "clock"))
	if err != nil {
		return // in a sandbox; the soak checks that the server's clock moves
	}
	defer file.Close()
	shared, err := syscall.Mmap(int(file.Fd()), 0, int(unsafe.Sizeof(*clockShifts)), syscall.PROT_READ, syscall.MAP_SHARED)
	if err != nil || clockGettime == 0 {
		return
	}
	clockShifts = (*[2]int64)(unsafe.Pointer(&shared[0]))
	realClockGettime, clockGettime = clockGettime, shiftedClockGettimeAddress()
}
