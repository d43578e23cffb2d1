//go:build unix

package e2e

import (
	"encoding/base64"
	"errors"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/acp-go-sdk"

	"kalo/actors/session"
	"kalo/e2e/harness"
	"kalo/internal/llm/llmtest"
)

// inTurn returns a script that gives these replies in order, then repeats the last.
func inTurn(replies ...llmtest.Reply) func(llmtest.Request) llmtest.Reply {
	var asked atomic.Int64
	return func(llmtest.Request) llmtest.Reply { return replies[min(int(asked.Add(1)), len(replies))-1] }
}

func wantACPError(t *testing.T, err error, code int, part string) {
	t.Helper()
	if failure, ok := errors.AsType[*acp.RequestError](err); !ok || failure.Code != code || !strings.Contains(failure.Message, part) {
		t.Errorf("got %v, want code %d and %q", err, code, part)
	}
}

func TestAnEditorWorksAndLoadsItsThreadAgain(t *testing.T) {
	withAndWithoutServer(t, func(t *testing.T, k *harness.Kalo) {
		file := k.InProject("hello.txt")
		harness.WriteFile(t, file, "Hello, 世界\n")
		k.Script(inTurn(
			llmtest.Reply{Reasoning: "Plan it first.", Calls: []llmtest.Call{{ID: "same", Name: "todo", Arguments: `{"items":[{"text":"Edit","status":"doing"}]}`}}},
			llmtest.Use("edit_file", `{"path":"hello.txt","old_text":"Hello","new_text":"Goodbye"}`),
			llmtest.Say("改好了。")))
		e := openEditor(t, k)
		end := e.begin("Say goodbye")
		request := e.asked()
		wantLines(t, request.kinds(), "allow_once", "allow_always", "reject_once")
		wantIn(t, e.wire(), `"newText":"Goodbye","oldText":"Hello"`)
		request.pick(0)
		end(acp.StopReasonEndTurn)
		wantLines(t, []string{harness.ReadFile(t, file)}, "Goodbye, 世界\n")
		e.quit()

		again := launchEditor(t, k, acp.ClientCapabilities{})
		list, err := again.conn.ListSessions(again.ctx, acp.ListSessionsRequest{Cwd: &k.Project})
		if err != nil || len(list.Sessions) != 1 {
			t.Fatalf("listed %+v, %v", list, err)
		}
		_, err = again.load(list.Sessions[0].SessionId)
		check(t, err)
		for _, e := range []*acpEditor{e, again} {
			wantLines(t, []string{e.thought(), e.said()}, "Plan it first.", "改好了。")
			wantIn(t, e.wire(), `"kind":"edit"`, `"locations":[{"path":"`+file+`"}]`, `"status":"completed"`,
				`"newText":"Goodbye, 世界\n","oldText":"Hello, 世界\n"`, `{"content":"Edit","priority":"medium","status":"in_progress"}`)
		}
		wantIn(t, again.wire(), "user_message_chunk", "Say goodbye")
		again.say("Thanks")
	})
}

func TestAnEditorSeesEachWordOfARetriedReplyOnce(t *testing.T) {
	for name, tt := range map[string]struct{ cut, whole, want string }{
		"a retry that repeats itself goes on": {"One, two", "One, two, three.", "One, two, three."},
		"one that differs starts again":       {"One, two", "Four.", "One, two\n\n*The reply above was cut off, and starts again here.*\n\nFour."},
	} {
		t.Run(name, func(t *testing.T) {
			k := harness.New(t)
			k.Script(inTurn(llmtest.Reply{Text: tt.cut, Cut: true}, llmtest.Say(tt.whole)))
			e := openEditor(t, k)
			e.say("Count")
			wantLines(t, []string{e.said()}, tt.want)
		})
	}
}

func TestAnEditorsPromptOutlivesTheServer(t *testing.T) {
	k := harness.New(t)
	k.Script(inTurn(llmtest.Reply{Text: "One, two", Hold: make(chan struct{})}, llmtest.Say("One, two, three.")))
	k.Start()
	e := openEditor(t, k)
	end := e.begin("Count")
	e.until("the first words", func() bool { return e.said() == "One, two" })
	k.Kill()
	k.Start("--listen", strings.TrimPrefix(k.Server.URL, "http://"))
	end(acp.StopReasonEndTurn)
	wantLines(t, []string{e.said()}, "One, two\n\n> Kalo's server has gone; waiting for it to return.\n\n, three.")
}

