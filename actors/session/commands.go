package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"kalo/actors"
	"kalo/actors/tool"
	"kalo/internal/command"
	"kalo/internal/fault"
	"kalo/internal/toolspec"
	"kalo/internal/transcript"
)

const (
	historyRows = 20
	viewLines   = 30
)

// runCommand answers with commanded.
type runCommand struct {
	MessageID string         `json:"messageId"`
	Text      string         `json:"text"`
	Workspace string         `json:"workspace"`
	Values    command.Values `json:"values,omitempty"`
}

type commanded struct {
	Reply  command.Reply `json:"reply"`
	Failed bool          `json:"failed,omitempty"`
}

func (v *Service) runCommand(ctx context.Context, run actors.Run, e runCommand) (actors.Message, error) {
	c, args, ok := v.Commands.Match(e.Text)
	if !ok {
		return nil, fmt.Errorf("%s is no longer a command", e.Text)
	}
	reply, err := c.Run(ctx, command.Invocation{Args: args, Session: run.Actor.ID(), MessageID: e.MessageID, Workspace: e.Workspace, Values: e.Values})
	if err != nil {
		return commanded{command.Reply{Text: err.Error()}, true}, nil //nolint:nilerr // the command ran, and this is its answer
	}
	return commanded{Reply: reply}, nil
}

func (c *session) commanded(s *actors.Step, m commanded) {
	if m.Failed {
		c.end(s, Failed, m.Reply.Text)
		return
	}
	for _, e := range m.Reply.Entries {
		c.record(s, e)
		source := "command"
		if e.Type == transcript.TypeCompaction {
			source = "compaction"
		}
		c.charge(s, source, c.Model, e.Usage)
	}
	if len(m.Reply.Values) > 0 {
		c.record(s, custom(typeValues, m.Reply.Values))
	}
	if m.Reply.Text != "" {
		c.Turn.Answer = m.Reply.Text
		c.record(s, custom(typeAside, aside{transcript.RoleAssistant, m.Reply.Text}))
	}
	if m.Reply.Prompt == "" {
		c.end(s, Answered, "")
		return
	}
	if m.Reply.NoTools {
		c.Turn.Style = StyleAsk
	}
	c.hear(s, transcript.Text(m.Reply.Prompt))
	c.ask(s)
}

// SlashCommands returns the commands that act on one session.
func (v *Service) SlashCommands() []command.Command {
	row := func(name, usage, help string, run func(context.Context, peeked, string) (command.Reply, error)) command.Command {
		return command.Command{Name: name, Usage: usage, Help: help, Run: func(ctx context.Context, in command.Invocation) (command.Reply, error) {
			p, err := v.peek(in.Session)
			if err != nil {
				return command.Reply{}, err
			}
			return run(ctx, p, in.Args)
		}}
	}
	existing := func(c command.Command) command.Command {
		c.Conversation = command.Require
		return c
	}
	return []command.Command{
		row("mode", "[plan|default|acceptEdits|bypass|ask|agent]", "Show or set what Kalo may do without asking; ask turns the tools off, agent on", v.modeCommand),
		row("model", "[PROVIDER/MODEL]", "List the models, or switch to one", v.modelCommand),
		row("workspace", "[FOLDER]", "Show or change the folder that Kalo works in", v.workspaceCommand),
		row("goal", "[CONDITION|clear]", "Work until a separate judge finds the condition met", v.goalCommand),
		existing(row("undo", "[force]", "Put back the files that the last turn changed", v.undoCommand)),
		existing(row("compact", "[FOCUS]", "Replace older messages by a summary, for the model only", v.compactCommand)),
		existing(row("context", "[fold]", "Show what the model sees, or replace finished tasks' calls by summaries", v.contextCommand)),
		row("tokens", "", "Show the tokens and money spent", v.tokensCommand),
		{Name: "history", Help: "List the latest sessions", Conversation: command.Optional, Run: v.historyCommand},
		{Name: "view", Usage: "SESSION", Help: "Show the end of another session", Conversation: command.Optional, Run: v.viewCommand},
	}
}

func say(format string, args ...any) command.Reply {
	return command.Reply{Text: fmt.Sprintf(format, args...)}
}

func (*Service) modeCommand(_ context.Context, p peeked, args string) (command.Reply, error) {
	if style, err := ParseStyle(args); err == nil {
		text := map[Style]string{StyleAsk: "The model now answers with no tools.", StyleAgent: "The model now has its tools."}[style]
		return command.Reply{Text: text, Entries: Change{Style: style}.entries(p.facts)}, nil
	}
	mode, err := tool.ParseMode(cmp.Or(args, string(p.mode())))
	reply := say("The mode is %s.", mode)
	if mode == tool.Bypass {
		reply.Text += " Kalo will not ask before it acts, and commands run outside the sandbox."
	}
	if args != "" {
		reply.Entries = Change{Mode: mode}.entries(p.facts)
	}
	return reply, err
}

