package rpc

import (
	"context"
	"encoding/json"

	"kalo/internal/fault"
)

const (
	methodSubscribe = "events.subscribe"
	notifyEvent     = "event"       // Event
	notifyLost      = "events.lost" // Lost
)

// Event is something that happened to an actor. A live-only event has no Seq.
type Event struct {
	Seq   uint64          `json:"seq,omitempty"`
	Actor string          `json:"actor"`
	Type  string          `json:"type"`
	Data  json.RawMessage `json:"data"`
}

// Lost tells a client why its subscription has ended.
type Lost struct {
	Code    fault.Code `json:"code"`
	Message string     `json:"message"`
}

// Subscription selects the events that follow the one numbered After (when
// nil, those from now on), of the actors whose path starts with Prefix.
type Subscription struct {
	After  *uint64 `json:"after,omitempty"`
	Prefix string  `json:"prefix,omitempty"`
}

// Stream is one reader's place in the events. It never skips a numbered event.
type Stream interface {
	// Next waits for an event, or until ctx ends. It fails with fault.TooOld
	// when the reader has fallen behind the trimmed log.
	Next(ctx context.Context) (Event, error)
	// Close releases the stream.
	Close()
}

// Subscribe opens a stream, and fixes its cursor before it returns.
type Subscribe func(Subscription) (Stream, error)
