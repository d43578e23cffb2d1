package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// withMountNamespace gives a child mounts of its own, and the right to change them.
func withMountNamespace(attr syscall.SysProcAttr) syscall.SysProcAttr {
	attr.Cloneflags = syscall.CLONE_NEWNS
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		attr.Cloneflags |= syscall.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN}
	}
	return attr
}

// mountNested enforces with mounts the rules that lie in writable folders.
// Landlock could do so only by refusing new files in every folder around them,
// such as /tmp itself. A mount point also cannot be renamed or removed.
func mountNested(r rules) error {
	// Nothing mounted here may show outside.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return err
	}
	for _, path := range r.nested() {
		if err := mountOver(path, r); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func mountOver(path string, r rules) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	switch a, ruled := r[path]; {
	case !ruled:
		return bind(path, path, unix.MountAttr{})
	case a == writable:
		return bind(path, path, unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY})
	case a == readOnly:
		return bind(path, path, unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
	case info.IsDir():
		return unix.Mount("tmpfs", path, "tmpfs", unix.MS_RDONLY, "mode=000")
	default: // a device on a mount that forbids devices cannot be opened
		return bind(os.DevNull, path, unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NODEV})
	}
}

func bind(source, target string, attr unix.MountAttr) error {
	if err := unix.Mount(source, target, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return err
	}
	return unix.MountSetattr(unix.AT_FDCWD, target, unix.AT_RECURSIVE, &attr)
}
