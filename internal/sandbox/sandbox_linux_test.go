package sandbox

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// withoutMounts skips the launcher, to run the stage that it falls back on.
func withoutMounts(t *testing.T, l layout, script string) *exec.Cmd {
	scratch := filepath.Join(l.root, "scratch")
	must(t, os.MkdirAll(scratch, 0o700))
	policy := l.policy()
	policy.Writable = append(policy.Writable, l.root)
	cmd := l.command(t, policy, script)
	cmd.Args[0], cmd.ExtraFiles = confinerName, nil
	cmd.Env = append(cmd.Env, "TMPDIR="+scratch, "GOCACHE="+scratch, "npm_config_cache="+scratch)
	return cmd
}

func TestWhereMountNamespacesAreForbidden(t *testing.T) {
	eachLayout(t, func(t *testing.T, l layout) {
		for _, tt := range forbidden() {
			t.Run(tt.name, func(t *testing.T) { expectRefused(t, withoutMounts(t, l, tt.script)) })
		}
		for _, tt := range ordinaryWork() {
			t.Run(tt.name, func(t *testing.T) { expectAllowed(t, withoutMounts(t, l, tt.script)) })
		}
	})
}

func TestNewFilesMayLieBesideKalosHome(t *testing.T) {
	if out, err := exec.CommandContext(t.Context(), "unshare", "-rm", "true").CombinedOutput(); err != nil {
		t.Skipf("this machine forbids mount namespaces: %s", out)
	}
	eachLayout(t, func(t *testing.T, l layout) {
		expectAllowed(t, l.command(t, l.policy(), `echo x > "$ROOT/new"; cat "$ROOT/new"; echo x > new; cat new`))
		if data, err := os.ReadFile(l.home + "/run/server.json"); string(data) != secret {
			t.Errorf("a mount shows outside the sandbox: %q, %v", data, err)
		}
	})
}

func TestUnixSocketsOfOtherProgramsStayClosedWithTheNetwork(t *testing.T) {
	if landlockABI() < abiUnixSockets {
		t.Skip(Probe().Detail)
	}
	l := newLayout(t, "kalo", "work")
	path := filepath.Join(os.TempDir(), fmt.Sprint("kalo-test-", os.Getpid()))
	listener, err := net.Listen("unix", path)
	must(t, err)
	defer func() { must(t, listener.Close()) }()
	policy := l.policy()
	policy.Network = true

	cmd := l.command(t, policy, `"$SELF" unix `+path+` as-client`)
	expectRefused(t, cmd)
	cmd = l.command(t, policy, `"$SELF" unix `+path+` as-client`)
	cmd.Env = append(cmd.Env, "SSH_AUTH_SOCK="+path)
	expectAllowed(t, cmd)
}

func TestCoverOpensOnlyTheFoldersAroundAHole(t *testing.T) {
	root := t.TempDir()
	for _, dir := range []string{"big/a/b", "home/run", "home/runner"} {
		must(t, os.MkdirAll(filepath.Join(root, dir), 0o700))
	}
	must(t, os.WriteFile(root+"/file", nil, 0o600))
	must(t, os.Symlink("home/run", root+"/link"))

	dirs, files := cover(root, []string{root + "/home/run"})
	if !slices.Equal(dirs, []string{root + "/big", root + "/home/runner"}) || !slices.Equal(files, []string{root + "/file"}) {
		t.Errorf("got folders %v and files %v", dirs, files)
	}
}
