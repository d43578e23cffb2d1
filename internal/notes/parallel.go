package notes

import (
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel shares out the numbers from 0 to n-1, and has work done on them on every core.
func inParallel(n int, work func(share iter.Seq[int])) {
	const stride = 64
	var next atomic.Int64
	share := func(yield func(int) bool) {
		for end := 0; end < n; {
			end = int(next.Add(stride))
			for i := end - stride; i < min(end, n); i++ {
				if !yield(i) {
					return
				}
			}
		}
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), (n+stride-1)/stride) {
		workers.Go(func() { work(share) })
	}
	workers.Wait()
}
