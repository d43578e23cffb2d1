package memory

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"kalo/internal/chatsearch"
	"kalo/internal/clip"
	"kalo/internal/memories"
	"kalo/internal/toolspec"
)

const (
	saveTool   = "memory_save"
	searchTool = "memory_search"
	listTool   = "memory_list"

	saveSchema = `{"type":"object","properties":{"title":{"type":"string"},"content":{"type":"string"},"slug":{"type":"string"}}}`

	maxFound     = 50
	maxFoundText = 1500 // characters
	maxListed    = 200
)

// Tools returns the model's tools. Their rarer parameters are named in results, not in every request.
func (v *Service) Tools() toolspec.Fixed {
	reads := toolspec.Always(toolspec.Risk{Class: toolspec.Read})
	return toolspec.Fixed{
		{
			Name: saveTool, Description: "Remember a fact about the user.",
			Schema: json.RawMessage(saveSchema), Assess: v.assessSave, Run: v.save,
		},
		{
			Name: searchTool, Description: "Search memories or chats.",
			Schema: json.RawMessage(`{"type":"object","properties":{"query":{"type":"string"},"chats":{"type":"boolean"}}}`), Assess: reads, Run: v.search,
		},
		{Name: listTool, Description: "List memories.", Schema: json.RawMessage(`{"type":"object","properties":{}}`), Assess: reads, Run: v.list},
	}
}

// saveArgs is all that a model may say of a memory.
type saveArgs struct {
	Title   string   `json:"title"`
	Content string   `json:"content"`
	Tags    []string `json:"tags"`
	Slug    string   `json:"slug"`
}

// propose turns what a model wrote into a change to the cards as they are now.
func (v *Service) propose(args saveArgs, source string) (MemoryProposal, error) {
	mask := v.sessions.Tools.Mask
	for i, tag := range args.Tags {
		args.Tags[i] = mask(tag)
	}
	cards := v.cards.Recent()
	d, err := memories.MemoryDraft{Slug: mask(args.Slug), Title: mask(args.Title), Content: mask(args.Content), Tags: args.Tags}.Clean()
	if args.Slug == "" {
		d.Slug = cards.SlugFor(d.Title, func(old *memories.Memory) bool { return strings.EqualFold(old.Title, d.Title) })
	}
	p := MemoryProposal{Kind: kindMemory, Name: d.Slug, Title: d.Title, Content: d.Content, Tags: d.Tags, Source: source, Base: memories.Absent}
	if old := cards.Card(d.Slug); old != nil {
		p.Base, p.Before = old.Version, old.Content
	}
	p.Reason = suspicion(p)
	return p, err
}

func (v *Service) proposalIn(call toolspec.Call) (MemoryProposal, error) {
	args, err := toolspec.Args[saveArgs](call)
	if err != nil {
		return MemoryProposal{}, err
	}
	p, err := v.propose(args, v.source(saveTool, call.Session))
	if p.Reason == "" && v.sessionExposed(call.Session) {
		p.Reason = reasonExposed
	}
	return p, err
}

// assessSave makes the approval the review: it shows every argument, and no grant covers it.
func (v *Service) assessSave(call toolspec.Call) (toolspec.Risk, error) {
	p, err := v.proposalIn(call)
	return toolspec.Risk{Class: toolspec.Edit, Paths: []string{v.cards.Path(p.Name)}, Extends: p.Reason != ""}, err
}

func (v *Service) save(_ context.Context, call toolspec.Call) (toolspec.Result, error) {
	p, err := v.proposalIn(call)
	if err != nil {
		return toolspec.Result{}, err
	}
	defer v.changed()
	if p.Reason != "" && call.Unconfined { // bypass, where nobody was asked
		p, err := v.queue.add(p, v.sessions.System.Now())
		return toolspec.Result{Text: fmt.Sprintf("Not saved yet: %s. Tell the user that it waits on the Memory page, or for /memory approve %s.", p.Reason, p.ID)}, err
	}
	p.Base = ""
	if err := v.apply(p, p.Reason != ""); err != nil {
		return toolspec.Result{}, err
	}
	text := "Saved as " + p.Name + "."
	if p.Before != "" {
		text = "Replaced " + p.Name + "."
	}
	if p.Tags == nil && p.Before == "" {
		text += ` If it applies to every request, repeat the call with "tags": ["preference"].`
	}
	var similar []string
	for _, m := range v.cards.Recall(p.Title+"\n"+p.Content, maxRecalled) {
		if m.Recalled && m.Slug != p.Name {
			similar = append(similar, row(m.Memory))
		}
	}
	if len(similar) > 0 {
		text += " If it contradicts one of these, repeat the call with that one's slug:\n" + strings.Join(similar, "\n")
	}
	return toolspec.Result{Text: text}, nil
}

