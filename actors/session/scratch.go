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
	folds sync.Map // likewise, by *transcript.Entry
}

type draft struct {
	id              string
	n               int
	text, reasoning strings.Builder
	briefing        []section // went with the request
}

func newScratch() *scratch { return &scratch{stubs: map[*transcript.Message]*transcript.Message{}} }

func (v *Service) scratch(id string) *scratch {
	s, _ := v.scratches.LoadOrStore(id, newScratch())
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
func (s *scratch) newDraft(briefing []section) func(llm.Delta) Draft {
	d := &draft{id: transcript.NewID(), briefing: briefing}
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

// takeDraft ends the draft, if there is one, and returns its text and briefing.
func (s *scratch) takeDraft() (text string, briefing []section) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.draft != nil {
		text, briefing = s.draft.text.String(), s.draft.briefing
	}
	s.draft = nil
	return text, briefing
}

func (d *draft) soFar() *Draft {
	if d == nil {
		return nil
	}
	return &Draft{d.id, d.n, d.text.String(), d.reasoning.String()}
}
