package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"kalo/actors/tool"
	"kalo/internal/fault"
	"kalo/internal/rpc"
	"kalo/internal/transcript"
)

// MaxTextBytes bounds one message. Anything longer belongs in an attachment.
const MaxTextBytes = 4 << 20

// maxSteering is how many messages may wait before one that steers is queued like any other.
const maxSteering = 100

const deleteWait = 10 * time.Second

var validID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9._-]{1,64}$`) })

// CheckID refuses what cannot be a session's id.
func CheckID(id string) error {
	if !validID().MatchString(id) {
		return fault.Invalid.Errorf("a session's id is 1 to 64 letters, digits, dots, dashes or underscores, not %.80q", id)
	}
	return nil
}

// NewID returns a random id for a session or a message.
func NewID() string { return strings.ToLower(rand.Text()[:16]) }

// Delivery says how a prompt reaches its session.
type Delivery struct {
	// Steer joins the running turn, if the prompt is plain text.
	Steer bool
	// Env is lent to the turn's commands.
	Env []string
}

// Send gives a session a message, creating the session if need be, and returns
// once the message is on disk. A repeated p.ID is acknowledged and ignored.
func (v *Service) Send(id string, p Prompt, how Delivery) error {
	p.Style, p.Text = cutPrefix(p.Text)
	if err := v.checkPrompt(id, &p); err != nil {
		return err
	}
	if p.Style == StyleNotes {
		if err := os.MkdirAll(v.absolute(notesDir), 0o700); err != nil {
			return err
		}
	}
	if how.Env != nil {
		v.envs.Store(envKey{id, p.ID}, how.Env)
	}
	if err := v.deliver(id, p, how.Steer); err != nil {
		v.envs.Delete(envKey{id, p.ID})
		return err
	}
	v.System.Publish(PathOf(id), EventQueued, nil)
	return nil
}

func (v *Service) deliver(id string, p Prompt, steering bool) error {
	_, _, isCommand := v.Commands.Match(p.Text)
	if steering && !isCommand && p.Style == "" && len(p.Attachments) == 0 && p.Replaces == "" && v.canSteer(id) {
		return v.System.Interject(PathOf(id), p.ID, steer(p))
	}
	return v.System.Queue(PathOf(id), p.ID, p)
}

// canSteer sends the rest through the work lane, which keeps order and has a limit.
func (v *Service) canSteer(id string) bool {
	p := v.glance(id)
	waiting := len(p.queued())
	return (p.Turn != nil || waiting > 0) && waiting < maxSteering
}

func (v *Service) checkPrompt(id string, p *Prompt) error {
	switch {
	case strings.TrimSpace(p.Text) == "" && len(p.Attachments) == 0:
		return fault.Invalid.Errorf("the message is empty")
	case len(p.Text) > MaxTextBytes:
		return fault.TooLarge.Errorf("a message may have at most %d MB of text; attach it as a file", MaxTextBytes>>20)
	case p.Replaces != "":
		if _, err := v.peekAt(id, p.Replaces); err != nil {
			return err
		}
	}
	if err := v.checkOwn(id); err != nil {
		return err
	}
	return v.check(&p.Change)
}

// checkOwn refuses a subagent or judge at work: only its parent may direct it.
func (v *Service) checkOwn(id string) error {
	if err := CheckID(id); err != nil {
		return err
	}
	if v.System.OwnerOf(PathOf(id)) != "" {
		return fault.Conflict.Errorf("%s is working for another session; address that one", id)
	}
	return nil
}

func (v *Service) peekAt(id, line string) (peeked, error) {
	p, err := v.peek(id)
	if err == nil && (p.log == nil || p.log.Entry(line) == nil) {
		err = fault.NotFound.Errorf("session %s has no message called %q", id, line)
	}
	return p, err
}

// Change alters a session's settings at once, for the running turn too.
func (v *Service) Change(id string, change Change) error {
	if err := v.checkOwn(id); err != nil {
		return err
	}
	if err := v.check(&change); err != nil {
		return err
	}
	return v.System.Interject(PathOf(id), "", change)
}

// Approve answers an approval or a question.
func (v *Service) Approve(id string, d tool.Decision) error {
	p, err := v.peek(id)
	if err != nil {
		return err
	}
	if p.Task != nil {
		return v.Approve(p.Task.Scope.Session, d) // it waits there too
	}
	if p.Turn == nil || !slices.ContainsFunc(p.Turn.Approvals, func(a tool.Asked) bool { return a.Approval.ID == d.Approval }) {
		return fault.NotFound.Errorf("session %s is not waiting for approval %q", id, d.Approval)
	}
	return v.System.Send(PathOf(id), d)
}

// Stop ends the running turn, or the one about to begin. Later messages still run.
func (v *Service) Stop(id string) error {
	p, err := v.peek(id)
	if err != nil {
		return err
	}
	if p.Turn != nil {
		return v.System.Send(PathOf(id), Stop{p.Turn.ID})
	}
	if queued := p.queued(); len(queued) > 0 {
		return v.System.Send(PathOf(id), Stop{queued[0].ID})
	}
	return nil
}

// Delete stops a session, drops its queue, and moves its transcript to the trash.
func (v *Service) Delete(ctx context.Context, id string) error { return v.remove(ctx, id, remove{}) }

// Erase is Delete for a session that Kalo made and no longer needs. It leaves nothing in the trash.
func (v *Service) Erase(ctx context.Context, id string) error {
	return v.remove(ctx, id, remove{ForGood: true})
}

func (v *Service) remove(ctx context.Context, id string, how remove) error {
	if _, err := v.peek(id); err != nil {
		return err
	}
	if err := v.checkOwn(id); err != nil {
		return err
	}
	events, err := v.System.Subscribe(rpc.Subscription{Prefix: string(PathOf(id))})
	if err != nil {
		return err
	}
	defer events.Close()
	if err := v.System.Interject(PathOf(id), "", how); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, deleteWait)
	defer cancel()
	for {
		event, err := events.Next(ctx)
		if err != nil {
			return fault.Unavailable.Errorf("session %s has not been deleted yet; check that its transcript can be moved", id)
		}
		if event.Type == EventDeleted && event.Actor == string(PathOf(id)) {
			return nil
		}
	}
}

// Fork copies a session up to a line, and returns the copy's id.
func (v *Service) Fork(id, line string) (string, error) {
	p, err := v.peekAt(id, line)
	if err != nil {
		return "", err
	}
	header := transcript.Header{ID: NewID(), Cwd: p.workspace(), ParentSession: v.absolute(p.File), Timestamp: v.System.Now()}
	if _, err := v.Transcripts.Fork(p.log, line, header); err != nil {
		return "", err
	}
	return header.ID, v.Continue(id, header.ID, "")
}

// Continue gives a session the workspace, mode and model of another, if that
// exists, and its style unless one is given.
func (v *Service) Continue(from, to string, style Style) error {
	change := Change{Style: style}
	if p, err := v.peek(from); err == nil {
		change = Change{Mode: p.Mode, Style: cmp.Or(style, p.Style), Model: p.Model, Workspace: p.Workspace}
	}
	return v.System.Interject(PathOf(to), "", change)
}
