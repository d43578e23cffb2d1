package llm

import (
	"strings"
	"testing"

	"kalo/config"
	"kalo/internal/llm/llmtest"
)

func TestAModelThatRefusesALevelIsAskedWithNone(t *testing.T) {
	tests := []struct {
		name, refusal string
		want          Kind
		requests      int
	}{
		{"the refusal is remembered", "This model always engages in thinking and cannot be disabled", "", 3},
		{"it may be in Chinese", "该模型始终思考", "", 3},
		{"another refusal stands", "No such model", Rejected, 2},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			srv := llmtest.Serve(t, func(r llmtest.Request) llmtest.Reply {
				if strings.Contains(string(r.Body), "reasoning_effort") {
					return llmtest.Reply{Status: 400, Body: tt.refusal}
				}
				return llmtest.Reply{Text: "hi"}
			})
			m := model(config.APICompletions)
			m.BaseURL, m.Reasoning = srv.URL, true
			client, req := New(nil), ask(m)
			req.Thinking = "medium"
			for range 2 {
				if _, err := client.Stream(t.Context(), req, nil); kindOf(err) != tt.want {
					t.Errorf("error = %v, want kind %q", err, tt.want)
				}
			}
			if got := len(srv.Requests()); got != tt.requests {
				t.Errorf("%d requests, want %d", got, tt.requests)
			}
		})
	}
}
