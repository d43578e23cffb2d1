// Package actors is Kalo's kernel: supervised actors whose mailboxes, state,
// timers and effects survive a crash.
//
// An actor is a struct with a Handle method. Its exported fields are its
// state, saved as JSON. Handle gets one message and a [Step], on which it
// notes what should follow: messages, events, timers, effects, lines for a
// file. All of that is committed with the new state and the acknowledgement,
// in one batch, and none of it happens before the batch is durable. The
// package's example is a whole kind of actor.
//
// Handle never waits on the outside. Slow work is an effect: a value that the
// kernel hands to a function running beside the actor, whose result comes back
// as a message. What a crash does to it depends on its class: see
// [Repeatable], [Keyed] and [Once].
//
// If Handle panics or returns an error, nothing is committed, and the actor
// restarts from its last commit after a growing delay. A message that fails
// five times is set aside, and the actor gets a [DeadLetter].
//
// An idle actor leaves memory, and wakes on its next message.
package actors
