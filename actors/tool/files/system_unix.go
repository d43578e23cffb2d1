//go:build unix

package files

import (
	"io/fs"
	"os"
	"syscall"
)

func mayHaveOtherNames(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return !ok || stat.Nlink > 1
}

// keepOwner gives a replacement the owner of the old file, where that is allowed.
func keepOwner(replacement *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = replacement.Chown(int(stat.Uid), int(stat.Gid))
	}
}
