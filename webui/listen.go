package webui

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"syscall"
)

// errWindowsAddrInUse is WSAEADDRINUSE, which syscall.EADDRINUSE does not match.
const errWindowsAddrInUse = syscall.Errno(10048)

// Listen opens address, and returns a URL that reaches it from this machine.
// The server will answer to the address's host name. Call it before Serve.
func (s *Server) Listen(address string) (listener net.Listener, url string, err error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, "", fmt.Errorf("listen is %q; write a host and a port, such as 127.0.0.1:7421", address)
	}
	if listener, err = net.Listen("tcp", address); err != nil {
		return nil, "", explainListen(address, err)
	}
	if host != "" {
		s.guard.hosts = append(s.guard.hosts, hostname(address))
	}
	reachable := *listener.Addr().(*net.TCPAddr)
	if reachable.IP.IsUnspecified() {
		reachable.IP = net.IPv4(127, 0, 0, 1)
	}
	return listener, "http://" + reachable.String(), nil
}

func explainListen(address string, err error) error {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err // without the address
	}
	switch {
	case errors.Is(err, syscall.EADDRINUSE), errors.Is(err, errWindowsAddrInUse):
		return fmt.Errorf("%s is already in use; stop the program that has it, or choose another port with --listen", address)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("this user may not listen on %s; choose a port above 1023 with --listen", address)
	default:
		return fmt.Errorf("cannot listen on %s (%w); choose an address of this machine with --listen", address, err)
	}
}
