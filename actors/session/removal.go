package session

import (
	"context"
	"os"

	"kalo/actors"
)

type (
	remove struct {
		ForGood bool `json:"forGood,omitempty"`
	}
	removed struct{}
	// eraseTranscript answers with removed.
	eraseTranscript struct {
		File    string `json:"file"`
		ForGood bool   `json:"forGood,omitempty"`
	}
)

func (c *session) remove(s *actors.Step, m remove) {
	c.Deleting = true
	c.abort(s, Stopped, "")
	s.Start(eraseTranscript{c.File, m.ForGood})
}

// dropQueue gives each message that still waits its outcome.
func (c *session) dropQueue(s *actors.Step) {
	for _, prompt := range c.svc.glance(c.id).queued() {
		announceEnd(s, prompt.ReplyTo, TurnEnded{ID: prompt.ID, Report: Report{Outcome: Stopped}})
		c.svc.envs.Delete(envKey{c.id, prompt.ID})
	}
}

func (v *Service) erase(_ context.Context, _ actors.Run, e eraseTranscript) (actors.Message, error) {
	// A line still on its way would bring the file back.
	if err := v.System.Flush(); err != nil && len(v.System.Unwritten(e.File)) > 0 {
		return nil, err
	}
	if _, err := os.Stat(v.absolute(e.File)); e.File == "" || os.IsNotExist(err) {
		return removed{}, nil
	}
	if e.ForGood {
		return removed{}, v.Transcripts.Erase(v.absolute(e.File))
	}
	return removed{}, v.Transcripts.Delete(v.absolute(e.File))
}
