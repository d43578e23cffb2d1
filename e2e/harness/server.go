package harness

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"syscall"
)

type process struct {
	cmd   *exec.Cmd
	ended chan struct{}
}

// Start runs kalo serve with these flags, and waits until it says that it is ready.
func (k *Kalo) Start(flags ...string) {
	k.t.Helper()
	log, err := os.OpenFile(k.log, os.O_WRONLY|os.O_APPEND, 0)
	check(k.t, err)
	p := &process{k.command(k.t.Context(), append([]string{"serve"}, flags...)...), make(chan struct{})}
	p.cmd.Stderr = log
	stdout, err := p.cmd.StdoutPipe()
	check(k.t, err)
	check(k.t, p.cmd.Start())
	k.process = p
	k.t.Cleanup(func() { <-p.ended }) // the test's context has killed it by now

	ready := make(chan error, 1)
	go func() {
		defer close(p.ended)
		defer log.Close()
		printed := bufio.NewReader(io.TeeReader(stdout, log))
		_, err := printed.ReadString('\n')
		ready <- err
		_, _ = io.Copy(io.Discard, printed)
		_ = p.cmd.Wait() // Wait reports the exit code
	}()
	if Await(k, "the server to start", ready) != nil {
		k.t.Fatalf("the server exited with code %d before it was ready", k.Wait())
	}
	check(k.t, json.Unmarshal([]byte(ReadFile(k.t, k.InHome("run/server.json"))), &k.Server))
}

// Kill ends the server as kill -9 does.
func (k *Kalo) Kill() {
	k.t.Helper()
	check(k.t, k.process.cmd.Process.Kill())
	k.Wait()
}

// Stop sends the server SIGTERM, and requires a clean exit.
func (k *Kalo) Stop() {
	k.t.Helper()
	check(k.t, k.process.cmd.Process.Signal(syscall.SIGTERM))
	if code := k.Wait(); code != 0 {
		k.t.Fatalf("after SIGTERM the server exited with code %d", code)
	}
}

// Restart kills the server and starts another, which has a new port.
func (k *Kalo) Restart() {
	k.t.Helper()
	k.Kill()
	k.Start()
}

// Wait returns the server's exit code once it has ended, or -1 if a signal ended it.
func (k *Kalo) Wait() int {
	k.t.Helper()
	Await(k, "the server to end", k.process.ended)
	return k.process.cmd.ProcessState.ExitCode()
}

// Log returns all that this home's servers have printed.
func (k *Kalo) Log() string { return ReadFile(k.t, k.log) }
