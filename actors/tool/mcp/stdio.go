package mcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"kalo/config"
	"kalo/internal/sandbox"
)

const (
	exitGrace = 500 * time.Millisecond
	notFound  = 127 // the exit code of a command that could not be run
	tailBytes = 8 * maxStderrBytes
)

// process is a server that speaks on its standard input and output.
type process struct {
	cmd    *exec.Cmd
	stdin  io.Closer
	log    tail
	exited chan struct{}
}

// startProcess runs a server, unconfined, until life ends or Kalo does.
func startProcess(life context.Context, entry config.MCPServer, env []string) (*process, sdk.Transport, error) {
	if info, err := os.Stat(entry.Cwd); err != nil || !info.IsDir() {
		return nil, nil, fmt.Errorf("its cwd, %s, is not a folder", entry.Cwd)
	}
	for name, value := range entry.Env {
		env = append(env, name+"="+value) // the last of a name wins
	}
	cmd := sandbox.Command(life, sandbox.Policy{Off: true}, entry.Cwd, env, entry.Command, entry.Args...)
	p := &process{cmd: cmd, exited: make(chan struct{})}
	// Not StdoutPipe, which Wait closes while the last answer may be unread.
	stdout, output := io.Pipe()
	cmd.Stdout, cmd.Stderr = output, &p.log
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, nil, err
	}
	p.stdin = stdin
	context.AfterFunc(life, func() { _ = stdout.Close() }) // or Wait would wait for a reader
	go func() {
		_ = cmd.Wait() // account reads the exit code
		close(p.exited)
		_ = output.Close()
	}()
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, maxMessageBytes)
	return p, &sdk.IOTransport{Reader: &messages{Closer: stdout, lines: lines, noise: &p.log}, Writer: stdin, MaxLineLength: -1}, nil
}

// hangUp asks the server to leave, and gives it a moment.
func (p *process) hangUp() {
	_ = p.stdin.Close() // the session may have done so
	p.exitsSoon()
}

func (p *process) wait() { <-p.exited }

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) exitsSoon() bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(exitGrace):
		return false
	}
}

func (p *process) account(err error) (reason, stderr string) {
	_, answered := errors.AsType[*jsonrpc.Error](err)
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		reason = fmt.Sprintf("it sent a message over the limit of %d MB", maxMessageBytes>>20)
	case answered || errors.Is(err, errSilent) || !p.exitsSoon():
		reason = err.Error()
	case p.cmd.ProcessState.ExitCode() == notFound:
		reason = "its command could not be run; install it, or give its full path. PATH is " + p.path()
	default:
		reason = fmt.Sprintf("it exited with code %d", p.cmd.ProcessState.ExitCode())
	}
	return reason, p.log.String()
}

func (p *process) path() (path string) {
	for _, variable := range p.cmd.Env {
		if name, value, _ := strings.Cut(variable, "="); strings.EqualFold(name, "PATH") {
			path = value
		}
	}
	return path
}

// messages passes on the JSON-RPC of a server's output. Banners and logs,
// which would end the session, go to noise.
type messages struct {
	io.Closer
	lines  *bufio.Scanner
	noise  io.Writer
	unread []byte
}

func (m *messages) Read(p []byte) (int, error) {
	for len(m.unread) == 0 {
		if !m.lines.Scan() {
			if err := m.lines.Err(); err != nil {
				return 0, err
			}
			return 0, io.EOF
		}
		line := m.lines.Bytes()
		if message := line[max(0, bytes.IndexByte(line, '{')):]; gjson.ValidBytes(message) && gjson.GetBytes(message, "jsonrpc").Exists() {
			m.unread = append(bytes.Clone(bytes.TrimSpace(message)), '\n')
		} else {
			fmt.Fprintf(m.noise, "%s\n", line)
		}
	}
	n := copy(p, m.unread)
	m.unread = m.unread[n:]
	return n, nil
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p[max(0, len(p)-tailBytes):]...)
	t.text = t.text[max(0, len(t.text)-tailBytes):]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}
