package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"kalo/actors"
	"kalo/actors/tool"
	"kalo/config"
	"kalo/internal/command"
	"kalo/internal/llm"
	"kalo/internal/transcript"
)

// request is what an effect needs to know about its session.
type request struct {
	File      string         `json:"file"`
	Leaf      string         `json:"leaf"`
	Model     string         `json:"model,omitempty"`
	Thinking  string         `json:"thinking,omitempty"`
	Workspace string         `json:"workspace"`
	Goal      string         `json:"goal,omitempty"`
	Values    command.Values `json:"values,omitempty"`
	Rights    tool.Rights    `json:"rights"`
	Style     Style          `json:"style"`
	Role      role           `json:"role"`
	// Root is the session whose turn this is: itself, or the one above its subagents.
	Root string `json:"root,omitempty"`
	// Instructions, if set, take the place of the role's.
	Instructions string `json:"instructions,omitempty"`
}

// askModel answers with replied, refused or crowded.
type askModel struct {
	request
	// Brief looks for changes that the model should be told of.
	Brief bool `json:"brief,omitempty"`
	// Insist sends the request even if it looks too large.
	Insist bool `json:"insist,omitempty"`
}

type replied struct {
	Message transcript.Message `json:"message"`
	// Briefing went to the model with this request, so it must go with every later one.
	Briefing []section `json:"briefing,omitempty"`
	Notice   string    `json:"notice,omitempty"`
}

type refused struct {
	Kind       llm.Kind      `json:"kind"`
	Reason     string        `json:"reason"`
	RetryAfter time.Duration `json:"retryAfter,omitempty"`
	// Images says that the request had images, and that the provider objects to one.
	Images bool `json:"images,omitempty"`
	// Signed says the same of signed reasoning.
	Signed bool `json:"signed,omitempty"`
}

// crowded means that the context is too near the model's window to be sent.
type crowded struct{}

func (v *Service) ask(ctx context.Context, run actors.Run, e askModel) (actors.Message, error) {
	req, notice, err := v.prepare(e.request)
	if err != nil {
		return nil, err
	}
	log, err := v.load(e.File)
	if err != nil {
		return nil, err
	}
	scratch := v.scratch(run.Actor.ID())
	history := historyOf(log.Path(e.Leaf), scratch).fit(roomIn(req.Model))

	var reply replied
	passages, sources := v.consult(e.request, log.Path(e.Leaf))
	if e.Brief || history.told == nil {
		sections, problem := v.briefing(e.request)
		sections = append(sections, v.hints(run.Actor.ID(), e.request, log.Path(e.Leaf))...)
		sections = append(sections, passages...)
		reply.Briefing, reply.Notice = history.news(sections), notice
		if slices.ContainsFunc(reply.Briefing, func(s section) bool { return s.Name == projectHeading }) {
			reply.Notice = strings.TrimSpace(notice + "\n" + problem)
		}
		history.brief(reply.Briefing)
	}
	req.System, req.Messages = cmp.Or(e.Instructions, e.Role.instructions())+history.system, history.messages()
	overhead := len(req.System)
	v.Tools.Tools.Wait(ctx)
	for _, t := range append(v.Tools.Offered(e.Rights), v.Tools.Lent(e.Root, e.Rights)...) {
		req.Tools = append(req.Tools, llm.Tool{Name: t.Name, Description: t.Description, Schema: t.Schema})
		overhead += len(t.Description) + len(t.Schema)
	}
	if !e.Insist && history.tokens(overhead/4) > roomIn(req.Model) {
		return crowded{}, nil
	}

	extend := scratch.newDraft(reply.Briefing)
	reply.Message, err = v.LLM.Stream(ctx, req, func(d llm.Delta) { run.Publish(EventDelta, extend(d)) })
	if err != nil {
		if ctx.Err() == nil {
			scratch.takeDraft()
		}
		if blamesImage(err) && slices.ContainsFunc(history.items, item.hasImage) {
			return refused{Kind: llm.Rejected, Reason: err.Error(), Images: true}, nil
		}
		if failure, ok := errors.AsType[*llm.Error](err); ok && failure.Kind == llm.Signature {
			return refused{Kind: failure.Kind, Reason: err.Error(), Signed: slices.ContainsFunc(history.items, item.isSigned)}, nil
		}
		return refusal(err)
	}
	cite(&reply.Message, sources)
	return reply, nil
}

// blamesImage goes by the provider's words, as none has a code for an image
// that is damaged, too tall or one too many.
func blamesImage(err error) bool {
	failure, ok := errors.AsType[*llm.Error](err)
	return ok && failure.Kind == llm.Rejected && slices.ContainsFunc([]string{"image", "图片", "图像"}, func(word string) bool {
		return strings.Contains(strings.ToLower(failure.Message), word)
	})
}

// prepare starts any request to a model, if the settings and the budget allow one.
func (v *Service) prepare(r request) (req llm.Request, notice string, err error) {
	settings, err := v.Config.Settings()
	if err != nil {
		return req, "", err
	}
	if err := v.checkBudget(settings); err != nil {
		return req, "", err
	}
	req = llm.Request{Thinking: cmp.Or(r.Thinking, settings.Thinking), Idle: settings.StreamIdle}
	if req.Model, err = v.Config.Model(r.Model); err != nil && r.Model != "" {
		// An old transcript may name a provider that has since been removed.
		if usual, usualErr := v.Config.Model(""); usualErr == nil {
			req.Model = usual
			return req, fmt.Sprintf("Using %s, as this session's model is not available: %v", usual.Ref(), err), nil
		}
	}
	return req, "", err
}

func (v *Service) checkBudget(settings config.Settings) error {
	budget := settings.Budget
	if budget.DailyTokens == 0 && budget.DailyCost == 0 {
		return nil
	}
	today, err := v.spentToday()
	switch {
	case err != nil:
		return fmt.Errorf("cannot check the daily budget: %w", err)
	case budget.DailyTokens > 0 && today.Tokens() >= budget.DailyTokens:
		return fmt.Errorf("today's budget of %d tokens is spent; wait for midnight, or raise budget.daily_tokens in config.yaml", budget.DailyTokens)
	case budget.DailyCost > 0 && today.Cost >= budget.DailyCost:
		return fmt.Errorf("today's budget of %g is spent; wait for midnight, or raise budget.daily_cost in config.yaml", budget.DailyCost)
	}
	return nil
}

// refusal turns a provider's failure into a message, and leaves any other an error.
func refusal(err error) (actors.Message, error) {
	if failure, ok := errors.AsType[*llm.Error](err); ok {
		return refused{Kind: failure.Kind, Reason: failure.Error(), RetryAfter: failure.RetryAfter}, nil
	}
	return nil, err
}
