//go:build peers && linux

package peers

import (
	"errors"
	"time"

	"kalo/internal/llm/llmtest"
)

// measureSteps takes the server's CPU time from the first request of a turn to
// the last, with 50 reads between them. An earlier turn has loaded the tool's code.
func (c *comparison) measureSteps(s *server) {
	s.ask("warmup", task{"warmup", 1})

	job := task{"steps", 50}
	type reading struct {
		used time.Duration
		err  error
	}
	readings := make(chan reading, 2)
	s.model.intercept(func(asked task, step int, _ llmtest.Request) bool {
		if asked == job && (step == 0 || step == job.reads) && len(readings) < cap(readings) {
			used, err := s.cpuTime()
			readings <- reading{used, err}
		}
		return false
	})
	s.ask("steps", job)
	first, last := <-readings, <-readings
	s.check(errors.Join(first.err, last.err))
	c.add(stepRow, s.peer, millis(last.used-first.used)/float64(job.reads))
}
