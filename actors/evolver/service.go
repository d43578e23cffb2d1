package evolver

import (
	"context"
	"sync"

	"kalo/actors"
	"kalo/actors/evolver/trial"
	"kalo/config"
	"kalo/internal/rpc"
	"kalo/internal/transcript"
)

// Service is what searches work with, and the way to reach them.
type Service struct {
	System *actors.System
	Config *config.Source
	Trials *trial.Runner
	// Transcripts reads what the agents did.
	Transcripts *transcript.Library
	// Crew, if set, takes work to other machines.
	Crew Crew
	// Changed is called, with the run locked, when the line that sums up a run is new.
	Changed func(id string)

	mu   sync.Mutex
	open map[string]*run // by id

	summaries sync.Map // a run's folder → remembered
	// life tells this process's timers from those of one that has died.
	life string
}

// Kinds returns the kinds of actor that make up a search.
func (v *Service) Kinds() []actors.Kind {
	v.life = v.System.Now().String()
	return []actors.Kind{{
		Name:     "evolver",
		New:      func(string) actors.Actor { return &search{} },
		Messages: actors.Names{"nudge": nudge{}, "planned": planned{}, "grown": grown{}, "concluded": concluded{}},
		Effects:  []actors.Effect{actors.Repeatable("plan", v.plan), actors.Repeatable("conclude", v.conclude)},

		Forgettable: true,
	}, {
		Name:     "node",
		New:      func(string) actors.Actor { return &node{life: v.life} },
		Messages: actors.Names{"grow": grow{}, "prepared": prepared{}, "overdue": overdue{}, "mutated": Mutated{}},
		Effects:  []actors.Effect{actors.Repeatable("advance", v.advance), actors.Repeatable("lend", v.lend)},
	}}
}

// Register adds the methods and events of searches.
func (v *Service) Register(r *rpc.Registry) {
	rpc.Method(r, "evolve.experiments", v.experiments)
	rpc.Method(r, "evolve.add", v.add)
	rpc.Method(r, "evolve.create", v.create)
	rpc.Method(r, "evolve.forget", v.forget)
	rpc.Method(r, "evolve.example", v.example)
	rpc.Method(r, "evolve.verify", v.verify)
	rpc.Method(r, "evolve.start", v.start)
	rpc.Method(r, "evolve.runs", v.runs)
	rpc.Method(r, "evolve.run", v.view)
	rpc.Method(r, "evolve.node", v.detail)
	rpc.Method(r, "evolve.pause", silent(v.pause))
	rpc.Method(r, "evolve.resume", silent(v.resume))
	rpc.Method(r, "evolve.extend", silent(v.extend))
	rpc.Method(r, "evolve.hint", silent(v.hint))
	rpc.Method(r, "evolve.stop", silent(func(ref SearchRef) error { return v.Stop(ref, "It was stopped.") }))
	rpc.Method(r, "evolve.export", v.export)
	rpc.Method(r, "evolve.apply", v.apply)
	rpc.EventType[SearchProgress](r, EventProgress)
}

func silent[P any](do func(P) error) func(context.Context, P) (rpc.Empty, error) {
	return func(_ context.Context, p P) (rpc.Empty, error) { return rpc.Empty{}, do(p) }
}

// Start has each search that was at work take its trace again.
func (v *Service) Start() error {
	searches, err := v.System.List("evolver/")
	for _, info := range searches {
		if s, busy := v.searchAt(info.Path); busy && err == nil {
			err = v.System.Send(info.Path, nudge{s.Ticket})
		}
	}
	return err
}

func (v *Service) searchAt(path actors.Path) (s search, busy bool) {
	_, err := v.System.Inspect(path, &s)
	return s, err == nil && s.Busy
}

// Close lets go of every trace, once the actors have stopped.
func (v *Service) Close() {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, r := range v.open {
		r.close()
	}
	clear(v.open)
}
