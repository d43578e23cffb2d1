package skills

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"kalo/internal/clip"
	"kalo/internal/command"
	"kalo/internal/fault"
	"kalo/internal/prose"
	"kalo/internal/toolspec"
)

const (
	loadedKey = "skills" // in a session's values: names, one on a line
	usage     = "[list|show NAME|pass NAME|load NAME|unload NAME|clear]"
)

func loadedIn(values command.Values) []string {
	return strings.FieldsFunc(values[loadedKey], func(r rune) bool { return r == '\n' })
}

func indexOf(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// Command returns /skill.
func (l *Library) Command() command.Command {
	return command.Command{Name: "skill", Usage: usage, Help: "List, review or load skills", Run: l.runCommand}
}

func (l *Library) runCommand(_ context.Context, in command.Invocation) (command.Reply, error) {
	verb, name := in.Args, ""
	if i := strings.IndexFunc(verb, unicode.IsSpace); i >= 0 {
		verb, name = verb[:i], strings.Trim(strings.TrimSpace(verb[i:]), "\"'`")
	}
	loaded := loadedIn(in.Values)
	switch verb = strings.ToLower(verb); {
	case verb == "" || verb == "current":
		return command.Reply{Text: current(loaded)}, nil
	case verb == "list":
		return command.Reply{Text: l.listText(in.Workspace, loaded)}, nil
	case verb == "clear":
		return keep(nil), nil
	case verb == "show" && name != "":
		return l.show(in.Workspace, name)
	case verb == "pass" && name != "":
		return l.pass(in, name)
	case verb == "load" && name != "":
		return l.load(in.Workspace, loaded, name)
	case verb == "unload" && name != "":
		i := indexOf(loaded, name)
		if i < 0 {
			return command.Reply{}, fault.NotFound.Errorf("%.80q is not loaded; /skill shows what is", name)
		}
		return keep(slices.Delete(loaded, i, i+1)), nil
	default:
		return command.Reply{}, fault.Invalid.Errorf("use /skill %s", usage)
	}
}

func current(loaded []string) string {
	if len(loaded) == 0 {
		return "No skill is loaded. `/skill list` shows them."
	}
	return "Loaded: " + strings.Join(loaded, ", ") + "."
}

func keep(loaded []string) command.Reply {
	return command.Reply{Text: current(loaded), Values: command.Values{loadedKey: strings.Join(loaded, "\n")}}
}

func (l *Library) listText(workspace string, loaded []string) string {
	catalog := l.List(workspace)
	var lines []string
	for _, s := range catalog.Skills {
		notes := string(s.Origin)
		if s.Status == Ready && indexOf(loaded, s.Name) >= 0 {
			notes += ", loaded"
		}
		lines = append(lines, fmt.Sprintf("- `%s` (%s): %s", s.Name, notes, cmp.Or(s.obstacle(), clip.Runes(s.Description, 160))))
	}
	for _, problem := range catalog.Problems {
		lines = append(lines, "- "+problem)
	}
	return cmp.Or(strings.Join(lines, "\n"), "There are no skills. Add one with `kalo skills import`.")
}

// show quotes the skill as code, so that nothing in it is hidden by being rendered.
func (l *Library) show(workspace, name string) (command.Reply, error) {
	if held, _ := l.waiting(workspace, name); len(held) == 1 {
		name = held[0].Path // not one of the same name that is ready
	}
	detail, err := l.Get(GetSkill{Ref: Ref{name, workspace}})
	if err != nil {
		return command.Reply{}, err
	}
	s := detail.Skill
	text := fmt.Sprintf("`%s` in `%s` is %s.\n", s.Name, s.Path, cmp.Or(s.obstacle(), string(Ready)))
	for _, f := range s.Findings {
		text += fmt.Sprintf("\n- `%s` %s", Where(f), f.Reason)
	}
	if others := slices.DeleteFunc(slices.Clone(detail.Files), func(name string) bool { return strings.EqualFold(name, mainFile) }); s.Status == Held && len(detail.Files) > 1 {
		text += "\nIts files include " + command.Code(clip.Runes(strings.Join(others, ", "), 2000)) + "; the Skills page shows each."
	}
	reply := command.Reply{Text: strings.TrimSpace(text) + "\n\n" + prose.Fenced(strings.TrimSpace(toolspec.Clip(detail.Content, maxMainBytes)))}
	if s.Status == Held {
		reply.Values = command.Values{shownKey: s.Path + "\n" + s.Hash}
	}
	return reply, nil
}

func (l *Library) load(workspace string, loaded []string, name string) (command.Reply, error) {
	e, _, err := l.use(l.entries(workspace), name)
	if err != nil {
		return command.Reply{}, err
	}
	if indexOf(loaded, e.Name) < 0 {
		loaded = append(loaded, e.Name)
	}
	if len(l.instructions(workspace, loaded)) > maxLoadedBytes {
		return command.Reply{}, fault.TooLarge.Errorf("a session's skills may add up to %d KB; unload one first", maxLoadedBytes>>10)
	}
	return keep(loaded), nil
}
