//go:build unix

package job

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kalo/actors"
	"kalo/actors/tool/shell"
	"kalo/config"
	"kalo/internal/sandbox"
	"kalo/internal/toolspec"
	"kalo/persistence"
)

const secret = "sk-0123456789abcdef"

func TestMain(m *testing.M) {
	sandbox.Main()
	Main()
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0") // for keepers and launchers
	os.Exit(m.Run())
}

// rig is a Service with no server, on a home of its own.
type rig struct {
	*Service
	t    *testing.T
	work string
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	home := t.TempDir()
	source := config.NewSource(config.Home(home), nil)
	r := &rig{t: t, work: t.TempDir(), Service: &Service{
		Config:  source,
		Runner:  shell.New(shell.Options{Home: home, Secret: source.SecretPaths}),
		Secrets: func() []string { return []string{secret} },
	}}
	r.Runner.OnBackground(r.Background)
	t.Cleanup(func() {
		for _, id := range r.folder().ids(lockFile) {
			if _, err := r.kill(context.Background(), id, ""); err != nil {
				t.Error(err)
			}
		}
	})
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (r *rig) begin(spec JobSpec) string {
	return must(r.run(r.t.Context(), JobRunParams{JobSpec: spec, Workspace: r.work})).ID
}

// until returns a job once ok accepts it. The limit only turns a hang into a failure.
func (r *rig) until(id string, ok func(JobView) bool) JobView {
	r.t.Helper()
	for end := time.Now().Add(2 * time.Minute); ; time.Sleep(10 * time.Millisecond) {
		view := must(r.get(r.t.Context(), JobParams{id}))
		if ok(view) {
			return view
		}
		if time.Now().After(end) {
			r.t.Fatalf("job %s is still %+v", id, view)
		}
	}
}

func (r *rig) end(id string) JobView {
	r.t.Helper()
	return r.until(id, func(v JobView) bool { return v.Status != running })
}

func (r *rig) write(path, text string) {
	r.t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		r.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) touch(name string) { r.write(filepath.Join(r.work, name), "") }

func (r *rig) file(id, ending string) string {
	return string(must(os.ReadFile(r.folder().path(id, ending))))
}

func (r *rig) tool(name string) toolspec.Tool {
	tool, _ := toolspec.NewRegistry(toolspec.Fixed(append(r.Tools(), r.Runner.Tool()))).Find(name)
	return tool
}

// call returns what a session's model is told.
func (r *rig) call(session, name, arguments string) string {
	call := toolspec.Call{Arguments: json.RawMessage(arguments), Session: session, Workspace: r.work, Env: os.Environ()}
	if _, err := r.tool(name).Assess(call); err != nil {
		return err.Error()
	}
	result, err := r.tool(name).Run(r.t.Context(), call)
	if err != nil {
		return err.Error()
	}
	return result.Text
}

// inbox stands for the outbox and for sessions.
type inbox chan actors.Message

type listener struct{ inbox inbox }

func (l *listener) Handle(_ *actors.Step, msg actors.Message) error {
	l.inbox <- msg
	return nil
}

// serve runs actors on a store.
func (r *rig) serve(memory *persistence.Memory, kinds ...actors.Kind) (stop func()) {
	store := must(persistence.Open(persistence.Options{Dir: "state", Memory: memory, Fatal: func(err error) { r.t.Error(err) }}))
	r.System = actors.New(store, actors.Options{})
	if err := r.System.Start(kinds...); err != nil {
		r.t.Fatal(err)
	}
	unwatch := r.Watch()
	return func() {
		unwatch()
		if err := r.System.Stop(); err != nil {
			r.t.Error(err)
		}
		if err := store.Close(); err != nil {
			r.t.Error(err)
		}
	}
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %.600q", part, text)
		}
	}
}

func waitFor(name string) string { return "until [ -e " + name + " ]; do sleep 0.02; done; " }
