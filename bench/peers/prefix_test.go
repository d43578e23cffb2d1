//go:build peers && linux

package peers

import "fmt"

// measurePrefix compares each request with the one before, over three turns of
// two reads. A provider's cache serves only the part that has not changed.
func (c *comparison) measurePrefix(s *server) {
	var prompts [][]byte
	for turn := range 3 {
		for _, r := range s.ask("prefix", task{fmt.Sprint("turn", turn), 2}) {
			prompt, err := cacheable(r.body)
			s.check(err)
			prompts = append(prompts, prompt)
		}
	}
	requests, bytes := extension(prompts)
	c.add(extendRow, s.peer, 100*requests)
	c.add(keptRow, s.peer, 100*bytes)
}
