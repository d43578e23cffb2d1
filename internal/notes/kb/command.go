package kb

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"kalo/internal/command"
	"kalo/internal/fault"
	"kalo/internal/fold"
	"kalo/internal/notes"
)

// What a session remembers.
const (
	baseKey = "kb.base"
	lastKey = "kb.last"
)

const (
	titleRunes   = 40
	previewRunes = 240
	pageRows     = 20
)

const usage = "remember TEXT | remember-file PATH | append ID TEXT | forget ID | list [PAGE] | stats | new NAME | switch NAME | clear"

// Commands returns /kb and /debug-search.
func (d *Desk) Commands() []command.Command {
	return []command.Command{
		{Name: "kb", Usage: "[remember|remember-file|append|forget|list|stats|new|switch|clear]", Help: "Keep notes; alone, show their domains", Run: d.command},
		{Name: "debug-search", Usage: "QUESTION", Help: "Show how the notes rank for a question, and why", Run: d.debugSearch},
	}
}

// order is one use of /kb.
type order struct {
	command.Invocation
	base, rest string
}

func cutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return text[:end], strings.TrimSpace(text[end:])
	}
	return text, ""
}

func (d *Desk) command(ctx context.Context, in command.Invocation) (command.Reply, error) {
	verb, rest := cutWord(in.Args)
	o := order{in, cmp.Or(in.Values[baseKey], notes.Inbox), rest}
	switch fold.String(verb) {
	case "":
		return d.bases(o)
	case "remember":
		return d.remember(o)
	case "remember-file":
		return d.rememberFile(ctx, o)
	case "append":
		return d.append(o)
	case "forget":
		return d.forget(o)
	case "list":
		return d.page(o)
	case "stats":
		return d.stats(o)
	case "new", "switch":
		return d.switchTo(o)
	case "clear":
		return d.clear(o)
	default:
		return command.Reply{}, fault.Invalid.Errorf("/kb has no %q; it takes %s", verb, usage)
	}
}

func say(format string, args ...any) command.Reply {
	return command.Reply{Text: fmt.Sprintf(format, args...)}
}

// kept is the reply to a change, which makes its note the session's last.
func kept(verb, path, text string) command.Reply {
	reply := say("%s `#%s` %s\n\n%s", verb, idOf(path), command.Code(path), notes.Escape(notes.Excerpt(text, previewRunes)))
	reply.Values = command.Values{lastKey: path}
	return reply
}

func (d *Desk) bases(o order) (command.Reply, error) {
	overview, err := d.Notes.Overview()
	reply := say("New notes go to %s.\n", command.Code(o.base))
	for _, domain := range overview.Domains {
		reply.Text += fmt.Sprintf("\n- %s: %d", strings.TrimSpace(command.Code(cmp.Or(domain.Name, "/"))+" "+notes.Escape(domain.Label)), domain.Notes)
	}
	reply.Text += "\n\n`/kb " + usage + "`"
	return reply, err
}

func (d *Desk) switchTo(o order) (command.Reply, error) {
	name, err := d.Notes.AddDomain(o.rest)
	reply := say("New notes now go to %s.", command.Code(name))
	reply.Values = command.Values{baseKey: name}
	return reply, err
}

// remember keeps the user's own words, which need no review.
func (d *Desk) remember(o order) (command.Reply, error) {
	if o.rest == "" {
		return command.Reply{}, fault.Invalid.Errorf("say what to keep: /kb remember TEXT")
	}
	first, _, _ := strings.Cut(o.rest, "\n")
	title := cmp.Or(notes.Excerpt(strings.TrimLeft(first, "# "), titleRunes), "Note")
	path, err := d.Notes.Create(notes.Draft{Domain: o.base, Title: title, Body: o.rest}, notes.User)
	return kept("Kept as", path, o.rest), err
}

func (d *Desk) append(o order) (command.Reply, error) {
	id, text := cutWord(o.rest)
	if text == "" {
		return command.Reply{}, fault.Invalid.Errorf("say what to add, and where: /kb append ID TEXT, or /kb append last TEXT")
	}
	path, err := d.find(id, o)
	if err != nil {
		return command.Reply{}, err
	}
	return kept("Added to", path, text), d.Notes.Append(path, notes.User, text)
}

