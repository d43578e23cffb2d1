package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"time"

	"kalo/actors"
	"kalo/actors/session"
	"kalo/config"
	"kalo/internal/jsonfile"
	"kalo/internal/skills"
	"kalo/internal/toolspec"
)

func skillOversight(home config.Home) skills.Oversight {
	return skills.Oversight{Record: home.Join("agent", "skill-review.json"), Marks: filepath.Join(home.Run(), "tools")}
}

// overseeSkills has the library watch every call, and the test command, which runs code that the model wrote.
func (a *app) overseeSkills() {
	oversight := skillOversight(a.source.Home())
	oversight.Working, oversight.Held = func() []string { return a.jobs.Working() }, a.announceHeld
	a.skills.Oversee(oversight)
	a.problems = append(a.problems, a.skills.Problems)
	a.sessions.Tools.Witness = a.skills.Watch
	run := a.sessions.Shell
	a.sessions.Shell = func(ctx context.Context, call toolspec.Call, command string, timeout time.Duration) (result toolspec.Result, err error) {
		err = a.skills.Watch(call, nil, func() (err error) {
			result, err = run(ctx, call, command, timeout)
			return err
		})
		return result, err
	}
}

// announceHeld goes by the content, so that a repeat after a crash is dropped.
func (a *app) announceHeld(held []skills.Skill, sessionID string) {
	id, text := fmt.Sprintf("skill-%.12x", sha256.Sum256([]byte(jsonfile.Encode(held)))), skills.HeldNotice(held)
	err := a.system.Queue(actors.Outbox, id, actors.Notification{
		ID: id, Source: "skills", Time: a.system.Now(), Title: "Skills wait for your review", Text: text, Session: sessionID,
	})
	if sessionID != "" {
		err = errors.Join(err, a.system.Interject(session.PathOf(sessionID), id, session.Remark{Text: text}))
	}
	if err != nil {
		slog.Warn("held skills were not announced", "cause", err)
	}
}
