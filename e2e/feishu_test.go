package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"kalo/actors/gateway/chat"
	"kalo/actors/gateway/feishu/feishutest"
	"kalo/e2e/harness"
	"kalo/internal/llm/llmtest"
	"kalo/internal/rpc"
)

// channelOnce returns what the settings page shows of a channel, once ok accepts it.
func channelOnce(k *harness.Kalo, name string, ok func(chat.ChannelInfo) bool) chat.ChannelInfo {
	for events := k.Subscribe(rpc.Subscription{Prefix: "gateway/" + name}); ; events.Through(chat.EventChanged) {
		var list chat.ChannelList
		k.Call("channels.list", nil, &list)
		if i := slices.IndexFunc(list.Channels, func(c chat.ChannelInfo) bool { return c.Name == name && ok(c) }); i >= 0 {
			return list.Channels[i]
		}
	}
}

func stateIs(state string) func(chat.ChannelInfo) bool {
	return func(c chat.ChannelInfo) bool { return c.State == state }
}

// stallingOnce is a model whose first reply never ends. It says when that has begun.
func stallingOnce(then func(llmtest.Request) llmtest.Reply) (script func(llmtest.Request) llmtest.Reply, begun <-chan struct{}) {
	var calls atomic.Int32
	first := make(chan struct{})
	return func(r llmtest.Request) llmtest.Reply {
		if calls.Add(1) > 1 {
			return then(r)
		}
		close(first)
		return llmtest.Reply{Hold: make(chan struct{})}
	}, first
}

// onFeishu starts a server that is paired by QR code.
func onFeishu(t *testing.T, script func(llmtest.Request) llmtest.Reply) (*harness.Kalo, *feishutest.Server, *llmtest.Server) {
	t.Parallel()
	k, feishu := harness.New(t), feishutest.New(t)
	k.Setenv("KALO_FEISHU_BASE_URL", feishu.URL)
	k.Setenv("KALO_REFLECT", "false")
	model := k.Script(script)
	k.Start()
	feishu.Police()
	feishu.Scan("feishu")
	k.Call("channels.scan", harness.Params{"name": "feishu"}, nil)
	feishu.AwaitConnection(1)
	return k, feishu, model
}

func feishuTexts(feishu *feishutest.Server) (texts []string) {
	for _, m := range feishu.Messages() {
		texts = append(texts, m.Text)
	}
	return texts
}

func TestFeishuAnswersOnceThroughAKillARedeliveryAndADisconnect(t *testing.T) {
	script, begun := stallingOnce(harness.Rules("pack => An umbrella.\nthanks => Welcome."))
	k, feishu, model := onFeishu(t, script)
	question := feishutest.Text(feishutest.Owner, "What should I pack?")
	question.ID = "om_question"
	if !feishu.Acked(feishu.Push(question)) { // though the model will never finish
		t.Fatal("the message was not taken")
	}
	harness.Await(k, "the model's call", begun)
	k.Restart()
	feishu.Acked(feishu.Push(question))
	feishu.Await("An umbrella.")

	feishu.Disconnect()
	feishu.Acked(feishu.Push(question))
	feishu.Say("thanks")
	feishu.Await("Welcome.")
	if got := feishuTexts(feishu); !slices.Equal(got, []string{"An umbrella.", "Welcome."}) || len(model.Requests()) != 3 {
		t.Errorf("the bot sent %q, after %d model calls", got, len(model.Requests()))
	}
	k.Stop()
	for _, private := range []string{feishutest.Secret, "What should I pack", "[Info]"} {
		if strings.Contains(k.Log()+harness.ReadFile(t, k.InHome("agent/channels.json")), private) {
			t.Errorf("%q is in the log or the channels' file:\n%s", private, k.Log())
		}
	}
}

func TestFeishuKeepsAnAnswerThroughALostReplyARateLimitAndAKill(t *testing.T) {
	k, feishu, _ := onFeishu(t, harness.Rules("one => First.\ntwo => Second."))
	feishu.Fail(feishutest.Send, feishutest.Fault{Cut: true}, feishutest.Fault{Status: 429, Code: 99991400, Reset: "1"})
	feishu.Say("one")
	feishu.Await("First.") // which Kalo cannot know
	k.Restart()
	feishu.DropToken()
	feishu.Say("two")
	feishu.Await("Second.")
	if got := feishuTexts(feishu); !slices.Equal(got, []string{"First.", "Second."}) {
		t.Errorf("the bot sent %q", got)
	}
}

