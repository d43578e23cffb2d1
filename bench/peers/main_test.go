//go:build peers && linux

package peers

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"kalo/e2e/harness"
)

var (
	everyPeer    = []peer{kalo{}, pi{}, openClaw{}, hermes{}}
	everyMeasure = []string{"start", "memory", "steps", "prefix", "kill", "streams"}

	peers    = slices.Clone(everyPeer)
	measures = slices.Clone(everyMeasure)
	rounds   = flag.Int("rounds", 3, "how many times to take each figure; kill and streams run once")
)

func TestMain(m *testing.M) {
	flag.Func("peers", "some of kalo,pi,openclaw,hermes", func(list string) (err error) {
		peers, err = choose(everyPeer, peer.name, list)
		return err
	})
	flag.Func("measures", "some of "+strings.Join(everyMeasure, ","), func(list string) (err error) {
		measures, err = choose(everyMeasure, strings.ToLower, list)
		return err
	})
	flag.Parse()
	if os.Getenv(insideVariable) != "" {
		harness.Main(m)
	} else if err := installAndEnter(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// choose returns the items that a list with commas names.
func choose[T any](all []T, name func(T) string, list string) (chosen []T, err error) {
	for word := range strings.SplitSeq(list, ",") {
		i := slices.IndexFunc(all, func(item T) bool { return strings.EqualFold(name(item), word) })
		if i < 0 {
			return nil, fmt.Errorf("%q is not one of the choices", word)
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

func wanted(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(measures, name) })
}

// comparison is one run of the whole benchmark.
type comparison struct {
	table
	// temp holds each peer's TMPDIR, which outlives its homes, as Node caches compiled code there.
	temp string
}

func TestSideBySide(t *testing.T) {
	must(t, checkIsolation())
	c := &comparison{table: table{}, temp: t.TempDir()}
	defer c.print(os.Stdout)

	if wanted("start") {
		t.Run("start", c.measureStart)
	}
	for round := 0; round < *rounds && wanted("memory", "steps", "prefix"); round++ {
		t.Run("servers", c.measureServers)
	}
	if wanted("kill") {
		t.Run("kill", c.measureKill)
	}
	if wanted("streams") {
		t.Run("streams", c.measureStreams)
	}
}

// measureServers is one round of the measures that share a server, which takes some peers long to start.
func (c *comparison) measureServers(t *testing.T) {
	var servers []*server
	// Kalo comes last, so that no peer has had less rest.
	for _, p := range slices.Backward(peers) {
		s := c.newSite(t, p).serve()
		s.ask("first", task{"hello", 0})
		servers = append(servers, s)
	}
	if wanted("memory") {
		c.measureMemory(servers)
	}
	for _, s := range servers {
		if wanted("steps") {
			c.measureSteps(s)
		}
		if wanted("prefix") {
			c.measurePrefix(s)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
