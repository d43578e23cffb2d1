package memory

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"kalo/actors"
	"kalo/internal/attach"
	"kalo/internal/clip"
	"kalo/internal/llm"
	"kalo/internal/memories"
	"kalo/internal/skills"
	"kalo/internal/toolspec"
	"kalo/internal/transcript"
	"kalo/internal/usage"
)

var (
	//go:embed prompts/reflect.md
	reflectPrompt string
	//go:embed prompts/consolidate.md
	consolidatePrompt string
)

// What the model is shown. Sizes are in bytes, and less for a small context window.
const (
	maxMaterial   = 48 << 10
	maxSaidBytes  = 4000
	maxToolBytes  = 600
	maxRelated    = 12
	relatedSkills = 4
)

const (
	skillTool = "skill_save"
	dropTool  = "skill_drop"

	factSchema = `{"type":"object","properties":{"title":{"type":"string"},"content":{"type":"string"},` +
		`"tags":{"type":"array","items":{"type":"string"}},"slug":{"type":"string"}},"required":["title","content"]}`
	skillSchema = `{"type":"object","properties":{"name":{"type":"string","description":"kebab-case"},"description":{"type":"string"},` +
		`"body":{"type":"string"},"replaces":{"type":"array","items":{"type":"string"}}},"required":["name","description","body"]}`
	dropSchema = `{"type":"object","properties":{"name":{"type":"string"},"reason":{"type":"string"}},"required":["name","reason"]}`
)

var errOff = errors.New("it is switched off; set reflect: true in config.yaml")

// study asks the model what is worth keeping, and answers with studied.
type study struct {
	task
	After string `json:"after,omitempty"`
}

type studied struct {
	Proposals []MemoryProposal `json:"proposals,omitempty"`
	Refused   []string         `json:"refused,omitempty"` // why other calls came to nothing
	Model     string           `json:"model,omitempty"`
	Spent     usage.Spent      `json:"spent,omitzero"`

	Failure    string        `json:"failure,omitempty"`
	Transient  bool          `json:"transient,omitempty"`
	RetryAfter time.Duration `json:"retryAfter,omitempty"`
}

// study offers tools, but runs none: a call is only a proposal, so a reflection can change nothing else.
func (v *Service) study(ctx context.Context, _ actors.Run, e study) (actors.Message, error) {
	if !e.Consolidate && !v.reflects() {
		return nil, errOff
	}
	req, err := v.sessions.SideRequest(e.Model)
	if err != nil {
		return nil, err
	}
	req.Tools = []llm.Tool{
		{Name: saveTool, Description: "Keep one fact. slug: the memory that it replaces.", Schema: json.RawMessage(factSchema)},
		{Name: skillTool, Description: "Add a skill, or rewrite the one of that name.", Schema: json.RawMessage(skillSchema)},
	}
	room := min(maxMaterial, req.Model.ContextWindow)
	j := judge{svc: v, consolidating: e.Consolidate}
	var material string
	if e.Consolidate {
		req.System, j.source = consolidatePrompt, v.source("consolidate", e.Session)
		req.Tools = append(req.Tools, llm.Tool{Name: dropTool, Description: "Remove a skill.", Schema: json.RawMessage(dropSchema)})
		material = v.describeSkills(v.ownSkills(), room)
	} else {
		log, err := v.sessions.Transcript(e.Session)
		if err != nil || log == nil {
			return studied{Failure: "the conversation cannot be read any more"}, nil //nolint:nilerr // it has been deleted
		}
		req.System, j.source, j.entries = reflectPrompt, v.source("reflect", e.Session), log.Entries()
		material = v.describeSession(log.Path(e.Leaf), e.After, room)
	}
	if material == "" {
		return studied{}, nil
	}
	req.Messages = []*transcript.Message{{Role: transcript.RoleUser, Content: transcript.Text(v.sessions.Tools.Mask(material))}}
	reply, err := v.sessions.LLM.Stream(ctx, req, nil)
	if failure, ok := errors.AsType[*llm.Error](err); ok {
		return studied{Failure: failure.Error(), Transient: failure.Kind == llm.Transient, RetryAfter: failure.RetryAfter}, nil
	}
	if err != nil {
		return nil, err
	}
	result := studied{Model: req.Model.Ref(), Spent: usage.Of(reply.Usage)}
	result.Proposals, result.Refused = j.judge(reply.Content.Calls())
	return result, nil
}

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
