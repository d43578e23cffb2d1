//go:build unix

package files

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives a replacement the owner of the old file, where that is allowed.
func keepOwner(replacement *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = replacement.Chown(int(stat.Uid), int(stat.Gid))
	}
}
