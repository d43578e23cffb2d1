package notes

import "syscall"

func (r *reader) open(name string) (syscall.Handle, error) {
	return syscall.Open(r.absolute(name), openFlags|syscall.O_CLOEXEC, 0)
}
