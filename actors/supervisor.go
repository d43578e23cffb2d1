package actors

import (
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"kalo/persistence"
)

// What a supervisor is told about the actor at a path.
type (
	wake   Path // it has mail
	retire Path // it has been removed
	renew  Path // it is to restart now
)

// What a supervisor tells itself. A PID, unlike a path, is never reused, so a
// late timer cannot reach the wrong incarnation.
type (
	restart   struct{ pid *actor.PID }
	checkIdle struct{ pid *actor.PID }
)

// supervisor spawns, restarts and stops the actors of one kind. Nothing that
// it does can fail.
type supervisor struct {
	sys      *System
	kind     Kind
	byPath   map[Path]*child
	byPID    map[string]*child
	context  actor.Supervisor
	stopping bool
}

type child struct {
	path     Path
	pid      *actor.PID
	lastMail time.Time
	timer    *time.Timer // the next idle check or, during a backoff, the restart
	backoff  bool
	renewing bool // it is stopping, to be spawned again
}

// plant starts the tree: the root, and under it one supervisor for each kind.
func (s *System) plant() {
	planted := make(chan struct{})
	props := actor.PropsFromFunc(func(ctx actor.Context) {
		if _, ok := ctx.Message().(*actor.Started); !ok {
			return
		}
		for name, kind := range s.kinds {
			s.supervisors[name] = ctx.SpawnPrefix(actor.PropsFromProducer(func() actor.Actor {
				return &supervisor{sys: s, kind: kind, byPath: map[Path]*child{}, byPID: map[string]*child{}}
			}), name)
		}
		close(planted)
	})
	s.root = s.proto.Root.SpawnPrefix(props, "kalo")
	<-planted
}

func tell[M wake | retire | renew](s *System, msg M) {
	// Mail for a kind that this build lacks stays in the store.
	if pid, ok := s.supervisors[Path(msg).Kind()]; ok {
		s.proto.Root.Send(pid, msg)
	}
}

// Receive implements actor.Actor.
func (s *supervisor) Receive(ctx actor.Context) {
	switch m := ctx.Message().(type) {
	case *actor.Stopping:
		s.stopping = true
	case wake:
		s.wake(ctx, Path(m))
	case retire:
		if c := s.byPath[Path(m)]; c != nil {
			ctx.Stop(c.pid)
		}
	case renew:
		if c := s.byPath[Path(m)]; c != nil {
			c.renewing = true
			ctx.Stop(c.pid)
		} else {
			s.wake(ctx, Path(m))
		}
	case restart:
		if c := s.byPID[m.pid.Id]; c != nil && !s.stopping && !c.renewing {
			c.backoff, c.lastMail = false, time.Now()
			s.context.RestartChildren(c.pid)
			s.remind(c, s.sys.opts.Idle, checkIdle(m))
		}
	case checkIdle:
		if c := s.byPID[m.pid.Id]; c != nil && !c.backoff {
			s.checkIdle(ctx, c)
		}
	case *actor.Terminated:
		s.forget(ctx, s.byPID[m.Who.Id])
	}
}

// HandleFailure implements actor.SupervisorStrategy.
func (s *supervisor) HandleFailure(_ *actor.ActorSystem, context actor.Supervisor, pid *actor.PID, _ *actor.RestartStatistics, reason, _ any) {
	delay, ok := reason.(restartAfter)
	if !ok {
		s.sys.opts.Log.Error("the kernel panicked", "actor", pid.Id, "reason", reason)
		delay = restartAfter(maxRestartDelay)
	}
	if c := s.byPID[pid.Id]; c != nil {
		s.context, c.backoff = context, true
		s.remind(c, time.Duration(delay), restart{pid})
	}
}

func (s *supervisor) wake(ctx actor.Context, path Path) {
	if s.stopping {
		return
	}
	c := s.byPath[path]
	if c == nil {
		c = &child{path: path, pid: ctx.Spawn(actor.PropsFromProducer(func() actor.Actor {
			return &cell{sys: s.sys, kind: s.kind, path: path}
		}))}
		s.byPath[path], s.byPID[c.pid.Id] = c, c
		s.sys.awake.Store(path, true)
		s.remind(c, s.sys.opts.Idle, checkIdle{c.pid})
	} else {
		ctx.Send(c.pid, wake(path))
	}
	c.lastMail = time.Now()
}

func (s *supervisor) checkIdle(ctx actor.Context, c *child) {
	if left := s.sys.opts.Idle - time.Since(c.lastMail); left > 0 {
		s.remind(c, left, checkIdle{c.pid})
	} else {
		ctx.Stop(c.pid)
	}
}

// forget rechecks the mailbox, since a wake-up sent to a stopping child is lost.
func (s *supervisor) forget(ctx actor.Context, c *child) {
	c.timer.Stop()
	delete(s.byPath, c.path)
	delete(s.byPID, c.pid.Id)
	s.sys.awake.Delete(c.path)
	_ = s.sys.store.Preview(func(v persistence.View) { // a closed store wakes nobody
		record := v.Actor(string(c.path))
		if _, ok := nextLane(record); ok || (c.renewing && record != nil) {
			s.wake(ctx, c.path)
		}
	})
}

func (s *supervisor) remind(c *child, wait time.Duration, msg any) {
	if c.timer != nil {
		c.timer.Stop()
	}
	c.timer = time.AfterFunc(wait, func() { s.sys.proto.Root.Send(s.sys.supervisors[s.kind.Name], msg) })
}
