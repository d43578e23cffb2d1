package main

import (
	"cmp"
	"os"

	"kalo/actors/evolver"
	"kalo/actors/evolver/designer"
	"kalo/actors/evolver/trace"
	"kalo/actors/evolver/trial"
	"kalo/actors/job"
)

func (a *app) wireEvolution() {
	searches := &evolver.Service{
		System:      a.system,
		Config:      a.source,
		Transcripts: a.sessions.Transcripts,
		Changed:     a.jobs.Announce,
		Trials:      a.trialRunner(),
	}
	searches.Register(a.methods)
	a.wireWorkers(searches)
	a.skills.AddBuiltin(designer.Name, designer.Skill)
	a.kinds = append(a.kinds, searches.Kinds()...)
	a.jobs.Guests = append(a.jobs.Guests, searchJobs{searches})
	a.problems = append(a.problems, searches.Problems)
	a.onStop = append(a.onStop, searches.Close)
	if a.serving() {
		a.onStart = append(a.onStart, searches.Start)
	}
}

func (a *app) trialRunner() *trial.Runner {
	return &trial.Runner{Shell: a.shell, Mask: a.mask, Env: func() []string { return a.source.ChildEnv(os.Environ()) }}
}

// searchJobs shows runs as jobs.
type searchJobs struct{ searches *evolver.Service }

func (s searchJobs) Jobs() (jobs []job.JobInfo) {
	for _, run := range s.searches.Approved() {
		info := job.JobInfo{ID: run.ID, Label: "Evolution " + run.Name + " in " + run.Dir, Status: "running", Detail: run.String(), StartedAt: run.Started}
		switch run.Status {
		case trace.Finished:
			info.Status, info.FinishedAt = "completed", run.Updated
		case trace.Interrupted:
			info.Status, info.FinishedAt = "killed", run.Updated
		}
		jobs = append(jobs, info)
	}
	return jobs
}

func (s searchJobs) Kill(id, reason string) error {
	for _, run := range s.searches.Approved() {
		if run.ID == id {
			return s.searches.Stop(evolver.SearchRef{Dir: run.Dir, Name: run.Name}, cmp.Or(reason, "It was killed as a job."))
		}
	}
	return nil
}
