// Package schedule runs the tasks in agent/schedules.json, one actor each.
//
// A watch runs a script, and alerts when it prints something. An agent task
// prompts a new session, and passes on its answer. A task never overlaps
// itself, and makes up for missed firings with one run. After a crash a session
// goes on, while a script is marked interrupted and not run again.
//
// Running a task never writes schedules.json: what happened goes to a history
// file, from which an actor that has lost its state takes up again.
package schedule

import (
	"cmp"
	"context"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"kalo/actors"
	"kalo/actors/session"
	"kalo/actors/tool/shell"
	"kalo/config"
	"kalo/internal/calendar"
	"kalo/internal/fspath"
	"kalo/internal/toolspec"
	"kalo/internal/watch"
)

// The events of schedules. The first two carry a Firing; the last has no data.
const (
	EventStarted = "schedule.started"
	EventEnded   = "schedule.ended"
	EventChanged = "schedule.changed"
)

const (
	kindName = "schedule"
	// maxWaiting is how many triggers may wait for one task.
	maxWaiting = 100
	// catchUpGap spaces out the tasks that are all late after a night's sleep.
	catchUpGap = 5 * time.Second
)

// Sessions is what agent tasks need of session.Service.
type Sessions interface {
	Send(id string, p session.Prompt, how session.Delivery) error
	Get(id string, limit int) (session.View, error)
	Erase(ctx context.Context, id string) error
}

// Options is what schedules work with.
type Options struct {
	System   *actors.System
	Config   *config.Source
	Sessions Sessions
	Runner   *shell.Runner
	// Witness, if set, runs each script.
	Witness toolspec.Witness
	// Mask hides secrets in a text.
	Mask func(string) string
	// Serving is false in a command with no server, which edits tasks but runs none.
	Serving bool
}

// Service keeps the actors in line with the file, and is the way to reach them.
type Service struct {
	Options
	file     *taskFile
	hooks    *hookFile
	catchUps *rate.Limiter
	builtIns []BuiltIn

	syncing sync.Mutex
	told    map[string]string // by id, what each actor was last told to look at
}

// New returns a Service. It touches no file.
func New(o Options) *Service {
	home := o.Config.Home()
	return &Service{
		Options:  o,
		file:     &taskFile{path: home.Join("agent", "schedules.json")},
		hooks:    &hookFile{path: home.Join("agent", "schedule-hooks.json")},
		catchUps: rate.NewLimiter(rate.Every(catchUpGap), 1),
	}
}

// Kind returns the kind of actor that runs a task.
func (v *Service) Kind() actors.Kind {
	return actors.Kind{
		Name:     kindName,
		New:      func(id string) actors.Actor { return &timekeeper{svc: v, id: id} },
		Capacity: maxWaiting,
		Messages: actors.Names{
			"revised": revised{}, "due": due{}, "trigger": trigger{}, "halt": halt{},
			"outcome": outcome{}, "prompted": prompted{}, "tick": tick{}, "recorded": recorded{},
		},
		Effects: []actors.Effect{
			actors.Once("script", v.runScript),
			actors.Repeatable("prompt", v.prompt),
			actors.Repeatable("record", v.record),
		},
	}
}

// Watch follows the file, and the default time zone, until stop is called.
func (v *Service) Watch() (stop func()) {
	return watch.Files(v.sync, v.file.path, v.Config.Home().Join("config.yaml"))
}

// Problems returns a sentence for each thing that is wrong in the files.
func (v *Service) Problems() []string {
	entries, err := v.file.load()
	_, hookErr := v.hooks.load()
	errs := []error{err, hookErr}
	for _, e := range entries {
		if errs = append(errs, e.problem); e.problem == nil { // so its id can name a file
			errs = append(errs, v.historyProblem(e.ID))
		}
	}
	problems := []string{}
	for _, err := range errs {
		if err != nil {
			problems = append(problems, err.Error())
		}
	}
	return problems
}

// sync tells each actor whose task has come, changed or gone to look again.
func (v *Service) sync() {
	if !v.Serving {
		return
	}
	v.syncing.Lock()
	defer v.syncing.Unlock()
	defer v.System.Publish(pathOf(""), EventChanged, nil)
	entries, err := v.file.load()
	if err != nil {
		v.told = nil // whoever waits for it to be mended must hear when it is
		return
	}
	living, err := v.System.List(string(pathOf("")))
	if err != nil {
		slog.Error("list the schedules' actors", "error", err)
	}
	// An actor that read the file in the middle of an editor's save has finished, whatever it was told.
	known := map[string]string{}
	for _, actor := range living {
		known[actor.Path.ID()] = v.told[actor.Path.ID()]
	}
	told, zone := map[string]string{}, v.defaultZone()
	for _, e := range entries {
		if e.addressable {
			if told[e.ID] = e.revision + zone; told[e.ID] != known[e.ID] {
				v.nudge(e.ID)
			}
		}
	}
	for id := range known {
		if told[id] == "" {
			v.nudge(id)
		}
	}
	v.told = told
}

func (v *Service) nudge(id string) {
	if err := v.System.Interject(pathOf(id), "", revised{}); err != nil {
		slog.Warn("tell a schedule of its change", "schedule", id, "error", err)
	}
}

func pathOf(id string) actors.Path { return actors.Path(kindName + "/" + id) }

// settings ignores a broken file, which the server reports.
func (v *Service) settings() config.Settings {
	settings, _ := v.Config.Settings()
	return settings
}

func (v *Service) defaultZone() string { return cmp.Or(v.settings().Timezone, calendar.SystemZone()) }

func (v *Service) zoneOf(t Schedule) string { return cmp.Or(t.Timezone, v.defaultZone()) }

// folderOf returns the absolute path of a task's working folder.
func (v *Service) folderOf(t Schedule) string {
	if dir, err := fspath.Expand(t.Cwd); err == nil && filepath.IsAbs(dir) {
		return filepath.Clean(dir)
	}
	return filepath.Join(v.settings().Workspace, t.Cwd)
}
