package bench

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"kalo/actors/session"
	"kalo/e2e/harness"
	"kalo/internal/rpc"
)

const (
	feedCount  = 1000
	feedWarmUp = 12 * time.Second
	feedRun    = 25 * time.Second
	turnGap    = 100 * time.Millisecond
)

// quotes hangs for every tenth feed, and gives the others a new price each time.
type quotes struct {
	mu    sync.Mutex
	polls map[int][]time.Time
}

func (q *quotes) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	n, _ := strconv.Atoi(r.URL.RawQuery)
	if n%10 == 0 {
		<-r.Context().Done()
		return
	}
	q.mu.Lock()
	q.polls[n] = append(q.polls[n], time.Now())
	price := len(q.polls[n])
	q.mu.Unlock()
	fmt.Fprintf(w, `{"data":{"price":%d.125}}`, price)
}

// periods returns the seconds between the polls of the healthy feeds, in order.
func (q *quotes) periods(b *testing.B) (seconds []float64) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.polls) != feedCount*9/10 {
		b.Fatalf("only %d healthy feeds were polled", len(q.polls))
	}
	for _, times := range q.polls {
		for i := 1; i < len(times); i++ {
			seconds = append(seconds, times[i].Sub(times[i-1]).Seconds())
		}
	}
	slices.Sort(seconds)
	return seconds
}

// BenchmarkFeeds runs 1,000 feeds at 5 s, a tenth of them hanging, beside a
// server that has none. The two take chat turns in alternation.
func BenchmarkFeeds(b *testing.B) {
	source := &quotes{polls: map[int][]time.Time{}}
	server := httptest.NewServer(source)
	b.Cleanup(server.Close)
	idle, busy := harness.New(b), harness.New(b)
	for n := range feedCount {
		harness.WriteFile(b, busy.InHome(fmt.Sprintf("feeds/f%d.json", n)), fmt.Sprintf(`{"id": "f%d", "name": "Price", "everySec": 5,
			"request": {"url": "%s/?%[1]d"}, "fields": {"price": {"path": "data.price", "digits": 2}}, "template": "{price}"}`, n, server.URL))
	}
	events := map[*harness.Kalo]harness.Events{}
	for _, k := range []*harness.Kalo{idle, busy} {
		k.Script(hello)
		k.Start()
		events[k] = k.Subscribe(rpc.Subscription{Prefix: "session/"})
	}
	time.Sleep(feedWarmUp)

	turns, memory := map[*harness.Kalo][]float64{}, []float64{}
	extra := func() time.Duration { return cpuTime(busy.Server.PID) - cpuTime(idle.Server.PID) }
	before, start := extra(), time.Now()
	for n := 0; time.Since(start) < feedRun; n++ {
		for _, k := range []*harness.Kalo{idle, busy} {
			time.Sleep(turnGap)
			sent := time.Now()
			k.Send(fmt.Sprint("s", n/10), "Hello?")
			events[k].Through(session.EventTurnEnded)
			turns[k] = append(turns[k], millis(time.Since(sent)))
		}
		memory = append(memory, megabytes(b, busy.Server.PID, "VmRSS")-megabytes(b, idle.Server.PID, "VmRSS"))
	}
	periods := source.periods(b)
	report(b, map[string]float64{
		"period-s": median(periods), "period-p99-s": periods[len(periods)*99/100],
		"idle-turn-ms": median(turns[idle]), "turn:idle": median(turns[busy]) / median(turns[idle]),
		"KB/feed": median(memory) * 1024 / feedCount, "peak-KB/feed": slices.Max(memory) * 1024 / feedCount,
		"%core": 100 * (extra() - before).Seconds() / time.Since(start).Seconds(),
	})
}
