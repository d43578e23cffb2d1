package main

import (
	"kalo/actors/tool"
	"kalo/actors/tool/custom"
	"kalo/actors/tool/files"
	"kalo/actors/tool/shell"
	"kalo/actors/tool/todo"
	"kalo/actors/tool/web"
	"kalo/internal/documents"
	"kalo/internal/toolspec"
	"kalo/internal/trash"
)

// The folders of the home that file tools may read.
const (
	attachmentDir = "attachments"
	spillDir      = "output"
)

func (a *app) newRunner() *shell.Runner {
	home := a.source.Home()
	return shell.New(shell.Options{
		Home:     string(home),
		Secret:   a.source.SecretPaths,
		Writable: func() []string { return a.settings().Sandbox.Writable },
		SpillDir: home.Join(spillDir),
		Mask:     a.mask,
	})
}

func (a *app) newTrash() *trash.Trash {
	return trash.Open(a.source.Home().Join("trash"), trash.Options{
		MaxBytes: func() int64 { return int64(a.settings().Trash.MaxMB) << 20 },
		Skip:     func() []string { return append(a.homeOnly(), a.source.SecretPaths()...) },
	})
}

func (a *app) newTools(runner *shell.Runner) *toolspec.Registry {
	home := a.source.Home()
	sources := []toolspec.Source{
		files.Tools(files.Options{
			Secret:    a.source.SecretPaths,
			Protected: a.homeOnly,
			Readable:  []string{home.Join(attachmentDir), home.Join(spillDir)},
			Extract:   documents.Extract,
		}),
		toolspec.Fixed{runner.Tool(), todo.Tool(), tool.Question(), tool.Subagent()},
		web.Tools(a.settings),
	}
	builtIn := toolspec.NewRegistry(sources...)
	made := custom.Open(home.Join("agent", "tools"), home.Join("agent", "tool-approvals.json"), runner, func(name string) bool {
		_, taken := builtIn.Find(name)
		return taken
	})
	made.Register(a.methods)
	return toolspec.NewRegistry(builtIn, made)
}

func (a *app) homeOnly() []string { return []string{string(a.source.Home())} }