func (v *Service) modelCommand(_ context.Context, p peeked, args string) (command.Reply, error) {
	model, err := v.Config.Model(cmp.Or(args, p.Model))
	reply := say("The model is %s.", model.Ref())
	if args != "" {
		reply.Entries = Change{Model: model.Ref()}.entries(p.facts)
		return reply, err
	}
	reply.Text += " These are ready to use:\n"
	for _, other := range v.Config.Models() {
		reply.Text += "\n- `" + other.Ref + "`"
	}
	return reply, err
}

func (v *Service) workspaceCommand(_ context.Context, p peeked, args string) (command.Reply, error) {
	if args == "" {
		return say("The workspace is `%s`.", p.workspace()), nil
	}
	folder, err := v.findFolder(strings.Trim(args, `"'`), p.workspace())
	reply := say("The workspace is now `%s`.", folder)
	reply.Entries = []transcript.Entry{custom(typeWorkspace, folder)}
	return reply, err
}

func (*Service) goalCommand(_ context.Context, p peeked, args string) (command.Reply, error) {
	switch {
	case slices.Contains([]string{"clear", "stop", "off", "reset", "none", "cancel", "清除", "取消"}, strings.ToLower(args)):
		return command.Reply{Text: "The goal is cleared.", Entries: []transcript.Entry{custom(typeGoal, "")}}, nil
	case args != "":
		return command.Reply{Entries: []transcript.Entry{custom(typeGoal, args)}, Prompt: "Work until this goal is met: " + args}, nil
	default:
		return command.Reply{Text: goalStatus(p)}, nil
	}
}

func (v *Service) undoCommand(ctx context.Context, p peeked, args string) (command.Reply, error) {
	undone, err := v.Tools.Trash.Undo(ctx, p.id, strings.EqualFold(args, "force"))
	if fault.CodeOf(err) == fault.NotFound {
		return say("There is nothing to undo."), nil
	}
	if err != nil {
		return command.Reply{}, err
	}
	told := nudgeEntry("[From Kalo: the user undid changes of yours.]\n" + undone.String())
	return command.Reply{Text: undone.String(), Entries: []transcript.Entry{told}}, nil
}

func (v *Service) compactCommand(ctx context.Context, p peeked, args string) (command.Reply, error) {
	result, err := v.shrink(ctx, p.id, compactContext{request: request{File: p.File, Leaf: p.Leaf, Model: p.Model}, Summarise: true, Focus: args})
	if err != nil || result.Entry == nil {
		return say("There is nothing to compact yet."), err
	}
	return command.Reply{Text: "Older messages are now a summary. The transcript keeps them all.", Entries: []transcript.Entry{*result.Entry}}, nil
}

func (v *Service) tokensCommand(_ context.Context, p peeked, _ string) (command.Reply, error) {
	today, err := v.spentToday()
	var last Report
	for _, e := range p.path {
		if e.CustomType == typeReport {
			last = dataOf[Report](e)
		}
	}
	return say("- Last turn: %v\n- This session: %v\n- Its judges: %v\n- Today, in all sessions: %v\n- Context: %d tokens",
		last.Spent, p.Spent, p.Judged, today, p.Context), err
}

func (v *Service) historyCommand(context.Context, command.Invocation) (command.Reply, error) {
	list, err := v.List()
	var rows []string
	for _, s := range list[:min(len(list), historyRows)] {
		rows = append(rows, fmt.Sprintf("- `%s` %s %s", s.ID, v.local(s.Updated).Format(time.DateOnly), s.Title))
	}
	return command.Reply{Text: cmp.Or(strings.Join(rows, "\n"), "There are no sessions yet.")}, err
}

func (v *Service) viewCommand(_ context.Context, in command.Invocation) (command.Reply, error) {
	id, err := v.Resolve(in.Args)
	if err != nil {
		return command.Reply{}, err
	}
	view, err := v.Get(id, viewLines)
	text := fmt.Sprintf("Session `%s`: %s", id, view.Title)
	for _, line := range view.Messages {
		if line.Role != "tool" && line.Text != "" {
			text += fmt.Sprintf("\n\n**%s:** %s", line.Role, toolspec.Clip(line.Text, 1000))
		}
	}
	return command.Reply{Text: text}, err
}
