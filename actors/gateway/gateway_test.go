package gateway

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"kalo/actors"
	"kalo/persistence"
)

// rig is an outbox in a synctest bubble, and its one channel.
type rig struct {
	*Service
	t     *testing.T
	store *persistence.Store

	mu     sync.Mutex
	answer func(id string) error
	tries  int
	taken  []string
}

func (*rig) Name() string  { return "test" }
func (*rig) Enabled() bool { return true }

func (r *rig) Push(_ context.Context, n actors.Notification) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tries++
	err := r.answer(n.ID)
	if err == nil {
		r.taken = append(r.taken, n.ID)
	}
	return err
}

func up(string) error   { return nil }
func down(string) error { return Unreachable{Reason: "down"} }

func withRig(t *testing.T, answer func(string) error, test func(*rig)) {
	dir := filepath.Join(t.TempDir(), "inbox")
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, answer: answer}
		r.start(dir)
		defer time.Sleep(time.Minute) // protoactor throttles its log on a timer
		defer r.stop()
		test(r)
	})
}

// start begins with an empty store.
func (r *rig) start(dir string) {
	var err error
	r.store, err = persistence.Open(persistence.Options{Dir: "state", Memory: persistence.NewMemory(), Fatal: r.must})
	r.must(err)
	r.Service = &Service{
		System: actors.New(r.store, actors.Options{}), Inbox: &Inbox{Dir: dir}, Channels: []Channel{r}, Serving: true,
		Mask: strings.NewReplacer("hunter2", "[secret]").Replace,
	}
	r.must(errors.Join(r.System.Start(r.Kinds()...), r.Resume()))
}

func (r *rig) stop() { r.must(errors.Join(r.System.Stop(), r.store.Close())) }

func (r *rig) must(err error) {
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) notify(ids ...string) {
	for _, id := range ids {
		r.must(r.System.Queue(actors.Outbox, "", actors.Notification{ID: id, Text: "hunter2", Time: time.Now()}))
		time.Sleep(time.Millisecond)
	}
}

func (r *rig) recover() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = up
}

// after waits, checks what the channel has taken, and returns its number of tries.
func (r *rig) after(d time.Duration, want ...string) int {
	r.t.Helper()
	time.Sleep(d)
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Equal(r.taken, want) {
		r.t.Errorf("the channel took %v, want %v", r.taken, want)
	}
	return r.tries
}

func (r *rig) inbox() InboxList {
	list, err := r.list(r.t.Context(), InboxQuery{})
	r.must(err)
	return list
}

func TestADeadReceiverGetsNoStormAndThenEverythingInOrder(t *testing.T) {
	withRig(t, down, func(r *rig) {
		r.notify("c", "b", "a")
		if tries := r.after(time.Hour); tries > 25 {
			t.Errorf("%d tries in an hour", tries)
		}
		r.recover()
		r.after(longestRetry, "c", "b", "a")
	})
}

func TestOneBadNotificationHoldsUpNoOther(t *testing.T) {
	for name, failure := range map[string]error{"refused": Refused{"no"}, "failing": errors.New("500")} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(id string) error { return map[string]error{"a": failure}[id] }, func(r *rig) {
				r.notify("a", "b", "c")
				r.after(10*time.Second, "b", "c")
			})
		})
	}
}

func TestAfterThreeDaysItIsUndeliveredUntilRetried(t *testing.T) {
	withRig(t, func(string) error { return Unreachable{"busy hunter2", longestWait} }, func(r *rig) {
		r.notify("a")
		r.after(patience - time.Hour)
		if r.inbox().Undelivered != 0 {
			t.Error("it was given up early")
		}
		r.after(3 * time.Hour)
		if got := r.inbox().Notifications[0]; got.Deliveries["test"].Status != Undelivered || got.Deliveries["test"].Reason != "busy [secret]" || got.Text != "[secret]" {
			t.Errorf("got %+v", got)
		}
		r.recover()
		_, err := r.retry(t.Context(), InboxChoice{ID: "a"})
		r.must(err)
		r.after(time.Second, "a")
	})
}

func TestAPushOutlivesTheStore(t *testing.T) {
	withRig(t, down, func(r *rig) {
		r.notify("a")
		r.stop()
		r.recover()
		r.start(r.Inbox.Dir)
		r.after(time.Second, "a")
	})
}

func TestNotificationsWaitForAnInboxThatCannotBeWritten(t *testing.T) {
	withRig(t, up, func(r *rig) {
		r.must(os.WriteFile(r.Inbox.Dir, nil, 0o600))
		r.notify("a", "b")
		if r.after(time.Minute); len(r.Problems()) != 1 {
			t.Errorf("problems: %v", r.Problems())
		}
		r.must(os.Remove(r.Inbox.Dir))
		r.after(2*time.Minute, "a", "b")
	})
}

func TestAFullInboxDropsWhatWasReadAndLeavesABrokenFile(t *testing.T) {
	withRig(t, up, func(r *rig) {
		r.must(os.Mkdir(r.Inbox.Dir, 0o700))
		r.must(os.WriteFile(r.Inbox.path("broken"), []byte("{"), 0o600))
		for i := range maxEntries {
			r.must(os.WriteFile(r.Inbox.path(fmt.Sprint(i)), fmt.Appendf(nil, `{"read": %t}`, i == 7), 0o600))
		}
		r.notify("a")
		_, err := os.Stat(r.Inbox.path("7"))
		if list := r.inbox(); err == nil || list.Unread != maxEntries || len(list.Problems) != 1 {
			t.Errorf("%d unread, problems %v, the read one: %v", list.Unread, list.Problems, err)
		}
	})
}
