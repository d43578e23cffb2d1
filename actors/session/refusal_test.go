package session

import (
	"slices"
	"strings"
	"testing"
)

// refusing obeys, but refuses every request that holds the given text.
func refusing(text, message string) func(req) reply {
	return func(r req) reply {
		switch {
		case strings.Contains(string(r.Body), text):
			return reply{Status: 400, Body: `{"error":{"message":"` + message + `"}}`}
		case r.Last().Text == "read and wait":
			both := uses("read_file", `{"path":"a.txt"}`)
			both.Calls = append(both.Calls, uses("bash", `{"command":"wait"}`).Calls...)
			return both
		}
		return obey(r)
	}
}

func TestARefusedImageDoesNotEndTheSession(t *testing.T) {
	for message, outcome := range map[string]string{"Could not process image": Answered, "图片解析错误": Answered, "No such model": Failed} {
		r := newRig(t, refusing("image_url", message))
		r.write("../agent/models.json", strings.Replace(string(r.model.ModelsJSON()), "128000", `128000,"input":["text","image"]`, 1))
		r.write("torn.png", "\x89PNG\r\n\x1a\n\x00\x00")
		wantEnd(t, r.turn(`!read_file {"path":"torn.png"}`), outcome, "")
		wantEnd(t, r.turn("next"), outcome, "")
		if told := strings.Count(r.notes(), "without the images"); (told == 1) != (outcome == Answered) {
			t.Errorf("after %q the notes are %q", message, r.notes())
		}
	}
}

func TestRefusedReasoningDoesNotEndTheSession(t *testing.T) {
	for _, message := range []string{"Invalid `signature` in `thinking` block", "The encrypted content could not be verified", "Corrupted thought signature"} {
		r := newRig(t, func(r req) reply {
			if r.Last().Text == "ponder" {
				return reply{Text: "done", Reasoning: "pondered"}
			}
			return refusing("pondered", message)(r)
		})
		r.turn("ponder")
		wantEnd(t, r.turn("one"), Answered, "heard: one")
		wantEnd(t, r.turn("two"), Answered, "heard: two")
		if n := len(r.model.Requests()); n != 4 || !strings.Contains(r.notes(), "earlier reasoning") {
			t.Errorf("after %q there were %d requests, and the notes are %q", message, n, r.notes())
		}
		wantEnd(t, r.turn("pondered, says the user"), Failed, message)
	}
}

func TestModerationDoesNotEndTheSession(t *testing.T) {
	t.Run("when it is the summary that is refused", func(t *testing.T) {
		r := newRig(t, func(r req) reply {
			if r.Last().Text == "read much" {
				much := uses("read_file", `{"path":"a.txt"}`)
				much.Calls = slices.Repeat(much.Calls, 6)
				return much
			}
			return refusing("alpha", "Content Exists Risk")(r)
		})
		r.setWindow(4000)
		r.write("a.txt", strings.Repeat("alpha\n", 400))
		wantEnd(t, r.turn("read much"), Failed, "you can go on")
		if !isSummary(r.lastRequest()) {
			t.Error("no summary was asked for")
		}
		wantEnd(t, r.turn("next"), Answered, "heard: next")
	})
	t.Run("when the text came in a turn that was stopped", func(t *testing.T) {
		r := newRig(t, refusing("alpha", "Content Exists Risk"), "mode: bypass")
		id := r.send("read and wait")
		<-r.running
		r.must(r.Stop("s"))
		r.outcome(id)
		wantEnd(t, r.turn("one"), Failed, "you can go on")
		wantEnd(t, r.turn("two"), Answered, "heard: two")
	})
}

func TestAMessageLargerThanTheWindowCostsNoHistory(t *testing.T) {
	r := newRig(t, refusing("flood", "prompt is too long"))
	r.setWindow(8000)
	r.turn("a precious detail")
	wantEnd(t, r.turn(strings.Repeat("flood ", 20_000)), Failed, "put the text in a file")
	wantEnd(t, r.turn("next"), Answered, "heard: next")
	if n := len(r.model.Requests()); n != 3 || r.lastRequest().Messages[1].Text != "a precious detail" {
		t.Errorf("%d requests; the last was %.600s", n, r.lastRequest().Body)
	}
}

func TestASmallModelReadsPartOfALargeResult(t *testing.T) {
	r := newRig(t, obey)
	r.setWindow(8000)
	r.write("a.txt", strings.Repeat("some words of text\n", 5000))
	wantEnd(t, r.turn(`!read_file {"path":"a.txt"}`), Answered, "ask for less at a time")
}
