//go:build peers && linux

package peers

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"
)

// measureStart times a one-shot command from exec until the model has its
// request, and weighs that request. An untimed run comes first, to set up the
// home and warm the caches.
func (c *comparison) measureStart(t *testing.T) {
	var sites []*site
	for _, p := range peers {
		s := c.newSite(t, p)
		s.runOnce(task{"warmup", 0})
		sites = append(sites, s)
	}
	for round := range *rounds {
		for _, s := range sites {
			took, size := s.runOnce(task{fmt.Sprint("start", round), 0})
			c.add(startRow, s.peer, millis(took))
			c.add(bytesRow, s.peer, float64(size))
		}
	}
}

func (s *site) runOnce(job task) (untilRequest time.Duration, requestBytes int) {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	cmd := s.command(ctx, s.peer.oneShot(s, job.prompt())...)
	started := time.Now()
	output, err := cmd.Output()
	s.check(err)
	if !strings.Contains(string(output), job.answer()) {
		s.check(fmt.Errorf("printed %q, want %q", output, job.answer()))
	}
	requests := s.model.requestsOf(job)
	s.check(job.verify(requests))
	return requests[0].at.Sub(started), len(requests[0].body)
}
