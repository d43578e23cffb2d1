package session

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"kalo/actors"
	"kalo/actors/tool"
	"kalo/internal/toolspec"
	"kalo/internal/transcript"
)

const (
	maxJudgeSteps = 12
	// maxVerdicts is how often a judge may send one turn back to work.
	maxVerdicts = 8
	// judgeReads is how much of the end of the worker's conversation a judge gets, in bytes.
	judgeReads = 12000
)

// briefJudge answers with briefed.
type briefJudge struct{ request }

type briefed struct {
	Prompt string `json:"prompt"`
}

type verdict struct {
	OK         *bool  `json:"ok"`
	Reason     string `json:"reason"`
	Impossible bool   `json:"impossible"`
}

// parseVerdict finds the verdict in a reply, which may wrap it in prose or a
// fence. The last one counts, as an earlier one may be quoted from the worker.
func parseVerdict(reply string) (found verdict, ok bool) {
	for {
		start := strings.IndexByte(reply, '{')
		if start < 0 {
			return found, ok
		}
		reply = reply[start:]
		var v verdict
		decoder := json.NewDecoder(strings.NewReader(reply))
		if decoder.Decode(&v) == nil && v.OK != nil {
			found, ok, reply = v, true, reply[decoder.InputOffset():]
		} else {
			reply = reply[1:]
		}
	}
}

func (c *session) isJudge() bool { return c.role() == roleJudge }

func (v *Service) briefJudge(_ context.Context, run actors.Run, e briefJudge) (actors.Message, error) {
	log, err := v.load(e.File)
	if err != nil {
		return nil, err
	}
	items := historyOf(log.Path(e.Leaf), v.scratch(run.Actor.ID())).items
	items = slices.DeleteFunc(items, func(it item) bool { return it.id == "" }) // briefings and hints, which are the worker's
	from, size := len(items), 0
	for ; from > 0 && size < judgeReads; from-- {
		size += len(narrate(items[from-1:from], 2000))
	}
	return briefed{fmt.Sprintf("The goal:\n%s\n\nThe end of the worker's transcript:\n<transcript>\n%s</transcript>\n\nIs the goal met?",
		e.Goal, toolspec.Clip(narrate(items[from:], 2000), 2*judgeReads))}, nil
}

func (c *session) startJudge(s *actors.Step, m briefed) {
	t := c.Turn
	t.Judging = "judge-" + transcript.NewID()
	s.Spawn(PathOf(t.Judging), tool.Task{Judge: true, Prompt: m.Prompt, Rights: tool.Reader(), Scope: t.Scope, Parent: c.asParent()})
	c.announce(s)
}

// giveVerdict ends a judge's own turn, asking once more if it answered in prose.
func (c *session) giveVerdict(s *actors.Step) {
	if _, ok := parseVerdict(c.Turn.Answer); ok || c.Turn.Reminded {
		c.end(s, Answered, "")
		return
	}
	c.Turn.Reminded = true
	c.nudge(s, `Give your verdict as one JSON object: {"ok": ..., "reason": "...", "impossible": ...}`)
	c.ask(s)
}

// judged acts on a verdict. Only a clear yes counts as success.
func (c *session) judged(s *actors.Step, m tool.Finished) {
	t := c.Turn
	t.Judging = ""
	t.Judge.Add(m.Spent)
	t.Verdicts++
	v, ok := parseVerdict(m.Result.Text)
	if m.Result.Failed || !ok {
		c.end(s, Failed, "The judge gave no verdict, so the goal stays set: "+toolspec.Clip(m.Result.Text, 500))
		return
	}
	c.record(s, custom(typeVerdict, v.Reason))
	switch {
	case v.Impossible:
		c.end(s, Failed, "The judge finds that the goal cannot be met: "+v.Reason)
	case *v.OK:
		c.record(s, custom(typeGoal, ""))
		c.note(s, "goal", "The goal is met: %s", v.Reason)
		c.conclude(s)
	case t.Verdicts > maxVerdicts:
		c.end(s, Failed, fmt.Sprintf("The goal is still not met after %d more rounds: %s", maxVerdicts, v.Reason))
	default:
		c.note(s, "goal", "The goal is not met yet: %s", v.Reason)
		c.nudge(s, "[From Kalo: a judge checked your work, and the goal is not met. Go on.]\n"+v.Reason)
		c.ask(s)
	}
}

// goalStatus tells of the latest goal, and of the verdicts on it.
func goalStatus(p peeked) string {
	var reasons []string
	for _, e := range p.path {
		switch {
		case e.CustomType == typeVerdict:
			reasons = append(reasons, dataOf[string](e))
		case e.CustomType == typeGoal && dataOf[string](e) != "":
			reasons = nil
		}
	}
	text := "No goal is set."
	if p.Goal != "" {
		text = fmt.Sprintf("The goal is: %s\n\nChecks so far: %d.", p.Goal, len(reasons))
	}
	if len(reasons) > 0 {
		text += " The last reason: " + reasons[len(reasons)-1]
	}
	if p.Judged.Calls > 0 {
		text += fmt.Sprintf("\n\nJudges have spent %v.", p.Judged)
	}
	return text
}
