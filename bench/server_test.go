package bench

import (
	"fmt"
	"testing"
	"time"

	"kalo/e2e/harness"
	"kalo/internal/llm/llmtest"
)

const (
	starts       = 21
	idleSessions = 10_000
	// idleTime is long enough for a server to notice that it has nothing to do.
	idleTime = 15 * time.Second
)

func hello(llmtest.Request) llmtest.Reply { return llmtest.Say("Hello.") }

// BenchmarkStartUp times the server from exec to ready, on a home whose
// sessions have each had a real turn, and on an empty one, in alternation.
func BenchmarkStartUp(b *testing.B) {
	empty, crowded := harness.New(b), harness.New(b)
	crowded.Script(hello)
	crowded.Start()
	together(b, 16, idleSessions/16, func(sender, n int) error {
		id := fmt.Sprintf("s%d-%d", sender, n)
		err := crowded.Try("session.send", harness.Params{"session": id, "text": "Hello?"}, nil)
		for view := (struct{ Status string }{}); err == nil && view.Status != "idle"; time.Sleep(5 * time.Millisecond) {
			err = crowded.Try("session.get", harness.Params{"session": id, "limit": 0}, &view)
		}
		return err
	})
	crowded.Stop()

	times := map[*harness.Kalo][]float64{}
	for range starts {
		for _, k := range []*harness.Kalo{empty, crowded} {
			start := time.Now()
			k.Start()
			times[k] = append(times[k], millis(time.Since(start)))
			k.Stop()
		}
	}
	report(b, map[string]float64{
		"empty-ms": median(times[empty]), "crowded-ms": median(times[crowded]),
		"crowded:empty": median(times[crowded]) / median(times[empty]),
	})
}

// BenchmarkIdleMemory reads the server's resident memory just after it starts, and again when it has rested after a turn.
func BenchmarkIdleMemory(b *testing.B) {
	k := harness.New(b)
	k.Script(hello)
	k.Start()
	time.Sleep(time.Second)
	fresh := megabytes(b, k.Server.PID, "VmRSS")
	k.Ask("s", "Hello?")
	time.Sleep(idleTime)
	report(b, map[string]float64{
		"fresh-MB": fresh, "rested-MB": megabytes(b, k.Server.PID, "VmRSS"), "rested-private-MB": megabytes(b, k.Server.PID, "RssAnon"),
	})
}

// BenchmarkFirstRequest times "kalo run", in a new home with no server, from
// exec until the model has the request. It also weighs that request.
func BenchmarkFirstRequest(b *testing.B) {
	var times []float64
	var size int
	harness.Binary(b)
	for range starts {
		k := harness.New(b)
		asked := make(chan time.Time, 1)
		model := k.Script(func(r llmtest.Request) llmtest.Reply {
			asked <- time.Now()
			return hello(r)
		})
		start := time.Now()
		if result := k.Run("run", "Hello?"); result.Code != 0 {
			b.Fatal(result.Stderr)
		}
		times = append(times, millis((<-asked).Sub(start)))
		size = len(model.Requests()[0].Body)
	}
	report(b, map[string]float64{"ms": median(times), "request-bytes": float64(size)})
}
