package session

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"kalo/actors"
	"kalo/actors/tool"
	"kalo/actors/tool/files"
	"kalo/actors/tool/todo"
	"kalo/config"
	"kalo/internal/command"
	"kalo/internal/llm"
	"kalo/internal/llm/llmtest"
	"kalo/internal/mask"
	"kalo/internal/rpc"
	"kalo/internal/toolspec"
	"kalo/internal/transcript"
	"kalo/internal/trash"
	"kalo/internal/usage"
	"kalo/persistence"
)

func TestMain(m *testing.M) {
	_ = os.Setenv("KALO_OFFLINE", "1")
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("github.com/asynkron/protoactor-go/actor.NewDeadLetter.NewThrottle.func4.1"))
}

type (
	req   = llmtest.Request
	reply = llmtest.Reply
)

var (
	says = llmtest.Say
	uses = llmtest.Use
)

// obey is a model that calls the tool named after a "!", and otherwise repeats what it heard last.
func obey(r req) reply {
	if call, ok := strings.CutPrefix(r.Last().Text, "!"); ok && r.Last().Role == "user" {
		name, arguments, _ := strings.Cut(call, " ")
		return uses(name, arguments)
	}
	return says("heard: " + r.Last().Text)
}

// inTurn is a model that gives these replies in order, and then the last for ever.
func inTurn(replies ...reply) func(req) reply {
	var n atomic.Int32
	return func(req) reply { return replies[min(int(n.Add(1)), len(replies))-1] }
}

// rig is sessions with real file tools and a scripted model, on a disk whose power can be cut.
type rig struct {
	*Service
	t     *testing.T
	model *llmtest.Server
	home  config.Home

	memory *persistence.Memory
	store  *persistence.Store
	halt   atomic.Pointer[func() bool]
	// sabotage sees each message for a session first, and may panic.
	sabotage atomic.Pointer[func(actors.Message)]

	mu      sync.Mutex
	ran     []string      // by the stand-in for bash
	running chan string   // gets each call that waits
	release chan struct{} // lets one go
}

func newRig(t *testing.T, script func(req) reply, settings ...string) *rig {
	t.Helper()
	r := &rig{
		t: t, model: llmtest.Serve(t, script), home: config.Home(t.TempDir()), memory: persistence.NewMemory(),
		running: make(chan string, 100), release: make(chan struct{}),
	}
	r.write("../agent/models.json", string(r.model.ModelsJSON()))
	r.write("../config.yaml", "retry: {delay: 10ms, attempts: 3}\n"+strings.Join(settings, "\n"))
	r.write("a.txt", "alpha\n")
	r.start()
	t.Cleanup(r.stop)
	return r
}

func (r *rig) start() {
	var err error
	r.store, err = persistence.Open(persistence.Options{
		Dir: "state", Memory: r.memory, Fatal: func(err error) { panic(err) },
		Halt: func() bool { halt := r.halt.Load(); return halt != nil && (*halt)() },
	})
	r.must(err)
	source := config.NewSource(r.home, nil)
	box := &tool.Box{
		Tools: toolspec.NewRegistry(files.Tools(files.Options{Secret: source.SecretPaths}),
			toolspec.Fixed{r.standIn("bash", toolspec.Command), r.standIn("peek", toolspec.Read), todo.Tool(), tool.Question(), tool.Subagent()}),
		Trash: trash.Open(r.home.Join("trash"), trash.Options{}),
		Mask:  func(text string) string { return mask.Text(text, source.Secrets()) },
	}
	r.Service = &Service{
		System: actors.New(r.store, actors.Options{Dir: string(r.home), Log: slog.New(slog.DiscardHandler), RestartDelay: time.Millisecond}),
		Config: source, Transcripts: transcript.NewLibrary(r.home.Sessions()), LLM: llm.New(source.HTTPClient()),
		Tools: box, Commands: &command.Table{}, Ledger: &usage.Ledger{Home: string(r.home)},
		Shell: func(_ context.Context, call toolspec.Call, _ string, _ time.Duration) (toolspec.Result, error) {
			text, err := os.ReadFile(filepath.Join(call.Workspace, "a.txt"))
			return toolspec.Result{Text: "a.txt holds " + string(text), Failed: string(text) != "good"}, err
		},
	}
	box.Env = r.Env
	r.Commands.Add(r.SlashCommands()...)
	kind := r.Kind()
	plain := kind.New
	kind.New = func(id string) actors.Actor { return &sabotaged{plain(id).(*session), r} }
	_ = r.System.Start(kind, box.Kind()) // it fails if the test halts the store at once
}

type sabotaged struct {
	*session
	r *rig
}

func (a *sabotaged) MarshalJSON() ([]byte, error)    { return json.Marshal(a.session) }
func (a *sabotaged) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, a.session) }

func (a *sabotaged) Handle(s *actors.Step, msg actors.Message) error {
	if sabotage := a.r.sabotage.Load(); sabotage != nil {
		(*sabotage)(msg)
	}
	return a.session.Handle(s, msg)
}

