package actors

import (
	"testing"
	"testing/synctest"
)

func TestAnEagerStepWaitsForTheDiskOnlyIfItShowsOutside(t *testing.T) {
	tests := []struct {
		name  string
		to    Path
		act   func(*Step)
		steps int // 2 if a power cut undoes the step, which is then taken again
	}{
		{"a repeatable effect goes ahead", "eager/a", func(s *Step) { s.Start(repeatable{}) }, 2},
		{"a once-effect waits", "eager/a", func(s *Step) { s.Start(once{}) }, 1},
		{"a keyed effect waits, or its key would change", "eager/a", func(s *Step) { s.Start(keyed{}) }, 1},
		{"an event waits", "eager/a", func(s *Step) { s.Emit("seen", nil) }, 1},
		{"a line waits", "eager/a", func(s *Step) { s.Append("log", []byte("one")) }, 1},
		{"a message waits with the step that takes it", "eager/a", func(s *Step) { s.Queue("puppet/b", order{"on"}) }, 1},
		{"any step of another kind waits", "puppet/a", func(s *Step) { s.Start(repeatable{}) }, 1},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			steps := 0
			inWorld(t, acts{"go": func(_ *puppet, s *Step) { steps++; tt.act(s) }}, func(t *testing.T, w *world) {
				w.must(w.Queue(tt.to, "", order{"go"}))
				w.crash()
				synctest.Wait()
				if steps != tt.steps {
					t.Errorf("the step was taken %d times, want %d", steps, tt.steps)
				}
			})
		})
	}
}
