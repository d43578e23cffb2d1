//go:build unix

package notes

import "golang.org/x/sys/unix"

// open goes by the pinned root, if there is one.
func (r *reader) open(name string) (int, error) {
	if r.pinned == nil {
		return unix.Open(r.absolute(name), openFlags|unix.O_CLOEXEC, 0)
	}
	return unix.Openat(int(r.pinned.Fd()), name, openFlags|unix.O_CLOEXEC, 0)
}
