//go:build peers && linux

package peers

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kalo/e2e/harness"
)

const (
	// patience bounds each wait. It only turns a hang into a failure.
	patience     = 10 * time.Minute
	pollInterval = 100 * time.Millisecond
	// turnGap lets a peer finish with a turn whose answer it has already shown.
	turnGap = time.Second
)

// A site is one peer in a temporary home, with a mock model.
type site struct {
	t               *testing.T
	peer            peer
	model           *model
	home, workspace string
	env             []string
	log             *os.File
	running         *process // the one that started last
}

func (c *comparison) newSite(t *testing.T, p peer) *site {
	home, temp := t.TempDir(), filepath.Join(c.temp, p.name())
	s := &site{t: t, peer: p, model: newModel(t, p.readTool()), home: home, workspace: filepath.Join(home, "ws")}
	s.env = []string{"HOME=" + home, "TMPDIR=" + temp, "PATH=" + nodeBin() + ":/usr/bin:/bin", "LANG=C.UTF-8", "DO_NOT_TRACK=1"}
	must(t, os.MkdirAll(temp, 0o700))
	must(t, os.Mkdir(s.workspace, 0o700))
	var err error
	s.log, err = os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	t.Cleanup(func() {
		defer s.log.Close()
		if t.Failed() {
			t.Logf("%s printed:\n%s", p.name(), harness.ReadFile(t, s.log.Name()))
		}
	})
	p.configure(s)
	return s
}

func (s *site) write(name, content string) {
	harness.WriteFile(s.t, filepath.Join(s.home, name), content)
}

func (s *site) setenv(variables ...string) { s.env = append(s.env, variables...) }

func (s *site) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = s.workspace, s.env, s.log, time.Second
	return cmd
}

// check fails the test in the peer's name.
func (s *site) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatalf("%s: %v", s.peer.name(), err)
	}
}

// await fails as soon as the server exits.
func (s *site) await(what string, done func() bool) {
	s.t.Helper()
	aliveAndDone := func() bool {
		_, err := s.running.tree()
		s.check(err)
		return done()
	}
	if !pollUntil(time.Now().Add(patience), aliveAndDone) {
		s.check(fmt.Errorf("gave up waiting for %s", what))
	}
}

func pollUntil(deadline time.Time, done func() bool) bool {
	for !done() {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pollInterval)
	}
	return true
}

// lay writes the files that a task reads.
func (s *site) lay(job task) {
	for n := range job.reads {
		harness.WriteFile(s.t, filepath.Join(s.workspace, job.file(n)), strings.Join(job.lines(n), "\n")+"\n")
	}
}

// A server is a site's long-lived process.
type server struct {
	*site
	*process
	client
}

func (s *site) serve() *server {
	p, c := s.peer.serve(s)
	return &server{s, p, c}
}

// ask runs a task to its end, and returns its requests.
func (s *server) ask(session string, job task) []request {
	s.lay(job)
	s.send(session, job.prompt())
	// The peer is left alone until then, as asking it would cost it CPU time.
	s.await("the last request of "+job.name, func() bool { return !s.model.answeredAt(job).IsZero() })
	s.await("the answer to "+job.name, func() bool { return strings.Contains(s.shown(session), job.answer()) })
	time.Sleep(turnGap)
	requests := s.model.requestsOf(job)
	s.check(job.verify(requests))
	return requests
}
