package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sort"
	"strings"

	"kalo/actors"
	"kalo/actors/session"
	"kalo/internal/fault"
	"kalo/internal/rpc"
)

func (l *link) follow(ctx context.Context, f follow) (actors.Message, error) {
	events, err := l.hub.system().Subscribe(rpc.Subscription{After: &f.Cursor})
	if err != nil {
		return l.skipAhead(err)
	}
	defer events.Close()
	for {
		event, err := events.Next(ctx)
		if err != nil {
			return l.skipAhead(err)
		}
		if m, ok := l.read(event, f.Sessions); ok {
			return m, nil
		}
		if event.Seq > f.Cursor+maxSkipped {
			return happened{Seq: event.Seq}, nil
		}
	}
}

// skipAhead goes to the oldest event that is kept. After a quiet week, the newest may already be an answer.
func (l *link) skipAhead(err error) (actors.Message, error) {
	if !errors.Is(err, fault.TooOld) {
		return nil, err
	}
	snap, err := l.hub.system().Inspect(l.path(), &channel{})
	oldest := sort.Search(int(snap.Seq), func(seq int) bool {
		events, err := l.hub.system().Subscribe(rpc.Subscription{After: new(uint64(seq))})
		if err == nil {
			events.Close()
		}
		return err == nil
	})
	return happened{Seq: uint64(oldest), Lost: true}, err
}

// read returns what an event means to this channel, if anything.
func (l *link) read(event rpc.Event, sessions []string) (m happened, ok bool) {
	m = happened{Type: event.Type, Session: actors.Path(event.Actor).ID(), Seq: event.Seq}
	if event.Seq == 0 || actors.Path(event.Actor) != session.PathOf(m.Session) {
		return m, false
	}
	followed := slices.Contains(sessions, m.Session)
	switch event.Type {
	case session.EventTurnStarted, session.EventTurnEnded:
		ended := dataOf[session.TurnEnded](event)
		if m.Prompt = ended.ID; !followed && l.author(m.Prompt) == "" {
			return m, false
		}
		if event.Type == session.EventTurnEnded {
			m.Outcome, m.Replies = ended.Outcome, l.compose(l.outcomeText(ended))
		}
		return m, true
	case session.EventLine:
		if followed {
			if line := dataOf[session.Line](event); len(line.Notes) == 0 { // else it has come again, for a note's sake
				m.Steps = l.stepsOf(line)
			}
		}
		return m, len(m.Steps) > 0
	case session.EventChanged:
		if followed && dataOf[session.Summary](event).Status == session.StatusWaiting {
			m.Now = l.sight(m.Session, 0)
		}
		return m, followed
	}
	return m, followed && event.Type == session.EventDeleted
}

func dataOf[T any](event rpc.Event) (data T) {
	_ = json.Unmarshal(event.Data, &data) // a session encoded it
	return data
}

func (l *link) outcomeText(ended session.TurnEnded) string {
	switch text := strings.TrimSpace(ended.Text); ended.Outcome {
	case session.Failed:
		return strings.TrimSpace(text + "\n\n❌ " + ended.Error)
	case session.Stopped:
		return strings.TrimSpace(text + l.words("\n\n⏹ Stopped.", "\n\n⏹ 已停止。"))
	default:
		return cmp.Or(text, l.words("✅ Done.", "✅ 完成。"))
	}
}

// sight looks at a session. One that cannot be read counts as idle; its turns report why.
func (l *link) sight(id string, lines int) *sighting {
	view, _ := l.hub.Core.Sessions.Get(id, lines)
	seen := &sighting{seat: seat{id, view.Seq}, Title: view.Title}
	seen.Running = view.Status == session.StatusRunning || view.Status == session.StatusWaiting
	for _, line := range view.Messages {
		if seen.Steps = append(seen.Steps, l.stepsOf(line)...); line.Role == "user" {
			seen.Steps = nil
		}
	}
	if view.Approval != nil {
		seen.Request = l.request(*view.Approval)
	}
	return seen
}
