package actors

import (
	"context"

	"kalo/internal/rpc"
)

// ListParams chooses actors by the start of their paths.
type ListParams struct {
	Prefix string `json:"prefix,omitempty"`
}

// ActorList is the result of actors.list.
type ActorList struct {
	Actors []Info `json:"actors"`
}

// PathParams names an actor.
type PathParams struct {
	Path Path `json:"path"`
}

// LetterList is the result of actors.dead_letters.
type LetterList struct {
	Letters []DeadLetter `json:"letters"`
}

// LetterParams names a dead letter.
type LetterParams struct {
	ID string `json:"id"`
}

// Register adds the kernel's RPC methods and events.
func (s *System) Register(r *rpc.Registry) {
	rpc.Method(r, "actors.list", func(_ context.Context, p ListParams) (ActorList, error) {
		infos, err := s.List(p.Prefix)
		return ActorList{infos}, err
	})
	rpc.Method(r, "actors.crash", func(_ context.Context, p PathParams) (rpc.Empty, error) {
		return rpc.Empty{}, s.Crash(p.Path)
	})
	rpc.Method(r, "actors.dead_letters", func(context.Context, rpc.Empty) (LetterList, error) {
		letters, err := s.DeadLetters()
		return LetterList{letters}, err
	})
	rpc.Method(r, "actors.retry", func(_ context.Context, p LetterParams) (rpc.Empty, error) {
		return rpc.Empty{}, s.Retry(p.ID)
	})
	rpc.Method(r, "actors.drop", func(_ context.Context, p LetterParams) (rpc.Empty, error) {
		return rpc.Empty{}, s.Drop(p.ID)
	})
	rpc.EventType[Failure](r, EventFailed)
	rpc.EventType[DeadLetter](r, EventDeadLetter)
	rpc.EventType[rpc.Empty](r, EventGap)
}
