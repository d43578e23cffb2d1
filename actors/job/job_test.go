//go:build unix

package job

import (
	"context"
	"testing"
	"time"

	"kalo/actors"
	"kalo/actors/session"
	"kalo/persistence"
)

func TestEndIsReportedOnceThoughMarkingItWasCutOff(t *testing.T) {
	r := newRig(t)
	heard, memory := make(inbox, 10), persistence.NewMemory()
	listen := func(string) actors.Actor { return &listener{heard} }
	outbox := actors.Kind{Name: "outbox", New: listen}
	sessions := actors.Kind{Name: "session", New: listen, Messages: actors.Names{"prompt": session.Prompt{}}}
	r.call("mine", "bash", `{"command":"echo $((6*7)); exit 3","run_in_background":true}`)

	stuck, marking := r.Kind(), make(chan struct{}, 2)
	stuck.Effects[1] = actors.Repeatable("mark", func(ctx context.Context, _ actors.Run, _ markReported) (actors.Message, error) {
		marking <- struct{}{}
		<-ctx.Done()
		return nil, ctx.Err()
	})
	stop := r.serve(memory, stuck, outbox, sessions)
	for range 2 {
		switch m := (<-heard).(type) {
		case actors.Notification:
			wantIn(t, m.Title+m.Text+m.Session, "Job bash-1 failed", "exit code 3", "42", "mine")
		case session.Prompt:
			wantIn(t, m.News+m.Text, newsType, "exit code 3", "42")
		}
	}
	<-marking
	if err := r.System.Send(pathOf("bash-1"), follow{}); err != nil { // as after a failure to mark it
		t.Fatal(err)
	}
	<-marking
	stop()

	stop = r.serve(memory, r.Kind(), outbox, sessions)
	for busy := true; busy; time.Sleep(10 * time.Millisecond) {
		busy = false
		for _, info := range must(r.System.List("")) {
			busy = busy || info.Kind == "job" || info.Mailbox > 0
		}
	}
	stop()
	if reported := must(r.folder().get("bash-1")).Reported; len(heard) > 0 || !reported {
		t.Errorf("%d more messages came, and reported is %t", len(heard), reported)
	}
}
