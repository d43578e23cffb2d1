//go:build unix

package e2e

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"

	"kalo/actors/session"
	"kalo/e2e/harness"
	"kalo/internal/llm/llmtest"
)

// screen is kalo chat in a terminal emulator of 60 by 18.
type screen struct {
	terminal
	k       *harness.Kalo
	changed chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
}

func openChat(t *testing.T, k *harness.Kalo, args ...string) *screen {
	t.Helper()
	cmd := k.Command(append([]string{"chat"}, args...)...)
	cmd.Env = append(cmd.Env, "TERM=xterm-256color")
	f, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 60, Rows: 18})
	check(t, err)
	s := &screen{terminal: terminal{t, cmd, f}, k: k, changed: make(chan struct{}, 1), emulator: vt.NewEmulator(60, 18)}
	t.Cleanup(func() { _ = f.Close() })
	go func() { _, _ = io.Copy(s, f) }()
	go func() { _, _ = io.Copy(f, s.emulator) }() // its answers to the program's queries
	s.sees("@ for files")
	return s
}

func (s *screen) Write(output []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case s.changed <- struct{}{}:
	default:
	}
	return s.emulator.Write(output)
}

// text returns the scrollback and then the screen.
func (s *screen) text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var text strings.Builder
	for _, line := range s.emulator.Scrollback().Lines() {
		text.WriteString(line.String() + "\n")
	}
	return text.String() + s.emulator.String()
}

func (s *screen) sees(parts ...string) {
	s.t.Helper()
	patience := time.After(s.k.Patience)
	for _, part := range parts {
		for !strings.Contains(s.text(), part) {
			select {
			case <-s.changed:
			case <-patience:
				s.t.Fatalf("the terminal shows no %q:\n%s", part, s.text())
			}
		}
	}
}

func (s *screen) seesOnce(parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if n := strings.Count(s.text(), part); n != 1 {
			s.t.Fatalf("the terminal shows %q %d times:\n%s", part, n, s.text())
		}
	}
}

func (s *screen) leave() {
	s.t.Helper()
	s.press("/exit\r")
	s.sees("To come back")
	check(s.t, s.cmd.Wait())
}

func TestChatStreamsAnAnswerAndShowsItOnce(t *testing.T) {
	withAndWithoutServer(t, func(t *testing.T, k *harness.Kalo) {
		var rows []string
		for i := range 40 {
			rows = append(rows, fmt.Sprintf("第%02d行", i))
		}
		hold := make(chan struct{})
		k.Script(func(llmtest.Request) llmtest.Reply {
			return llmtest.Reply{Text: "A **bold** start.\x1b]0;title\a\n\n```\n" + strings.Join(rows, "\n") + "\n```\n\nThe end", Hold: hold}
		})
		s := openChat(t, k)
		s.press("你好\r")
		s.sees("A bold start.", "The end", "Working")
		close(hold)
		s.sees("1 call")
		s.leave()
		s.seesOnce(append(rows, "❯ 你好", `A bold start.\x1b]0;title\a`, "The end")...)
		if text := s.text(); strings.Contains(text, "Working") || strings.Contains(text, "───") {
			t.Errorf("part of the input was left behind:\n%s", text)
		}
	})
}

func TestChatAsksBeforeAnEditAndKeepsWhatWasBeingTyped(t *testing.T) {
	withAndWithoutServer(t, func(t *testing.T, k *harness.Kalo) {
		typed := make(chan struct{})
		rules := harness.Rules(`
			fix it => call edit_file {"path": "a.txt", "old_text": "thx", "new_text": "the"}
			Edited => call ask_user {"question": "Which next?", "options": ["tea", "咖啡"]}`)
		k.Script(func(r llmtest.Request) llmtest.Reply {
			reply := rules(r)
			reply.Hold = typed
			return reply
		})
		harness.WriteFile(t, k.InProject("a.txt"), "thx end\n")
		s := openChat(t, k, "fix it")
		s.press("yes")
		s.sees("❯ yes")
		close(typed)
		s.sees("-thx", "+the", "Allow?")
		s.press("\r/status\r")
		s.sees("is waiting")
		s.press("y\r")
		s.sees("+the end", "2. 咖啡", "Type a number")
		s.press("2\r")
		s.sees("answered: 咖啡", "modified a.txt", "❯ yes")
		s.press("\x15")
		s.leave()
	})
}

