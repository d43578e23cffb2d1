package sandbox

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// auditArch returns seccomp's name for this processor, or 0 where the filter
// would not be sound: on others, sockets can also be made through socketcall.
func auditArch() uint32 {
	switch runtime.GOARCH {
	case "amd64":
		return unix.AUDIT_ARCH_X86_64
	case "arm64":
		return unix.AUDIT_ARCH_AARCH64
	case "riscv64":
		return unix.AUDIT_ARCH_RISCV64
	}
	return 0
}

func canFilter() bool {
	action := uint32(unix.SECCOMP_RET_ERRNO)
	return auditArch() != 0 && seccomp(unix.SECCOMP_GET_ACTION_AVAIL, unsafe.Pointer(&action)) == nil
}

// filterSockets stops this thread from making sockets that lead anywhere.
// Landlock knows only TCP, and UDP from ABI 10; this covers every protocol.
// Unix sockets may be allowed where Landlock decides what they reach.
func filterSockets(allowUnix bool) error {
	const (
		numberAt, archAt, firstArgumentAt = 0, 4, 16 // in struct seccomp_data

		x32Calls = 0x40000000
		allow    = unix.SECCOMP_RET_ALLOW
		refuse   = unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)
		absent   = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
	)
	var program []unix.SockFilter
	load := func(offset uint32) {
		program = append(program, unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset})
	}
	answer := func(verdict uint32) {
		program = append(program, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: verdict})
	}
	when := func(test uint16, value, verdict uint32) {
		program = append(program, unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: 1})
		answer(verdict)
	}
	unless := func(test uint16, value, verdict uint32) {
		program = append(program, unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: 1})
		answer(verdict)
	}

	load(archAt)
	unless(unix.BPF_JEQ, auditArch(), absent) // 32-bit calls have other numbers
	load(numberAt)
	when(unix.BPF_JGE, x32Calls, absent)
	when(unix.BPF_JEQ, unix.SYS_IO_URING_SETUP, absent) // a ring can make sockets unseen
	unless(unix.BPF_JEQ, unix.SYS_SOCKET, allow)
	load(firstArgumentAt)
	when(unix.BPF_JEQ, unix.AF_NETLINK, allow) // for listing interfaces
	if allowUnix {
		when(unix.BPF_JEQ, unix.AF_UNIX, allow)
	}
	answer(refuse)

	return seccomp(unix.SECCOMP_SET_MODE_FILTER, unsafe.Pointer(&unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}))
}

func seccomp(operation uintptr, argument unsafe.Pointer) error {
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, operation, 0, uintptr(argument)); errno != 0 {
		return errno
	}
	return nil
}
