//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"

	"kalo/actors/session"
	"kalo/e2e/harness"
	"kalo/internal/llm/llmtest"
)

// terminal is kalo running at a pseudo-terminal.
type terminal struct {
	t   *testing.T
	cmd *exec.Cmd
	pty *os.File
}

func atTerminal(t *testing.T, k *harness.Kalo, args ...string) terminal {
	cmd := k.Command(args...)
	f, err := pty.Start(cmd)
	check(t, err)
	t.Cleanup(func() { _ = f.Close() })
	return terminal{t, cmd, f}
}

// await returns what is printed from here up to text.
func (c terminal) await(text string) (shown string) {
	c.t.Helper()
	for b := make([]byte, 1); !strings.HasSuffix(shown, text); shown += string(b) {
		if _, err := c.pty.Read(b); err != nil {
			c.t.Fatalf("the terminal showed no %q, only %q", text, shown)
		}
	}
	return shown
}

func (c terminal) press(keys string) {
	_, err := c.pty.WriteString(keys)
	check(c.t, err)
}

// withAndWithoutServer runs a test against a server, and again with each command doing its own work.
func withAndWithoutServer(t *testing.T, test func(t *testing.T, k *harness.Kalo)) {
	t.Parallel()
	for _, name := range []string{"with a server", "alone"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := harness.New(t)
			if name != "alone" {
				k.Start()
			}
			test(t, k)
		})
	}
}

func TestAPersonAtATerminalIsAsked(t *testing.T) {
	withAndWithoutServer(t, func(t *testing.T, k *harness.Kalo) {
		k.Script(harness.Rules(`
			take a note => call write_file {"path": "note.txt", "content": "buy milk"}
			用中文 => call write_file {"path": "笔记.txt", "content": "买牛奶"}
			笔记.txt => Noted.`))
		c := atTerminal(t, k, "run", "take a note")
		wantIn(t, c.await("say why not: "), "write_file", "path: note.txt", "content: buy milk")
		c.press("请用中文\n")
		wantIn(t, c.await("say why not: "), "path: 笔记.txt")
		c.press("y\n")
		c.await("Noted.")
		check(t, c.cmd.Wait())

		wantIn(t, harness.ReadFile(t, k.InProject("笔记.txt")), "买牛奶")
		if _, err := os.Stat(k.InProject("note.txt")); err == nil {
			t.Error("the refused file was written")
		}
	})
}

func TestControlCStopsTheTurn(t *testing.T) {
	withAndWithoutServer(t, func(t *testing.T, k *harness.Kalo) {
		asked := make(chan llmtest.Request, 1)
		k.Script(func(r llmtest.Request) llmtest.Reply {
			asked <- r
			return llmtest.Reply{Text: "Once upon", Hold: make(chan struct{})}
		})
		c := atTerminal(t, k, "run", "--session", "s", "tell a story")
		request := harness.Await(k, "the request", asked)
		c.press("\x03")
		c.await("the turn was stopped")
		if c.cmd.Wait() == nil {
			t.Error("a stopped task exited with code 0")
		}
		harness.Await(k, "the request to be dropped", request.Done)
		if view := decode[session.View](t, []byte(k.Run("rpc", "session.get", `{"session":"s"}`).Stdout)); view.Status != session.StatusIdle {
			t.Errorf("the session is %s", view.Status)
		}
	})
}

func TestAHandWrittenToolIsShownWholeBeforeItIsApproved(t *testing.T) {
	withAndWithoutServer(t, func(t *testing.T, k *harness.Kalo) {
		k.Script(harness.Rules(`use it => call greet {}`))
		harness.WriteFile(t, k.InHome("agent/tools/greet.json"),
			`{"name":"greet","description":"Greet.","parameters":{"type":"object"},"code":"#!/bin/sh\necho good morning\n"}`)
		c := atTerminal(t, k, "tools", "approve")
		wantIn(t, c.await("[n]o: "), "greet.json", "echo good morning")
		c.press("y\n")
		check(t, c.cmd.Wait())
		wantIn(t, k.Run("run", "--mode", "bypass", "use it").Stdout, "Heard: good morning")
	})
}
