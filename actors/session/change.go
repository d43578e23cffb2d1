package session

import (
	"cmp"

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