func TestAnEditorsMentionsAndImagesReachTheModel(t *testing.T) {
	k := harness.New(t)
	model := k.Script(harness.Rules(""))
	harness.WriteFile(t, k.InHome("agent/models.json"), strings.Replace(string(model.ModelsJSON()), `"id"`, `"input":["text","image"],"id"`, 1))
	e := openEditor(t, k)
	image := base64.StdEncoding.EncodeToString([]byte("\x89PNG\r\n\x1a\npixels"))
	linked := k.InProject("我的 笔记.md")
	_, err := e.send(acp.TextBlock("Compare "), acp.ResourceLinkBlock("notes", (&url.URL{Scheme: "file", Path: linked}).String()), acp.TextBlock(" with "),
		acp.ResourceBlock(acp.EmbeddedResourceResource{TextResourceContents: &acp.TextResourceContents{Uri: "file:///src/a.go#L1:2", Text: "not saved yet"}}),
		acp.ImageBlock(image, "image/png"))
	check(t, err)
	request := model.Requests()[0]
	wantIn(t, request.LastUser(), "Compare [notes]("+linked+") with [a.go#L1:2](/src/a.go#L1:2)", "not saved yet")
	wantIn(t, string(request.Body), image)

	_, err = e.send(acp.AudioBlock("AAAA", "audio/wav"))
	wantACPError(t, err, -32602, "no audio")
	if e.offers.AgentCapabilities.PromptCapabilities.Audio {
		t.Error("audio is on offer")
	}
}

func TestAnEditorAllowsAndRejects(t *testing.T) {
	k := harness.New(t)
	k.Script(harness.Rules(`
		Make a => call bash {"command": "touch a"}
		Make b => call bash {"command": "touch b"}
		Remove => call bash {"command": "rm a"}`))
	e := openEditor(t, k)
	end := e.begin("Make a")
	e.asked().pick(1)
	end(acp.StopReasonEndTurn)
	e.say("Make b") // allowed for the session

	end = e.begin("Remove")
	request := e.asked()
	wantLines(t, request.kinds(), "allow_once", "reject_once")
	request.pick(1)
	end(acp.StopReasonEndTurn)
	wantIn(t, e.wire(), "(deletes files)", `"status":"failed"`, "Denied by the user")
	for _, name := range []string{"a", "b"} {
		_, err := os.Stat(k.InProject(name))
		check(t, err)
	}
}

func TestAnEditorIsAskedForASubagent(t *testing.T) {
	k := harness.New(t)
	k.Script(inTurn(llmtest.Use("spawn_subagent", `{"task":"Write"}`), llmtest.Use("write_file", `{"path":"a","content":"x"}`), llmtest.Say("Done.")))
	e := openEditor(t, k)
	end := e.begin("Delegate")
	e.asked().pick(0)
	end(acp.StopReasonEndTurn)
	wantLines(t, []string{harness.ReadFile(t, k.InProject("a")), e.said()}, "x", "Done.")
}

func TestAnEditorAnswersTheModelsQuestions(t *testing.T) {
	k := harness.New(t)
	k.Script(harness.Rules(`
		Pick => call ask_user {"question": "Which colour?", "options": ["red", "blue"]}
		Name => call ask_user {"question": "Which name?"}`))
	e := openEditor(t, k)
	end := e.begin("Pick")
	e.asked().pick(1)
	end(acp.StopReasonEndTurn)
	e.say("Name")
	wantIn(t, e.said(), "The user answered: blue", "End your turn with the question")

	e = launchEditor(t, k, acp.ClientCapabilities{Elicitation: &acp.ElicitationCapabilities{Form: &acp.ElicitationFormCapabilities{}}})
	e.answer = "小明"
	e.newThread()
	e.say("Name")
	wantIn(t, e.said(), "The user answered: 小明")
}

func TestAnApprovalGivenElsewhereIsWithdrawnFromTheEditor(t *testing.T) {
	k := harness.New(t)
	k.Script(harness.Rules(`Make => call bash {"command": "touch a"}`))
	k.Start()
	e := openEditor(t, k)
	end := e.begin("Make")
	request := e.asked()
	k.Approve(string(e.session))
	harness.Await(k, "the withdrawal", request.withdrawn)
	end(acp.StopReasonEndTurn)
}

func TestAnEditorIsAskedWhatHoldsUpItsPrompt(t *testing.T) {
	k := harness.New(t)
	k.Script(harness.Rules(`Make => call bash {"command": "touch a"}`))
	k.Start()
	approvalOf(t, k.Ask("begun-elsewhere", "Make"))
	e := launchEditor(t, k, acp.ClientCapabilities{})
	_, err := e.load("begun-elsewhere")
	check(t, err)
	end := e.begin("Next")
	e.asked().pick(0)
	end(acp.StopReasonEndTurn)
	wantIn(t, e.said(), "still at work", "Heard: Next")
}

