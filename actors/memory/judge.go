package memory

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"kalo/internal/clip"
	"kalo/internal/frontmatter"
	"kalo/internal/memories"
	"kalo/internal/transcript"
)

const (
	maxProposals    = 20
	maxDescription  = 1024 // characters
	titleCharacters = 40
)

// judge decides, by code alone, which of a model's calls may take effect unreviewed.
type judge struct {
	svc           *Service
	source        string
	consolidating bool
	entries       []*transcript.Entry // of the session that was reflected on
}

func (j judge) judge(calls []transcript.Block) (proposals []MemoryProposal, refused []string) {
	for i, call := range calls {
		if i == maxProposals {
			return proposals, append(refused, fmt.Sprintf("left out %d more changes", len(calls)-i))
		}
		p, err := j.proposal(call)
		if err != nil {
			refused = append(refused, fmt.Sprintf("left out a call to %.40s: %v", call.Name, err))
			continue
		}
		if j.consolidating && p.Reason == "" {
			p.Reason = "it reorganises your skills"
		}
		proposals = append(proposals, p)
	}
	return proposals, refused
}

func (j judge) proposal(call transcript.Block) (MemoryProposal, error) {
	var args struct {
		saveArgs
		skillArgs
	}
	switch err := json.Unmarshal(call.Arguments, &args); {
	case err != nil:
		return MemoryProposal{}, errors.New("its arguments are malformed")
	case call.Name == saveTool:
		return j.fact(args.saveArgs)
	case call.Name == skillTool:
		return j.skill(args.skillArgs)
	case call.Name == dropTool && j.consolidating:
		removes, err := j.removals([]string{args.Name}, "")
		return MemoryProposal{Kind: kindDrop, Name: args.Name, Title: j.line(args.Reason), Removes: removes, Source: j.source}, err
	default:
		return MemoryProposal{}, errors.New("there is no such tool here")
	}
}

// fact lets the user's own sentence through even from an exposed session. The
// model's words around it, which a page may have chosen, are left behind.
func (j judge) fact(args saveArgs) (MemoryProposal, error) {
	exposed, quoted := exposed(j.entries), quotes(j.entries, args.Content)
	cards := j.svc.cards.Now()
	if exposed && quoted {
		args.Title = titleOf(args.Content)
		args.Tags = slices.DeleteFunc(args.Tags, func(tag string) bool {
			return !slices.Contains([]string{"preference", "fact", "project", "lesson"}, tag)
		})
		if cards.Card(args.Slug) == nil {
			args.Slug = ""
		}
	}
	p, err := j.svc.propose(args, j.source)
	switch old := cards.Card(p.Name); {
	case p.Reason != "":
	case exposed && !quoted:
		p.Reason = reasonExposed
	case old != nil && old.Source == "":
		p.Reason = "it replaces a memory that you wrote"
	}
	return p, err
}

// titleOf returns a title for a memory that was given none.
func titleOf(content string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(content), "\n")
	return clip.Runes(line, titleCharacters)
}

type skillArgs struct {
	Name, Description, Body, Reason string
	Replaces                        []string
}

func (j judge) skill(args skillArgs) (MemoryProposal, error) {
	p := MemoryProposal{
		Kind: kindSkill, Name: memories.SlugOf(j.line(args.Name)), Title: j.line(args.Description),
		Content: j.svc.sessions.Tools.Mask(strings.TrimSpace(args.Body)), Source: j.source,
	}
	if old, ok := j.svc.skill(args.Name); ok {
		p.Name = old.Skill.Name
	}
	if old, ok := j.svc.skill(p.Name); ok {
		p.Base, p.Before = old.Skill.Hash, strings.TrimSpace(frontmatter.Parse(old.Content).Body)
	}
	var err error
	p.Removes, err = j.removals(args.Replaces, p.Name)
	switch size := utf8.RuneCountInString(p.Content); {
	case strings.TrimSpace(args.Name) == "" || p.Title == "" || size == 0:
		return p, errors.New("a skill needs a name, a description and a body")
	case size > max(maxSkillText, utf8.RuneCountInString(p.Before)): // one that is too long already may shrink
		return p, fmt.Errorf("the skill %s has over %d characters", p.Name, maxSkillText)
	}
	switch p.Reason = suspicion(p); {
	case p.Reason != "":
	case exposed(j.entries):
		p.Reason = reasonExposed
	case p.Base != "" || len(p.Removes) > 0:
		p.Reason = "it changes skills that you have"
	}
	return p, err
}

// line makes a model's text one line, of bounded length and with no secret.
func (j judge) line(text string) string {
	return clip.Line(j.svc.sessions.Tools.Mask(text), maxDescription)
}

func (j judge) removals(names []string, staying string) (map[string]string, error) {
	hashes := map[string]string{}
	for _, name := range names {
		if strings.EqualFold(name, staying) && staying != "" {
			continue
		}
		found, ok := j.svc.skill(name)
		if !ok || !slices.Contains(j.svc.ownSkills(), found.Skill.Name) {
			return nil, fmt.Errorf("%.80q is not one of the user's own skills", name)
		}
		hashes[found.Skill.Name] = found.Skill.Hash
	}
	return hashes, nil
}
