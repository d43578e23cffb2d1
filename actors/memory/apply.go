package memory

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"kalo/actors"
	"kalo/internal/fault"
	"kalo/internal/frontmatter"
	"kalo/internal/memories"
	"kalo/internal/skills"
)

// keep applies or queues each proposal, and answers with kept.
type keep struct {
	Proposals []MemoryProposal `json:"proposals,omitempty"`
	Refused   []string         `json:"refused,omitempty"`
}

type kept struct {
	Text string `json:"text"`
}

func (v *Service) keep(_ context.Context, _ actors.Run, e keep) (actors.Message, error) {
	var told []string
	waiting := false
	for _, p := range e.Proposals {
		var err error
		done := "saved "
		if p.Reason == "" {
			err = v.apply(p, false)
		} else {
			_, err = v.queue.add(p, v.sessions.System.Now())
			done, waiting = "proposed ", waiting || err == nil
		}
		if err != nil {
			told = append(told, fmt.Sprintf("left out %s: %v", p.label(), err))
		} else {
			told = append(told, done+p.label())
		}
	}
	if told = append(told, e.Refused...); len(told) == 0 {
		return kept{"nothing to change."}, nil
	}
	v.changed()
	text := strings.Join(told, "; ") + "."
	if waiting {
		text += " Review what is proposed on the Memory page, or with /memory."
	}
	return kept{text}, nil
}

// apply makes a change. Making it again does nothing.
func (v *Service) apply(p MemoryProposal, reviewed bool) error {
	if p.Kind != kindMemory {
		return v.applySkill(p)
	}
	saved, err := v.cards.Save(memories.MemoryDraft{
		Slug: p.Name, Title: p.Title, Content: p.Content, Tags: p.Tags, Version: p.Base, Source: p.Source, Trusted: reviewed,
	})
	if err != nil {
		return err
	}
	// A model that finds a contradiction only after it has saved, saves again over the old card.
	for _, twin := range v.cards.Now().Cards {
		if twin.Slug != saved.Slug && twin.Source != "" && !twin.Pinned && twin.Title == saved.Title && twin.Content == saved.Content {
			return v.cards.Delete(twin.Slug, twin.Version)
		}
	}
	return nil
}

func (v *Service) applySkill(p MemoryProposal) error {
	var going []string
	for name, hash := range p.Removes {
		if found, ok := v.skill(name); ok && found.Skill.Hash != hash {
			return fault.Conflict.Errorf("the skill %s has changed since this was proposed; reject it, and run /consolidate again", name)
		} else if ok {
			going = append(going, name)
		}
	}
	if p.Kind == kindSkill {
		old, exists := v.skill(p.Name)
		save := skills.SaveSkill{Content: skillFile(old.Content, p)}
		if exists {
			save.Name, save.Hash = p.Name, cmp.Or(p.Base, memories.Absent)
		}
		if _, err := v.skills.Rewrite(save); err != nil {
			return err
		}
	}
	for _, name := range going {
		if _, err := v.skills.Delete(skills.DeleteSkill{Name: name}); err != nil {
			return err
		}
	}
	return nil
}

// skill returns one of the skills in the home.
func (v *Service) skill(name string) (skills.SkillDetail, bool) {
	found, err := v.skills.Get(skills.GetSkill{Ref: skills.Ref{Name: name}})
	return found, err == nil
}

// skillFile keeps the other fields of the SKILL.md that it replaces.
func skillFile(old string, p MemoryProposal) string {
	head := strings.TrimSuffix(old, frontmatter.Parse(old).Body)
	for _, field := range [][2]string{{"name", p.Name}, {"description", p.Title}, {"_by", "kalo"}, {"_source", p.Source}} {
		head = frontmatter.Set(head, field[0], frontmatter.Quote(field[1]))
	}
	return strings.TrimRight(head, "\n") + "\n\n" + p.Content + "\n"
}
