// Package memory lets Kalo know its user better every week.
//
// Memories and skills that bear on a request are recalled just before it. After
// a long task or a correction, one actor reflects on the conversation, outside
// any turn; after a crash it may repeat the model call, but saves nothing twice.
// Whatever a page or a tool may have put in the model's mouth waits for a person's review.
package memory

import (
	"sync"
	"time"

	"kalo/actors"
	"kalo/actors/session"
	"kalo/internal/memories"
	"kalo/internal/recall"
	"kalo/internal/skills"
)

// The events of the memory actor.
const (
	EventChanged   = "memory.changed"   // no data; live only
	EventReflected = "memory.reflected" // Reflection
)

const self actors.Path = "memory/main"

// Service is the memory of one home.
type Service struct {
	sessions *session.Service
	skills   *skills.Library
	cards    *memories.Store
	queue    *queue
	trace    recall.Trace

	traced sync.Map // session id → the request last traced, which a retry must not count again
}

// New returns the memory of the sessions' home, without reading anything yet.
func New(sessions *session.Service, library *skills.Library) *Service {
	home := sessions.Config.Home()
	return &Service{
		sessions: sessions, skills: library,
		cards: memories.Open(home.Join("memory")),
		queue: &queue{dir: home.Join("memory", ".review")},
		trace: recall.Trace(home.Join("recall")),
	}
}

// Kind returns the kind of the actor that reflects.
func (v *Service) Kind() actors.Kind {
	return actors.Kind{
		Name:     self.Kind(),
		New:      func(string) actors.Actor { return &reflector{svc: v} },
		Messages: actors.Names{"task": task{}, "studied": studied{}, "again": again{}, "kept": kept{}},
		Effects:  []actors.Effect{actors.Repeatable("study", v.study), actors.Repeatable("keep", v.keep)},
	}
}

// Warm reads the cards, so that the first question need not.
func (v *Service) Warm() { v.cards.Recall("", 0) }

// Problems gives a sentence for each broken file.
func (v *Service) Problems() []string {
	_, broken := v.queue.list()
	return append(broken, v.cards.Recent().Problems...)
}

func (v *Service) changed() { v.sessions.System.Publish(self, EventChanged, nil) }

// source marks what Kalo writes. The model has no say in it.
func (v *Service) source(how, sessionID string) string {
	return how + " " + v.sessions.Today().Format(time.DateOnly) + " session " + sessionID
}
