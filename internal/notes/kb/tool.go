package kb

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"kalo/internal/frontmatter"
	"kalo/internal/notes"
	"kalo/internal/toolspec"
)

const (
	listRows  = 100
	pageBytes = 40 << 10
)

const toolHelp = `Paths are relative to the notes, such as inbox/idea.md. The top folder is the domain.
- search {text}: lines that hold the text; failing that, its words. With path: in that domain only.
- list: the domains. With path: the notes of a domain, or of "unreviewed" or "orphans", newest first; text is how many to skip.
- read {path}: a note, by path or title, and what links to it; text is the line to start from.
- write {path, text}: a new note, in Markdown with front matter (title, tags, date).
- append {path, text}: add a paragraph.
- edit {path, old, text}: replace the one place that reads old.
- move {path, text}: to the path in text, mending links.
- delete {path}: to the trash.
What you write waits for the user's review.`

type toolArgs struct {
	Action string `json:"action"`
	Path   string `json:"path"`
	Text   string `json:"text"`
	Old    string `json:"old"`
}

// Tool returns the model's tool.
func (d *Desk) Tool() toolspec.Tool {
	return toolspec.Tool{
		Name:        "notes",
		Description: "The user's Markdown notes. action: search (text), read, list, write (path, text), or help for more.",
		Schema:      json.RawMessage(`{"type":"object","properties":{"action":{"type":"string"},"path":{"type":"string"},"text":{"type":"string"},"old":{"type":"string"}},"required":["action"]}`),
		Assess:      d.assess,
		Run: func(_ context.Context, call toolspec.Call) (toolspec.Result, error) {
			args, err := toolspec.Args[toolArgs](call)
			if err != nil {
				return toolspec.Result{}, err
			}
			text, err := d.run(args)
			return toolspec.Result{Text: text}, err
		},
	}
}

func (d *Desk) assess(call toolspec.Call) (toolspec.Risk, error) {
	args, err := toolspec.Args[toolArgs](call)
	if err != nil || !slices.Contains([]string{"write", "append", "edit", "move", "delete"}, args.Action) {
		return toolspec.Risk{Class: toolspec.Read}, err
	}
	risk, paths := toolspec.Risk{Class: toolspec.Edit, Deletes: args.Action == "delete"}, []string{args.Path}
	if args.Action == "move" {
		paths = append(paths, args.Text)
	}
	for _, typed := range paths {
		path, err := notes.NotePath(typed)
		if err != nil {
			return risk, err
		}
		risk.Paths = append(risk.Paths, d.Notes.Absolute(path))
	}
	return risk, nil
}

func (d *Desk) run(a toolArgs) (string, error) {
	if a.Text == "" && slices.Contains([]string{"search", "write", "append"}, a.Action) {
		return "", fmt.Errorf("%s needs text; call it again with that", a.Action)
	}
	saved := "Saved " + a.Path + ". It waits for the user's review."
	switch a.Action {
	case "search":
		return d.search(a)
	case "list":
		return d.list(a)
	case "read":
		return d.read(a)
	case "write":
		return saved, d.Notes.Update(a.Path, notes.Kalo, func(text string) (string, error) {
			if text != "" {
				return "", fmt.Errorf("%s exists; use append, or edit with old and text, or another path", a.Path)
			}
			return a.Text, nil
		})
	case "append":
		return saved, d.Notes.Append(a.Path, notes.Kalo, a.Text)
	case "edit":
		return saved, d.Notes.Update(a.Path, notes.Kalo, a.replace)
	case "move":
		moved, err := d.Notes.Move(notes.NoteMove{Path: a.Path, To: a.Text}, notes.Kalo)
		return strings.Join(append([]string{fmt.Sprintf("Moved to %s, and mended the links in %d notes.", moved.Path, len(moved.Relinked))}, moved.Problems...), "\n"), err
	case "delete":
		return "Moved " + a.Path + " to the trash.", d.Notes.Delete(a.Path, "")
	case "help":
		return toolHelp, nil
	default:
		return "", fmt.Errorf("%q is not an action.\n%s", a.Action, toolHelp)
	}
}

