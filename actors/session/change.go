package session

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kalo/actors"
	"kalo/actors/tool"
	"kalo/internal/fault"
	"kalo/internal/transcript"
)

// Change alters a session's settings, creating the session if need be. An empty field is left alone.
type Change struct {
	Title string    `json:"title,omitempty"`
	Mode  tool.Mode `json:"mode,omitempty"`
	Style Style     `json:"style,omitempty"`
	Model string    `json:"model,omitempty"`
	// Workspace counts only when the session is created.
	Workspace string `json:"workspace,omitempty"`
}

// check puts each field in its usual form, or says what is wrong with it.
func (v *Service) check(change *Change) (err error) {
	// People call ask and agent modes too.
	if style, err := ParseStyle(string(change.Mode)); err == nil {
		change.Mode, change.Style = "", style
	}
	if change.Style != "" {
		if change.Style, err = ParseStyle(string(change.Style)); err != nil {
			return err
		}
	}
	if change.Mode != "" {
		if change.Mode, err = tool.ParseMode(string(change.Mode)); err != nil {
			return err
		}
	}
	if change.Model != "" {
		model, err := v.Config.Model(change.Model)
		if err != nil {
			return fault.Invalid.Errorf("%w", err)
		}
		change.Model = model.Ref()
	}
	if change.Workspace != "" {
		change.Workspace, err = v.findFolder(change.Workspace, v.settings().Workspace)
	}
	return err
}

// findFolder makes a typed path absolute, and checks that it can be a workspace.
func (v *Service) findFolder(path, base string) (string, error) {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		path = home + path[1:]
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return "", fault.Invalid.Errorf("the workspace %s is not a folder", path)
	}
	if v.holdsOwnFiles(path) {
		return "", fault.Invalid.Errorf("%s holds Kalo's own files, so it cannot be a workspace", path)
	}
	return filepath.Clean(path), nil
}

// holdsOwnFiles keeps approvals and transcripts from being made writable.
func (v *Service) holdsOwnFiles(folder string) bool {
	home, _ := filepath.EvalSymlinks(string(v.Config.Home())) // both exist
	folder, _ = filepath.EvalSymlinks(folder)
	inside, _ := filepath.Rel(home, folder)
	top, _, _ := strings.Cut(strings.ToLower(inside), string(filepath.Separator))
	return slices.Contains([]string{"agent", "cache", "run", "state", "trash"}, top)
}

// entries returns what must be recorded to make the change.
func (change Change) entries(f facts) (entries []transcript.Entry) {
	if change.Title != "" {
		entries = append(entries, transcript.Entry{Type: transcript.TypeSessionInfo, Name: change.Title})
	}
	if change.Mode != "" && change.Mode != f.Mode {
		entries = append(entries, modeEntry(change.Mode))
	}
	if change.Style != "" && change.Style != cmp.Or(f.Style, StyleAgent) {
		entries = append(entries, custom(typeStyle, change.Style))
	}
	if change.Model != "" && change.Model != f.Model {
		entries = append(entries, modelEntry(change.Model))
	}
	return entries
}

func (c *session) change(s *actors.Step, change Change) {
	if c.unreadable != nil || c.Deleting {
		return
	}
	if c.File == "" {
		c.Workspace = change.Workspace
		c.create(s)
		c.announce(s)
	}
	entries := change.entries(c.facts)
	for _, e := range entries {
		c.record(s, e)
	}
	if len(entries) > 0 {
		c.announce(s)
		if c.Turn != nil {
			c.shareRights(s)
		}
	}
}

type (
	remove struct {
		ForGood bool `json:"forGood,omitempty"`
	}
	removed struct{}
	// eraseTranscript answers with removed.
	eraseTranscript struct {
		File    string `json:"file"`
		ForGood bool   `json:"forGood,omitempty"`
	}
)

func (c *session) remove(s *actors.Step, m remove) {
	c.Deleting = true
	c.abort(s, Stopped, "")
	s.Start(eraseTranscript{c.File, m.ForGood})
}

// dropQueue gives each message that still waits its outcome.
func (c *session) dropQueue(s *actors.Step) {
	for _, prompt := range c.svc.glance(c.id).queued() {
		announceEnd(s, prompt.ReplyTo, TurnEnded{ID: prompt.ID, Report: Report{Outcome: Stopped}})
		c.svc.envs.Delete(envKey{c.id, prompt.ID})
	}
}

func (v *Service) erase(_ context.Context, _ actors.Run, e eraseTranscript) (actors.Message, error) {
	// A line still on its way would bring the file back.
	if err := v.System.Flush(); err != nil && len(v.System.Unwritten(e.File)) > 0 {
		return nil, err
	}
	if _, err := os.Stat(v.absolute(e.File)); e.File == "" || os.IsNotExist(err) {
		return removed{}, nil
	}
	if e.ForGood {
		return removed{}, v.Transcripts.Erase(v.absolute(e.File))
	}
	return removed{}, v.Transcripts.Delete(v.absolute(e.File))
}
