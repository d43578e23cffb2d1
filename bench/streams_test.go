package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	openai "github.com/sashabaranov/go-openai"
	"golang.org/x/sync/errgroup"

	"kalo/e2e/harness"
	"kalo/internal/rpc"
)

const (
	streamPieces = 40
	streamPause  = 50 * time.Millisecond // between pieces
)

// BenchmarkStreams compares the server's cost for each session when 1,000
// stream at once with that when 100 do. It fails if any answer is lost.
func BenchmarkStreams(b *testing.B) {
	cpu, memory := map[int][]float64{}, map[int][]float64{}
	for range 3 {
		for _, sessions := range []int{100, 1000} {
			ms, kilobytes := streamAtOnce(b, sessions)
			cpu[sessions], memory[sessions] = append(cpu[sessions], ms), append(memory[sessions], kilobytes)
		}
	}
	report(b, map[string]float64{
		"at100-cpu-ms": median(cpu[100]), "at1000-cpu-ms": median(cpu[1000]), "cpu-1000:100": median(cpu[1000]) / median(cpu[100]),
		"at100-KB": median(memory[100]), "at1000-KB": median(memory[1000]), "memory-1000:100": median(memory[1000]) / median(memory[100]),
	})
}

// streamAtOnce returns the CPU time and the rise in peak memory for each
// session. Each has a client of its own that watches it over a websocket.
func streamAtOnce(b *testing.B, sessions int) (cpuMillis, kilobytes float64) {
	k := harness.New(b)
	k.Patience = 5 * time.Minute
	model := &chorus{size: int64(sessions), full: make(chan struct{})}
	server := httptest.NewServer(model)
	b.Cleanup(server.Close)
	harness.WriteFile(b, k.InHome("agent/models.json"), fmt.Sprintf(
		`{"providers":{"mock":{"baseUrl":%q,"api":"openai-completions","apiKey":"x","models":[{"id":"small"}]}}}`, server.URL))
	k.Start()
	defer k.Stop()
	// What only a first turn costs would flatter the larger crowd.
	k.Ask(soloist, soloist)
	cpuBefore, memoryBefore := cpuTime(k.Server.PID), megabytes(b, k.Server.PID, "VmRSS")

	name := func(n int) string { return fmt.Sprintf("voice-%04d", n) }
	ctx, cancel := context.WithTimeout(b.Context(), k.Patience)
	defer cancel()
	var watchers errgroup.Group
	for n := range sessions {
		stream, err := rpc.Remote(k.Server.URL, k.Server.Token).Subscribe(ctx, rpc.Subscription{Prefix: "session/" + name(n)})
		must(b, err)
		defer stream.Close()
		watchers.Go(func() error {
			for {
				if event, err := stream.Next(ctx); err != nil || event.Type == "turn.ended" {
					return err
				}
			}
		})
	}
	together(b, 10, sessions/10, func(sender, n int) error {
		id := name(n*10 + sender)
		return k.Try("session.send", harness.Params{"session": id, "text": id}, nil)
	})
	harness.Await(k, "every session to be in flight", model.full)
	must(b, watchers.Wait())
	cpu, peak := cpuTime(k.Server.PID)-cpuBefore, megabytes(b, k.Server.PID, "VmHWM")

	for n := range sessions {
		want := []string{"user: " + name(n), "assistant: " + strings.Repeat(name(n)+".", streamPieces)}
		if got := harness.Dialogue(k.Get(name(n))); !slices.Equal(got, want) {
			b.Fatalf("session %s holds %q, want %q", name(n), got, want)
		}
	}
	if asked := model.asked.Load(); asked != model.size {
		b.Fatalf("%d sessions made %d requests", sessions, asked)
	}
	return millis(cpu) / float64(sessions), (peak - memoryBefore) * 1024 / float64(sessions)
}

// soloist is the one prompt that a chorus answers without waiting.
const soloist = "soloist"

// chorus is a model that repeats each prompt, a piece at a time. No stream
// gets its second piece until all of them are open.
type chorus struct {
	size  int64
	asked atomic.Int64
	full  chan struct{}
}

func (c *chorus) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Messages []openai.ChatCompletionMessage
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	words := strings.Fields(request.Messages[len(request.Messages)-1].Content)
	prompt := words[len(words)-1]
	w.Header().Set("Content-Type", "text/event-stream")
	for piece := range streamPieces {
		fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{\"content\":%q}}]}\n\n", prompt+".")
		_ = http.NewResponseController(w).Flush() // a lost client shows as a lost answer
		if prompt == soloist {
			continue
		}
		if piece == 0 && c.asked.Add(1) == c.size {
			close(c.full)
		}
		select {
		case <-c.full:
			time.Sleep(streamPause)
		case <-r.Context().Done():
			return
		}
	}
	fmt.Fprint(w, "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}],\"usage\":{\"prompt_tokens\":1000,\"completion_tokens\":100}}\n\ndata: [DONE]\n\n")
}
