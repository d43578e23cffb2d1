package editor

import (
	"context"
	"strings"

	"github.com/coder/acp-go-sdk"

	"kalo/actors/session"
	"kalo/actors/tool"
	"kalo/internal/fault"
)

// modeAsk is a style to Kalo, but an editor has one list for styles and modes.
const modeAsk = acp.SessionModeId(session.StyleAsk)

func modeState(current acp.SessionModeId) *acp.SessionModeState {
	return &acp.SessionModeState{CurrentModeId: current, AvailableModes: []acp.SessionMode{
		{Id: modeAsk, Name: "Ask", Description: new("Answer with no tools")},
		{Id: acp.SessionModeId(tool.Plan), Name: "Plan", Description: new("Read only")},
		{Id: acp.SessionModeId(tool.Default), Name: "Default", Description: new("Ask before edits and commands")},
		{Id: acp.SessionModeId(tool.AcceptEdits), Name: "Accept edits", Description: new("Edit unasked; ask before commands")},
		{Id: acp.SessionModeId(tool.Bypass), Name: "Bypass", Description: new("No questions, and no sandbox")},
	}}
}

func findMode(name string) (acp.SessionModeId, error) {
	for _, mode := range modeState("").AvailableModes {
		if strings.EqualFold(name, string(mode.Id)) {
			return mode.Id, nil
		}
	}
	return "", fault.Invalid.Errorf("%q is not a mode; use ask, plan, default, acceptEdits or bypass", name)
}

func modeOf(view session.View) acp.SessionModeId {
	if view.Style == session.StyleAsk {
		return modeAsk
	}
	return acp.SessionModeId(view.Mode)
}

func settingsOf(mode acp.SessionModeId) (tool.Mode, session.Style) {
	if mode == modeAsk {
		return "", session.StyleAsk
	}
	return tool.Mode(mode), session.StyleAgent
}

// SetSessionMode implements acp.Agent. The mode holds at once, for a running turn too.
func (a *agent) SetSessionMode(ctx context.Context, p acp.SetSessionModeRequest) (acp.SetSessionModeResponse, error) {
	t, err := a.thread(p.SessionId)
	if err != nil {
		return acp.SetSessionModeResponse{}, requestError(err)
	}
	mode, err := findMode(string(p.ModeId))
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil && t.exists {
		err = t.configure(ctx, mode)
	}
	if err == nil {
		t.mode, t.picked = mode, true
	}
	return acp.SetSessionModeResponse{}, requestError(err)
}

func (t *thread) configure(ctx context.Context, mode acp.SessionModeId) error {
	params := session.ConfigureParams{Ref: t.ref()}
	params.Mode, params.Style = settingsOf(mode)
	return t.agent.client.Call(ctx, "session.configure", params, nil)
}

// reconcile brings the editor and the session to the same mode.
func (t *thread) reconcile(view session.View) {
	t.mu.Lock()
	defer t.mu.Unlock()
	created := !t.exists
	t.exists, t.workspace = true, view.Workspace
	mode := modeOf(view)
	// A mode picked while the first message was on its way is the newer one.
	if mode == t.mode || created && t.picked && t.configure(t.agent.life, t.mode) == nil {
		return
	}
	t.mode = mode
	t.send(acp.SessionUpdate{CurrentModeUpdate: &acp.SessionCurrentModeUpdate{CurrentModeId: mode}})
}
