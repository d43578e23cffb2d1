package memory

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"time"

	"kalo/actors"
	"kalo/internal/llm"
	"kalo/internal/transcript"
	"kalo/internal/usage"
)

var (
	//go:embed prompts/reflect.md
	reflectPrompt string
	//go:embed prompts/consolidate.md
	consolidatePrompt string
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
