package memory

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"kalo/actors/session"
	"kalo/internal/chatsearch"
	"kalo/internal/clip"
	"kalo/internal/command"
	"kalo/internal/fault"
	"kalo/internal/memories"
	"kalo/internal/rpc"
)

const (
	// forgetKey is the session's value that lists the versions of the cards which /forget has shown.
	forgetKey = "forget"
	shownRows = 30
)

// Commands returns the slash commands.
func (v *Service) Commands() []command.Command {
	return []command.Command{
		{Name: "remember", Usage: "TEXT", Help: "Save a memory in your own words", Run: v.rememberCommand},
		{Name: "memory", Usage: "[approve|reject ID…]", Help: "List the memories and what waits for review, or settle that", Run: v.memoryCommand},
		{Name: "recall", Usage: "QUESTION", Help: "Show what a question would recall, with the scores", Run: v.recallCommand},
		{Name: "reflect", Help: "Keep what this conversation has taught, as memories and skills", Run: v.reflectCommand},
		{Name: "forget", Usage: "[yes]", Help: "List the memories that Kalo wrote and never uses; yes removes them", Run: v.forgetCommand},
		{Name: "consolidate", Help: "Propose how to merge and sharpen your skills", Run: v.consolidateCommand},
		{Name: "chats", Usage: "WORDS", Help: "Search past conversations", Run: v.chatsCommand},
	}
}

func say(format string, args ...any) command.Reply {
	return command.Reply{Text: fmt.Sprintf(format, args...)}
}

func (v *Service) rememberCommand(_ context.Context, in command.Invocation) (command.Reply, error) {
	if in.Args == "" {
		return command.Reply{}, fault.Invalid.Errorf("say what to remember, as in /remember I take the 8:10 train")
	}
	d := memories.MemoryDraft{Title: titleOf(in.Args), Content: in.Args, Version: memories.Absent, Trusted: true}
	d.Slug = v.cards.Now().SlugFor(d.Title, func(old *memories.Memory) bool { return old.Content == d.Content })
	_, err := v.cards.Save(d)
	v.changed()
	return say("Remembered as %s.", command.Code(d.Slug)), err
}

func (v *Service) memoryCommand(_ context.Context, in command.Invocation) (command.Reply, error) {
	words := strings.Fields(strings.ToLower(in.Args))
	if len(words) == 0 {
		return command.Reply{Text: v.overview()}, nil
	}
	if len(words) == 1 || words[0] != "approve" && words[0] != "reject" {
		return command.Reply{}, fault.Invalid.Errorf("use /memory, /memory approve ID or /memory reject ID")
	}
	var told []string
	for _, id := range words[1:] {
		p, err := v.review(MemoryVerdict{ID: id, Approve: words[0] == "approve"})
		if err != nil {
			return command.Reply{}, fmt.Errorf("%s%w", strings.Join(told, ""), err)
		}
		told = append(told, fmt.Sprintf("%s %s. ", map[string]string{"approve": "Approved", "reject": "Rejected"}[words[0]], p.label()))
	}
	return command.Reply{Text: strings.TrimSpace(strings.Join(told, ""))}, nil
}

func (v *Service) overview() string {
	cards := v.cards.Now().Cards
	text := fmt.Sprintf("Memories: %d.\n", len(cards))
	for _, m := range cards[:min(len(cards), shownRows)] {
		text += fmt.Sprintf("\n- %s %s", command.Code(m.Slug), m.Title)
	}
	waiting, _ := v.queue.list()
	for _, p := range waiting[:min(len(waiting), shownRows)] {
		// In code spans, so that no markup can hide a part of what is approved.
		text += fmt.Sprintf("\n\n`%s` is %s. It waits because %s.\n", p.ID, command.Code(p.label()), p.Reason)
		for line := range strings.Lines(p.Title + "\n" + strings.Join(p.Tags, ", ") + "\n" + p.Content) {
			if line = strings.TrimSpace(line); line != "" {
				text += "\n- " + command.Code(line)
			}
		}
	}
	if len(waiting) > 0 {
		text += fmt.Sprintf("\n\nWaiting for review: %d. Use /memory approve ID or /memory reject ID.", len(waiting))
	}
	return text
}

