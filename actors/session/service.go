// Package session holds conversations, one actor each.
//
// A session answers its messages in order, each with a turn: it asks the
// model, runs the calls in the reply, and asks again until the model is done.
// Every accepted message gets one outcome. After a crash the turn goes on from
// its last commit; a model call may be repeated, a line never is.
//
// The transcript is the truth about a session. Between turns the actor's state
// is only a summary of that file, and is rebuilt from it on waking.
package session

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"time"

	"kalo/actors"
	"kalo/actors/tool"
	"kalo/config"
	"kalo/internal/command"
	"kalo/internal/llm"
	"kalo/internal/toolspec"
	"kalo/internal/transcript"
	"kalo/internal/usage"
)

// Service is what sessions work with, and the way to reach them.
type Service struct {
	System      *actors.System
	Config      *config.Source
	Transcripts *transcript.Library
	LLM         *llm.Client
	Tools       *tool.Box
	Commands    *command.Table
	Ledger      *usage.Ledger
	// Advisers add to what the model is told, each time that a turn begins.
	Advisers []Adviser
	// Prompters add hints to a request.
	Prompters []func(Occasion) []Hint
	// Observers take part in the step that closes an answered turn, so they must not wait.
	Observers []func(*actors.Step, Retrospect)
	// Consult, if set, finds the passages of the notes that bear on a question, and their paths.
	Consult func(question string) (passages string, sources []string)
	// Shell runs the user's own test command.
	Shell func(ctx context.Context, call toolspec.Call, command string, timeout time.Duration) (toolspec.Result, error)

	scratches sync.Map // session id → *scratch, during a turn
	envs      sync.Map // envKey → []string
}

// envKey names the message whose sender lent its environment.
type envKey struct{ session, message string }

// Kind returns the kind of actor that holds a conversation.
func (v *Service) Kind() actors.Kind {
	return actors.Kind{
		Name: "session",
		New:  func(id string) actors.Actor { return &session{svc: v, id: id} },
		Messages: actors.Names{
			"prompt": Prompt{}, "steer": steer{}, "stop": Stop{}, "ended": TurnEnded{}, "change": Change{}, "delete": remove{}, "removed": removed{},
			"attached": attached{}, "replied": replied{}, "refused": refused{}, "retry": retry{},
			"crowded": crowded{}, "compacted": compacted{}, "commanded": commanded{},
			"tested": tested{}, "briefed": briefed{}, "tallied": tallied{}, "remark": Remark{},
			"errand": Errand{}, "errand_done": ErrandDone{},
		},
		Effects: []actors.Effect{
			actors.Repeatable("attach", v.attach),
			actors.Repeatable("ask", v.ask),
			actors.Repeatable("compact", v.compact),
			actors.Repeatable("brief", v.briefJudge),
			actors.Repeatable("tally", v.tally),
			actors.Repeatable("erase", v.erase),
			actors.Once("command", v.runCommand),
			actors.Once("test", v.runTests),
		},
		Forgettable: true,
	}
}

// Env returns the environment for a turn's commands: the sender's, if it lent
// one, else the server's. A lent one is never stored, so a restart forgets it.
func (v *Service) Env(scope tool.Scope) []string {
	if env, ok := v.envs.Load(envKey{scope.Session, scope.Message}); ok {
		return v.Config.ChildEnv(env.([]string))
	}
	return v.Config.ChildEnv(os.Environ())
}

// PathOf returns the path of a session's actor.
func PathOf(id string) actors.Path { return actors.Path("session/" + id) }

// settings ignores a broken file, which the next model call reports.
func (v *Service) settings() config.Settings {
	settings, _ := v.Config.Settings()
	return settings
}

// local returns t in the user's zone.
func (v *Service) local(t time.Time) time.Time {
	if name := v.settings().Timezone; name != "" {
		if zone, err := time.LoadLocation(name); err == nil {
			return t.In(zone)
		}
	}
	return t.Local()
}

// load reads a transcript, with the lines that are committed but not yet in it.
func (v *Service) load(file string) (*transcript.Log, error) {
	return v.Transcripts.Load(v.absolute(file), v.System.Unwritten(file))
}

// Stored file names are relative to the home, so that a home can be moved. An errand's is a full path.
func (v *Service) absolute(file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return v.Config.Home().Join(file)
}

func (v *Service) relative(path string) string {
	file, _ := filepath.Rel(string(v.Config.Home()), path) // both are absolute
	return file
}

func (v *Service) spentToday() (usage.Spent, error) {
	today := v.local(v.System.Now())
	if len(v.System.Unwritten(usage.File(today))) > 0 {
		// Whichever file fails, the appender reports it and keeps the lines.
		_ = v.System.Flush()
	}
	return v.Ledger.Day(today)
}
