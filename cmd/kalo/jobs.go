package main

import (
	"kalo/actors/job"
	"kalo/internal/toolspec"
)

// keepJob returns at once, unless this process is a job's keeper.
func keepJob() { job.Main() }

func (a *app) wireJobs() {
	jobs := &job.Service{
		System:  a.system,
		Config:  a.source,
		Runner:  a.shell,
		Secrets: a.secrets,
		Serving: a.serving(),
	}
	a.jobs = jobs
	jobs.Register(a.methods)
	a.shell.OnBackground(jobs.Background)
	a.tools.Add(toolspec.Fixed(jobs.Tools()))
	a.kinds = append(a.kinds, jobs.Kind())
	a.problems = append(a.problems, jobs.Problems)
	if a.serving() {
		a.onStart = append(a.onStart, func() error {
			a.onStop = append(a.onStop, jobs.Watch())
			return nil
		})
	}
}
