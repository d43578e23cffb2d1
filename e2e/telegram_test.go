package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"kalo/actors/gateway/chat"
	"kalo/actors/gateway/telegram/telegramtest"
	"kalo/e2e/harness"
	"kalo/internal/llm/llmtest"
	"kalo/internal/rpc"
)

const (
	telegramOwner    = 7
	telegramStranger = 666
)

// withTelegram returns an installation, not yet started, whose bot was paired by hand.
func withTelegram(t *testing.T) (*harness.Kalo, *telegramtest.Server) {
	t.Parallel()
	bot := telegramtest.Serve(t)
	k := harness.New(t)
	k.Setenv("KALO_TELEGRAM_BASE_URL", bot.URL)
	harness.WriteFile(t, k.InHome("agent/channels.json"),
		fmt.Sprintf(`{"telegram": {"owner": %d, "secrets": {"token": %q}}}`, telegramOwner, telegramtest.Token))
	return k, bot
}

// telegramOnce returns the channel once ok accepts it.
func telegramOnce(k *harness.Kalo, ok func(chat.ChannelInfo) bool) chat.ChannelInfo {
	for events := k.Subscribe(rpc.Subscription{Prefix: "gateway/telegram"}); ; events.Through(chat.EventChanged) {
		var list chat.ChannelList
		k.Call("channels.list", nil, &list)
		if info := list.Channels[slices.IndexFunc(list.Channels, func(c chat.ChannelInfo) bool { return c.Name == "telegram" })]; ok(info) {
			return info
		}
	}
}

func timesSent(bot *telegramtest.Server, text string) (n int) {
	for _, m := range bot.Messages() {
		n += strings.Count(m.Text, text)
	}
	return n
}

func TestTelegramAnswersOnceThroughAKillAndARedelivery(t *testing.T) {
	k, bot := withTelegram(t)
	asked, release := make(chan bool, 10), make(chan struct{})
	model := k.Script(func(r llmtest.Request) llmtest.Reply {
		asked <- true
		return llmtest.Reply{Text: "Heard " + r.LastUser(), Hold: release}
	})
	k.Start()
	bot.Say(telegramOwner, "first")
	harness.Await(k, "the model call", asked)
	k.Kill()
	close(release)
	bot.Repeat()
	k.Start()
	bot.Await("Heard first")
	telegramOnce(k, func(c chat.ChannelInfo) bool { return len(c.Deliveries) > 0 && c.Deliveries[0].Status == "delivered" })
	k.Restart()
	bot.Repeat()
	bot.Say(telegramOwner, "second")
	bot.Await("Heard second")
	requests := model.Requests()
	var users []string
	for _, m := range requests[len(requests)-1].Messages {
		if m.Role == "user" && (strings.Contains(m.Text, "first") || strings.Contains(m.Text, "second")) {
			users = append(users, m.Text)
		}
	}
	if len(users) != 2 || len(bot.Messages()) != 2 {
		t.Errorf("the model heard %q, and the user got %+v", users, bot.Messages())
	}
}

func TestTelegramIsPairedByACodeAndKeepsItsTokenSecret(t *testing.T) {
	k, bot := withTelegram(t)
	harness.WriteFile(t, k.InHome("agent/channels.json"), "")
	model := k.Script(harness.Rules("leak => It is " + telegramtest.Token))
	k.Start()
	if err := k.Try("channels.pair", harness.Params{"name": "telegram", "form": harness.Params{"token": "1:wrong-token"}}, nil); err == nil || strings.Contains(err.Error(), "wrong-token") {
		t.Errorf("a wrong token gave %v", err)
	}
	bot.Fail("getUpdates", telegramtest.Failure{}, telegramtest.Failure{Status: 502, Description: "Bad Gateway"})
	k.Call("channels.pair", harness.Params{"name": "telegram", "form": harness.Params{"token": " " + telegramtest.Token}}, nil)
	down := telegramOnce(k, func(c chat.ChannelInfo) bool { return c.State == "down" })
	bot.Say(telegramStranger, "hello")
	info := telegramOnce(k, func(c chat.ChannelInfo) bool { return c.State == "connected" && len(c.Strangers) == 1 })
	bot.Say(telegramOwner, "/start "+strings.ToLower(info.Code))
	bot.Await("Paired.")
	bot.Say(telegramStranger, info.Code)
	bot.Post(telegramOwner, telegramtest.Object{"text": "in a group", "chat": telegramtest.Object{"type": "group"}})
	bot.Say(telegramOwner, "leak")
	bot.Await("It is [secret]")
	if len(model.Requests()) != 1 || len(bot.Messages()) != 2 {
		t.Errorf("%d model calls, and %+v", len(model.Requests()), bot.Messages())
	}

	k.Call("channels.configure", harness.Params{"name": "telegram", "allow": []string{"666"}}, nil)
	bot.Say(telegramStranger, "now")
	if got := bot.Await("Heard: now"); got.To != "666" {
		t.Errorf("the guest's answer went to %s", got.To)
	}
	if kept := k.Log() + down.Reason + harness.ReadFile(t, k.InHome("agent/channels.json")); strings.Contains(kept, "fake-token") {
		t.Errorf("the token shows in %s", kept)
	}
}

