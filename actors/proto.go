package actors

import (
	"log/slog"
	"slices"

	"github.com/asynkron/protoactor-go/actor"
)

// registryBuckets is plenty for one person's actors. Protoactor's own 1,024 hold 3 MB while empty.
const registryBuckets = 4

func newProtoSystem() *actor.ActorSystem {
	// Protoactor's own log would print the contents of messages.
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
		return slog.New(slog.DiscardHandler)
	}))
	registry := system.ProcessRegistry.LocalPIDs
	buckets := registry.LocalPIDs
	registry.LocalPIDs = slices.Clone(buckets[:registryBuckets])
	// These two are registered before the system is returned.
	for _, name := range []string{"deadletter", "eventstream"} {
		if process, ok := (&actor.SliceMap{LocalPIDs: buckets}).GetBucket(name).Get(name); ok {
			registry.GetBucket(name).Set(name, process)
		}
	}
	return system
}
