package schedule

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"kalo/actors/session"
)

func (w *world) openHook(id string) string {
	hook, err := w.setHook(w.t.Context(), ScheduledSwitch{ScheduledRef{id}, true})
	w.must(err)
	return hook.Secret
}

func (w *world) post(id, secret, delivery, body string) int {
	r := httptest.NewRequest(http.MethodPost, hookPath+id, strings.NewReader(body))
	r.SetPathValue("id", id)
	r.Header.Set("Authorization", "Bearer "+secret)
	r.Header.Set("Idempotency-Key", delivery)
	reply := httptest.NewRecorder()
	w.ServeHTTP(reply, r)
	return reply.Code
}

func TestAWebhookRefuses(t *testing.T) {
	tasks := []string{watchTask("a", manual, "cat"), watchTask("closed", manual, "cat"), watchTask("paused", manual, "cat", `"enabled":false`)}
	inWorld(t, strings.Join(tasks, ","), func(t *testing.T, w *world) {
		revoked := w.openHook("a")
		a, paused := w.openHook("a"), w.openHook("paused")
		for name, tt := range map[string]struct {
			id, secret, body string
			want             int
		}{
			"a replaced secret":         {"a", revoked, "", http.StatusUnauthorized},
			"another task's secret":     {"a", paused, "", http.StatusUnauthorized},
			"a task with no webhook":    {"closed", "", "", http.StatusUnauthorized},
			"an unknown task, likewise": {"nobody", a, "", http.StatusUnauthorized},
			"a paused task":             {"paused", paused, "", http.StatusConflict},
			"a large body":              {"a", a, strings.Repeat("x", maxBodyBytes+1), http.StatusRequestEntityTooLarge},
		} {
			if got := w.post(tt.id, tt.secret, "", tt.body); got != tt.want {
				t.Errorf("%s got %d, want %d", name, got, tt.want)
			}
		}
		w.wantRuns("a")
		w.pass(time.Minute)
		for range hookBurst {
			w.post("a", a, "same", "")
		}
		if got := w.post("a", a, "same", ""); got != http.StatusTooManyRequests {
			t.Errorf("a flood got %d, want 429", got)
		}
		w.wantRuns("a", "00:01 webhook ok")
	})
}

func TestAWebhooksBodyIsData(t *testing.T) {
	inWorld(t, watchTask("a", manual, "cat")+","+agentTask("b", manual), func(t *testing.T, w *world) {
		w.answer(session.Answered, "")
		a := w.openHook("a")
		w.post("a", a, "1", "$(echo one)")
		w.post("a", a, "2", "`echo two`")
		w.post("b", w.openHook("b"), "", "three\"\nfour")
		w.wantNotified("a: $(echo one)", "a: `echo two`")
		w.with(func() {
			if text := w.prompts[0].Text; !strings.HasSuffix(text, "\n"+`"three\"\nfour"`) {
				t.Errorf("the prompt is %q, want it to end in the quoted body", text)
			}
		})
	})
}
