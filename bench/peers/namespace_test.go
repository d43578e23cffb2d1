//go:build peers && linux

package peers

import (
	"fmt"
	"net"
	"os"
	"os/exec"
)

// insideVariable tells this program that it has been started again, in the namespace.
const insideVariable = "KALO_PEERS_INSIDE"

// installAndEnter downloads what is missing, then runs this program again with no network.
func installAndEnter() error {
	for _, p := range peers {
		if err := p.install(); err != nil {
			return fmt.Errorf("install %s: %w", p.name(), err)
		}
	}
	args := isolated(os.Args...)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), insideVariable+"=1"), os.Stdout, os.Stderr
	return cmd.Run()
}

// isolated wraps a command so that it has only loopback, and no process
// outlives it. The shell stays, as init, to reap what a kill orphans.
func isolated(command ...string) []string {
	return append([]string{
		"unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc",
		"sh", "-c", `PATH=$PATH:/usr/sbin:/sbin ip link set lo up && "$@"; exit $?`, "sh",
	}, command...)
}

func checkIsolation() error {
	links, err := net.Interfaces()
	for _, link := range links {
		if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the network interface %s is up; unset %s, so that the peers get a namespace", link.Name, insideVariable)
		}
	}
	return err
}
