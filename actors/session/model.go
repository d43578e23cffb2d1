package session

import (
	"fmt"
	"time"

	"kalo/actors"
	"kalo/internal/llm"
	"kalo/internal/transcript"
)

const (
	maxRetryDelay = time.Minute
	// maxRetryAfter is the longest wait that a provider may ask for; past it, the turn fails.
	maxRetryAfter = 10 * time.Minute
)

// retry is the timer after a transient failure.
type retry struct{}

// ask calls the model with all that has been recorded.
func (c *session) ask(s *actors.Step) {
	t := c.Turn
	if limit := c.stepLimit(); t.Steps >= limit {
		t.Cause = CauseStepLimit
		c.abort(s, Failed, fmt.Sprintf("The turn reached its limit of %d model calls; say \"continue\" to go on.", limit))
		return
	}
	c.hearSteering(s)
	s.Start(askModel{request: c.request(), Brief: t.Steps == 0, Insist: t.Compactions > 0})
}

func (c *session) stepLimit() int {
	if c.isJudge() {
		return maxJudgeSteps
	}
	if c.Errand != nil {
		return c.Errand.MaxSteps
	}
	return c.svc.settings().MaxSteps
}

func (c *session) request() request {
	t := c.Turn
	r := request{
		File: c.File, Leaf: c.Leaf, Model: c.Model, Thinking: c.Thinking, Workspace: t.Scope.Workspace,
		Goal: c.goal(), Values: c.Values, Rights: c.rights(), Role: c.role(), Style: c.style(), Root: t.Scope.Session,
	}
	if c.Errand != nil {
		r.Instructions = c.Errand.Instructions
	}
	if t.Fallback > 0 {
		if models := c.svc.settings().FallbackModels; t.Fallback <= len(models) {
			r.Model = models[t.Fallback-1]
		}
	}
	return r
}

func (c *session) replied(s *actors.Step, m replied) {
	t := c.Turn
	t.Steps++
	t.Failures, t.Compactions = 0, 0
	c.svc.scratch(c.id).takeDraft()

	if len(m.Briefing) > 0 {
		c.record(s, custom(typeBriefing, m.Briefing))
	}
	if m.Notice != "" {
		c.note(s, "notice", "%s", m.Notice)
	}
	c.recordMessage(s, m.Message)
	c.charge(s, string(c.role()), m.Message.Provider+"/"+m.Message.Model, m.Message.Usage)

	if calls := m.Message.Content.Calls(); len(calls) > 0 {
		c.call(s, calls)
		return
	}
	t.Answer = m.Message.Content.Text()
	if m.Message.StopReason == transcript.StopLength {
		t.Cause = CauseOutputLimit
		c.abort(s, Failed, "The reply was cut off at the model's output limit; say \"continue\", or raise maxTokens in models.json.")
		return
	}
	c.conclude(s)
}

// refused treats a provider's failure as data: restarting the actor would not mend it.
func (c *session) refused(s *actors.Step, m refused) {
	t, settings := c.Turn, c.svc.settings()
	t.Failures++
	switch {
	case m.Kind == llm.Overflow:
		c.makeRoom(s, m.Reason)
	case m.Kind == llm.Moderation:
		// Left in the context, the text would get every later turn refused too.
		c.record(s, custom(typeWithheld, t.First))
		t.Cause = CauseModeration
		c.abort(s, Failed, m.Reason+". The model will no longer see this turn, so you can go on; if the next is refused too, retry from an earlier message.")
	case m.Images:
		// As would the image.
		c.record(s, custom(typeNoImages, nil))
		c.note(s, "notice", "Going on without the images so far: %s", m.Reason)
		c.ask(s)
	case m.Signed:
		c.record(s, custom(typeUnsigned, nil))
		c.note(s, "notice", "Going on without the model's earlier reasoning, which its provider no longer accepts.")
		c.ask(s)
	case m.Kind == llm.Transient && t.Failures < settings.Retry.Attempts && m.RetryAfter <= maxRetryAfter:
		wait := max(m.RetryAfter, actors.Backoff(settings.Retry.Delay, maxRetryDelay, t.Failures))
		t.Retry = &Retry{Attempt: t.Failures, At: s.Now().Add(wait), Reason: m.Reason}
		s.After(wait, retry{})
		c.announce(s)
	case t.Fallback < len(settings.FallbackModels):
		c.note(s, "notice", "Trying %s instead: %s", settings.FallbackModels[t.Fallback], m.Reason)
		t.Fallback, t.Failures = t.Fallback+1, 0
		c.ask(s)
	default:
		c.abort(s, Failed, m.Reason)
	}
}

func (c *session) retry(s *actors.Step) {
	c.Turn.Retry = nil
	c.announce(s)
	c.ask(s)
}
