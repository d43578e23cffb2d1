package actors_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"kalo/actors"
	"kalo/internal/rpc"
	"kalo/persistence"
)

// Probe watches a URL. Its exported fields are saved with every step.
type Probe struct {
	URL string
	Up  bool
}

type (
	Watch   struct{ URL string }
	Due     struct{}
	Fetch   struct{ URL string }
	Fetched struct{ Up bool }
)

func (p *Probe) Handle(s *actors.Step, msg actors.Message) error {
	switch m := msg.(type) {
	case Watch:
		p.URL = m.URL
		s.Start(Fetch{p.URL})
	case Due:
		s.Start(Fetch{p.URL})
	case Fetched:
		if m.Up != p.Up {
			p.Up = m.Up
			s.Emit("probe.changed", m)
		}
		s.After(time.Minute, Due{})
	case actors.EffectFailed, actors.DeadLetter:
		s.After(time.Minute, Due{})
	default:
		return fmt.Errorf("unexpected message %T", msg)
	}
	return nil
}

func probes(isUp func(ctx context.Context, url string) bool) actors.Kind {
	fetch := func(ctx context.Context, _ actors.Run, f Fetch) (actors.Message, error) {
		return Fetched{isUp(ctx, f.URL)}, nil
	}
	return actors.Kind{
		Name:     "probe",
		New:      func(string) actors.Actor { return &Probe{} },
		Messages: actors.Names{"watch": Watch{}, "due": Due{}, "fetched": Fetched{}},
		Effects:  []actors.Effect{actors.Repeatable("fetch", fetch)},
	}
}

// A whole kind of actor, with a timer, an effect and an event.
func Example() {
	must := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	store, err := persistence.Open(persistence.Options{Dir: "state", Memory: persistence.NewMemory(), Fatal: must})
	must(err)
	system := actors.New(store, actors.Options{})
	must(system.Start(probes(func(context.Context, string) bool { return true })))
	events, err := system.Subscribe(rpc.Subscription{Prefix: "probe/"})
	must(err)

	must(system.Queue("probe/home", "", Watch{"https://example.com"}))
	event, err := events.Next(context.Background())
	must(err)
	fmt.Println(event.Actor, event.Type, string(event.Data))

	events.Close()
	must(system.Stop())
	must(store.Close())
	// Output: probe/home probe.changed {"Up":true}
}
