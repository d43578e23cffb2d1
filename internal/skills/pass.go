package skills

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kalo/internal/clip"
	"kalo/internal/command"
	"kalo/internal/fault"
)

// shownKey, in a session's values, has the path and hash of the held skill that was shown last.
const shownKey = "skill-shown"

// HeldNotice tells the user, in plain text, which skills wait and what to do.
func HeldNotice(held []Skill) string {
	if s := held[0]; len(held) == 1 {
		return fmt.Sprintf("The skill in %s changed while a tool was running, so the model does not get it. "+
			"Read it with “/skill show %s” and allow it with “/skill pass %[2]s”, or use the Skills page.", s.Path, s.Name)
	}
	return fmt.Sprintf("%d skills changed while a tool was running, so the model does not get them: %s. "+
		"Read each with “/skill show NAME” and allow it with “/skill pass NAME”, or use the Skills page. In their project, “/skill pass *” allows all.",
		len(held), clip.Runes(namesOf(held), 500))
}

func namesOf(skills []Skill) string {
	var names []string
	for _, s := range skills {
		names = append(names, s.Name)
	}
	return strings.Join(names, ", ")
}

func isNotHeld(e entry) bool { return e.Status != Held }

// waiting returns the held skill of that name, in any workspace, or for * all those of this one.
func (l *Library) waiting(workspace, name string) ([]entry, error) {
	if name == "*" {
		return slices.DeleteFunc(l.entries(workspace), isNotHeld), nil
	}
	all, _ := l.gather(workspace, true)
	found, err := called(all, name)
	if err != nil {
		return nil, err
	}
	switch held := slices.DeleteFunc(slices.Clone(found), isNotHeld); len(held) {
	case 0:
		return nil, fault.Invalid.Errorf("the skill %s is %s", found[0].Name, cmp.Or(found[0].obstacle(), "ready already"))
	case 1:
		return held, nil
	default:
		return nil, errNamesakes(held)
	}
}

func (l *Library) pass(in command.Invocation, name string) (command.Reply, error) {
	held, err := l.waiting(in.Workspace, name)
	if err != nil || len(held) == 0 {
		return command.Reply{Text: "No skill waits here."}, err
	}
	var passed []Skill
	for _, e := range held {
		if hash, shown := strings.CutPrefix(in.Values[shownKey], e.Path+"\n"); shown && hash != e.Hash {
			return command.Reply{}, fault.Conflict.Errorf("%s has changed since it was shown; read it again with /skill show", e.Name)
		}
		passed = append(passed, e.Skill)
	}
	return command.Reply{
		Text:   "Passed " + command.Code(namesOf(passed)) + ", from the next turn on.",
		Values: command.Values{shownKey: ""},
	}, l.release(held...)
}

// release passes the content that these skills had when they were read.
func (l *Library) release(held ...entry) error {
	return l.inReview(func(r *review) error {
		r.look("")
		for _, e := range held {
			r.pass(e)
			if now, _ := e.shelf.read(e.name, e.Skill); now.version != e.version {
				r.Held[e.key] = hold{Workspace: e.shelf.workspace(), Version: now.version}
			}
		}
		return nil
	})
}
