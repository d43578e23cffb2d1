package session

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"
)

// The first release wrote this transcript, and sent those messages for its last
// question; their system prompt is cut to the part that the transcript holds.
// Any other request would cost each old session its cache.
func TestAReleasedTranscriptGivesTheSameContext(t *testing.T) {
	r := newRig(t, obey)
	file, err := filepath.Abs("testdata/stubbed-and-compacted.jsonl")
	r.must(err)
	log, err := r.Transcripts.Load(file, nil)
	r.must(err)
	path := log.Path(log.Leaf())
	question, _ := latestQuestion(path)

	request, err := r.SideRequest("")
	r.must(err)
	h := historyOf(log.Path(question), newScratch()).fit(roomIn(request.Model))
	request.System, request.Messages = h.system, h.messages()
	_, err = r.LLM.Stream(t.Context(), request, nil)
	r.must(err)

	sent, err := os.ReadFile("testdata/stubbed-and-compacted.sent.json")
	r.must(err)
	if got, want := gjson.GetBytes(r.lastRequest().Body, "messages").Raw, gjson.GetBytes(sent, "@ugly").Raw; got != want {
		t.Errorf("the model was sent\n%s\nwant\n%s", got, want)
	}
}
