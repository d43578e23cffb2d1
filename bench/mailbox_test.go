package bench

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"kalo/actors"
	"kalo/persistence"
)

const (
	rounds       = 5
	messageBytes = 1024
)

// BenchmarkMailbox compares the kernel with pebble alone, in alternating rounds.
//
// A raw batch has four operations and 1 KiB, and is synced. A message has 1 KiB
// and an id. It counts as accepted when its sender is acknowledged, and as
// handled once its actor's step is durable too, which takes a second commit.
// Each sender has an actor of its own, and waits for each acknowledgement.
func BenchmarkMailbox(b *testing.B) {
	for senders, each := range map[int]int{1: 2000, 64: 400} {
		b.Run(fmt.Sprintf("senders=%d", senders), func(b *testing.B) {
			var raw, accepted, handled []float64
			for range rounds {
				raw = append(raw, rawRate(b, senders, each))
				accepted = append(accepted, kernelRate(b, senders, each, false))
				handled = append(handled, kernelRate(b, senders, each, true))
			}
			report(b, map[string]float64{
				"raw/s": median(raw), "accepted/s": median(accepted), "handled/s": median(handled),
				"accepted:raw": median(accepted) / median(raw), "handled:raw": median(handled) / median(raw),
			})
		})
	}
}

func together(b *testing.B, senders, each int, send func(sender, n int) error) {
	var group sync.WaitGroup
	for sender := range senders {
		group.Go(func() {
			for n := range each {
				if err := send(sender, n); err != nil {
					b.Error(err)
				}
			}
		})
	}
	group.Wait()
}

type quiet struct{ pebble.Logger }

func (quiet) Infof(string, ...any) {}

func rawRate(b *testing.B, senders, each int) float64 {
	db, err := pebble.Open(b.TempDir(), &pebble.Options{FormatMajorVersion: pebble.FormatValueSeparation, Logger: quiet{pebble.DefaultLogger}})
	must(b, err)
	defer db.Close()
	body := []byte(strings.Repeat("x", messageBytes))
	start := time.Now()
	together(b, senders, each, func(sender, n int) error {
		batch := db.NewBatch()
		defer batch.Close()
		_ = batch.Set(fmt.Appendf(nil, "mail/%d/%08d", sender, n), body, nil)
		_ = batch.Set(fmt.Appendf(nil, "seen/%d/%08d", sender, n), body[:8], nil)
		_ = batch.Set(fmt.Appendf(nil, "state/%d", sender), body[:32], nil)
		_ = batch.Delete(fmt.Appendf(nil, "mail/%d/%08d", sender, n-1), nil)
		return batch.Commit(pebble.Sync)
	})
	return float64(senders*each) / time.Since(start).Seconds()
}

type note struct{ Text string }

// counter counts its messages or, if it is not to handle them, is busy after the first.
type counter struct {
	Count   int
	handles bool
}

func (c *counter) Handle(*actors.Step, actors.Message) error { c.Count++; return nil }

func (c *counter) Status() string {
	if c.handles {
		return ""
	}
	return "busy"
}

func kernelRate(b *testing.B, senders, each int, handle bool) float64 {
	store, err := persistence.Open(persistence.Options{Dir: b.TempDir(), Fatal: func(err error) { panic(err) }})
	must(b, err)
	defer store.Close()
	system := actors.New(store, actors.Options{})
	must(b, system.Start(actors.Kind{
		Name: "counter", Capacity: each, Messages: actors.Names{"note": note{}},
		New: func(string) actors.Actor { return &counter{handles: handle} },
	}))
	defer func() { must(b, system.Stop()) }()

	message := note{strings.Repeat("x", messageBytes)}
	start := time.Now()
	together(b, senders, each, func(sender, n int) error {
		return system.Queue(actors.Path(fmt.Sprint("counter/", sender)), fmt.Sprint(n), message)
	})
	for waiting := handle; waiting; time.Sleep(time.Millisecond) {
		infos, err := system.List("")
		must(b, err)
		waiting = false
		for _, info := range infos {
			waiting = waiting || info.Mailbox > 0
		}
	}
	return float64(senders*each) / time.Since(start).Seconds()
}