func TestChatStopsOnControlCAndGoesOnLater(t *testing.T) {
	withAndWithoutServer(t, func(t *testing.T, k *harness.Kalo) {
		k.Script(func(r llmtest.Request) llmtest.Reply {
			if r.LastUser() == "a story" {
				return llmtest.Reply{Text: "Once upon", Hold: make(chan struct{})}
			}
			return llmtest.Say(fmt.Sprintf("Got `%q`", r.LastUser()))
		})
		s := openChat(t, k)
		s.press("a story\r")
		s.sees("Once upon")
		s.press("\x03")
		s.sees("Stopped.")
		s.press("one\ntwo \x1b[200~a\tb\r/exit\x1b[201~\r")
		s.sees(`Got "one\ntwo a\tb\n/exit"`)
		s.press("a story\r")
		s.sees("Working")
		s.leave()

		s = openChat(t, k, "--continue")
		s.sees("Once upon", "Stopped.", "Got ")
		s.press("\x1b[A\x1b[A again")
		s.sees("❯ a story again")
	})
}

func TestChatOutlivesItsServer(t *testing.T) {
	t.Parallel()
	k := harness.New(t)
	var asked atomic.Int32
	k.Script(func(r llmtest.Request) llmtest.Reply {
		if asked.Add(1) == 1 {
			return llmtest.Reply{Text: "Half a", Hold: make(chan struct{})}
		}
		return llmtest.Say("Answer to " + r.LastUser())
	})
	k.Start()
	s := openChat(t, k, "--session", "s", "first")
	s.sees("Half a")
	k.Kill()
	s.sees("The server has gone")
	s.press("second\r")
	s.sees("not sent yet: second")
	k.Start()
	s.sees("Answer to second")
	k.Send("s", "from the browser")
	s.sees("Answer to from the browser")
	s.leave()
	s.seesOnce("❯ first", "Answer to first", "❯ second", "Answer to second", "❯ from the browser")
}

func TestPipedChatIsPlainLines(t *testing.T) {
	withAndWithoutServer(t, func(t *testing.T, k *harness.Kalo) {
		k.Script(harness.Rules("hello => **Hi**\x1b[2J\n" + `write => call write_file {"path": "a", "content": ""}` + "\n" + `denied => Not allowed.`))
		cmd := k.Command("chat", "--mode", "plan")
		cmd.Stdin = strings.NewReader("\ufeff/stop\r\nhello\r\n\r\n/mode\n/mode default\n/model none/such\n/show quiet\nwrite\n/mode\n/quit\nunread")
		var stderr strings.Builder
		cmd.Stderr = &stderr
		out, err := cmd.Output()
		lines := strings.Split(strings.TrimSpace(string(out)), "\n")
		wantLines(t, append(lines[:4:4], lines[len(lines)-1]),
			"Nothing is running in this session.", `**Hi**\x1b[2J`, "The mode is plan.", "The mode is default.", "The mode is default.")
		wantIn(t, stderr.String(), "no provider", "1 failed")
		if _, written := os.Stat(k.InProject("a")); err == nil || written == nil || strings.Contains(stderr.String(), "write_file") {
			t.Errorf("exit: %v; the file: %v; stderr: %s", err, written, &stderr)
		}
		if list := decode[session.SessionList](t, []byte(k.Run("rpc", "session.list").Stdout)); len(list.Sessions) != 1 {
			t.Errorf("the lines went to %+v", list)
		}
	})
}