// replace needs the old text, so the model cannot overwrite what it has not seen.
func (a toolArgs) replace(text string) (string, error) {
	old, replacement := a.Old, frontmatter.EndedLike(text, a.Text)
	if !strings.Contains(text, old) {
		old = frontmatter.EndedLike(text, old)
	}
	switch n := strings.Count(text, old); {
	case old == "":
		return "", errors.New("edit needs old, the text to replace")
	case n != 1:
		return "", fmt.Errorf("%s has that text %d times; read it, and give as old a piece that occurs once", a.Path, n)
	}
	return strings.Replace(text, old, replacement, 1), nil
}

func (d *Desk) search(a toolArgs) (string, error) {
	query := notes.NoteQuery{Query: a.Text, Loose: true, Limit: 30}
	if domain := strings.Trim(a.Path, "/."); domain != "" {
		query.Domain = &domain
	}
	found, err := d.Notes.Search(query)
	if len(found.Hits) == 0 {
		return "No note has that. Try fewer words, or another language.", err
	}
	var text strings.Builder
	groups := byNote(found.Hits)
	for _, hits := range groups {
		fmt.Fprintf(&text, "%s (%s)\n", hits[0].Path, hits[0].Title)
		for _, hit := range hits {
			fmt.Fprintf(&text, "  %d: %s\n", hit.Line, hit.Text)
		}
	}
	if more := found.Matching - len(groups); more > 0 {
		fmt.Fprintf(&text, "[%d more notes match; narrow the search.]\n", more)
	}
	return text.String(), nil
}

// number reads text as a count, and anything else as zero.
func (a toolArgs) number() (n int) {
	_, _ = fmt.Sscan(a.Text, &n)
	return max(n, 0)
}

func (d *Desk) list(a toolArgs) (string, error) {
	var text strings.Builder
	var filter notes.NoteFilter
	switch name := strings.Trim(a.Path, "/."); name {
	case "":
		o, err := d.Notes.Overview()
		for _, domain := range o.Domains {
			fmt.Fprintf(&text, "%s/ %d notes. %s %s\n", domain.Name, domain.Notes, domain.Label, domain.Description)
		}
		return fmt.Sprintf("%s%d notes: %d unreviewed, %d orphans.", &text, o.Notes, o.Unreviewed, o.Orphans), err
	case "unreviewed":
		filter.Unreviewed = true
	case "orphans":
		filter.Orphans = true
	default:
		filter.Domain = &name
	}
	all, err := d.Notes.List(filter)
	rest := all[min(a.number(), len(all)):]
	for _, n := range rest[:min(len(rest), listRows)] {
		fmt.Fprintf(&text, "%s | %s | %s | %s | %s", n.Path, n.Title, cmp.Or(n.Date, n.Modified.Format(time.DateOnly)), n.Status, strings.Join(n.Tags, ", "))
		if n.Unreviewed {
			text.WriteString(" | unreviewed")
		}
		text.WriteString("\n")
	}
	if len(rest) > listRows {
		fmt.Fprintf(&text, "[%d more; list again with text %d.]", len(rest)-listRows, a.number()+listRows)
	}
	return cmp.Or(text.String(), "There are no such notes. list with no path gives the domains."), err
}

func (d *Desk) read(a toolArgs) (string, error) {
	note, err := d.Notes.Read(a.Path)
	if err != nil {
		if path, _ := d.Notes.Resolve(a.Path); path != "" {
			note, err = d.Notes.Read(path)
		}
	}
	if err != nil {
		return "", fmt.Errorf("%w; search or list to find it", err)
	}
	var text strings.Builder
	number := 0
	for line := range strings.Lines(frontmatter.WithLineFeeds(note.Content)) {
		if number++; number < a.number() {
			continue
		}
		if text.Len() > 0 && text.Len()+len(line) > pageBytes {
			fmt.Fprintf(&text, "[It goes on; read again with text %d.]\n", number)
			break
		}
		text.WriteString(line)
	}
	fmt.Fprintf(&text, "\n[%s", note.Note.Path)
	for _, from := range note.Backlinks {
		text.WriteString("; linked from " + from.Path)
	}
	return text.String() + "]", nil
}
