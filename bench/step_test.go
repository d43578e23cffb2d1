package bench

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"kalo/e2e/harness"
)

const (
	steps  = 525
	window = 50 // steps, over which CPU time is averaged
)

// BenchmarkToolStep measures the server's CPU time for a step that reads a file
// of 1 KiB: over the first 50 steps of a turn, around step 50, and around step 500.
func BenchmarkToolStep(b *testing.B) {
	var first, early, late []float64
	for range 5 {
		used := cpuByStep(b)
		mean := func(from int) float64 { return millis(used[from+window]-used[from]) / window }
		first, early, late = append(first, mean(0)), append(early, mean(25)), append(late, mean(475))
	}
	report(b, map[string]float64{
		"first50-cpu-ms": median(first), "step50-cpu-ms": median(early), "step500-cpu-ms": median(late),
		"step500:step50": median(late) / median(early),
	})
}

// cpuByStep returns the server's CPU time at each request of one long turn.
// Its model parses nothing, so that it takes little of the machine.
func cpuByStep(b *testing.B) (used []time.Duration) {
	k := harness.New(b)
	for n := range steps {
		harness.WriteFile(b, k.InProject(fmt.Sprintf("f%d.txt", n)), strings.Repeat(fmt.Sprintf("a line of file number %09d\n", n), 32))
	}
	var mu sync.Mutex
	var body bytes.Buffer
	done := make(chan struct{})
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body.Reset()
		_, _ = io.Copy(&body, r.Body)
		n := len(used)
		used = append(used, cpuTime(k.Server.PID))
		delta := fmt.Sprintf(`{"tool_calls":[{"index":0,"id":"call%d","type":"function","function":{"name":"read_file","arguments":"{\"path\":\"f%d.txt\"}"}}]}`, n, n)
		if n == steps {
			delta = `{"content":"Done."}`
			close(done)
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":%s}]}\n\n", delta)
		fmt.Fprint(w, "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}],\"usage\":{\"prompt_tokens\":1000,\"completion_tokens\":10}}\n\ndata: [DONE]\n\n")
	}))
	defer model.Close()
	harness.WriteFile(b, k.InHome("agent/models.json"), fmt.Sprintf(
		`{"providers":{"mock":{"baseUrl":%q,"api":"openai-completions","apiKey":"x","models":[{"id":"big","contextWindow":1000000}]}}}`, model.URL))

	mu.Lock()
	k.Start()
	mu.Unlock()
	k.Send("s", "Read the files.")
	harness.Await(k, "the last step", done)
	k.Stop()
	// A failed read is a fast step too.
	if read := bytes.Count(body.Bytes(), []byte("a line of file")); read != steps*32 {
		b.Fatalf("the last request holds %d lines of the files, want %d", read, steps*32)
	}
	return used
}