func row(m *memories.Memory) string {
	return fmt.Sprintf("- [%s] %s (%s): %s", m.Slug, m.Title, strings.Join(append(slices.Clip(m.Tags), m.Updated.Format(time.DateOnly)), ", "), m.Summary())
}

func (v *Service) search(ctx context.Context, call toolspec.Call) (toolspec.Result, error) {
	args, err := toolspec.Args[struct {
		Query string
		Chats bool
		Limit int
	}](call)
	if err != nil || strings.TrimSpace(args.Query) == "" {
		return toolspec.Result{}, cmp.Or(err, errors.New("give a query of a few words"))
	}
	if args.Chats {
		found, err := v.searchChats(ctx, chatsearch.ChatQuery{Query: args.Query, Limit: args.Limit, Except: call.Session})
		return toolspec.Result{Text: v.describeChats(found)}, err
	}
	limit := min(cmp.Or(max(args.Limit, 0), maxRecalled), maxFound)
	var parts []string
	for _, m := range v.find(args.Query) {
		if m.Flagged() != "" {
			continue
		}
		if len(parts) == limit {
			parts = append(parts, "[There are more; narrow the query, or pass a larger limit.]")
			break
		}
		parts = append(parts, fmt.Sprintf("## [%s] %s\n%s", m.Slug, m.Title, clip.Runes(m.Content, maxFoundText)))
	}
	return toolspec.Result{Text: cmp.Or(strings.Join(parts, "\n\n"), "No memory matches. Try other words, or chats: true.")}, nil
}

// find returns the cards that hold a word of the query, then those that it only recalls.
func (v *Service) find(query string) []*memories.Memory {
	found := v.cards.Now().Search(clip.Head(query, 1000))
	for _, m := range v.cards.Recall(query, maxRecalled) {
		if m.Recalled && !slices.Contains(found, m.Memory) {
			found = append(found, m.Memory)
		}
	}
	return found
}

func (v *Service) list(_ context.Context, call toolspec.Call) (toolspec.Result, error) {
	args, err := toolspec.Args[struct{ Tag string }](call)
	var rows []string
	for _, m := range v.cards.Now().Cards {
		if args.Tag != "" && !m.HasTag(args.Tag) || m.Flagged() != "" {
			continue
		}
		if len(rows) == maxListed {
			rows = append(rows, "[There are older ones; pass a tag, or use memory_search.]")
			break
		}
		rows = append(rows, row(m))
	}
	return toolspec.Result{Text: cmp.Or(strings.Join(rows, "\n"), "There are no such memories.")}, err
}

func (v *Service) searchChats(ctx context.Context, q chatsearch.ChatQuery) (chatsearch.ChatHits, error) {
	_ = v.sessions.System.Flush() // a file that cannot be written has been reported, and hides no other
	return chatsearch.Search(ctx, v.sessions.Transcripts, q)
}

func (v *Service) describeChats(found chatsearch.ChatHits) string {
	var rows []string
	for _, hit := range found.Hits {
		said := ""
		if hit.Line != "" {
			said = fmt.Sprintf(" — %s: %s", hit.Role, hit.Text)
		}
		rows = append(rows, fmt.Sprintf("- `%s` %s, %s%s", hit.Session, hit.Time.In(v.sessions.Today().Location()).Format(time.DateOnly), hit.Title, said))
	}
	if found.More {
		rows = append(rows, "\nThere are more; add a word.")
	}
	return cmp.Or(strings.Join(rows, "\n"), "No message in another conversation has all of those words.")
}