func (v *Service) recallCommand(_ context.Context, in command.Invocation) (command.Reply, error) {
	if in.Args == "" {
		return command.Reply{}, fault.Invalid.Errorf("give a question, as in /recall where is the ledger")
	}
	all := v.explain(in.Workspace, in.Args)
	var rows []string
	add := func(kind string, lit []Recollection) {
		for _, r := range lit {
			row := fmt.Sprintf("- %.2f %s %s %s", r.Score, kind, command.Code(r.Name), clip.Runes(r.Title, titleCharacters))
			if r.Spread > 0 {
				row += fmt.Sprintf(" (%.2f by association)", r.Spread)
			}
			if r.Given {
				row += " — given to the model"
			}
			rows = append(rows, row)
		}
	}
	add("memory", all.Memories)
	add("skill", all.Skills)
	return command.Reply{Text: cmp.Or(strings.Join(rows, "\n"), "That recalls nothing.")}, nil
}

func (v *Service) reflectCommand(ctx context.Context, in command.Invocation) (command.Reply, error) {
	if !v.reflects() {
		return say("No reflection: %v.", errOff), nil
	}
	return v.await(ctx, task{Session: in.Session})
}

func (v *Service) consolidateCommand(ctx context.Context, in command.Invocation) (command.Reply, error) {
	if len(v.ownSkills()) == 0 {
		return say("You have no skills of your own to consolidate."), nil
	}
	return v.await(ctx, task{Session: in.Session, Consolidate: true})
}

// await gives the actor a task, and waits for the outcome. If the command is stopped, the task goes on.
func (v *Service) await(ctx context.Context, t task) (command.Reply, error) {
	view, err := v.sessions.Get(t.Session, 1)
	if err != nil {
		return command.Reply{}, err
	}
	if t.Asked, t.Model = session.NewID(), view.Model; len(view.Messages) > 0 {
		t.Leaf = view.Messages[0].ID
	}
	events, err := v.sessions.System.Subscribe(rpc.Subscription{Prefix: string(self)})
	if err != nil {
		return command.Reply{}, err
	}
	defer events.Close()
	if err := v.sessions.System.Queue(self, t.Asked, t); err != nil {
		return command.Reply{}, err
	}
	for {
		event, err := events.Next(ctx)
		if err != nil {
			return command.Reply{}, err
		}
		var outcome Reflection
		if event.Type != EventReflected || json.Unmarshal(event.Data, &outcome) != nil || outcome.Asked != t.Asked {
			continue
		}
		if outcome.Failed {
			return command.Reply{}, fault.Unavailable.Errorf("%s", outcome.Text)
		}
		return command.Reply{Text: outcome.Text}, nil
	}
}

func (v *Service) forgetCommand(_ context.Context, in command.Invocation) (command.Reply, error) {
	found, err := v.stale()
	if err != nil {
		return command.Reply{}, err
	}
	if slices.Contains([]string{"yes", "y", "确认", "是", "好"}, strings.ToLower(in.Args)) {
		return v.forget(found, in.Values[forgetKey])
	}
	if in.Args != "" {
		return command.Reply{}, fault.Invalid.Errorf("use /forget, then /forget yes; to delete any other memory, use the Memory page")
	}
	if len(found) == 0 {
		return say("There is nothing to forget. Only memories that Kalo wrote, and that have gone unused, are proposed."), nil
	}
	text, shown := "Kalo wrote these, and does not use them:\n", ""
	for _, m := range found {
		text, shown = text+fmt.Sprintf("\n- %s %s: %s", command.Code(m.Slug), m.Title, m.Reason), shown+m.Version+" "
	}
	return command.Reply{Text: text + "\n\nSend /forget yes to move them to memory/.trash.", Values: command.Values{forgetKey: shown}}, nil
}

// forget removes only the cards that were shown, and are still as they were then.
func (v *Service) forget(found []StaleMemory, shown string) (command.Reply, error) {
	if shown == "" {
		return command.Reply{}, fault.Invalid.Errorf("send /forget first, to see what would go")
	}
	defer v.changed()
	found = slices.DeleteFunc(found, func(m StaleMemory) bool { return !slices.Contains(strings.Fields(shown), m.Version) })
	for _, m := range found {
		if err := v.cards.Delete(m.Slug, m.Version); err != nil {
			return command.Reply{}, err
		}
	}
	return command.Reply{Text: fmt.Sprintf("Moved to memory/.trash: %d.", len(found)), Values: command.Values{forgetKey: ""}}, nil
}

func (v *Service) chatsCommand(ctx context.Context, in command.Invocation) (command.Reply, error) {
	found, err := v.searchChats(ctx, chatsearch.ChatQuery{Query: in.Args, Except: in.Session})
	return command.Reply{Text: v.describeChats(found)}, err
}
