//go:build peers && linux

package peers

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"time"

	"kalo/internal/llm/llmtest"
)

const (
	killSession = "crash"
	// saveTime is for a peer that writes to disk some time after it acknowledges.
	saveTime = 2 * time.Second
)

var (
	recoveryTime = flag.Duration("recovery", time.Minute, "how long a restarted server has to answer, once it is ready")

	runningTask, queuedTask = task{"running", 1}, task{"queued", 0}
)

// measureKill kills each server with one message running and one queued,
// starts it again, sends nothing, and sees what the user is shown.
func (c *comparison) measureKill(t *testing.T) {
	type recovery struct {
		*server
		restarted, deadline time.Time
	}
	var recoveries []recovery
	for _, p := range slices.Backward(peers) {
		s := c.newSite(t, p)
		s.serve().killInMidTurn()
		restarted := time.Now()
		r := recovery{s.serve(), restarted, time.Now().Add(*recoveryTime)}
		// Only the first answer is timed, so the wait for the second can overlap the next peer.
		pollUntil(r.deadline, func() bool { return len(r.answerTimes()) > 0 })
		recoveries = append(recoveries, r)
	}
	for _, r := range recoveries {
		pollUntil(r.deadline, func() bool { return r.shows(runningTask) && r.shows(queuedTask) })
		running, queued := r.shows(runningTask), r.shows(queuedTask)
		if running || queued {
			c.add(recoveryRow, r.peer, millis(slices.MinFunc(r.answerTimes(), time.Time.Compare).Sub(r.restarted)))
		}
		// Silence counts only from a server that works.
		r.ask("alive", task{"alive", 0})
		c.add(runningRow, r.peer, count(running))
		c.add(queuedRow, r.peer, count(queued))
	}
}

// killInMidTurn strikes in a session's second turn, while the model is asked about a tool's result.
func (s *server) killInMidTurn() {
	s.ask(killSession, task{"hello", 0})
	s.model.intercept(func(_ task, step int, r llmtest.Request) bool {
		if step > 0 {
			<-r.Done
		}
		return step > 0
	})
	s.lay(runningTask)
	s.send(killSession, runningTask.prompt())
	s.await("the middle of the turn", func() bool { return len(s.model.requestsOf(runningTask)) > 1 })
	s.queue(killSession, queuedTask.prompt())
	time.Sleep(saveTime)
	s.check(s.kill())
	if len(s.answerTimes()) > 0 {
		s.t.Fatalf("%s answered before it was killed", s.peer.name())
	}
	s.model.intercept(nil)
}

func (s *server) answerTimes() []time.Time {
	return slices.DeleteFunc([]time.Time{s.model.answeredAt(runningTask), s.model.answeredAt(queuedTask)}, time.Time.IsZero)
}

func (s *server) shows(job task) bool {
	return !s.model.answeredAt(job).IsZero() && strings.Contains(s.shown(killSession), job.answer())
}

func count(answered bool) float64 {
	if answered {
		return 1
	}
	return 0
}
