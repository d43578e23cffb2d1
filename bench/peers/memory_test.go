//go:build peers && linux

package peers

import "time"

// restTime is long enough for a runtime to notice that it is idle, and give memory back.
const restTime = 15 * time.Second

// measureMemory reads the resident memory of servers that have each had one turn.
func (c *comparison) measureMemory(servers []*server) {
	time.Sleep(restTime)
	for _, s := range servers {
		resident, err := s.residentBytes()
		s.check(err)
		c.add(memoryRow, s.peer, float64(resident)/(1<<20))
	}
}
