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
	skillDir      = "skills"
)

func (a *app) wireBasicTools() {
	home := a.source.Home()
	a.shell = shell.New(shell.Options{
		Home:     string(home),
		Secret:   a.source.SecretPaths,
		Writable: func() []string { return a.settings().Sandbox.Writable },
		SpillDir: home.Join(spillDir),
		Mask:     a.mask,
	})
	documents.CacheIn(home.Join("cache"))
	a.tools.Add(files.Tools(files.Options{
		Secret:    a.source.SecretPaths,
		Protected: a.homeOnly,
		Readable:  []string{home.Join(attachmentDir), home.Join(spillDir)},
		Extract:   documents.Extract,
		Oversee:   a.notes.Oversee,
	}))
	a.tools.Add(toolspec.Fixed{a.shell.Tool(), todo.Tool(), tool.Question(), tool.Subagent()})
	a.tools.Add(web.Tools(a.settings))
}

// wireMadeTools adds create_tool and what it has made, none of which may take an earlier tool's name.
func (a *app) wireMadeTools() {
	home, earlier := a.source.Home(), a.tools.Clone()
	made := custom.Open(home.Join("agent", "tools"), home.Join("agent", "tool-approvals.json"), a.shell, func(name string) bool {
		_, taken := earlier.Find(name)
		return taken
	})
	made.Register(a.methods)
	a.tools.Add(made)
}

func (a *app) newTrash() *trash.Trash {
	return trash.Open(a.source.Home().Join("trash"), trash.Options{
		MaxBytes: func() int64 { return int64(a.settings().Trash.MaxMB) << 20 },
		Skip:     func() []string { return append(a.homeOnly(), a.source.SecretPaths()...) },
	})
}

func (a *app) homeOnly() []string { return []string{string(a.source.Home())} }
