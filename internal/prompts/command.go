package prompts

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"kalo/internal/command"
	"kalo/internal/fault"
)

const (
	chosenKey = "prompt" // in a session's values: an id
	usage     = "[list|use ID or TITLE|clear]"
)

// Chosen returns the text of the prompt that a session uses.
func (l Library) Chosen(_ string, values command.Values) string {
	id := values[chosenKey]
	if id == "" {
		return ""
	}
	p, err := l.get(id)
	if err != nil {
		return "[It is gone or broken. Tell the user that /prompt has the cause.]"
	}
	return p.Content
}

func (l Library) get(id string) (Prompt, error) {
	path, err := l.file(id)
	if err != nil {
		return Prompt{}, err
	}
	return usable(read(id, path))
}

func usable(p Prompt) (Prompt, error) {
	if p.Error != "" {
		return Prompt{}, fault.Invalid.Errorf("%s", p.Error)
	}
	return p, nil
}

// find returns the one prompt that a person means. A whole id beats a whole title, which beats the start of either.
func (l Library) find(typed string) (Prompt, error) {
	list, err := l.List()
	if err != nil {
		return Prompt{}, err
	}
	id := strings.TrimPrefix(typed, "#")
	starts := func(text, prefix string) bool {
		return prefix != "" && strings.HasPrefix(strings.ToLower(text), strings.ToLower(prefix))
	}
	for _, matches := range []func(Prompt) bool{
		func(p Prompt) bool { return p.ID == id },
		func(p Prompt) bool { return strings.EqualFold(p.Title, typed) },
		func(p Prompt) bool { return starts(p.ID, id) || starts(p.Title, typed) },
	} {
		switch found := slices.DeleteFunc(slices.Clone(list), func(p Prompt) bool { return !matches(p) }); len(found) {
		case 0:
		case 1:
			return usable(found[0])
		default:
			return Prompt{}, fault.Invalid.Errorf("%d prompts match %q, such as %s and %s; give a whole id", len(found), typed, found[0].ID, found[1].ID)
		}
	}
	return Prompt{}, fault.NotFound.Errorf("no prompt matches %.80q; /prompt list shows them", typed)
}

// Command returns /prompt.
func (l Library) Command() command.Command {
	return command.Command{Name: "prompt", Usage: usage, Help: "List your saved prompts, or use one in this session", Run: l.runCommand}
}

func (l Library) runCommand(_ context.Context, in command.Invocation) (command.Reply, error) {
	verb, name := in.Args, ""
	if i := strings.IndexFunc(verb, unicode.IsSpace); i >= 0 {
		verb, name = verb[:i], strings.Trim(strings.TrimSpace(verb[i:]), "\"'`")
	}
	chosen := in.Values[chosenKey]
	switch verb = cmp.Or(strings.ToLower(verb), "current"); {
	case verb == "current" && chosen == "":
		return command.Reply{Text: "No prompt is in use. `/prompt list` shows them."}, nil
	case verb == "current":
		p, err := l.get(chosen)
		return command.Reply{Text: fmt.Sprintf("This session uses %s:\n\n%s", p.Title, p.Content)}, err
	case verb == "list":
		return l.listReply(chosen)
	case verb == "clear" || verb == "unset":
		return command.Reply{Text: "No prompt is in use.", Values: command.Values{chosenKey: ""}}, nil
	case (verb == "use" || verb == "select") && name != "":
		p, err := l.find(name)
		return command.Reply{Text: fmt.Sprintf("This session now uses %s.", p.Title), Values: command.Values{chosenKey: p.ID}}, err
	default:
		return command.Reply{}, fault.Invalid.Errorf("use /prompt %s", usage)
	}
}

func (l Library) listReply(chosen string) (command.Reply, error) {
	list, err := l.List()
	var lines []string
	for _, p := range list {
		line := fmt.Sprintf("- `%s` %s", p.ID, p.Title)
		if p.ID == chosen {
			line += " (in use)"
		}
		if p.Error != "" {
			line += " (broken: " + p.Error + ")"
		}
		lines = append(lines, line)
	}
	return command.Reply{Text: cmp.Or(strings.Join(lines, "\n"), fmt.Sprintf("There are no prompts. Put a Markdown file in `%s`.", l))}, err
}
