package actors

import (
	"testing"
	"time"
)

func TestAForgettableActorGoesAfterAWeekAtRest(t *testing.T) {
	const day = 24 * time.Hour
	tests := []struct {
		name        string
		forgettable bool
		act         func(*puppet, *Step)
		quiet       time.Duration
		left        int
	}{
		{"one at rest goes", true, nil, 8 * day, 0},
		{"one that had mail this week stays", true, nil, 6 * day, 1},
		{"one of another kind stays", false, nil, 8 * day, 1},
		{"one that waits for a person stays", true, func(p *puppet, _ *Step) { p.Busy = "waiting" }, 8 * day, 1},
		{"one with a timer stays", true, func(_ *puppet, s *Step) { s.After(30*day, alarm{}) }, 8 * day, 1},
		{"an owner and what it owns stay", true, func(_ *puppet, s *Step) { s.Spawn("puppet/b", result{}) }, 8 * day, 2},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			inWorld(t, map[string]func(*puppet, *Step){"go": tt.act}, func(t *testing.T, w *world) {
				kind := w.kinds["puppet"]
				kind.Forgettable = tt.forgettable
				w.kinds["puppet"] = kind
				w.tell("go")
				w.skew.Store(int64(tt.quiet))
				time.Sleep(trimEvery + time.Second)
				if infos, err := w.List(""); err != nil || len(infos) != tt.left {
					t.Errorf("these are left: %+v, %v", infos, err)
				}
			})
		})
	}
}
