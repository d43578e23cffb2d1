package evolver

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"kalo/actors/evolver/experiment"
	"kalo/actors/evolver/program"
	"kalo/actors/evolver/trace"
	"kalo/internal/clip"
	"kalo/internal/prose"
	"kalo/internal/toolspec"
)

// These keep an instruction the same size, however large the tree or the program.
const (
	shownSiblings = 8
	shownNames    = 40
	shownSource   = 24 << 10 // bytes
	shownDonor    = 12 << 10
	shownRemark   = 400
)

// brief is what a mutation is told, as copied out of the tree.
type brief struct {
	growth
	config       trace.Config
	idea         string
	parent, best trace.Node
	parentDir    string
	siblings     []trace.Node
	donors       []trace.Node
}

func (g growth) brief() brief {
	g.run.mu.Lock()
	defer g.run.mu.Unlock()
	t := g.run.trace.Tree
	n := t.Node(g.id)
	source := n.Parent.Source()
	b := brief{growth: g, config: t.Config, parent: *source, parentDir: g.run.path(source.Path), best: *cmp.Or(t.Best, source)}
	for _, sibling := range slices.Backward(n.Parent.Children) {
		if sibling.Settled && len(b.siblings) < shownSiblings {
			b.siblings = append(b.siblings, *sibling)
		}
	}
	for _, id := range n.Donors {
		b.donors = append(b.donors, *cmp.Or(t.Node(id), source))
	}
	for i, idea := range g.IdeaList {
		if ideaID(i) == n.Idea {
			b.idea = idea
		}
	}
	return b
}

func (b brief) instruction() string {
	var text strings.Builder
	section := func(heading, body string) {
		if body = strings.TrimSpace(body); body != "" {
			fmt.Fprintf(&text, "# %s\n%s\n\n", heading, body)
		}
	}
	section("Task", b.Task+"\n\n"+b.ExtraInstruction)
	section("Scoring", b.scoring())
	section("The program now", b.source())
	if !b.EvalSeesHidden() { // or a program could print the hidden files to its successors
		section("What its eval printed", fenced(b.parent.Stdout+b.parent.Stderr))
	}
	section("Already tried from this program", b.tried())
	section("Recombine", b.recombination())
	section("An idea to try", toolspec.Clip(b.idea, shownDonor))
	section("A hint from the user", b.config.Hint)
	return text.String()
}

func (b brief) scoring() string {
	better := "Higher"
	if b.MetricGoal == "min" {
		better = "Lower"
	}
	lines := []string{
		fmt.Sprintf("The score is the last line that `%s` prints, within %v. %s is better. %s", b.Eval, b.EvalTimeout.Duration(), better, b.ScoreMeaning),
		fmt.Sprintf("This program %s. You have %d steps.", b.outcome(b.parent), b.MaxSteps),
	}
	if b.best.ID != b.parent.ID {
		lines = append(lines, fmt.Sprintf("The best so far %s.", b.outcome(b.best)))
	}
	if len(b.Evolves) > 0 {
		lines = append(lines, "Change: "+names(b.Evolves))
	}
	if protected := slices.DeleteFunc(b.Protected.Files(), isList); len(protected) > 0 {
		lines = append(lines, "Protected: "+names(protected))
	}
	if b.EvalSeesHidden() {
		lines = append(lines, "The eval is given files that you are not, so it may not run for you.")
	}
	return strings.Join(lines, "\n")
}

func isList(name string) bool {
	return name == experiment.FixturesFile || name == experiment.HiddenFile
}

func names(list []string) string {
	if len(list) > shownNames {
		return fmt.Sprintf("%s and %d more", strings.Join(list[:shownNames], ", "), len(list)-shownNames)
	}
	return strings.Join(list, ", ")
}

func (b brief) outcome(n trace.Node) string {
	switch {
	case n.State == trace.OK:
		return fmt.Sprint("scored ", number(*n.Score))
	case n.State == trace.EvalFailed && b.EvalSeesHidden():
		return "failed its eval: " + n.Cause
	default:
		return "failed: " + remark(n.Reason)
	}
}

func remark(text string) string { return clip.Line(text, shownRemark) }

// source saves the agent a step for each file that it would begin by reading.
func (b brief) source() (text string) {
	for _, name := range b.Evolves {
		name = experiment.Clean(name)
		if content := program.Text(b.parentDir, name); content != "" && len(text)+len(content) <= shownSource {
			text += name + ":\n" + fenced(content) + "\n"
		}
	}
	return text
}

func (b brief) tried() string {
	var lines []string
	for _, n := range slices.Backward(b.siblings) {
		line := fmt.Sprintf("- Node %d %s.", n.ID, b.outcome(n))
		if n.DuplicateOf != nil {
			line += fmt.Sprintf(" It was the same program as node %d.", *n.DuplicateOf)
		}
		if n.Summary != "" {
			line += " Its author said: " + remark(n.Summary)
		}
		lines = append(lines, line)
	}
	if len(lines) > 0 {
		lines = append(lines, "Try something that these did not.")
	}
	return strings.Join(lines, "\n")
}

func (b brief) recombination() (text string) {
	for _, donor := range b.donors {
		dir, diff := b.run.path(donor.Path), ""
		changes, _ := program.Compare(b.parentDir, dir) // the agent can still look for itself
		for _, change := range changes {
			if len(diff) < shownDonor {
				diff += change.Diff(b.parentDir, dir)
			}
		}
		text += fmt.Sprintf("Node %d, of another branch, %s. Merge its strengths into this program. Its files are in %s, and differ from yours so:\n%s\n",
			donor.ID, b.outcome(donor), filepath.ToSlash(dir), fenced(toolspec.Clip(diff, shownDonor)))
	}
	return text
}

// fenced makes a code block of a text that is not blank.
func fenced(text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return prose.Fenced(strings.TrimRight(text, "\n"))
}