func TestATaskFromTheBrowserIsApprovedAndStoppedFromTelegram(t *testing.T) {
	k, bot := withTelegram(t)
	k.Script(harness.Rules(`Tidy up => call write_file {"path": "a.txt", "content": "one"}
		Again => call write_file {"path": "b.txt", "content": "two"}`))
	k.Start()
	k.Ask("desk", "Tidy up")
	bot.Say(telegramOwner, "/resume desk")
	buttons := bot.Await("content: one").Buttons
	bot.Press(telegramStranger, buttons["Allow"])
	bot.AwaitConfirmed()
	k.Restart()
	if k.Get("desk").Approval == nil {
		t.Fatal("a stranger's press was obeyed")
	}
	bot.Press(telegramOwner, buttons["Allow"])
	bot.Await("Heard:")
	if closed := bot.Await("#1 · Allowed"); len(closed.Buttons) > 0 || harness.ReadFile(t, k.InProject("a.txt")) != "one" {
		t.Errorf("after the press there is %+v", closed)
	}

	k.Send("desk", "Again")
	bot.Await("content: two")
	bot.Await("Waiting for you\n· write_file b.txt")
	bot.Press(telegramOwner, buttons["Allow"])
	bot.Await("That is no longer waiting")
	bot.Say(telegramOwner, "/stop")
	progress := bot.Await("⏹ Stopped\n· write_file b.txt")
	if _, err := os.Stat(k.InProject("b.txt")); err == nil || progress.Edits == 0 || k.Settle("desk").Status != "idle" {
		t.Errorf("the old button or /stop went wrong: %v, %+v", err, progress)
	}
}

func TestQuestionsAndApprovalsAreAnsweredInWordsOnTelegram(t *testing.T) {
	k, bot := withTelegram(t)
	k.Script(harness.Rules(`Order => call ask_user {"question": "Which tea?", "options": ["Green", "Oolong"]}
		Oolong => call write_file {"path": "order.txt", "content": "tea"}`))
	k.Start()
	bot.Say(telegramOwner, "Order")
	bot.Await("Which tea?")
	bot.Say(telegramOwner, "2")
	bot.Await("content: tea")
	bot.Post(telegramOwner, telegramtest.Object{"text": "#2 no, it was typed long before", "date": 1})
	bot.Say(telegramOwner, "同意。")
	bot.Await("Heard:")
	if harness.ReadFile(t, k.InProject("order.txt")) != "tea" || timesSent(bot, "Heard:") != 1 {
		t.Errorf("the user got %+v", bot.Messages())
	}
}

func TestALongAnswerReachesTelegramWholeAndInOrder(t *testing.T) {
	k, bot := withTelegram(t)
	var code strings.Builder
	for i := range 500 {
		fmt.Fprintf(&code, "行%03d = \"👩‍🔬<b>\"\n", i)
	}
	k.Script(func(llmtest.Request) llmtest.Reply {
		return llmtest.Say("开始\n\n```go\n" + code.String() + "```\n\n结束")
	})
	bot.Fail("sendMessage", telegramtest.Failure{Status: 429, RetryAfter: 1}, telegramtest.Failure{Status: 400, Description: "Bad Request: can't parse entities"})
	k.Start()
	bot.Say(telegramOwner, "Go")
	bot.Await("结束")
	var shown strings.Builder
	for i, part := range bot.Messages() {
		if part.HTML != (i > 0) || part.HTML && strings.Contains(part.Text, "```") {
			t.Errorf("part %d is %+v", i, part)
		}
		shown.WriteString(strings.TrimSuffix(part.Text, "\n```") + "\n")
	}
	if !strings.Contains(shown.String(), code.String()) {
		t.Errorf("the parts add up to %s", &shown)
	}
}

func TestFilesAndVoiceGoBothWaysOnTelegram(t *testing.T) {
	k, bot := withTelegram(t)
	k.Script(harness.Rules(`the chart => call send_file {"path": "chart.png"}
		the keys => call send_file {"path": ".env"}`))
	ears := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if file, _, err := r.FormFile("file"); err == nil && r.URL.Path == "/audio/transcriptions" && r.FormValue("model") == "whisper" {
			audio, _ := io.ReadAll(file)
			fmt.Fprintf(w, `{"text": %q}`, audio)
		}
	}))
	defer ears.Close()
	harness.WriteFile(t, k.InProject("chart.png"), "pixels")
	harness.WriteFile(t, k.InProject(".env"), "PASSWORD=1")
	bot.Store("speech", "send me the chart")
	bot.Store("list", "milk and eggs")
	voice := telegramtest.Object{"voice": telegramtest.Object{"file_id": "speech"}}
	k.Start()
	bot.Post(telegramOwner, voice)
	bot.Await("set transcription_model")

	k.Call("providers.save", harness.Params{"id": "ears", "base_url": ears.URL, "api": "openai-completions", "key": "ears-key", "models": []string{"whisper"}}, nil)
	harness.WriteFile(t, k.InHome("config.yaml"), "transcription_model: ears/whisper\nmodel: mock/small\n")
	bot.Post(telegramOwner, voice)
	if got := bot.Await("chart.png"); !got.Photo && !bot.Await("pixels").Photo {
		t.Errorf("the chart came as %+v", got)
	}
	bot.Await("on its way")
	bot.Post(telegramOwner, telegramtest.Object{"caption": "Read it", "document": telegramtest.Object{"file_id": "list", "file_name": "../购物.txt"}})
	bot.Await("milk and eggs")
	bot.Say(telegramOwner, "the keys")
	bot.Await("may hold secrets")
}

