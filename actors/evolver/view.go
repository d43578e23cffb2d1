package evolver

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"kalo/actors/evolver/trace"
	"kalo/internal/stamp"
)

// look lends use a run's tree, and says whether anyone is at work on it.
func (v *Service) look(p place, use func(t *trace.Tree, live bool)) error {
	if r := v.opened(p); r != nil {
		return r.locked(func(t *trace.Tree) error {
			use(t, r.working())
			return nil
		})
	}
	live := v.live(p) // first, or a run that ends meanwhile would seem interrupted
	t, err := trace.Read(p.path())
	if err == nil {
		use(t, live || v.live(p))
	}
	return err
}

func (v *Service) opened(p place) *run {
	id := p.id()
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.open[id]
}

func (v *Service) live(p place) bool {
	_, busy := v.searchAt(p.actor())
	return busy || trace.Busy(p.path())
}

// remembered spares a list from reading again a trace that has not changed.
type remembered struct {
	trace   fs.FileInfo
	summary SearchSummary
}

func (v *Service) summary(p place) (summary SearchSummary, err error) {
	info, err := os.Stat(p.path(trace.File))
	if err != nil {
		return summary, err
	}
	if known, ok := v.summaries.Load(p.path()); ok {
		if k := known.(remembered); stamp.Same(k.trace, info) {
			return k.summary, nil
		}
	}
	err = v.look(p, func(t *trace.Tree, live bool) {
		if summary = summarize(p, t, live); !live {
			v.summaries.Store(p.path(), remembered{info, summary})
		}
	})
	return summary, err
}

func (v *Service) runs(_ context.Context, p ExperimentRef) (SearchList, error) {
	list := SearchList{Runs: []SearchSummary{}}
	dir, err := folderOf(p.Dir)
	if err != nil {
		return list, err
	}
	for _, p := range placesIn(dir) {
		summary, err := v.summary(p)
		if err != nil {
			summary = summarize(p, &trace.Tree{Reason: err.Error()}, false)
		}
		list.Runs = append(list.Runs, summary)
	}
	return list, nil
}

// Approved returns the runs that were started from this home and still exist, the latest first.
func (v *Service) Approved() (runs []SearchSummary) {
	c, _, _ := v.catalog() // Problems reports it
	for _, t := range c.Runs {
		if summary, err := v.summary(t.place); err == nil {
			runs = append(runs, summary)
		}
	}
	return runs
}

func (v *Service) view(_ context.Context, ref SearchRef) (view SearchView, err error) {
	p, err := find(ref)
	if err != nil {
		return view, err
	}
	err = v.look(p, func(t *trace.Tree, live bool) { view = SearchView{summarize(p, t, live), compact(t.Nodes)} })
	slices.SortFunc(view.Nodes, func(a, b SearchNode) int { return cmp.Compare(a.ID, b.ID) })
	return view, err
}

func summarize(p place, t *trace.Tree, live bool) SearchSummary {
	s := SearchSummary{
		ID: p.id(), Dir: p.Dir, Name: p.Name, Revision: t.Records, Status: t.State, Reason: t.Reason,
		Digest: t.Digest, Resumable: t.Digest != "", Started: t.Started, Updated: t.Updated,
		Task: t.Task, Goal: "max", ScoreMeaning: t.ScoreMeaning, Hint: t.Hint, Parallel: max(t.Parallel, 1),
		Budget: t.Budget, Tokens: t.Tokens, MaxTokens: t.MaxTokens, Cost: trace.Finite(max(t.Cost, t.Ending.TotalCost)), MaxCost: t.MaxCost,
		SelectionGap: t.Gap(), Acceptance: "not_configured",
		Findings: diagnose(t), Warnings: append([]string{}, t.Warnings...),
	}
	if t.State == "" || t.State == trace.Running && !live {
		s.Status = trace.Interrupted
	}
	if t.Goal == "min" {
		s.Goal = t.Goal
	}
	for _, n := range t.Nodes {
		if n.Parent != nil && (n.State == trace.OK || n.Failed()) {
			s.Done++
		}
	}
	if seed := t.Node(0); seed != nil {
		s.Baseline = seed.Score
	}
	if t.Best != nil {
		s.Best, s.BestScore = new(t.Best.ID), t.Best.Score // a pointer into the node would keep the whole tree in memory
	}
	if t.Ending.Acceptance != nil {
		s.Acceptance = t.Ending.Acceptance.Status
	} else if t.HasContract {
		s.Acceptance = "pending"
	}
	if t.Ending.Accepted != nil {
		s.Accepted = &t.Ending.Accepted.Node
	}
	if t.Unreadable > 0 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("Lines of %s that could not be read: %d.", trace.File, t.Unreadable))
	}
	return s
}

// String sums up the run in a line, for a person or a model.
func (s SearchSummary) String() string {
	text := fmt.Sprintf("The search is %s, with %d of %d programs tried.", s.Status, s.Done, s.Budget)
	if s.Best != nil {
		text += fmt.Sprintf(" The best is node %d, at %s", *s.Best, number(*s.BestScore))
		if s.Baseline != nil {
			text += " against the seed's " + number(*s.Baseline)
		}
		text += "."
	}
	if s.SelectionGap != nil {
		text += fmt.Sprintf(" Its selection gap is %.6g.", *s.SelectionGap)
	}
	if s.Acceptance != "not_configured" {
		text += " Acceptance: " + s.Acceptance + "."
	}
	if s.Reason != "" {
		text += " " + s.Reason
	}
	return text
}

func compact(nodes []*trace.Node) []SearchNode {
	list := make([]SearchNode, len(nodes))
	for i, n := range nodes {
		list[i] = SearchNode{
			ID: n.ID, Status: n.State, Score: n.Score, Holdout: n.Holdout, Visits: n.Visits,
			Operator: n.Operator, Donors: n.Donors, DuplicateOf: n.DuplicateOf, Reason: remark(n.Reason),
		}
		if n.Parent != nil {
			list[i].Parent = &n.Parent.ID
		}
	}
	return list
}