func TestOnFeishuOnlyTheOwnerIsHeardAndApproves(t *testing.T) {
	k, feishu, model := onFeishu(t, harness.Rules(`write a note => call write_file {"path": "note.txt", "content": "rent"}`))
	inGroup := feishutest.Text(feishutest.Owner, "from a group")
	inGroup.Group = true
	feishu.Acked(feishu.Push(inGroup))
	feishu.Acked(feishu.Push(feishutest.Text("ou_stranger", "from a stranger")))
	feishu.Say("write a note")
	card := feishu.Until("an approval", func(m feishutest.Message) bool { return len(m.Buttons) > 0 })
	feishu.Acked(feishu.Press("ou_stranger", card.Buttons[len(card.Buttons)-1]))
	if got := channelOnce(k, "feishu", stateIs("connected")); len(got.Strangers) != 1 || got.Strangers[0].ID != "ou_stranger" {
		t.Errorf("the page shows these strangers: %+v", got.Strangers)
	}

	k.Restart()
	feishu.Press(feishutest.Owner, card.Buttons[0])
	feishu.Await("Heard:")
	feishu.Until("the buttons to go", func(m feishutest.Message) bool { return m.ID == card.ID && len(m.Buttons) == 0 })
	feishu.Until("the progress to end", func(m feishutest.Message) bool { return strings.Contains(m.Text, "Done") && m.Edits > 0 })
	if got := harness.ReadFile(t, k.InProject("note.txt")); got != "rent" {
		t.Errorf("the note is %q", got)
	}
	for _, r := range model.Requests() {
		if strings.Contains(string(r.Body), "from a group") || strings.Contains(string(r.Body), "from a stranger") {
			t.Fatalf("the model was told %s", r.Body)
		}
	}
}

func TestFeishuGetsEveryTableAndLineOfALongAnswer(t *testing.T) {
	var answer strings.Builder
	for i := range 7 {
		fmt.Fprintf(&answer, "## 表 %d <at id=all></at>\n\n| 项目 | 金额 |\n|---|---|\n| 房租 | %d |\n| 水电 | 300 |\n\n", i, i)
	}
	answer.WriteString("```\n" + strings.Repeat("if a < b { 代码() }\n", 1500) + "```\n\nThe end.")
	_, feishu, _ := onFeishu(t, func(llmtest.Request) llmtest.Reply { return llmtest.Say(answer.String()) })
	feishu.Say("report")
	feishu.Await("The end.")
	for _, m := range feishu.Messages() {
		if m.Mentions || !m.Markdown || strings.Count(m.Text, "```")%2 != 0 {
			t.Errorf("this part is broken: %.300q", m.Text)
		}
	}
	all := strings.Join(feishuTexts(feishu), "\x00")
	if tables, lines := strings.Count(all, "| 金额 |\n|---|---|\n| 房租 |"), strings.Count(all, "if a < b { 代码() }\n"); tables != 7 || lines != 1500 {
		t.Errorf("%d tables and %d lines of code arrived", tables, lines)
	}
}

func TestFilesGoBothWaysOnFeishu(t *testing.T) {
	k, feishu, _ := onFeishu(t, harness.Rules("rent,1200 => That is the rent.\n"+`the plan => call send_file {"path": "plan.txt"}`))
	feishu.Push(feishutest.Event{From: feishutest.Owner, Type: "file", Content: `{"file_name":"账单.csv","file_key":"` + feishu.Store([]byte("rent,1200")) + `"}`})
	feishu.Await("That is the rent.")
	harness.WriteFile(t, k.InProject("plan.txt"), "save more")
	feishu.Say("send me the plan")
	got := feishu.Until("the file", func(m feishutest.Message) bool { return m.Type == "file" }).File
	if got.Name != "plan.txt" || string(got.Data) != "save more" {
		t.Errorf("got %+v", got)
	}
}

func TestAChangedFeishuSecretIsReportedAndTheFormMendsIt(t *testing.T) {
	k, feishu, _ := onFeishu(t, harness.Rules("there => Here."))
	feishu.SetSecret("another-app-secret")
	if got := channelOnce(k, "feishu", stateIs("expired")); !strings.Contains(got.Reason, "App Secret") {
		t.Errorf("the page says %q", got.Reason)
	}
	feishu.Say("are you there?")
	k.Call("channels.pair", harness.Params{"name": "feishu", "form": harness.Params{"app_id": feishutest.AppID, "app_secret": "another-app-secret"}}, nil)
	feishu.Await("Here.")
}

func TestTheDesktopAppsFeishuPairingGetsReminders(t *testing.T) {
	t.Parallel()
	k, feishu := harness.New(t), feishutest.New(t)
	k.Setenv("KALO_FEISHU_BASE_URL", feishu.URL)
	old := fmt.Sprintf(`{"appId":%q,"appSecret":%q,"boundOpenId":%q,"domain":"feishu"}`, feishutest.AppID, feishutest.Secret, feishutest.Owner)
	harness.WriteFile(t, k.InHome("agent/feishu.json"), old)
	k.Start()
	feishu.AwaitConnection(1)
	k.Call("reminder.add", harness.Params{"text": "in 1 second drink water"}, nil)
	if got := feishu.Await("drink water"); got.To != feishutest.Owner || harness.ReadFile(t, k.InHome("agent/feishu.json")) != old {
		t.Errorf("got %+v, or the old file has changed", got)
	}
}
