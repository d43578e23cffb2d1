package schedule

import (
	"cmp"
	"context"
	"time"

	"kalo/internal/fault"
	"kalo/internal/rpc"
)

const (
	defaultUpcoming = 5
	maxUpcoming     = 1000
)

// CronParams are the parameters of schedule.next.
type CronParams struct {
	Cron     string    `json:"cron"`
	Timezone string    `json:"timezone,omitempty"`
	After    time.Time `json:"after,omitzero"`
	Count    int       `json:"count,omitempty"`
}

// CronTimes is the result of schedule.next.
type CronTimes struct {
	Times []time.Time `json:"times"`
}

// Timetable is the result of schedule.list.
type Timetable struct {
	Tasks    []ScheduledTask `json:"tasks"`
	Problems []string        `json:"problems"`
	Timezone string          `json:"timezone"` // of a task that names none
}

// ScheduledRef names a task.
type ScheduledRef struct {
	ID string `json:"id"`
}

// ScheduledSwitch turns a task, or its webhook, on or off.
type ScheduledSwitch struct {
	ScheduledRef
	Enabled bool `json:"enabled"`
}

// ScheduledEdit is a task to add or, with the revision that it replaces, to change.
type ScheduledEdit struct {
	Task     Schedule `json:"task"`
	Revision string   `json:"revision,omitempty"`
}

// FiringList is the result of schedule.history.
type FiringList struct {
	Runs []Firing `json:"runs"`
}

// InboundHook is how to call a task's webhook. Secret is empty while that is off.
type InboundHook struct {
	Path   string `json:"path"`
	Secret string `json:"secret"`
}

// Register adds the methods and events of schedules.
func (v *Service) Register(r *rpc.Registry) {
	rpc.Method(r, "schedule.next", v.upcoming)
	rpc.Method(r, "schedule.list", func(context.Context, rpc.Empty) (Timetable, error) {
		tasks, err := v.list()
		return Timetable{tasks, v.Problems(), v.defaultZone()}, err
	})
	rpc.Method(r, "schedule.history", func(_ context.Context, p ScheduledRef) (FiringList, error) {
		runs, err := v.history(p.ID)
		return FiringList{runs}, err
	})
	rpc.Method(r, "schedule.save", func(_ context.Context, p ScheduledEdit) (ScheduledTask, error) {
		return v.save(p.Task, p.Revision)
	})
	rpc.Method(r, "schedule.enable", func(_ context.Context, p ScheduledSwitch) (rpc.Empty, error) {
		return rpc.Empty{}, v.enable(p.ID, p.Enabled)
	})
	for name, act := range map[string]func(string) error{"schedule.run": v.runNow, "schedule.stop": v.stop, "schedule.delete": v.remove} {
		rpc.Method(r, name, func(_ context.Context, p ScheduledRef) (rpc.Empty, error) { return rpc.Empty{}, act(p.ID) })
	}
	rpc.Method(r, "schedule.webhook", func(_ context.Context, p ScheduledRef) (InboundHook, error) { return v.hookOf(p.ID) })
	rpc.Method(r, "schedule.set_webhook", v.setHook)
	rpc.EventType[Firing](r, EventStarted)
	rpc.EventType[Firing](r, EventEnded)
	rpc.EventType[rpc.Empty](r, EventChanged)
}

func (v *Service) upcoming(_ context.Context, p CronParams) (CronTimes, error) {
	if p.Count < 0 || p.Count > maxUpcoming {
		return CronTimes{}, fault.Invalid.Errorf("count is %d; use 1 to %d", p.Count, maxUpcoming)
	}
	cron, err := parseCron(p.Cron, cmp.Or(p.Timezone, v.defaultZone()))
	if err != nil {
		return CronTimes{}, err
	}
	if p.After.IsZero() {
		p.After = v.System.Now()
	}
	return CronTimes{cron.Upcoming(p.After, cmp.Or(p.Count, defaultUpcoming))}, nil
}

func (v *Service) hookOf(id string) (InboundHook, error) {
	if _, err := v.file.find(id); err != nil {
		return InboundHook{}, err
	}
	secrets, err := v.hooks.load()
	return InboundHook{hookPath + id, secrets[id]}, err
}

// setHook makes a new secret each time, so it also revokes one that has leaked.
func (v *Service) setHook(_ context.Context, p ScheduledSwitch) (InboundHook, error) {
	if _, err := v.file.find(p.ID); err != nil {
		return InboundHook{}, err
	}
	if err := v.hooks.set(p.ID, p.Enabled); err != nil {
		return InboundHook{}, err
	}
	v.System.Publish(pathOf(p.ID), EventChanged, nil)
	return v.hookOf(p.ID)
}