func (d *Desk) forget(o order) (command.Reply, error) {
	path, err := d.find(o.rest, o)
	if err != nil {
		return command.Reply{}, err
	}
	return say("Moved %s to the trash. The Notes page can restore it.", command.Code(path)), d.Notes.Delete(path, "")
}

func (d *Desk) inBase(o order) ([]*notes.NoteInfo, error) {
	return d.Notes.List(notes.NoteFilter{Domain: &o.base})
}

func (d *Desk) page(o order) (command.Reply, error) {
	all, err := d.inBase(o)
	if err != nil || len(all) == 0 {
		return say("%s has no notes. Add one with `/kb remember TEXT`.", command.Code(o.base)), err
	}
	pages := (len(all) + pageRows - 1) / pageRows
	page, err := strconv.Atoi(cmp.Or(fold.String(o.rest), "1"))
	if err != nil || page < 1 || page > pages {
		return command.Reply{}, fault.Invalid.Errorf("%q is not a page; use 1 to %d", o.rest, pages)
	}
	reply := say("%s, page %d of %d:\n", command.Code(o.base), page, pages)
	for _, n := range all[(page-1)*pageRows : min(len(all), page*pageRows)] {
		text := n.Snippet
		if !strings.HasPrefix(text, strings.TrimSuffix(n.Title, "…")) {
			text = strings.TrimSuffix(n.Title+": "+text, ": ")
		}
		reply.Text += fmt.Sprintf("\n- `#%s` %s", idOf(n.Path), notes.Escape(text))
	}
	if page < pages {
		reply.Text += fmt.Sprintf("\n\nMore: `/kb list %d`", page+1)
	}
	return reply, nil
}

func (d *Desk) stats(o order) (command.Reply, error) {
	all, err := d.inBase(o)
	if err != nil || len(all) == 0 {
		return say("%s has no notes.", command.Code(o.base)), err
	}
	day := func(n *notes.NoteInfo) string { return notes.Escape(cmp.Or(n.Date, n.Modified.Format(time.DateOnly))) }
	reply := say("%s\n\n- Notes: %d\n- First: %s\n- Latest: %s", command.Code(o.base), len(all), day(all[len(all)-1]), day(all[0]))
	reply.Text += fmt.Sprintf("\n- Waiting for review: %d", len(slices.DeleteFunc(all, func(n *notes.NoteInfo) bool { return !n.Unreviewed })))
	return reply, nil
}

// clear acts only when it is given the name of the base, which is the confirmation.
func (d *Desk) clear(o order) (command.Reply, error) {
	all, err := d.inBase(o)
	switch {
	case err != nil || len(all) == 0:
		return say("%s has no notes.", command.Code(o.base)), err
	case fold.String(o.rest) != fold.String(o.base):
		return say("This would move every note of %s to the trash: %d in all. To do it, send %s.", command.Code(o.base), len(all), command.Code("/kb clear "+o.base)), nil
	}
	for i, n := range all {
		if err := d.Notes.Delete(n.Path, ""); err != nil {
			return command.Reply{}, fmt.Errorf("stopped after %d of %d notes: %w", i, len(all), err)
		}
	}
	return say("Moved every note of %s to the trash: %d in all.", command.Code(o.base), len(all)), nil
}

func (d *Desk) debugSearch(_ context.Context, in command.Invocation) (command.Reply, error) {
	if strings.TrimSpace(in.Args) == "" {
		return command.Reply{}, fault.Invalid.Errorf("say what to look for: /debug-search QUESTION")
	}
	found, err := d.ask(in.Args)
	reply := say("Notes that match %s: %d of %d.\n", command.Code(strings.Join(found.Terms, " | ")), found.Matching, found.Searched)
	groups := byNote(found.Hits)
	sources := len(sourcesAmong(groups))
	for i, hits := range groups[:min(len(groups), 2*maxSources)] {
		reply.Text += fmt.Sprintf("\n%d. %s scores %.2f", i+1, command.Code(hits[0].Path), hits[0].Score)
		if i < sources {
			reply.Text += ", and `@kb` would use it"
		}
		reply.Text += "\n    - " + notes.Escape(hits[0].Why)
		for _, hit := range hits {
			reply.Text += fmt.Sprintf("\n    - line %d: %s", hit.Line, notes.Escape(hit.Text))
		}
	}
	return reply, err
}
