package main

import (
	"context"
	"errors"
	"net/http"
	"os"
	"slices"

	"kalo/actors"
	"kalo/actors/job"
	"kalo/actors/schedule"
	"kalo/actors/session"
	"kalo/actors/slot"
	"kalo/actors/tool"
	"kalo/actors/tool/shell"
	"kalo/config"
	"kalo/internal/command"
	"kalo/internal/llm"
	"kalo/internal/mask"
	"kalo/internal/notes"
	"kalo/internal/providers"
	"kalo/internal/rpc"
	"kalo/internal/sandbox"
	"kalo/internal/skills"
	"kalo/internal/toolspec"
	"kalo/internal/transcript"
	"kalo/internal/usage"
	"kalo/persistence"
)

// app is all of Kalo but its listener.
type app struct {
	source *config.Source
	token  string // the server's, which tool output must not show
	store  *persistence.Store
	system *actors.System
	// setAside says why the store is a new one, if the last was damaged.
	setAside string

	// What features add to.
	methods   *rpc.Registry
	commands  *command.Table
	tools     *toolspec.Registry
	shell     *shell.Runner
	sessions  *session.Service
	core      *slot.Core
	jobs      *job.Service
	notes     *notes.Library
	skills    *skills.Library
	schedules *schedule.Service
	kinds     []actors.Kind
	onStart   []func() error          // once the actors run
	routes    map[string]http.Handler // by pattern; these check their own credentials
	problems  []func() []string       // each gives a sentence for every broken file
	onStop    []func()                // once they have stopped
}

// newApp opens the store in the home or, if memory is given, there.
func newApp(source *config.Source, token string, memory *persistence.Memory) (*app, error) {
	if err := os.MkdirAll(source.Home().Workspace(), 0o700); err != nil {
		return nil, err
	}
	a := &app{source: source, token: token}
	if err := a.openStore(memory); err != nil {
		return nil, err
	}
	a.wire()
	return a, nil
}

// wire builds the features. It touches no file.
func (a *app) wire() {
	a.system = actors.New(a.store, actors.Options{Dir: string(a.source.Home()), Secrets: a.secrets})
	a.methods, a.commands, a.tools = rpc.NewRegistry(), &command.Table{}, toolspec.NewRegistry()
	a.routes = map[string]http.Handler{}
	a.system.Register(a.methods)
	a.problems = append(a.problems, a.system.Problems)
	rpc.Method(a.methods, "server.info", a.info)

	a.openNotes()
	a.wireBasicTools()
	a.wireConversation()
	a.wireCommands()
	a.wireReading()
	a.wireSkills()
	a.wireMemory()
	a.wireNotifications()
	a.wireJobs()
	a.wireEvolution()
	a.wireFeeds()
	a.wireSchedules()
	a.wireReminders()
	a.wireNotes()
	a.wireMarket()
	a.wireDesktop()
	a.wireMadeTools()
	a.wireMCP()
	a.wireBackup()
	a.wireDoctor()
	a.wireUpkeep()
	a.commands.Add(a.commands.Help())
}

func (a *app) wireConversation() {
	home := a.source.Home()
	box := &tool.Box{Tools: a.tools, Trash: a.newTrash(), Mask: a.mask}
	a.sessions = &session.Service{
		System:      a.system,
		Config:      a.source,
		Transcripts: transcript.NewLibrary(home.Sessions()),
		LLM:         llm.New(a.source.HTTPClient()),
		Tools:       box,
		Commands:    a.commands,
		Ledger:      &usage.Ledger{Home: string(home)},
		Shell:       a.shell.Run,
	}
	box.Env = a.sessions.Env
	a.core = &slot.Core{
		Sessions:      a.sessions,
		Commands:      a.commands,
		Bindings:      &slot.Bindings{File: home.Join("agent", "slots.json")},
		AttachmentDir: home.Join(attachmentDir),
	}
	a.commands.Add(slices.Concat(a.core.SlashCommands(), a.sessions.SlashCommands())...)
	a.sessions.Register(a.methods)
	a.core.Register(a.methods)
	providers.Register(a.methods, a.source, a.sessions.LLM)
	a.kinds = append(a.kinds, a.sessions.Kind(), box.Kind())
	a.onStop = append(a.onStop, box.Trash.Close)
}

// serving tells the server from a command, which must start no feature's background work.
func (a *app) serving() bool { return a.token != "" }

func (a *app) start() error {
	err := a.system.Start(a.kinds...)
	for _, start := range a.onStart {
		if err == nil {
			err = start()
		}
	}
	return err
}

func (a *app) stop() error {
	err := a.system.Stop()
	for _, stop := range slices.Backward(a.onStop) {
		stop()
	}
	return errors.Join(err, a.closeStore())
}

// settings ignores a broken file, which server.info and every turn report.
func (a *app) settings() config.Settings {
	settings, _ := a.source.Settings()
	return settings
}

func (a *app) secrets() []string { return secretsOf(a.source, a.token) }

func secretsOf(source *config.Source, token string) []string {
	return append(slices.Clip(source.Secrets()), token)
}

func (a *app) mask(text string) string { return mask.Text(text, a.secrets()) }

// ServerInfo is the result of server.info.
type ServerInfo struct {
	Version   string             `json:"version"`
	Home      string             `json:"home"`
	Workspace string             `json:"workspace"`
	Mode      string             `json:"mode"`
	Model     string             `json:"model"` // empty when none is set up
	Models    []config.ModelInfo `json:"models"`
	Problems  []string           `json:"problems"`
	Sandbox   sandbox.Status     `json:"sandbox"`
}

func (a *app) info(context.Context, rpc.Empty) (ServerInfo, error) {
	settings := a.settings()
	info := ServerInfo{
		Version: version, Home: string(a.source.Home()), Workspace: settings.Workspace, Mode: settings.Mode,
		Models:   append([]config.ModelInfo{}, a.source.Models()...),
		Problems: append([]string{}, a.source.Problems()...),
		Sandbox:  sandbox.Probe(),
	}
	if model, err := a.source.Model(""); err == nil {
		info.Model = model.Ref()
	}
	for _, problems := range a.problems {
		info.Problems = append(info.Problems, problems()...)
	}
	if err := a.store.Room(); err != nil {
		info.Problems = append(info.Problems, err.Error())
	}
	if err := a.system.Flush(); err != nil {
		info.Problems = append(info.Problems, err.Error())
	}
	return info, nil
}
