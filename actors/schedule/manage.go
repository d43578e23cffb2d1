package schedule

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"kalo/actors/session"
	"kalo/internal/fault"
)

// ScheduledTask is a task and how it stands.
type ScheduledTask struct {
	Task Schedule `json:"task"`
	// Revision names the task as it reads now; schedule.save needs it to replace that.
	Revision string    `json:"revision"`
	Zone     string    `json:"zone"` // the task's own, or the default
	Next     time.Time `json:"next,omitzero"`
	Status   string    `json:"status"` // idle, running or waiting (for approval)
	Current  *Firing   `json:"current,omitempty"`
	Last     *Firing   `json:"last,omitempty"`
	Failures int       `json:"failures"` // in a row
	Webhook  bool      `json:"webhook"`
	Problem  string    `json:"problem,omitempty"`
}

func (v *Service) list() ([]ScheduledTask, error) {
	// Problems reports both files.
	entries, _ := v.file.load()
	secrets, _ := v.hooks.load()
	tasks := []ScheduledTask{}
	for _, e := range entries {
		if !e.addressable {
			continue
		}
		task, err := v.describe(e)
		if err != nil {
			return nil, err
		}
		task.Webhook = secrets[e.ID] != ""
		tasks = append(tasks, task)
	}
	return tasks, nil
}

// describe does to a copy of the actor what the actor may not have had time to do.
func (v *Service) describe(e entry) (ScheduledTask, error) {
	k := &timekeeper{svc: v, id: e.ID}
	_, err := v.System.Inspect(pathOf(e.ID), k)
	k.adopt(e, v.System.Now())
	task := ScheduledTask{Task: e.Schedule, Revision: e.revision, Zone: v.zoneOf(e.Schedule), Status: "idle", Last: k.Last, Failures: k.Failures}
	if k.Current != nil {
		task.Status, task.Current = k.Status(), &k.Current.Firing
	}
	if e.problem != nil {
		task.Problem = e.problem.Error()
	} else {
		task.Next = k.next(e.Schedule)
	}
	return task, err
}

// history returns a task's runs, newest first.
func (v *Service) history(id string) ([]Firing, error) {
	e, err := v.file.find(id)
	if err != nil {
		return nil, err
	}
	runs := append([]Firing{}, v.historyOf(e)...)
	slices.Reverse(runs)
	return runs, nil
}

// complete fills in what a new task may leave out, and checks it against the machine.
func (v *Service) complete(t *Schedule) error {
	t.ID, t.Enabled, t.Cwd = cmp.Or(t.ID, session.NewID()[:8]), new(t.enabled()), v.folderOf(*t)
	if zone := v.zoneOf(*t); zone != "Local" { // which would mean another zone on another machine
		t.Timezone = zone
	}
	if err := t.check(); err != nil {
		return err
	}
	if info, err := os.Stat(t.Cwd); err != nil || !info.IsDir() {
		return fault.Invalid.Errorf("%s is not a folder", t.Cwd)
	}
	if t.Kind == kindAgent && t.Model != "" {
		if _, err := v.Config.Model(t.Model); err != nil {
			return fault.Invalid.Errorf("%w", err)
		}
	}
	return nil
}

// save adds a task or, given its revision, replaces one. It returns the task as saved.
func (v *Service) save(t Schedule, revision string) (ScheduledTask, error) {
	if err := v.complete(&t); err != nil {
		return ScheduledTask{}, err
	}
	err := v.file.edit(func(entries []entry) ([]entry, error) {
		i := slices.IndexFunc(entries, func(e entry) bool { return strings.EqualFold(e.ID, t.ID) })
		switch {
		case i >= 0 && revision == "":
			return nil, fault.Conflict.Errorf("there is already a schedule called %q", entries[i].ID)
		case revision == "":
			// One that was deleted by hand may have left its secret behind.
			if err := v.forget(t.ID); err != nil {
				return nil, err
			}
			i, entries = len(entries), append(entries, entry{raw: "{}"})
		case i < 0 || entries[i].revision != revision:
			return nil, fault.Conflict.Errorf("the schedule %q has changed since you opened it; open it again", t.ID)
		}
		return entries, entries[i].rewrite(t)
	})
	if err != nil {
		return ScheduledTask{}, err
	}
	v.sync()
	e, err := v.file.find(t.ID)
	if err != nil {
		return ScheduledTask{}, err
	}
	return v.describe(e)
}

// alter changes the list, given the place in it of one task.
func (v *Service) alter(id string, change func(entries []entry, i int) ([]entry, error)) error {
	defer v.sync()
	return v.file.edit(func(entries []entry) ([]entry, error) {
		if i := indexOf(entries, id); i >= 0 {
			return change(entries, i)
		}
		return nil, notFound(id)
	})
}

func (v *Service) enable(id string, on bool) error {
	return v.alter(id, func(entries []entry, i int) ([]entry, error) {
		return entries, entries[i].set("enabled", on)
	})
}

func (v *Service) remove(id string) error {
	err := v.alter(id, func(entries []entry, i int) ([]entry, error) { return slices.Delete(entries, i, i+1), nil })
	if err != nil {
		return err
	}
	return v.forget(id)
}

// forget deletes a task's history and its webhook.
func (v *Service) forget(id string) error {
	if err := os.Remove(v.historyPath(id)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return v.hooks.set(id, false)
}

// runNow starts a task, even one that is paused or resting.
func (v *Service) runNow(id string) error {
	if _, err := v.file.runnable(id); err != nil {
		return err
	}
	if !v.Serving {
		return fault.Unavailable.Errorf("schedules run only in the server; start it with kalo serve")
	}
	var k timekeeper
	mail, err := v.System.Inspect(pathOf(id), &k)
	if err != nil {
		return err
	}
	if k.Current != nil || len(mail.Work) > 0 {
		return fault.Conflict.Errorf("the schedule %q is running already", id)
	}
	return v.System.Queue(pathOf(id), "", trigger{Cause: causeManual})
}

func (v *Service) stop(id string) error {
	if _, err := v.file.find(id); err != nil {
		return err
	}
	var k timekeeper
	if _, err := v.System.Inspect(pathOf(id), &k); err != nil || k.Current == nil {
		return err
	}
	return v.System.Send(pathOf(id), halt{k.Current.ID})
}
