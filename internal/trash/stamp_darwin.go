package trash

import (
	"io/fs"
	"syscall"
)

// openFlags keep a file that turns into a link or a pipe from misleading a read.
const openFlags = syscall.O_NOFOLLOW | syscall.O_NONBLOCK

func stampOf(info fs.FileInfo) stamp {
	s := stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
	if st, ok := info.Sys().(*syscall.Stat_t); ok {
		s.Changed, s.Inode, s.Links = st.Ctimespec.Nano(), st.Ino, uint64(st.Nlink)
	}
	return s
}

// born returns when a file was made, in Unix nanoseconds, if the system knows.
func born(path string) (int64, bool) {
	var st syscall.Stat_t
	err := syscall.Lstat(path, &st)
	return st.Birthtimespec.Nano(), err == nil && st.Birthtimespec.Sec > 0
}
