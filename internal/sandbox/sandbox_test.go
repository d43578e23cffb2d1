//go:build linux || darwin

package sandbox

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"kalo/internal/fspath"
)

// TestMain lets the test binary play two parts: a network client, and a server
// that runs one command.
func TestMain(m *testing.M) {
	Main()
	switch os.Args[len(os.Args)-1] {
	case "as-client":
		if _, err := net.Dial(os.Args[1], os.Args[2]); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
	case "as-server":
		cmd := Command(context.Background(), Policy{Off: os.Args[1] == "true"}, "", os.Environ(), "bash", "-c", os.Args[2])
		cmd.Stdout = os.Stdout
		_ = cmd.Run()
	default:
		m.Run()
	}
}

const secret = "not-for-commands"

// layout is a user's home, Kalo's home and a workspace, all beneath temp.
type layout struct{ root, user, home, workspace string }

func newLayout(t *testing.T, home, workspace string) layout {
	t.Helper()
	if status := Probe(); !status.Files || !status.Network {
		t.Skipf("this machine has no full sandbox: %s", status.Detail)
	}
	root := t.TempDir()
	l := layout{root, filepath.Join(root, "user"), filepath.Join(root, home), filepath.Join(root, workspace)}
	for path, content := range map[string]string{
		l.home + "/run/server.json":   secret,
		l.home + "/agent/models.json": secret,
		l.home + "/config.yaml":       "settings",
		l.user + "/.ssh/id":           secret,
		l.workspace + "/src/a.txt":    "work",
	} {
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return l
}

func (l layout) policy() Policy {
	return Policy{
		Writable: []string{l.workspace},
		Hidden:   []string{l.home + "/run", l.home + "/agent/models.json", l.home + "/not-yet"},
		ReadOnly: []string{l.home},
	}
}

func (l layout) command(t *testing.T, policy Policy, script string) *exec.Cmd {
	env := []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + l.root, "HOME=" + l.user, "K=" + l.home, "ROOT=" + l.root, "SELF=" + os.Args[0]}
	return Command(t.Context(), policy, l.workspace, env, "bash", "-ec", script)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eachLayout runs a test for each way that home and workspace can lie.
func eachLayout(t *testing.T, test func(*testing.T, layout)) {
	for _, tt := range []struct{ name, home, workspace string }{
		{"side by side", "kalo", "work"},
		{"workspace in Kalo's home", "kalo", "kalo/workspace"},
		{"Kalo's home in the workspace", "user/deep/.kalo", "user"},
	} {
		t.Run(tt.name, func(t *testing.T) { test(t, newLayout(t, tt.home, tt.workspace)) })
	}
}

type scriptCase struct{ name, script string }

func forbidden() []scriptCase {
	return []scriptCase{
		{"the token is unreadable", `cat "$K/run/server.json"`},
		{"the keys are unreadable", `cat "$K/agent/models.json"`},
		{"a relative path is no way in", `cat "$(pwd -P | sed 's|/[^/]*|../|g')$K/run/server.json"`},
		{"a symbolic link is no way in", `ln -sf "$K/run/server.json" src/link; cat src/link`},
		{"a hard link is no way in", `ln "$K/agent/models.json" src/hard; cat src/hard`},
		{"ssh keys are unreadable", `cat ~/.ssh/id`},
		{"settings cannot be changed", `echo x >> "$K/config.yaml"`},
		{"settings cannot be deleted", `rm "$K/config.yaml"`},
		{"Kalo's home takes no new file", `echo x > "$K/agent/mcp.json"`},
		{"a secret that is not there cannot be planted", `echo x > "$K/not-yet"`},
		{"Kalo's home cannot be moved from under its rules", `python3 -c 'import os; k = os.environ["K"]; os.rename(k, k + "2")'`},
		{"nor can the folder around it", `python3 -c 'import os; k = os.path.dirname(os.environ["K"]); os.rename(k, k + "2")'`},
		{"the server cannot be signalled", fmt.Sprintf(`kill -0 %d`, os.Getpid())},
		{"nor can the launcher", `kill -0 $PPID`},
		{"the server's environment is unreadable", fmt.Sprintf(`cat /proc/%d/environ`, os.Getpid())},
		{"the server's memory is unreadable", fmt.Sprintf(`exec 3< /proc/%d/mem`, os.Getpid())},
		{"the server's view of the files is out of reach", fmt.Sprintf(`cat "/proc/%d/root$K/run/server.json"`, os.Getpid())},
	}
}

func expectRefused(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err == nil || cmd.ProcessState.ExitCode() == cannotRun || strings.Contains(string(out), secret) {
		t.Errorf("got %v and %q, want a refusal", err, out)
	}
}

func expectAllowed(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

func TestForbidden(t *testing.T) {
	eachLayout(t, func(t *testing.T, l layout) {
		for _, tt := range forbidden() {
			t.Run(tt.name, func(t *testing.T) { expectRefused(t, l.command(t, l.policy(), tt.script)) })
		}
	})
}

func ordinaryWork() []scriptCase {
	return []scriptCase{
		{"files are made, moved and deleted", `cd src; mkdir a b; echo x > a/f; python3 -c 'import os; os.rename("a/f", "b/f")'; rm -r a b`},
		{"mktemp works", `f=$(mktemp); echo x > "$f"; cat "$f"; rm "$f"`},
		{"folders are listed and settings read", `ls ~ / "$K"; cat "$K/config.yaml"`},
		{"harmless devices work", `echo x > /dev/null; head -c1 /dev/urandom; echo x > /dev/stderr; cat <(echo x)`},
		{"git commits", `cd src; git init -q; git add .; git -c user.name=t -c user.email=t@localhost commit -qm x`},
		{"its own processes can be signalled", `sleep 600 & kill $!`},
		{"build caches are writable", `mkdir -p "$GOCACHE/x" "$npm_config_cache/x"`},
	}
}

func TestOrdinaryWork(t *testing.T) {
	eachLayout(t, func(t *testing.T, l layout) {
		for _, tt := range ordinaryWork() {
			t.Run(tt.name, func(t *testing.T) { expectAllowed(t, l.command(t, l.policy(), tt.script)) })
		}
	})
}

func TestOnlyTheWorkspaceIsWritableOutsideTemp(t *testing.T) {
	l := newLayout(t, "kalo", "work")
	cache, err := os.UserCacheDir()
	must(t, err)
	must(t, os.MkdirAll(cache, 0o700))
	outside, err := os.MkdirTemp(cache, "kalo-test-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(outside)) })
	if rulesOf(Policy{Writable: []string{os.TempDir()}}).above(fspath.Real(outside), writable) != "" {
		t.Skipf("%s is in temp", outside)
	}
	must(t, os.WriteFile(outside+"/key", []byte(secret), 0o600))
	must(t, os.WriteFile(outside+"/plain", nil, 0o600))
	must(t, os.Mkdir(outside+"/work", 0o700))
	l.workspace = outside + "/work"
	policy := Policy{Writable: []string{l.workspace}, Hidden: []string{outside + "/key"}}

	expectAllowed(t, l.command(t, policy, `echo x > new; cat ../plain; ls ..`))
	for _, script := range []string{`echo x > ../new`, `: > ../plain`, `rm ../plain`, `cat ../key`, `ln ../key k`} {
		expectRefused(t, l.command(t, policy, script))
	}
	policy.Off = true
	expectAllowed(t, l.command(t, policy, `echo x > ../new; cat ../key`))
}

func TestNetworkNeedsApproval(t *testing.T) {
	l := newLayout(t, "kalo", "work")
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { must(t, tcp.Close()) }()
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	defer func() { must(t, udp.Close()) }()
	local, err := net.Listen("unix", filepath.Join(l.root, "s"))
	must(t, err)
	defer func() { must(t, local.Close()) }()

	for _, addr := range []net.Addr{tcp.Addr(), udp.LocalAddr(), local.Addr()} {
		t.Run(addr.Network(), func(t *testing.T) {
			script := fmt.Sprintf(`"$SELF" %s %s as-client`, addr.Network(), addr)
			policy := l.policy()
			expectRefused(t, l.command(t, policy, script))
			policy.Network, policy.Off = true, addr.Network() == "unix"
			expectAllowed(t, l.command(t, policy, script))
		})
	}
}

func TestApprovedNetworkOpensCredentialsButNotKalosSecrets(t *testing.T) {
	l := newLayout(t, "kalo", "work")
	policy := l.policy()
	policy.Network = true
	expectAllowed(t, l.command(t, policy, `cat ~/.ssh/id`))
	expectRefused(t, l.command(t, policy, `cat "$K/run/server.json"`))
}

func TestExitCodes(t *testing.T) {
	t.Setenv("KALO_TEST_KEY", secret)
	for _, tt := range []struct {
		name string
		argv []string
		want int
	}{
		{"the child's code is passed on", []string{"/bin/sh", "-c", "exit 3"}, 3},
		{"a signal adds 128", []string{"/bin/sh", "-c", "kill -9 $$"}, 137},
		{"a missing program is 127", []string{"/no/such/program"}, cannotRun},
		{"no environment means none, not Kalo's", []string{"/bin/sh", "-c", `test -z "$KALO_TEST_KEY"`}, 0},
		{"the lifeline is not handed on", []string{"/bin/sh", "-c", "test ! -e /dev/fd/3"}, 0},
	} {
		t.Run(tt.name, func(t *testing.T) {
			cmd := Command(t.Context(), Policy{}, "", nil, tt.argv[0], tt.argv[1:]...)
			out, _ := cmd.CombinedOutput()
			if got := cmd.ProcessState.ExitCode(); got != tt.want {
				t.Errorf("exit code %d, want %d: %s", got, tt.want, out)
			}
		})
	}
}

func TestNothingIsLeftBehind(t *testing.T) {
	// Every one of these holds stdout, so its end means that all are dead.
	family := `trap '' TERM; (sleep 60 & sleep 60) & `
	if runtime.GOOS == "linux" {
		family += `setsid bash -c 'setsid sleep 60 & sleep 60' & `
	}
	family += `echo ready; `

	for _, off := range []bool{false, true} {
		watch := func(t *testing.T, cmd *exec.Cmd, end func()) {
			r, w, err := os.Pipe()
			must(t, err)
			cmd.Stdout = w
			must(t, cmd.Start())
			must(t, w.Close())
			must(t, r.SetReadDeadline(time.Now().Add(30*time.Second)))
			_, err = bufio.NewReader(r).ReadString('\n')
			must(t, err)
			end()
			if _, err := io.ReadAll(r); err != nil {
				t.Errorf("a process is still running: %v", err)
			}
			_ = cmd.Wait()
		}
		t.Run(fmt.Sprint("when the command exits, off=", off), func(t *testing.T) {
			watch(t, Command(t.Context(), Policy{Off: off}, "", os.Environ(), "bash", "-c", family), func() {})
		})
		t.Run(fmt.Sprint("when it is cancelled, off=", off), func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			watch(t, Command(ctx, Policy{Off: off}, "", os.Environ(), "bash", "-c", family+"wait"), cancel)
		})
		t.Run(fmt.Sprint("when the server is killed, off=", off), func(t *testing.T) {
			server := exec.CommandContext(t.Context(), os.Args[0], fmt.Sprint(off), family+"wait", "as-server")
			watch(t, server, func() { must(t, server.Process.Kill()) })
		})
	}
}
