//go:build unix && !linux && !darwin

package sandbox

import (
	"os"
	"runtime"
	"syscall"
)

func probe() Status {
	return Status{Detail: "Kalo has no sandbox on " + runtime.GOOS + ": commands run with all your rights."}
}

func start(_ Policy, argv []string) (*os.Process, error) {
	return spawn(argv[0], argv, syscall.SysProcAttr{})
}
