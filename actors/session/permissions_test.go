package session

import (
	"slices"
	"strings"
	"testing"

	"kalo/actors/tool"
)

const writeB = `!write_file {"path":"b.txt","content":"one\ntwo\n"}`

func TestAWriteWaitsForApprovalIsReportedAndCanBeUndone(t *testing.T) {
	r := newRig(t, obey)
	id := r.send(writeB)
	if approval := r.approval(); approval.Tool != "write_file" || r.read("b.txt") != "" {
		t.Fatalf("approval = %+v, file = %q", approval, r.read("b.txt"))
	}
	r.answer(tool.Decision{Allow: true})
	want := []FileChange{{Path: "b.txt", Kind: "created", Added: 2}}
	if got := r.outcome(id).Changes; !slices.Equal(got, want) || r.read("b.txt") != "one\ntwo\n" {
		t.Errorf("changes = %+v, file = %q", got, r.read("b.txt"))
	}

	wantEnd(t, r.turn("/undo"), Answered, "b.txt")
	r.turn("and now?")
	if wantIn(t, string(r.lastRequest().Body), "the user undid"); r.read("b.txt") != "" {
		t.Error("the file is still there")
	}
}

func TestAWriteFailsWhenTheTrashDoes(t *testing.T) {
	r := newRig(t, obey, "mode: acceptEdits")
	r.write("../trash", "a file where the folder belongs")
	wantEnd(t, r.turn(`!write_file {"path":"a.txt","content":"gone"}`), Answered, "trash")
	if got := r.read("a.txt"); got != "alpha\n" {
		t.Errorf("a.txt holds %q", got)
	}
}

func TestTheReasonForADenialGoesToTheModel(t *testing.T) {
	r := newRig(t, obey)
	id := r.send(writeB)
	r.answer(tool.Decision{Reason: "写到 docs 里"})
	wantEnd(t, r.outcome(id), Answered, "Denied by the user, who said: 写到 docs 里")
}

func TestAGrantLastsForTheSessionButCoversNeitherDeletionNorTheNetwork(t *testing.T) {
	r := newRig(t, obey)
	id := r.send(`!bash {"command":"make"}`)
	r.answer(tool.Decision{Allow: true, Remember: true})
	r.outcome(id)
	r.crash()
	wantEnd(t, r.turn(`!bash {"command":"test"}`), Answered, "ran test")

	for _, command := range []string{"rm", "rm", "curl"} {
		id = r.send(`!bash {"command":"` + command + `"}`)
		r.answer(tool.Decision{Allow: true, Remember: true})
		wantEnd(t, r.outcome(id), Answered, "ran "+command)
	}
	r.must(r.Send("other", Prompt{ID: "x", Text: `!bash {"command":"make"}`, Unattended: true}, Delivery{}))
	wantEnd(t, r.outcome("x"), Answered, "nobody is there")
}

func TestNobodyIsAskedAboutAMalformedCall(t *testing.T) {
	r := newRig(t, obey)
	for call, want := range map[string]string{
		`!bash {}`:                `"command" is required`,
		`!bash {"command":7}`:     "must be of type string",
		`!shell {"command":"ls"}`: "no tool called",
		`!write_file {"path":"../../outside","content":""}`: "outside",
	} {
		wantEnd(t, r.turn(call), Answered, want)
	}
}

func TestChangingTheModeSettlesAWaitingCall(t *testing.T) {
	for mode, want := range map[tool.Mode]string{tool.AcceptEdits: "Wrote", tool.Plan: "plan mode allows only reading"} {
		r := newRig(t, obey)
		id := r.send(writeB)
		r.approval()
		r.must(r.Change("s", Change{Mode: mode}))
		wantEnd(t, r.outcome(id), Answered, want)
	}
}

func TestTheModelCanAskAQuestionEvenInBypass(t *testing.T) {
	r := newRig(t, obey, "mode: bypass")
	id := r.send(`!ask_user {"question":"Tea or coffee?","options":["tea","coffee"]}`)
	if a := r.approval(); a.Question != "Tea or coffee?" || len(a.Options) != 2 {
		t.Errorf("approval = %+v", a)
	}
	r.crash()
	r.answer(tool.Decision{Allow: true, Reason: "tea"})
	wantEnd(t, r.outcome(id), Answered, "The user answered: tea")
}

func TestSubagents(t *testing.T) {
	const delegate = `!spawn_subagent {"task":"!bash {\"command\":\"COMMAND\"}"}`
	running := func(command string) string { return strings.Replace(delegate, "COMMAND", command, 1) }

	t.Run("one asks through its parent, starts afresh, and has its calls counted", func(t *testing.T) {
		r := newRig(t, obey)
		r.turn("a private remark")
		id := r.send(running("make"))
		r.approval()
		child, err := r.Get(r.view().Subagents[0], 10)
		if err != nil || len(child.Messages) != 2 || strings.Contains(string(r.lastRequest().Body), "private") {
			t.Errorf("the subagent is %+v (%v)", child, err)
		}
		r.crash()
		r.answer(tool.Decision{Allow: true})
		ended := r.outcome(id)
		wantEnd(t, ended, Answered, "ran make\n\n[Its calls, as counted by Kalo: bash × 1; failed 0, denied 0]")
		if list, _ := r.List(); ended.Spent.Calls != 4 || len(list) != 1 {
			t.Errorf("spent %+v; sessions listed: %+v", ended.Spent, list)
		}
	})
	t.Run("one has no more rights than its parent", func(t *testing.T) {
		r := newRig(t, obey, "mode: plan")
		wantEnd(t, r.turn(running("make")), Answered, "bash × 1; failed 0, denied 1")
	})
	t.Run("one loses a right when its parent does", func(t *testing.T) {
		r := newRig(t, inTurn(uses("spawn_subagent", `{"task":"go"}`), calls("bash", "wait", "more"), says("done")), "mode: bypass")
		id := r.send("go")
		<-r.running
		child := r.view().Subagents[0]
		r.must(r.Change("s", Change{Mode: tool.Plan}))
		r.until(func(View) bool { v, _ := r.Get(child, 0); return v.Mode == "plan" })
		close(r.release)
		if r.outcome(id); r.commands() != "wait" {
			t.Errorf("commands run: %s", r.commands())
		}
	})
	t.Run("stop ends it and its calls", func(t *testing.T) {
		r := newRig(t, obey, "mode: bypass")
		id := r.send(running("wait"))
		<-r.running
		r.must(r.Stop("s"))
		wantEnd(t, r.outcome(id), Stopped, "")
		if infos, _ := r.System.List(""); len(infos) != 1 {
			t.Errorf("actors = %+v", infos)
		}
	})
	t.Run("they go two deep", func(t *testing.T) {
		r := newRig(t, func(r req) reply {
			if r.Last().Role == "user" {
				return uses("spawn_subagent", `{"task":"deeper"}`)
			}
			return obey(r)
		})
		wantEnd(t, r.turn("go"), Answered, "heard: heard: heard: there is no tool called")
	})
}
