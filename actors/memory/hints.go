package memory

import (
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"time"

	"kalo/actors/session"
	"kalo/internal/clip"
	"kalo/internal/fold"
	"kalo/internal/memories"
	"kalo/internal/recall"
	"kalo/internal/skills"
)

// What recall may add to a request. Sizes are in characters.
const (
	maxRecalled  = 5
	maxCardText  = 1200
	maxStanding  = 2000
	maxRuleText  = 400 // of one standing memory
	maxSkillText = 2500
)

// A skill's body is given only if it scores skillFloor, and skillLead times the next skill.
const (
	skillFloor = 1.1
	skillLead  = 1.7
)

// Hints returns the standing memories, those that a request recalls, and a skill that clearly fits it.
func (v *Service) Hints(o session.Occasion) []session.Hint {
	matches := v.cards.Recall(o.Text, maxRecalled)
	snapshot := v.cards.Recent()
	text, whole := standing(snapshot)
	hints := []session.Hint{{Name: "The user's standing preferences", Text: text}}
	var picked []recall.Pick
	for _, m := range matches {
		if !m.Recalled {
			break
		}
		picked = append(picked, recall.Pick{Key: m.Slug, Score: round(m.Score()), Body: true})
		if !whole[m.Slug] {
			hints = append(hints, session.Hint{Name: "Memory " + m.Slug, Text: m.Title + "\n" + clip.Runes(m.Content, maxCardText)})
		}
	}
	if fits := v.rankSkills(o.Workspace, o.Text); len(fits) > 0 && fits[0].Given {
		if body, err := v.skills.Body(o.Workspace, fits[0].Name); err == nil {
			picked = append(picked, recall.Pick{Key: "skill/" + fits[0].Name, Score: fits[0].Score, Body: true})
			if start := clip.Runes(body, maxSkillText); start != body {
				body = start + "\n[The skill tool has the rest.]"
			}
			hints = append(hints, session.Hint{Name: "Skill " + fits[0].Name, Text: body})
		}
	}
	if len(snapshot.Cards)+len(picked) > 0 {
		v.record(o, picked)
	}
	return hints
}

// isRetry reports whether the same request has come within the hour.
func (v *Service) isRetry(o session.Occasion) bool {
	if last, _ := v.traced.Swap(o.Session, o.Entry); last == o.Entry {
		return true
	}
	id, entry := o.Session, o.Entry // and not the request's text, which may be long
	time.AfterFunc(time.Hour, func() { v.traced.CompareAndDelete(id, entry) })
	return false
}

func (v *Service) record(o session.Occasion, picked []recall.Pick) {
	if v.isRetry(o) {
		return
	}
	if err := v.trace.Add(v.sessions.System.Now(), o.Text, picked); err != nil {
		slog.Warn("a recall was not traced", "cause", err)
	}
}

// standing lists the memories that apply to every request, and says which of them it gives in full.
func standing(snapshot *memories.Snapshot) (text string, whole map[string]bool) {
	var lines []string
	whole, room := map[string]bool{}, maxStanding
	for i, m := range snapshot.Standing {
		if m.Flagged() != "" {
			continue
		}
		content := strings.Join(strings.Fields(m.Content), " ")
		start := clip.Runes(content, maxRuleText)
		line := fmt.Sprintf("- [%s] %s: %s", m.Slug, m.Title, start)
		if room -= len([]rune(line)); room < 0 {
			lines = append(lines, fmt.Sprintf("[%d more do not fit; memory_list has them.]", len(snapshot.Standing)-i))
			break
		}
		lines, whole[m.Slug] = append(lines, line), start == content
	}
	return strings.Join(lines, "\n"), whole
}

// Recollection is a memory or a skill that a question has lit.
type Recollection struct {
	Name   string  `json:"name"`
	Title  string  `json:"title"`
	Score  float64 `json:"score"`
	Spread float64 `json:"spread"` // the part of Score that came from its neighbours
	Given  bool    `json:"given"`  // the model would get its text
}

// Recollections is the result of memory.recall.
type Recollections struct {
	Memories []Recollection `json:"memories"`
	Skills   []Recollection `json:"skills"`
}

const maxExplained = 8

// explain shows what a question would recall, and changes nothing.
func (v *Service) explain(workspace, question string) Recollections {
	all := Recollections{Memories: []Recollection{}, Skills: v.rankSkills(workspace, question)}
	for i, m := range v.cards.Recall(question, maxExplained) {
		all.Memories = append(all.Memories, Recollection{m.Slug, m.Title, round(m.Score()), round(m.Spread), m.Recalled && i < maxRecalled})
	}
	return all
}

// rankSkills goes by direct scores alone: activation would lift the runner-up, and hide a clear lead.
func (v *Service) rankSkills(workspace, question string) []Recollection {
	offered := v.skills.Offered(workspace)
	texts := make([]recall.Terms, len(offered))
	for i, s := range offered {
		texts[i] = recall.TermsOf(purpose(s))
	}
	fits := []Recollection{}
	for _, hit := range recall.NewIndex(texts).Rank(recall.TermsOf(question), maxExplained) {
		if s := offered[hit.Text]; hit.Direct > 0 {
			fits = append(fits, Recollection{Name: s.Name, Title: s.Description, Score: round(hit.Direct)})
		}
	}
	slices.SortStableFunc(fits, func(a, b Recollection) int { return int(math.Round(100 * (b.Score - a.Score))) })
	if len(fits) > 0 {
		fits[0].Given = fits[0].Score >= skillFloor && (len(fits) == 1 || fits[0].Score >= skillLead*fits[1].Score)
	}
	return fits
}

// purpose leaves out what a skill says that it is not for, which would attract just that.
func purpose(s skills.Skill) string {
	text := fold.String(s.Description)
	for _, opening := range []string{"not for", "do not use", "don't use", "不用于", "不适用"} {
		text, _, _ = strings.Cut(text, opening)
	}
	return s.Name + " " + text
}

func round(score float32) float64 { return math.Round(float64(score)*100) / 100 }
