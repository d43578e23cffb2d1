package actors

import (
	"log/slog"

	"github.com/asynkron/protoactor-go/actor"
	cmap "github.com/orcaman/concurrent-map"
)

// Protoactor's registry has 1,024 maps, and would cut each into 32 shards: 3 MB,
// and a sixth of the time that Kalo takes to start.
func init() { cmap.SHARD_COUNT = 1 } // it must not change once a map exists

func newProtoSystem() *actor.ActorSystem {
	// Protoactor's own log would print the contents of messages.
	return actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
		return slog.New(slog.DiscardHandler)
	}))
}
