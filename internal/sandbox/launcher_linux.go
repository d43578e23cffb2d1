package sandbox

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Confinement binds a process for good, and the launcher must stay out of the
// child's reach. So a second stage confines itself and then becomes the child.
const (
	confinerName = "kalo-confiner"
	mounterName  = "kalo-mounter" // a confiner with a mount namespace of its own
)

// self still names the running binary after an upgrade has replaced its file.
const self = "/proc/self/exe"

func executable() (string, error) { return self, nil }

func stageNamed(name string) stage {
	switch name {
	case launcherName:
		return launch
	case residentName:
		return reside
	case confinerName, mounterName:
		return func(policy Policy, argv []string) (int, error) {
			return 0, confine(policy, argv, name == mounterName)
		}
	}
	return nil
}

func start(policy Policy, argv []string) (*os.Process, error) {
	if err := becomeSubreaper(); err != nil {
		return nil, err
	}
	runtime.LockOSThread() // Pdeathsig fires when the parent thread ends
	attr := syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if policy.Off {
		return spawn(argv[0], argv, attr)
	}
	policy.useTemp()
	if len(rulesOf(policy).nested()) > 0 {
		// Many systems forbid this; Landlock alone is then stricter, not looser.
		if child, err := spawn(self, stageArgs(mounterName, policy, argv), withMountNamespace(attr)); err == nil {
			return child, nil
		}
	}
	return spawn(self, stageArgs(confinerName, policy, argv), attr)
}

// becomeSubreaper has orphans come to this process, even those that left the process group.
func becomeSubreaper() error {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("become a subreaper: %w", err)
	}
	return nil
}

// killOrphans kills this process's children until there are none. Each death
// hands over the next generation.
func killOrphans(childless <-chan struct{}) {
	giveUp := time.After(waitDelay / 2) // a child of sudo cannot be killed
	for {
		select {
		case <-childless:
			return
		case <-giveUp:
			return
		case <-time.After(poll):
			for _, pid := range children() {
				_ = syscall.Kill(pid, syscall.SIGKILL) // it may have just ended
			}
		}
	}
}

func children() (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && parentOf(pid) == os.Getpid() {
			pids = append(pids, pid)
		}
	}
	return pids
}
