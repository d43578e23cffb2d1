package main

import (
	"kalo/actors/schedule"
	"kalo/internal/toolspec"
)

func (a *app) wireSchedules() {
	schedules := schedule.New(schedule.Options{
		System: a.system, Config: a.source, Sessions: a.sessions, Runner: a.shell, Mask: a.mask, Serving: a.serving(),
		Witness: a.sessions.Tools.Witness,
	})
	a.schedules = schedules
	schedules.Register(a.methods)
	a.kinds = append(a.kinds, schedules.Kind())
	a.tools.Add(toolspec.Fixed{schedules.Tool()})
	a.routes[schedule.HookPattern] = schedules
	a.problems = append(a.problems, schedules.Problems)
	if a.serving() {
		a.onStart = append(a.onStart, func() error {
			a.onStop = append(a.onStop, schedules.Watch())
			return nil
		})
	}
}
