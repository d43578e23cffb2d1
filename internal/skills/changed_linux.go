package skills

import (
	"io/fs"
	"syscall"
)

// changedAt is the time that a program cannot set, as it can the time of the last write.
func changedAt(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctim.Nano() }
