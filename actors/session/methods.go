package session

import (
	"context"
	"strings"

	"kalo/actors/tool"
	"kalo/internal/fault"
	"kalo/internal/rpc"
)

const (
	defaultLines  = 200
	maxTitleRunes = 200
)

// Ref names a session.
type Ref struct {
	Session string `json:"session"`
}

// GetParams are the parameters of session.get.
type GetParams struct {
	Ref
	Limit *int `json:"limit,omitempty"`
}

// SessionList is the result of session.list.
type SessionList struct {
	Sessions []Summary `json:"sessions"`
}

// ApproveParams are the parameters of session.approve.
type ApproveParams struct {
	Ref
	tool.Decision
}

// ConfigureParams are the parameters of session.configure.
type ConfigureParams struct {
	Ref
	Mode  tool.Mode `json:"mode,omitempty"`
	Style Style     `json:"style,omitempty"`
	Model string    `json:"model,omitempty"`
}

// RenameParams are the parameters of session.rename.
type RenameParams struct {
	Ref
	Title string `json:"title"`
}

// ForkParams are the parameters of session.fork.
type ForkParams struct {
	Ref
	At string `json:"at"` // the id of the last line to keep
}

// Register adds the methods and events of sessions. Sending belongs to the conversation core.
func (v *Service) Register(r *rpc.Registry) {
	rpc.Method(r, "session.get", func(_ context.Context, p GetParams) (View, error) {
		switch {
		case p.Limit == nil:
			return v.Get(p.Session, defaultLines)
		case *p.Limit < 0:
			return View{}, fault.Invalid.Errorf("limit must not be negative")
		}
		return v.Get(p.Session, *p.Limit)
	})
	rpc.Method(r, "session.list", func(context.Context, rpc.Empty) (SessionList, error) {
		list, err := v.List()
		return SessionList{list}, err
	})
	rpc.Method(r, "session.approve", func(_ context.Context, p ApproveParams) (rpc.Empty, error) {
		return rpc.Empty{}, v.Approve(p.Session, p.Decision)
	})
	rpc.Method(r, "session.stop", func(_ context.Context, p Ref) (rpc.Empty, error) {
		return rpc.Empty{}, v.Stop(p.Session)
	})
	rpc.Method(r, "session.configure", func(_ context.Context, p ConfigureParams) (rpc.Empty, error) {
		return rpc.Empty{}, v.Change(p.Session, Change{Mode: p.Mode, Style: p.Style, Model: p.Model})
	})
	rpc.Method(r, "session.rename", func(_ context.Context, p RenameParams) (rpc.Empty, error) {
		return rpc.Empty{}, v.rename(p.Session, p.Title)
	})
	rpc.Method(r, "session.delete", func(ctx context.Context, p Ref) (rpc.Empty, error) {
		return rpc.Empty{}, v.Delete(ctx, p.Session)
	})
	rpc.Method(r, "session.fork", func(_ context.Context, p ForkParams) (Ref, error) {
		id, err := v.Fork(p.Session, p.At)
		return Ref{id}, err
	})
	rpc.EventType[TurnStarted](r, EventTurnStarted)
	rpc.EventType[TurnEnded](r, EventTurnEnded)
	rpc.EventType[Line](r, EventLine)
	rpc.EventType[Summary](r, EventChanged)
	rpc.EventType[rpc.Empty](r, EventDeleted)
	rpc.EventType[rpc.Empty](r, EventQueued)
	rpc.EventType[Draft](r, EventDelta)
}

func (v *Service) rename(id, title string) error {
	if title = strings.Join(strings.Fields(title), " "); title == "" || len([]rune(title)) > maxTitleRunes {
		return fault.Invalid.Errorf("a title has 1 to %d characters", maxTitleRunes)
	}
	if _, err := v.peek(id); err != nil {
		return err
	}
	return v.Change(id, Change{Title: title})
}