func TestAnEditorCancels(t *testing.T) {
	withAndWithoutServer(t, func(t *testing.T, k *harness.Kalo) {
		k.Script(inTurn(llmtest.Reply{Text: "So far", Hold: make(chan struct{})}, llmtest.Use("bash", `{"command":"touch a"}`), llmtest.Say("Fine.")))
		e := openEditor(t, k)
		end := e.begin("Talk")
		e.until("the first words", func() bool { return e.said() == "So far" })
		check(t, e.conn.Cancel(e.ctx, acp.CancelNotification{SessionId: e.session}))
		end(acp.StopReasonCancelled)

		end = e.begin("Act")
		e.asked()
		check(t, e.conn.Cancel(e.ctx, acp.CancelNotification{SessionId: e.session}))
		end(acp.StopReasonCancelled)
		e.say("Go on")
		wantLines(t, []string{e.said()}, "So farFine.")
		wantIn(t, e.wire(), "interrupted before it ran")
	})
}

func TestAnEditorThatLeavesStopsItsTurn(t *testing.T) {
	withAndWithoutServer(t, func(t *testing.T, k *harness.Kalo) {
		model := k.Script(inTurn(llmtest.Reply{Text: "So far", Hold: make(chan struct{})}))
		e := openEditor(t, k)
		e.begin("Talk")
		e.until("the first words", func() bool { return e.said() == "So far" })
		e.quit()
		harness.Await(k, "the model call's end", model.Requests()[0].Done)
		view := decode[session.View](t, []byte(k.Run("rpc", "session.get", `{"session":"`+string(e.session)+`"}`).Stdout))
		wantLines(t, append(harness.Dialogue(view), view.Status), "user: Talk", "assistant: So far", "idle")
	})
}

func TestAnEditorsModesAndCommands(t *testing.T) {
	k := harness.New(t)
	model := k.Script(harness.Rules(`Write => call write_file {"path": "a", "content": "x"}`))
	e := launchEditor(t, k, acp.ClientCapabilities{})
	made := e.newThread(acp.McpServer{Stdio: &acp.McpServerStdio{Name: "tickets", Command: "true"}})
	wantLines(t, []string{string(made.Modes.CurrentModeId)}, "default")
	e.until("the commands", func() bool { return strings.Contains(e.wire(), `"name":"undo"`) })
	if wire := e.wire(); strings.Index(wire, "currentModeId") > strings.Index(wire, "availableCommands") || strings.Contains(wire, `"name":"new"`) {
		t.Errorf("the commands came before the session's id, or include /new:\n%s", wire)
	}

	check(t, e.setMode("ask"))
	e.say("Hello")
	if tools := model.Requests()[0].Tools; len(tools) > 0 {
		t.Errorf("in ask mode the model has %q", tools)
	}
	check(t, e.setMode("acceptEdits"))
	e.say("Write")
	wantLines(t, []string{harness.ReadFile(t, k.InProject("a"))}, "x")
	wantACPError(t, e.setMode("reckless"), -32602, "is not a mode")

	for _, command := range []string{"/mode plan", "/new", "/stop"} {
		e.say(command)
	}
	wantIn(t, e.wire(), `"currentModeId":"plan"`)
	wantIn(t, e.said(), "The MCP server tickets-", "The mode is plan.", "/new does not work here", "Nothing is running")
}

func TestAnEditorHearsWhyATurnEnded(t *testing.T) {
	finish := func(reason string) llmtest.Reply {
		return llmtest.Reply{Body: `data: {"choices":[{"delta":{"content":"Well"},"finish_reason":"` + reason + `"}]}` + "\n\ndata: [DONE]\n\n"}
	}
	for want, reply := range map[acp.StopReason]llmtest.Reply{
		acp.StopReasonMaxTokens:       finish("length"),
		acp.StopReasonRefusal:         finish("content_filter"),
		acp.StopReasonMaxTurnRequests: llmtest.Use("list_directory", `{"path":"."}`),
	} {
		t.Run(string(want), func(t *testing.T) {
			k := harness.New(t)
			k.Setenv("KALO_MAX_STEPS", "2")
			k.Script(inTurn(reply))
			openEditor(t, k).begin("Go")(want)
		})
	}
}

func TestAnEditorGetsErrorsInASentence(t *testing.T) {
	k := harness.New(t)
	k.Script(inTurn(llmtest.Reply{Status: 401, Body: `{"error":{"message":"bad key"}}`}, llmtest.Say("Fine.")))
	e := openEditor(t, k)
	_, err := e.send(acp.TextBlock("Hello"))
	wantACPError(t, err, -32603, "refused the API key")
	_, err = e.send(acp.TextBlock(" "))
	wantACPError(t, err, -32602, "empty")
	e.say("Again")

	_, err = e.conn.NewSession(e.ctx, acp.NewSessionRequest{Cwd: "."})
	wantACPError(t, err, -32602, "absolute path")
	_, err = e.load("nowhere")
	wantACPError(t, err, -32002, "no session")
	_, err = e.send(acp.TextBlock("Hello"))
	wantACPError(t, err, -32002, "not open")
}
