package main

import (
	"context"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	restCheck = 2 * time.Second
	// A server that allocates less than quietBytes between checks is idle. It
	// hands memory back once it has allocated worthBytes since it last did.
	quietBytes = 512 << 10
	worthBytes = 4 << 20
)

// rest returns the memory of finished work to the system. Left alone, an idle
// Go program keeps it for minutes.
func rest(ctx context.Context) {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var atCheck, atRelease uint64
	for tick := time.Tick(restCheck); ; {
		metrics.Read(sample)
		allocated := sample[0].Value.Uint64()
		if allocated-atCheck < quietBytes && allocated-atRelease >= worthBytes {
			debug.FreeOSMemory()
			atRelease = allocated
		}
		atCheck = allocated
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}
