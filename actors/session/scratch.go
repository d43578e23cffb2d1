package session

import (
	"strings"
	"sync"

	"kalo/internal/llm"
	"kalo/internal/transcript"
)

// scratch is what a turn keeps in memory only, and can do without after a restart.
type scratch struct {
	mu    sync.Mutex
	draft *draft
	// stubs keeps their addresses stable, so that each is encoded once.
	stubs map[*transcript.Message]*transcript.Message
}

type draft struct {
	id              string
	n               int
	text, reasoning strings.Builder
}

func (v *Service) scratch(id string) *scratch {
	s, _ := v.scratches.LoadOrStore(id, &scratch{stubs: map[*transcript.Message]*transcript.Message{}})
	return s.(*scratch)
}

// draftOf returns the reply that a session is receiving, or nil.
func (v *Service) draftOf(id string) *Draft {
	found, ok := v.scratches.Load(id)
	if !ok {
		return nil
	}
	s := found.(*scratch)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.draft.soFar()
}

// newDraft starts a draft, and returns the function that extends it.
func (s *scratch) newDraft() func(llm.Delta) Draft {
	d := &draft{id: transcript.NewID()}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.draft = d
	return func(delta llm.Delta) Draft {
		s.mu.Lock()
		defer s.mu.Unlock()
		d.n++
		d.text.WriteString(delta.Text)
		d.reasoning.WriteString(delta.Reasoning)
		return Draft{d.id, d.n, delta.Text, delta.Reasoning}
	}
}

// takeDraft ends the draft, and returns it if there was one.
func (s *scratch) takeDraft() *Draft {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := s.draft.soFar()
	s.draft = nil
	return taken
}

func (d *draft) soFar() *Draft {
	if d == nil {
		return nil
	}
	return &Draft{d.id, d.n, d.text.String(), d.reasoning.String()}
}
