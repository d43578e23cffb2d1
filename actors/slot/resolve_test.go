package slot

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"kalo/actors/session"
	"kalo/internal/command"
	"kalo/internal/fault"
)

func try(t *testing.T, c *Core, text string) (Receipt, error) {
	return c.Deliver(t.Context(), Envelope{Address: Address{"chat", "me", "a"}, Prompt: session.Prompt{Text: text}})
}

// hear delivers text from slot a, and returns the receipt.
func hear(t *testing.T, c *Core, text string) Receipt {
	t.Helper()
	receipt, err := try(t, c, text)
	if err != nil {
		t.Fatal(err)
	}
	return receipt
}

func TestTheResolverSaysWhenAConversationBegins(t *testing.T) {
	c := newCore(t)
	if _, err := try(t, c, " "); err == nil {
		t.Fatal("an empty message was accepted")
	}
	first := hear(t, c, "/mode")
	if again := hear(t, c, "/mode"); first.Notice != noticeStarted || again.Notice != "" || again.Session != first.Session {
		t.Errorf("a slot's first messages got %+v and %+v", first, again)
	}

	if err := os.Remove(c.Bindings.File); err != nil {
		t.Fatal(err)
	}
	if adopted := hear(t, c, "/mode"); adopted.Notice != "" || adopted.Session != first.Session {
		t.Errorf("with no bindings the slot got %+v", adopted)
	}

	if err := c.Sessions.Delete(t.Context(), first.Session); err != nil {
		t.Fatal(err)
	}
	if lost := hear(t, c, "/mode"); lost.Notice != noticeLost || lost.Session == first.Session {
		t.Errorf("after its session was deleted the slot got %+v", lost)
	}
	if fresh, next := hear(t, c, "/new"), hear(t, c, "/mode"); next.Notice != "" || next.Session != fresh.Session {
		t.Errorf("after %+v the slot got %+v", fresh, next)
	}
}

func TestMessagesThatRaceToReplaceALostSessionShareOne(t *testing.T) {
	c := newCore(t)
	if err := c.Bindings.bind(Address{"chat", "me", "a"}, "gone"); err != nil {
		t.Fatal(err)
	}
	ids := make([]string, 8)
	var sending sync.WaitGroup
	for i := range ids {
		sending.Go(func() {
			receipt, _ := try(t, c, "/mode")
			ids[i] = receipt.Session
		})
	}
	if sending.Wait(); len(slices.Compact(ids)) != 1 || ids[0] == "" {
		t.Errorf("they went to %q", ids)
	}
}

func TestCommandsThatNeedNoConversationMakeNone(t *testing.T) {
	c := newCore(t)
	c.Commands.Add(c.Commands.Help())
	for _, text := range []string{"/help", "/H", "/status", "/stop", "/history"} {
		if receipt := hear(t, c, text); receipt.Reply == "" || c.exists(receipt.Session) {
			t.Errorf("%s gave %+v", text, receipt)
		}
	}
	if _, err := try(t, c, "/undo"); !errors.Is(err, fault.NotFound) {
		t.Errorf("/undo with no conversation gave %v", err)
	}
	if _, err := os.Stat(c.Bindings.File); err == nil {
		t.Error("the slot was bound")
	}
}

func TestACommandIsListedAndRunOnlyAtItsInterfaces(t *testing.T) {
	c := newCore(t)
	run := func(context.Context, command.Invocation) (command.Reply, error) { return command.Reply{}, nil }
	c.Commands.Add(c.Commands.Help(),
		command.Command{Name: "here", Interfaces: []string{"chat"}, Immediate: true, Run: run},
		command.Command{Name: "there", Interfaces: []string{"pager"}, Run: run})
	if help := hear(t, c, "/help").Reply; !strings.Contains(help, "/here") || strings.Contains(help, "/there") {
		t.Errorf("the help is %s", help)
	}
	if hear(t, c, "/here").Reply == "" {
		t.Error("with no reply, a caller would wait for a turn")
	}
	if _, err := try(t, c, "/there"); err == nil || !strings.Contains(err.Error(), "pager") {
		t.Errorf("/there gave %v", err)
	}
}

func TestStopEndsTheWorkThatIsNamed(t *testing.T) {
	tests := []struct{ name, text, stopped, said string }{
		{"alone, it only names other work", "/stop", "", "`build-1`"},
		{"a whole id beats a longer one", "/stop build-1", "build-1", "Stopped job"},
		{"the start of an id will do", "/stop tra", "train", "Stopped job"},
		{"an unclear id stops nothing", "/stop build", "", "2 things match"},
		{"an unknown id stops nothing", "/stop nope", "", "nothing called"},
		{"one failure spares no other work", "/stop ALL", "build-1 build-10 train", "Could not stop job `stuck`: it is stuck"},
		{"a broken list is owned up to", "/status", "", "the disk is gone"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			c, stopped := newCore(t), make(chan string, 4)
			c.Workers = []Worker{{
				Running: func(context.Context) ([]Work, error) { return nil, errors.New("the disk is gone") },
			}, {
				Running: func(context.Context) (all []Work, _ error) {
					for _, id := range []string{"stuck", "build-1", "build-10", "train"} {
						all = append(all, Work{Kind: "job", ID: id})
					}
					return all, nil
				},
				Stop: func(_ context.Context, id string) error {
					if id == "stuck" {
						return errors.New("it is stuck")
					}
					stopped <- id
					return nil
				},
			}}
			receipt, err := try(t, c, tt.text)
			if err != nil {
				receipt.Reply = err.Error()
			}
			var ids []string
			for len(stopped) > 0 {
				ids = append(ids, <-stopped)
			}
			if slices.Sort(ids); strings.Join(ids, " ") != tt.stopped || !strings.Contains(receipt.Reply, tt.said) {
				t.Errorf("stopped %q, and said %q", ids, receipt.Reply)
			}
		})
	}
}

func TestOnlyADeliveredFileCanBeFetched(t *testing.T) {
	c, file := newCore(t), SlotFileParams{filepath.Join(t.TempDir(), "a.txt")}
	if err := os.WriteFile(file.Path, []byte("hello"), 0o600); err != nil {
		t.Fatal(err)
	}
	c.Commands.Add(command.Command{Name: "give", Immediate: true, Run: func(context.Context, command.Invocation) (command.Reply, error) {
		return command.Reply{Files: []string{file.Path}}, nil
	}})
	if _, err := c.offered.read(t.Context(), file); !errors.Is(err, fault.NotFound) {
		t.Errorf("before it was delivered: %v", err)
	}
	hear(t, c, "/give")
	if got, err := c.offered.read(t.Context(), file); err != nil || string(got.Data) != "hello" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestStopClaimsNothingWhereNothingRuns(t *testing.T) {
	c := newCore(t)
	before := hear(t, c, "/stop")
	say(t, c, "a", "", "/mode plan")
	for _, got := range []Receipt{before, hear(t, c, "/stop")} {
		if got.Reply != "Nothing is running in this session." {
			t.Errorf("got %+v", got)
		}
	}
}
