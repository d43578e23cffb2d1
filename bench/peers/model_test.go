//go:build peers && linux

package peers

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"kalo/internal/llm/llmtest"
)

// model is the mock. It decides from the request alone, so a restarted peer is answered like any other.
type model struct {
	url, readTool string

	mu       sync.Mutex
	requests []request
	answered map[task]time.Time
	hook     func(job task, step int, r llmtest.Request) (drop bool)
}

// A request is one step of a task.
type request struct {
	job  task
	at   time.Time
	body []byte
}

func newModel(t *testing.T, readTool string) *model {
	m := &model{readTool: readTool, answered: map[task]time.Time{}}
	m.url = llmtest.Serve(t, m.reply).URL
	return m
}

// provider describes the model in the form that Kalo, pi and OpenClaw share.
func (m *model) provider() string {
	return fmt.Sprintf(`{"mock": {"baseUrl": %q, "api": "openai-completions", "apiKey": %q,
		"models": [{"id": "mock", "name": "mock", "contextWindow": 200000, "maxTokens": 8192}]}}`, m.url, llmtest.Key)
}

func (m *model) reply(r llmtest.Request) llmtest.Reply {
	at := time.Now()
	open, step := progress(r.Messages)
	if len(open) == 0 || !slices.Contains(r.Tools, m.readTool) {
		return aside(r)
	}
	job := open[len(open)-1]
	m.mu.Lock()
	m.requests = append(m.requests, request{job, at, r.Body})
	hook := m.hook
	m.mu.Unlock()
	if hook != nil && hook(job, step, r) {
		return llmtest.Reply{Cut: true}
	}
	if step < job.reads {
		return llmtest.Use(m.readTool, fmt.Sprintf(`{"path": %q}`, job.file(step)))
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	var answers []string
	for _, job := range open {
		answers = append(answers, job.answer())
		if m.answered[job].IsZero() {
			m.answered[job] = at
		}
	}
	return llmtest.Say(strings.Join(answers, " "))
}

// progress returns the tasks that a conversation has not answered, and how many tool results follow the newest.
func progress(messages []llmtest.Message) (open []task, step int) {
	var seen []task
	for _, message := range messages {
		switch message.Role {
		case "user":
			for _, job := range tasksIn(message.Text) {
				if !slices.Contains(seen, job) {
					seen, open, step = append(seen, job), append(open, job), 0
				}
			}
		case "assistant":
			open = slices.DeleteFunc(open, func(job task) bool { return strings.Contains(message.Text, job.answer()) })
		case "tool":
			step++
		}
	}
	return open, step
}

// aside answers a request that a peer makes for itself, such as for a title. No measure counts it.
func aside(r llmtest.Request) llmtest.Reply {
	var options struct{ Stream bool }
	if json.Unmarshal(r.Body, &options) == nil && options.Stream {
		return llmtest.Say("Nothing to add.")
	}
	return llmtest.Reply{
		Header: http.Header{"Content-Type": {"application/json"}},
		Body:   `{"choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "Nothing to add."}}]}`,
	}
}

// intercept has hook see each later step before it is answered, or dropped.
func (m *model) intercept(hook func(job task, step int, r llmtest.Request) (drop bool)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.hook = hook
}

func (m *model) requestsOf(job task) []request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(m.requests), func(r request) bool { return r.job != job })
}

// answeredAt is zero until the model has answered the task.
func (m *model) answeredAt(job task) time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.answered[job]
}
