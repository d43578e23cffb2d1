package trash

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

// openFlags keep a file that turns into a link or a pipe from misleading a read.
const openFlags = unix.O_NOFOLLOW | unix.O_NONBLOCK

func stampOf(info fs.FileInfo) stamp {
	s := stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
	if st, ok := info.Sys().(*syscall.Stat_t); ok {
		s.Changed, s.Inode, s.Links = st.Ctim.Nano(), st.Ino, uint64(st.Nlink) //nolint:unconvert // 32 bits on arm64
	}
	return s
}

// born returns when a file was made, in Unix nanoseconds, if the system knows.
func born(path string) (int64, bool) {
	var st unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &st)
	return st.Btime.Sec*1e9 + int64(st.Btime.Nsec), err == nil && st.Mask&unix.STATX_BTIME != 0 && st.Btime.Sec != 0
}
