package main

import (
	"kalo/actors/schedule/reminder"
	"kalo/internal/toolspec"
)

func (a *app) wireReminders() {
	reminders := &reminder.Service{
		System:  a.system,
		Dir:     a.source.Home().Join("reminders"),
		Zone:    func() string { return a.settings().Timezone },
		Serving: a.serving(),
	}
	reminders.Register(a.methods)
	a.kinds = append(a.kinds, reminders.Kind())
	a.commands.Add(reminders.Commands()...)
	a.tools.Add(toolspec.Fixed{reminders.Tool()})
	a.problems = append(a.problems, reminders.Problems)
	if a.serving() {
		a.onStart = append(a.onStart, func() error {
			a.onStop = append(a.onStop, reminders.Watch())
			return nil
		})
	}
}
