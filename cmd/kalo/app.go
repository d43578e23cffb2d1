package main

import (
	"context"
	"errors"
	"os"
	"slices"

	"kalo/actors"
	"kalo/actors/session"
	"kalo/actors/slot"
	"kalo/actors/tool"
	"kalo/config"
	"kalo/internal/command"
	"kalo/internal/llm"
	"kalo/internal/mask"
	"kalo/internal/providers"
	"kalo/internal/rpc"
	"kalo/internal/sandbox"
	"kalo/internal/transcript"
	"kalo/internal/usage"
	"kalo/persistence"
)

// app is all of Kalo but its listener.
type app struct {
	source  *config.Source
	token   string // the server's, which tool output must not show
	store   *persistence.Store
	system  *actors.System
	methods *rpc.Registry
	box     *tool.Box
	kinds   []actors.Kind
}

// newApp opens the store in the home or, if memory is given, there.
func newApp(source *config.Source, token string, memory *persistence.Memory) (*app, error) {
	home := source.Home()
	if err := os.MkdirAll(home.Workspace(), 0o700); err != nil {
		return nil, err
	}
	store, err := persistence.Open(persistence.Options{Dir: home.State(), Memory: memory, Fatal: exit})
	if err != nil {
		return nil, err
	}
	a := &app{source: source, token: token, store: store, methods: rpc.NewRegistry()}
	a.system = actors.New(store, actors.Options{Dir: string(home)})
	a.kinds = a.wire()
	return a, nil
}

// wire builds the features, registers what each brings, and returns their kinds of actor.
func (a *app) wire() []actors.Kind {
	home := a.source.Home()
	models := llm.New(a.source.HTTPClient())
	commands := &command.Table{}
	runner := a.newRunner()
	a.box = &tool.Box{Tools: a.newTools(runner), Trash: a.newTrash(), Mask: a.mask}

	sessions := &session.Service{
		System:      a.system,
		Config:      a.source,
		Transcripts: transcript.NewLibrary(home.Sessions()),
		LLM:         models,
		Tools:       a.box,
		Commands:    commands,
		Ledger:      &usage.Ledger{Home: string(home)},
		Shell:       runner.Run,
	}
	a.box.Env = sessions.Env
	core := &slot.Core{
		Sessions:      sessions,
		Commands:      commands,
		Bindings:      &slot.Bindings{File: home.Join("agent", "slots.json")},
		AttachmentDir: home.Join(attachmentDir),
	}
	commands.Add(slices.Concat(core.SlashCommands(), sessions.SlashCommands(), []command.Command{commands.Help()})...)

	a.system.Register(a.methods)
	sessions.Register(a.methods)
	core.Register(a.methods)
	providers.Register(a.methods, a.source, models)
	rpc.Method(a.methods, "server.info", a.info)
	return []actors.Kind{sessions.Kind(), a.box.Kind()}
}

func (a *app) start() error { return a.system.Start(a.kinds...) }

func (a *app) stop() error {
	err := a.system.Stop()
	a.box.Trash.Close()
	return errors.Join(err, a.store.Close())
}

// settings ignores a broken file, which server.info and every turn report.
func (a *app) settings() config.Settings {
	settings, _ := a.source.Settings()
	return settings
}

func (a *app) mask(text string) string {
	return mask.Text(text, append(slices.Clip(a.source.Secrets()), a.token))
}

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
	if err := a.store.Room(); err != nil {
		info.Problems = append(info.Problems, err.Error())
	}
	if err := a.system.Flush(); err != nil {
		info.Problems = append(info.Problems, err.Error())
	}
	return info, nil
}
