package sandbox

import (
	"bytes"
	"os"
	"strconv"
)

// describe returns a process's parent, or 0, and its arguments, each followed by NUL.
func describe(pid int) (parent int, arguments []byte) {
	arguments, _ = os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	return parentOf(pid), arguments
}

func parentOf(pid int) (parent int) {
	// The line is "pid (name) state parent ...", and the name may hold anything.
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 1 {
		parent, _ = strconv.Atoi(string(fields[1]))
	}
	return parent
}
