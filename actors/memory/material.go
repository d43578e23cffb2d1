package memory

import (
	"fmt"
	"slices"
	"strings"

	"kalo/internal/attach"
	"kalo/internal/clip"
	"kalo/internal/memories"
	"kalo/internal/skills"
	"kalo/internal/toolspec"
	"kalo/internal/transcript"
)

// What the model is shown. Sizes are in bytes, and less for a small context window.
const (
	maxMaterial   = 48 << 10
	maxSaidBytes  = 4000
	maxToolBytes  = 600
	maxRelated    = 12
	relatedSkills = 4
)

// describeSession gives the end of what was said after an entry, with the memories and skills that it touches.
func (v *Service) describeSession(path []*transcript.Entry, after string, room int) string {
	from := 1 + slices.IndexFunc(path, func(e *transcript.Entry) bool { return e.ID == after })
	var lines, typed []string
	size := 0
	for _, e := range slices.Backward(path[from:]) {
		line, own := describeMessage(e.Message)
		if size += len(line); size > room && len(lines) > 0 {
			break
		}
		if line != "" {
			lines = append(lines, line)
		}
		if own != "" {
			typed = append(typed, own)
		}
	}
	if len(lines) == 0 {
		return ""
	}
	slices.Reverse(lines)
	var names []string
	fits := v.rankSkills("", strings.Join(typed, "\n"))
	for _, fit := range fits[:min(len(fits), relatedSkills)] {
		if fit.Score >= fits[0].Score/2 {
			names = append(names, fit.Name)
		}
	}
	return fmt.Sprintf("# Memories\n%s\n\n# Skills\n%s\n\n# Conversation\n%s",
		toolspec.Clip(v.describeRelated(typed), room/2), v.describeSkills(names, room/2), strings.Join(lines, "\n"))
}

// describeMessage quotes each text, so that a page cannot pass for a line of the user's. It also returns what the user typed.
func describeMessage(m *transcript.Message) (line, typed string) {
	switch {
	case m == nil:
	case m.Role == transcript.RoleUser:
		typed, _ = attach.Split(m.Content)
		line = fmt.Sprintf("user: %q", toolspec.Clip(typed, maxSaidBytes))
	case m.Role == transcript.RoleAssistant:
		line = fmt.Sprintf("kalo: %q", toolspec.Clip(m.Content.Text(), maxSaidBytes))
		for _, call := range m.Content.Calls() {
			line += fmt.Sprintf(" calls %s %s", call.Name, toolspec.Clip(string(call.Arguments), maxToolBytes))
		}
	case m.Role == transcript.RoleToolResult:
		line = fmt.Sprintf("result of %s (failed: %t): %q", m.ToolName, m.IsError, toolspec.Clip(m.Content.Text(), maxToolBytes))
	}
	return line, typed
}

// describeRelated lists what a new fact might contradict: the cards that each message lights, then the standing ones.
func (v *Service) describeRelated(typed []string) string {
	var related []*memories.Memory
	for _, text := range typed[:min(len(typed), maxRelated)] {
		for _, m := range v.cards.Recall(text, 3) {
			related = append(related, m.Memory)
		}
	}
	always := v.cards.Recent().Standing
	var rows []string
	for _, m := range append(related, always[:min(len(always), maxRelated)]...) {
		row := fmt.Sprintf("- slug %s: %s: %q", m.Slug, m.Title, clip.Runes(m.Content, maxRuleText))
		if m.Flagged() == "" && !slices.Contains(rows, row) {
			rows = append(rows, row)
		}
	}
	return strings.Join(rows, "\n")
}

// ownSkills names the skills that are neither built in nor a project's.
func (v *Service) ownSkills() (names []string) {
	for _, s := range v.skills.Offered("") {
		if s.Origin == skills.User {
			names = append(names, s.Name)
		}
	}
	return names
}

// describeSkills gives each skill whole or not at all, since a rewrite would lose the part that was cut.
func (v *Service) describeSkills(names []string, room int) string {
	var parts []string
	for _, name := range names {
		found, ok := v.skill(name)
		body, err := v.skills.Body("", name)
		part := fmt.Sprintf("## %s\nDescription: %s\n%s", name, found.Skill.Description, body)
		if ok && err == nil && len(part) <= room {
			parts, room = append(parts, part), room-len(part)
		}
	}
	return strings.Join(parts, "\n\n")
}
