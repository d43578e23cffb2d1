package session

import (
	"os"
	"testing"
)

func TestDeletingASessionStopsItsQueuedMessages(t *testing.T) {
	r := newRig(t, obey)
	first := r.send(`!bash {"command":"make"}`)
	second := r.send("two")
	r.approval()
	r.must(r.Delete(t.Context(), "s"))
	wantEnd(t, r.outcome(first), Stopped, "")
	wantEnd(t, r.outcome(second), Stopped, "")
}

func TestATranscriptDeletedByHandStartsAgainWithAHeader(t *testing.T) {
	r := newRig(t, obey)
	r.turn("one")
	r.must(r.System.Flush())
	file, _ := r.Transcripts.Find("s")
	r.must(os.Remove(file))

	r.turn("two")
	r.must(r.System.Flush())
	file, _ = r.Transcripts.Find("s")
	content, err := os.ReadFile(file)
	r.must(err)
	wantIn(t, string(content), `{"type":"session"`, "heard: two")
}
