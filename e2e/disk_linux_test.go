package e2e

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"kalo/actors/session"
	"kalo/e2e/harness"
	"kalo/internal/fault"
	"kalo/internal/llm/llmtest"
)

// onSmallDisk runs a test with Kalo's home on a small tmpfs. To keep that
// mount private, the test runs again as a child with its own mount namespace.
func onSmallDisk(t *testing.T, test func(k *harness.Kalo)) {
	t.Parallel()
	const marker = "KALO_TEST_OWN_MOUNTS"
	if os.Getenv(marker) != "" {
		k := harness.New(t)
		check(t, syscall.Mount("tmpfs", k.Home, "tmpfs", 0, "size=48m"))
		t.Cleanup(func() { check(t, syscall.Unmount(k.Home, syscall.MNT_DETACH)) })
		test(k)
		return
	}
	self, err := os.Executable()
	check(t, err)
	child := exec.CommandContext(t.Context(), self, "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), marker+"=1", "KALO_BIN="+harness.Binary(t))
	child.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	if os.Getuid() != 0 {
		child.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		child.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		child.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	out, err := child.CombinedOutput()
	if child.Process == nil {
		t.Fatalf("this test needs root, or leave to make user namespaces: %v", err)
	}
	t.Logf("%s", out)
	check(t, err)
}

// fillDisk leaves no byte free, until the function that it returns is called.
func fillDisk(t *testing.T, k *harness.Kalo) (free func()) {
	filler := k.InHome("filler")
	if err := os.WriteFile(filler, make([]byte, 48<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("the disk did not fill: %v", err)
	}
	return func() { check(t, os.Remove(filler)) }
}

func TestAFullDiskRefusesNewMessagesUntilThereIsRoom(t *testing.T) {
	onSmallDisk(t, func(k *harness.Kalo) {
		k.Script(harness.Rules(""))
		k.Start()
		k.Ask("s", "before")
		k.Stop() // so that no write is in flight
		k.Start()
		free := fillDisk(t, k)

		message := harness.Params{"session": "s", "id": "m", "text": "during"}
		err := k.Try("session.send", message, nil)
		if !errors.Is(err, fault.DiskFull) {
			t.Fatalf("sending gave %v; want a full disk", err)
		}
		wantSentence(t, err.Error(), k.Home, "full", "free some space")
		wantLines(t, harness.Dialogue(k.Get("s")), "user: before", "assistant: Heard: before")

		free()
		k.Call("session.send", message, nil)
		k.Settle("s")
		k.Stop()
		wantLines(t, k.Transcript("s"), "user: before", "assistant: Heard: before", "user: during", "assistant: Heard: during")
	})
}

func TestADiskThatFillsDuringATurnEndsTheServerAndLosesNothing(t *testing.T) {
	onSmallDisk(t, func(k *harness.Kalo) {
		essay := strings.Repeat("word ", 1<<20) + "end" // more than the store can have set aside
		full := make(chan struct{})
		k.Script(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Text: essay, Hold: full} })
		k.Start()
		k.Send("s", "write")
		k.Until("s", func(v session.View) bool { return v.Draft != nil })
		free := fillDisk(t, k)
		started := k.Log()
		close(full)
		if code := k.Wait(); code != 1 {
			t.Errorf("the server exited with code %d", code)
		}
		wantSentence(t, strings.TrimPrefix(k.Log(), started), k.Home, "full", "free some space")

		result := k.Run("serve")
		if result.Code == 0 {
			t.Error("a server on the full disk exited with code 0")
		}
		wantSentence(t, result.Stderr, k.Home, "space")

		free()
		k.Start()
		k.Settle("s")
		k.Stop()
		if lines := k.Transcript("s"); len(lines) != 2 || lines[0] != "user: write" || lines[1] != "assistant: "+essay {
			t.Errorf("the transcript holds %.40q", lines)
		}
	})
}
