package session

import (
	"cmp"
	"slices"
	"strings"

	"kalo/actors"
	"kalo/actors/tool"
	"kalo/internal/fault"
	"kalo/internal/toolspec"
	"kalo/internal/transcript"
)

// peeked is a copy of a session, read without waking it.
type peeked struct {
	*session
	actors.Snapshot
	path []*transcript.Entry
	log  *transcript.Log
}

// peek counts what is accepted but not yet handled as done, so that callers
// see the effect of their own last request.
func (v *Service) peek(id string) (p peeked, err error) {
	if err := CheckID(id); err != nil {
		return p, err
	}
	p.session = &session{svc: v, id: id}
	if p.Snapshot, err = v.System.Inspect(PathOf(id), p.session); err != nil {
		return p, err
	}
	leaf := p.Leaf
	if p.log, err = p.refresh(); err != nil {
		return p, err
	}
	if !p.Exists && p.File == "" {
		return p, fault.NotFound.Errorf("there is no session called %q", id)
	}
	// A message that the snapshot shows as waiting may have reached the file since.
	if p.Turn == nil && p.Leaf != leaf && len(p.Work)+len(p.Control) > 0 {
		if again, err := v.System.Inspect(PathOf(id), &session{}); err == nil && len(again.Work)+len(again.Control) != len(p.Work)+len(p.Control) {
			return v.peek(id)
		}
	}
	if p.log != nil {
		p.path = p.log.Path(p.Leaf)
	}
	for _, msg := range p.Control {
		p.anticipate(msg)
	}
	return p, nil
}

// glance is peek for a session's turn and queue alone. One that cannot be read shows neither.
func (v *Service) glance(id string) *peeked {
	p := &peeked{session: &session{svc: v, id: id}}
	p.Snapshot, _ = v.System.Inspect(PathOf(id), p.session)
	return p
}

func (p *peeked) anticipate(msg actors.Message) {
	switch m := msg.(type) {
	case Change:
		if p.File == "" {
			p.Workspace = m.Workspace
		}
		for _, e := range m.entries(p.facts) {
			e.ID, e.Timestamp = p.Leaf, p.Updated
			p.apply(&e)
		}
	case tool.Decision:
		if p.Turn != nil {
			p.Turn.Approvals = slices.DeleteFunc(p.Turn.Approvals, func(a tool.Asked) bool { return a.Approval.ID == m.Approval })
		}
	case Stop:
		if p.Turn != nil && p.Turn.ID == m.ID {
			p.Turn.Approvals = nil
		}
	}
}

// queued returns the accepted messages that are not in the transcript yet, in order.
func (p *peeked) queued() (prompts []Prompt) {
	if p.Turn != nil {
		prompts = slices.Clone(p.Turn.Steering)
	}
	for _, msg := range slices.Concat(p.Control, p.Work) {
		switch m := msg.(type) {
		case Prompt:
			prompts = append(prompts, m)
		case steer:
			prompts = append(prompts, Prompt(m))
		}
	}
	return prompts
}

// Get returns a session with its newest limit lines.
func (v *Service) Get(id string, limit int) (View, error) {
	p, err := v.peek(id)
	if err != nil {
		return View{}, err
	}
	view := View{
		Summary: p.summary(), Seq: p.Seq, Queued: []string{}, Subagents: []string{},
		Mode: string(p.mode()), Style: cmp.Or(p.Style, StyleAgent), Model: p.Model, Goal: p.Goal, Todos: append([]toolspec.Todo{}, p.Todos...), Context: p.Context,
	}
	view.Messages, view.Earlier = linesOf(p.path, limit)
	for _, prompt := range p.queued() {
		view.Queued = append(view.Queued, prompt.Text)
	}
	if model, err := v.Config.Model(p.Model); err == nil {
		view.Model, view.Window = model.Ref(), model.ContextWindow
	}
	switch {
	case p.Turn != nil:
		view.showTurn(p.Turn)
		view.Draft = v.draftOf(id)
	case len(view.Queued) > 0 || slices.ContainsFunc(p.Control, isDeadLetter):
		view.Status = StatusRunning
	default:
		if p.Error != "" {
			view.Error = &p.Error
		}
		// Whoever sees "idle" may go on to read the file. If it cannot be written, the lines are kept.
		if len(v.System.Unwritten(p.File)) > 0 {
			_ = v.System.Flush()
		}
	}
	return view, nil
}

func isDeadLetter(msg actors.Message) bool {
	_, ok := msg.(actors.DeadLetter)
	return ok
}

func (view *View) showTurn(t *turn) {
	view.Retry = t.Retry
	if len(t.Approvals) > 0 {
		view.Approval = &t.Approvals[0].Approval
	}
	for _, call := range t.Calls {
		if id := tool.SubagentID(call.Tool, call.Actor); id != "" && call.Started {
			view.Subagents = append(view.Subagents, id)
		}
	}
	if t.Judging != "" {
		view.Subagents = append(view.Subagents, t.Judging)
	}
}

// List returns every session but subagents and judges, the latest first.
func (v *Service) List() ([]Summary, error) {
	// A file that cannot be written has been reported, and hides no other.
	_ = v.System.Flush()
	files, err := v.Transcripts.List()
	if err != nil {
		return nil, err
	}
	infos, err := v.System.List(string(PathOf("")))
	if err != nil {
		return nil, err
	}
	busy := map[string]string{}
	for _, info := range infos {
		if info.Status == StatusWaiting || info.Status == StatusRunning {
			busy[info.Path.ID()] = info.Status
		}
	}
	list := make([]Summary, len(files))
	for i, f := range files {
		list[i] = Summary{f.ID, f.Title, f.Workspace, f.Updated, cmp.Or(busy[f.ID], StatusIdle)}
	}
	return list, nil
}

// Resolve returns the one session whose id is, or starts with, what a person typed.
func (v *Service) Resolve(typed string) (string, error) {
	if typed == "" {
		return "", fault.Invalid.Errorf("name a session; /history lists them")
	}
	if _, err := v.peek(typed); err == nil {
		return typed, nil
	}
	list, err := v.List()
	if err != nil {
		return "", err
	}
	switch list = slices.DeleteFunc(list, func(s Summary) bool { return !strings.HasPrefix(s.ID, typed) }); len(list) {
	case 0:
		return "", fault.NotFound.Errorf("there is no session called %q; /history lists them", typed)
	case 1:
		return list[0].ID, nil
	default:
		return "", fault.Invalid.Errorf("%d sessions start with %q; type more of the id", len(list), typed)
	}
}
