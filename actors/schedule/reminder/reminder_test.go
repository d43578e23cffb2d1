package reminder

import (
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"kalo/actors"
	"kalo/internal/command"
	"kalo/internal/toolspec"
	"kalo/persistence"
)

// outbox remembers when each notification came, and what it said.
type outbox struct{ Heard []string }

func (o *outbox) Handle(_ *actors.Step, msg actors.Message) error {
	n := msg.(actors.Notification)
	o.Heard = append(o.Heard, n.Time.UTC().Format("01-02 15:04 ")+n.Text)
	return nil
}

// rig is a server in a synctest bubble, whose clock starts on Saturday 2000-01-01 at 08:00 in Shanghai.
type rig struct {
	*Service
	t      *testing.T
	dir    string
	memory *persistence.Memory
	dead   atomic.Bool
	stop   func()
}

func withRig(t *testing.T, test func(*rig)) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, dir: dir, memory: persistence.NewMemory()}
		r.start()
		defer time.Sleep(time.Minute) // protoactor throttles its log on a timer
		defer func() { r.stop() }()
		test(r)
	})
}

func (r *rig) start() {
	r.dead.Store(false)
	store, err := persistence.Open(persistence.Options{Dir: "state", Memory: r.memory, Halt: r.dead.Load, Fatal: r.must})
	r.must(err)
	r.Service = &Service{System: actors.New(store, actors.Options{}), Dir: r.dir, Zone: func() string { return "Asia/Shanghai" }, Serving: true}
	r.must(r.System.Start(r.Kind(), actors.Kind{Name: actors.Outbox.Kind(), New: func(string) actors.Actor { return &outbox{} }}))
	unwatch := r.Watch()
	r.stop = func() {
		unwatch()
		_ = r.System.Stop() // it reports a halted store
		r.must(store.Close())
	}
}

// crashFor cuts the power, and starts again later.
func (r *rig) crashFor(d time.Duration) {
	synctest.Wait()
	r.memory = r.memory.AfterPowerCut()
	r.dead.Store(true)
	r.stop()
	time.Sleep(d)
	r.start()
}

func (r *rig) must(err error) {
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) say(args, want string) {
	r.t.Helper()
	reply, err := r.notice(r.t.Context(), command.Invocation{Args: args})
	if err != nil || !strings.Contains(reply.Text, want) {
		r.t.Errorf("/notice %s = %q, %v; want %q", args, reply.Text, err, want)
	}
}

func (r *rig) write(id, text string) { r.must(os.WriteFile(r.path(id), []byte(text), 0o600)) }

func (r *rig) after(d time.Duration, want ...string) {
	r.t.Helper()
	time.Sleep(d)
	synctest.Wait()
	var o outbox
	_, err := r.System.Inspect(actors.Outbox, &o)
	if err != nil || strings.Join(o.Heard, "|") != strings.Join(want, "|") {
		r.t.Errorf("heard %q, %v; want %q", o.Heard, err, want)
	}
}

func TestAReminderComesOnceAcrossCrashesAndIsThenGone(t *testing.T) {
	withRig(t, func(r *rig) {
		r.say("10分钟后 关火", "2000年1月1日周六 08:10（Asia/Shanghai）：关火")
		r.crashFor(time.Minute)
		r.after(9*time.Minute, "01-01 00:10 关火")
		r.crashFor(time.Minute)
		r.after(time.Minute, "01-01 00:10 关火")
		r.say("list", "There are no reminders.")
		if left, _ := r.System.List(kindName); len(left) != 0 {
			t.Errorf("actors are left: %v", left)
		}
	})
}

func TestMissedRepeatsComeOnceMarkedLate(t *testing.T) {
	withRig(t, func(r *rig) {
		r.say("every day at 9am stretch", "every day at 09:00")
		r.crashFor(72*time.Hour + 30*time.Minute)
		r.after(time.Hour, "01-04 00:30 stretch\n(Late: this was due at 2000-01-01 09:00.)", "01-04 01:00 stretch")
	})
}

func TestEditsByHand(t *testing.T) {
	withRig(t, func(r *rig) {
		r.write("tea", "\ufeff"+`{"Text": "tea", "AT": "2000-01-01 08:30", "repeat": "Daily", "time": "8:05", "mine": 1}`+"\r\n")
		r.write("broken", `{"text": "x", "at": "soon"}`)
		r.write("dropped", `{"text": "x", "at": "2000-01-01 08:06"}`)
		r.write("moved", `{"text": "moved", "at": "2000-01-01 08:06"}`)
		r.after(time.Minute)
		r.say("remove #DROP", "Removed")
		r.write("moved", `{"text": "moved", "at": "2000-01-01 00:07", "timezone": "UTC"}`)
		r.after(10*time.Minute, "01-01 00:05 tea", "01-01 00:07 moved")
		r.say("list", `broken.json: at is "soon"`)
		text, err := os.ReadFile(r.path("tea"))
		if err != nil || !strings.Contains(string(text), `"mine": 1`) || !strings.Contains(string(text), `"AT": "2000-01-02T08:05:00+08:00"`) {
			t.Errorf("the file is now %s, %v", text, err)
		}
	})
}

func TestAQuestionSetsNothing(t *testing.T) {
	withRig(t, func(r *rig) {
		r.say("明天3点 开会", "上午还是下午")
		r.say("in 5 minutes", "What should I remind you of?")
		r.say("列表", "还没有提醒")
	})
}

func TestTheTool(t *testing.T) {
	withRig(t, func(r *rig) {
		tool := r.Tool()
		if size := len(tool.Name) + len(tool.Description) + len(tool.Schema); size > 350 {
			t.Errorf("it takes %d bytes", size)
		}
		_, err := tool.Assess(toolspec.Call{Arguments: []byte(`{"action":"add","when":"2000-01-01 07:55","text":"x"}`)})
		if err == nil || !strings.Contains(err.Error(), "it is now 2000-01-01 08:00 (Asia/Shanghai)") {
			t.Errorf("a past time gave %v", err)
		}
		call := toolspec.Call{Arguments: []byte(`{"action":"add","when":"in 2 minutes","text":"leave at 5pm"}`)}
		_, assessErr := tool.Assess(call)
		_, err = tool.Run(t.Context(), call)
		r.must(errors.Join(assessErr, err))
		r.after(3*time.Minute, "01-01 00:02 leave at 5pm")
	})
}