// standIn is a tool whose command says what it does: "rm" deletes, "curl" uses the network, "wait" waits.
func (r *rig) standIn(name string, class toolspec.Class) toolspec.Tool {
	commandOf := func(call toolspec.Call) string {
		args, _ := toolspec.Args[struct{ Command string }](call)
		return args.Command
	}
	return toolspec.Tool{
		Name: name, Schema: json.RawMessage(`{"type":"object","properties":{"command":{"type":"string"}},"required":["command"]}`),
		Assess: func(call toolspec.Call) (toolspec.Risk, error) {
			return toolspec.Risk{Class: class, Deletes: commandOf(call) == "rm", Network: commandOf(call) == "curl"}, nil
		},
		Run: func(ctx context.Context, call toolspec.Call) (toolspec.Result, error) {
			r.mu.Lock()
			r.ran = append(r.ran, commandOf(call))
			r.mu.Unlock()
			if strings.HasPrefix(commandOf(call), "wait") {
				r.running <- commandOf(call)
				select {
				case <-r.release:
				case <-ctx.Done():
				}
			}
			return toolspec.Result{Text: "ran " + commandOf(call)}, nil
		},
	}
}

func (r *rig) commands() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Join(r.ran, ", ")
}

func (r *rig) stop() {
	_ = r.System.Stop() // it reports a halted store
	r.Tools.Trash.Close()
	r.Config.HTTPClient().CloseIdleConnections()
	r.must(r.store.Close())
}

// crash starts again on what was synced.
func (r *rig) crash() {
	var once sync.Once
	survived := make(chan *persistence.Memory, 1)
	r.halt.Store(new(func() bool { once.Do(func() { survived <- r.memory.AfterPowerCut() }); return true }))
	_ = r.store.Commit(func(*persistence.Tx) error { return nil })
	r.restartOn(<-survived)
}

func (r *rig) restartOn(memory *persistence.Memory) {
	r.stop()
	r.halt.Store(nil)
	r.memory = memory
	r.start()
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// write and read take paths relative to the workspace.
func (r *rig) write(name, content string) {
	r.t.Helper()
	path := filepath.Join(r.home.Workspace(), name)
	r.must(os.MkdirAll(filepath.Dir(path), 0o700))
	r.must(os.WriteFile(path, []byte(content), 0o600))
}

func (r *rig) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(r.home.Workspace(), name))
	return string(content)
}

// send gives session "s" a message, and returns its id.
func (r *rig) send(text string) string {
	r.t.Helper()
	id := NewID()
	r.must(r.Send("s", Prompt{ID: id, Text: text}, Delivery{}))
	return id
}

// turn sends a message and waits for its outcome.
func (r *rig) turn(text string) TurnEnded {
	r.t.Helper()
	return r.outcome(r.send(text))
}

// await reads the stored events from the first, and live ones from now, until done says so.
func (r *rig) await(done func(rpc.Event) bool) {
	r.t.Helper()
	events, err := r.System.Subscribe(rpc.Subscription{After: new(uint64(0))})
	r.must(err)
	defer events.Close()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for {
		event, err := events.Next(ctx)
		r.must(err)
		if done(event) {
			return
		}
	}
}

func (r *rig) outcome(id string) (ended TurnEnded) {
	r.t.Helper()
	r.await(func(e rpc.Event) bool {
		ended = TurnEnded{}
		return e.Type == EventTurnEnded && json.Unmarshal(e.Data, &ended) == nil && ended.ID == id
	})
	return ended
}

func (r *rig) view() View {
	r.t.Helper()
	view, err := r.Get("s", 1000)
	r.must(err)
	return view
}

func (r *rig) until(holds func(View) bool) View {
	r.t.Helper()
	for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(time.Millisecond) {
		if view := r.view(); holds(view) {
			return view
		}
	}
	r.t.Fatalf("gave up waiting; the session is %+v", r.view())
	return View{}
}

func (r *rig) approval() tool.Approval {
	r.t.Helper()
	return *r.until(func(v View) bool { return v.Approval != nil }).Approval
}

func (r *rig) answer(d tool.Decision) {
	r.t.Helper()
	d.Approval = r.approval().ID
	r.must(r.Approve("s", d))
}

// wantLines checks the conversation. Each line is "role: text", and may go on past what is wanted.
func (r *rig) wantLines(want ...string) {
	r.t.Helper()
	var got []string
	for _, line := range r.view().Messages {
		got = append(got, fmt.Sprintf("%s: %s", line.Role, line.Text))
	}
	matches := len(got) == len(want)
	for i := 0; matches && i < len(want); i++ {
		matches = strings.HasPrefix(got[i], want[i])
	}
	if !matches {
		r.t.Errorf("the conversation is\n%q, want\n%q", got, want)
	}
}

func (r *rig) notes() (text string) {
	for _, line := range r.view().Messages {
		for _, note := range line.Notes {
			text += note.Kind + ": " + note.Text + "\n"
		}
	}
	return text
}

func (r *rig) lastRequest() req {
	requests := r.model.Requests()
	return requests[len(requests)-1]
}

func wantEnd(t *testing.T, got TurnEnded, outcome, text string) {
	t.Helper()
	if said := got.Text + "\n" + got.Error; got.Outcome != outcome || !strings.Contains(said, text) {
		t.Errorf("the turn was %s with %.400q, want %s with %q", got.Outcome, said, outcome, text)
	}
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %.600q", part, text)
		}
	}
}