func TestOnlyTheChosenNotificationsReachTelegram(t *testing.T) {
	k, bot := withTelegram(t)
	k.Start()
	k.Call("channels.configure", harness.Params{"name": "telegram", "topics": []string{"reminders"}}, nil)
	events := k.Subscribe(rpc.Subscription{Prefix: "outbox/"})
	k.Call("job.run", harness.Params{"command": "echo built"}, nil)
	events.Through("inbox.added")
	k.Call("reminder.add", harness.Params{"text": "in 1 second drink *tea*"}, nil)
	bot.Await("drink *tea*")
	if len(bot.Messages()) != 1 {
		t.Errorf("the user got %+v", bot.Messages())
	}
}

func TestASecondTelegramMessageJoinsTheTurnAndGetsNoSecondAnswer(t *testing.T) {
	k, bot := withTelegram(t)
	k.Script(harness.Rules(`Write => call write_file {"path": "a.txt", "content": "one"}`))
	k.Start()
	bot.Say(telegramOwner, "Write")
	bot.Await("content: one")
	bot.Say(telegramOwner, "and be brief")
	bot.Say(telegramOwner, "yes")
	bot.Await("Heard: and be brief")
	bot.Say(telegramOwner, "thanks")
	if bot.Await("Heard: thanks"); timesSent(bot, "Heard:") != 2 {
		t.Errorf("the user got %+v", bot.Messages())
	}
}

func TestStopOnTelegramDoesNotWaitForASlowDownload(t *testing.T) {
	k, bot := withTelegram(t)
	asked := make(chan llmtest.Request, 10)
	k.Script(func(r llmtest.Request) llmtest.Reply {
		asked <- r
		return llmtest.Reply{Hold: make(chan struct{})}
	})
	k.Start()
	bot.Say(telegramOwner, "Think")
	request := harness.Await(k, "the model call", asked)
	bot.Post(telegramOwner, telegramtest.Object{"document": telegramtest.Object{"file_id": "never stored"}})
	bot.AwaitDownload()
	bot.Say(telegramOwner, "/stop")
	harness.Await(k, "the end of the model call", request.Done)
}

func TestAScheduledTasksApprovalIsAnsweredFromTelegram(t *testing.T) {
	k, bot := withTelegram(t)
	k.Script(harness.Rules(`Nightly => call write_file {"path": "report.txt", "content": "done"}`))
	k.Start()
	k.Call("schedule.save", harness.Params{"task": harness.Params{
		"id": "night", "name": "Night", "kind": "agent", "schedule": "0 3 1 1 *", "cwd": k.InProject(""), "prompt": "Nightly", "mode": "default",
	}}, nil)
	k.Call("schedule.run", harness.Params{"id": "night"}, nil)
	bot.Await("content: done")
	k.Restart()
	bot.Say(telegramOwner, "ｙｅｓ")
	bot.Await("Heard:")
	bot.Say(telegramOwner, "/status")
	if bot.Await("Nothing else is running"); harness.ReadFile(t, k.InProject("report.txt")) != "done" || timesSent(bot, "Heard:") != 1 {
		t.Errorf("the user got %+v", bot.Messages())
	}
}

func TestAFoundFileIsSentOnTelegram(t *testing.T) {
	k, bot := withTelegram(t)
	harness.WriteFile(t, k.InProject("发票_a_.txt"), "paid")
	k.Start()
	bot.Say(telegramOwner, "/find 发票")
	if list := bot.Await("发票_a_.txt"); strings.Contains(list.Text, "`") {
		t.Errorf("the list shows its Markdown: %s", list.Text)
	}
	bot.Say(telegramOwner, "/send 1")
	if got := bot.Await("paid"); got.File != "发票_a_.txt" {
		t.Errorf("got %+v", got)
	}
}

func TestACommandOnTelegramNeverAnswersAQuestion(t *testing.T) {
	k, bot := withTelegram(t)
	k.Script(harness.Rules(`Ask => call ask_user {"question": "Which folder?"}`))
	k.Start()
	bot.Say(telegramOwner, "Ask")
	bot.Await("Which folder?")
	bot.Say(telegramOwner, "／status")
	bot.Await("is waiting")
	bot.Say(telegramOwner, "/srv/photos")
	bot.Await("Answered: /srv/photos")
}
