// Package feed polls the sources described in feeds/*.json, one actor each.
//
// A poll never calls a model. When a source is down, its last values stay on
// show, marked stale. A crash may repeat a fetch, but raises no second alert.
//
// An ordinary tick decides nothing that must last, so it costs no commit: the
// actor's one effect goes on polling until it has news for the user.
package feed

import (
	"fmt"
	"time"

	"kalo/actors"
)

const (
	kindName    = "feed"
	resumeDelay = 5 * time.Second
)

// feed is the actor of one source.
type feed struct {
	// Reported holds the keys of the latest news, which may not be in the ledger yet.
	Reported []string `json:"reported,omitempty"`
}

type (
	follow struct{} // the feed has a sound file
	retire struct{} // it has none any more

	// news is what the user has not been told. Only an alert has Text.
	news struct {
		Title string   `json:"title,omitempty"`
		Text  string   `json:"text,omitempty"`
		Keys  []string `json:"keys"`
	}

	// poll is the effect. It answers with news.
	poll struct {
		Reported []string `json:"reported,omitempty"`
	}
)

// Handle implements actors.Actor.
func (f *feed) Handle(s *actors.Step, msg actors.Message) error {
	switch m := msg.(type) {
	case follow:
		s.Start(poll{f.Reported})
	case news:
		if m.Text != "" {
			s.Notify(actors.Notification{Title: m.Title, Text: m.Text})
		}
		f.Reported = m.Keys
		s.Start(poll{f.Reported})
	case retire:
		s.Finish()
	case actors.EffectFailed:
		if m.Interrupted { // a poll is under way at every crash, so it gets the blame for five in a row
			s.Start(poll{f.Reported})
		} else {
			s.After(resumeDelay, follow{})
		}
	case actors.DeadLetter:
		s.After(resumeDelay, follow{})
	default:
		return fmt.Errorf("unexpected message %T", msg)
	}
	return nil
}

// Kind returns the kind of actor that polls a feed.
func (s *Service) Kind() actors.Kind {
	return actors.Kind{
		Name:     kindName,
		New:      func(string) actors.Actor { return &feed{} },
		Messages: actors.Names{"follow": follow{}, "retire": retire{}, "news": news{}},
		Effects:  []actors.Effect{actors.Repeatable("poll", s.poll)},
	}
}

func pathOf(id string) actors.Path { return actors.Path(kindName + "/" + id) }
