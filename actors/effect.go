package actors

import (
	"context"
	"errors"
	"strconv"

	"kalo/persistence"
)

// Effect binds a type of effect to the function that carries it out.
type Effect struct {
	name    string
	example any
	class   class
	run     func(context.Context, Run, any) (Message, error)
}

// class says what a crash does to an effect. A timer has none.
type class int

const (
	classRepeatable class = iota + 1
	classKeyed
	classOnce
)

// Run is what an effect's function knows about the attempt.
type Run struct {
	Actor Path
	key   string
	sys   *System
}

// Publish sends a live event in the actor's name.
func (r Run) Publish(eventType string, data any) { r.sys.Publish(r.Actor, eventType, data) }

// EffectFailed comes in place of a result when an effect's function returns
// an error, panics, or cannot be run again after a crash.
type EffectFailed struct {
	Effect string `json:"effect"` // its stored name
	Reason string `json:"reason"`
	// Interrupted means that Kalo stopped meanwhile: the effect may have
	// happened wholly, partly or not at all.
	Interrupted bool `json:"interrupted,omitempty"`
}

// Repeatable declares an effect that does no harm when it runs twice, such as
// a read or a model call. After a crash it starts again.
func Repeatable[E any](name string, run func(context.Context, Run, E) (Message, error)) Effect {
	var example E
	return Effect{name: name, example: example, class: classRepeatable, run: func(ctx context.Context, r Run, effect any) (Message, error) {
		return run(ctx, r, effect.(E))
	}}
}

// Keyed declares an effect whose receiver can ignore a repeat, such as a push.
// After a crash it starts again, with the same key.
func Keyed[E any](name string, run func(ctx context.Context, key string, effect E) (Message, error)) Effect {
	effect := Repeatable(name, func(ctx context.Context, r Run, effect E) (Message, error) {
		return run(ctx, r.key, effect)
	})
	effect.class = classKeyed
	return effect
}

// Once declares an effect that must never run twice, such as a command. After
// a crash the actor is told that it was interrupted.
func Once[E any](name string, run func(context.Context, Run, E) (Message, error)) Effect {
	effect := Repeatable(name, run)
	effect.class = classOnce
	return effect
}

// perform runs an effect, and returns the message for its actor, even if it failed.
func (s *System) perform(ctx context.Context, task persistence.Task) (result persistence.Payload, err error) {
	run := Run{Actor: Path(task.Actor), key: strconv.FormatUint(task.Token, 16), sys: s}
	err = protect(func() error {
		effect, err := s.decode(task.Payload)
		if err != nil {
			return err
		}
		msg, err := s.effects[task.Name].run(ctx, run, effect)
		if err == nil {
			result = s.encode(msg)
		}
		return err
	})
	if err != nil {
		if p, ok := errors.AsType[panicError](err); ok {
			s.opts.Log.Error("effect panicked", "actor", task.Actor, "effect", task.Name, "reason", s.masker().text(p.Error()), "stack", p.stack)
		}
		return s.encode(EffectFailed{Effect: task.Name, Reason: err.Error()}), err
	}
	return result, nil
}
