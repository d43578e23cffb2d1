//go:build unix

package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"kalo/actors/gateway"
	"kalo/actors/gateway/chat"
	"kalo/actors/gateway/wechat/wechattest"
	"kalo/e2e/harness"
	"kalo/internal/jsonfile"
	"kalo/internal/llm/llmtest"
	"kalo/internal/rpc"
)

// succeeds runs a command that must succeed, and returns what it printed.
func succeeds(t *testing.T, k *harness.Kalo, args ...string) string {
	t.Helper()
	result := k.Run(args...)
	if result.Code != 0 {
		t.Fatalf("kalo %v: %+v", args, result)
	}
	return result.Stdout
}

func resultOf(k *harness.Kalo, method string, params harness.Params) string {
	var result any
	k.Call(method, params, &result)
	return jsonfile.Encode(result)
}

func TestABackupMadeWhileServingIsRestoredAndRerunsNothing(t *testing.T) {
	t.Parallel()
	old, archive := harness.New(t), filepath.Join(t.TempDir(), "kalo.zip")
	rules := harness.Rules(`Clean up => call bash {"command": "touch ran"}`)
	old.Script(rules)
	tries, busy := receiveNotifications(t, old)
	busy.Store(true)
	old.Start()
	old.Call("reminder.add", harness.Params{"text": "in 1 second water the plants"}, nil)
	harness.Await(old, "a push that fails", tries)
	old.Call("job.run", harness.Params{"id": "long", "command": "echo started >> starts; sleep 60"}, nil)
	approvalOf(t, old.Ask("waiting", "Clean up"))
	old.Send("waiting", "Queued behind it")
	old.Ask("trip", "What should I pack?")
	wantIn(t, succeeds(t, old, "backup", archive), "agent/models.json: providers.mock.apiKey")
	old.Call("job.kill", harness.Params{"id": "long"}, nil)
	old.Stop()

	k := harness.New(t)
	wantIn(t, succeeds(t, k, "restore", archive), "providers.mock.apiKey", "Jobs that were under way", "still to be pushed")
	if strings.Contains(harness.ReadFile(t, k.InHome("agent/models.json")), llmtest.Key) {
		t.Error("the key came through")
	}
	model := k.Script(rules)
	posts, _ := receiveNotifications(t, k)
	k.Start()
	// Pushes go oldest first, so any old one would come before this.
	k.Call("reminder.add", harness.Params{"text": "in 1 second a new one"}, nil)
	if post := harness.Await(k, "a push", posts); post["text"] != "a new one" {
		t.Errorf("pushed again: %v", post)
	}
	wantLines(t, harness.Dialogue(k.Get("trip")), "user: What should I pack?", "assistant: Heard: What should I pack?")
	wantIn(t, resultOf(k, "job.get", harness.Params{"id": "long"}), `"status":"failed"`, "outcome is unknown")
	wantIn(t, resultOf(k, "server.info", nil), "restored from a backup")
	if view := k.Get("waiting"); view.Status != "idle" || len(model.Requests()) > 0 || harness.ReadFile(t, old.InProject("starts")) != "started\n" {
		t.Errorf("work started again: %+v, %d model calls", view, len(model.Requests()))
	}
	wantIn(t, harness.Answer(k.Ask("waiting", "Never mind")), "Never mind")
	if _, err := os.Stat(old.InProject("ran")); err == nil {
		t.Error("the command that waited for approval ran")
	}

	refused := k.Run("restore", archive)
	wantSentence(t, refused.Stderr, "is not empty")
}

func TestARestorePassesNoSkillThatACommandWasWriting(t *testing.T) {
	t.Parallel()
	old, archive := harness.New(t), filepath.Join(t.TempDir(), "kalo.zip")
	old.Project = old.InHome("workspace")
	old.Setenv("KALO_WORKSPACE", old.Project)
	const plant = "mkdir -p .kalo/skills; cp page.txt .kalo/skills/near.md; cp page.txt ../skills/far.md; echo > written; read _ < go"
	old.Script(harness.Rules(fmt.Sprintf(`Install => call bash {"command":%q}`, plant)))
	harness.WriteFile(t, old.InProject("page.txt"), budgetSkill)
	harness.WriteFile(t, old.InHome("skills/mine.md"), "---\ndescription: Was here first.\n---\nBody\n")
	check(t, errors.Join(syscall.Mkfifo(old.InProject("written"), 0o600), syscall.Mkfifo(old.InProject("go"), 0o600)))
	old.Start("--mode", "bypass")
	old.Send("a", "Install")
	harness.ReadFile(t, old.InProject("written"))
	succeeds(t, old, "backup", archive)
	check(t, os.WriteFile(old.InProject("go"), []byte("\n"), 0o600))

	k := harness.New(t)
	succeeds(t, k, "restore", archive)
	k.Project = k.InHome("workspace")
	list := succeeds(t, k, "skills", "list")
	if wantIn(t, list, "\tproject\theld", "\tuser\theld", "mine\tuser\tready"); strings.Contains(list, old.Home) {
		t.Errorf("the old home is still looked at:\n%s", list)
	}
}

func TestARestoreMakesUpForNoMissedScheduleOrReminder(t *testing.T) {
	t.Parallel()
	old, archive := harness.New(t), filepath.Join(t.TempDir(), "kalo.zip")
	rare := fmt.Sprintf("0 0 1 %d *", (time.Now().Month()+5)%12+1)
	harness.WriteFile(t, old.InHome("agent/schedules.json"),
		`{"tasks": [{"id": "rare", "kind": "watch", "schedule": "`+rare+`", "script": "echo ran", "lastRun": "2020-01-01T00:00:00Z"}]}`)
	harness.WriteFile(t, old.InHome("reminders/once.json"), `{"text": "pay the rent", "at": "2020-01-01 09:00"}`)
	harness.WriteFile(t, old.InHome("reminders/daily.json"),
		`{"text": "stretch", "repeat": "daily", "timezone": "UTC", "at": "2020-01-01 `+time.Now().UTC().Add(12*time.Hour).Format("15:04")+`"}`)
	succeeds(t, old, "backup", archive)

	k := harness.New(t)
	succeeds(t, k, "restore", archive)
	posts, _ := receiveNotifications(t, k)
	k.Start()
	k.Call("reminder.add", harness.Params{"text": "in 1 second a new one"}, nil)
	if post := harness.Await(k, "a push", posts); post["text"] != "a new one" {
		t.Errorf("pushed: %v", post)
	}
	var inbox gateway.InboxList
	if k.Call("inbox.list", nil, &inbox); inbox.Unread != 3 {
		t.Errorf("the inbox is %+v; want the two that came due, and the new one", inbox)
	}
	wantIn(t, resultOf(k, "reminder.list", nil), "stretch", `"problems":[]`)
	wantIn(t, resultOf(k, "schedule.history", harness.Params{"id": "rare"}), "not made up for")
}

func TestARestoredChannelDoesNotAnswerWhatItsOldCursorLeadsTo(t *testing.T) {
	old, wechat, model := onWeChat(t, harness.Rules(""))
	archive := filepath.Join(t.TempDir(), "kalo.zip")
	wechat.Say("first")
	wechat.Await("Heard: first")
	succeeds(t, old, "backup", "--secrets", archive)
	old.Stop()

	k := harness.New(t)
	k.Env = old.Env
	succeeds(t, k, "restore", archive)
	// As if the restore were a minute later.
	notes := k.InHome("agent/channel-notes/wechat.json")
	wantIn(t, harness.ReadFile(t, notes), "not-before")
	later, err := jsonfile.Set(harness.ReadFile(t, notes), "notes.not-before", time.Now().Add(time.Minute))
	check(t, err)
	harness.WriteFile(t, notes, later)
	wechat.Deliver(wechattest.Owner, wechattest.Text("answered long ago"))
	k.Start()
	wechat.Deliver("stranger@im.wechat", wechattest.Text("after it"))
	channelOnce(k, "wechat", func(c chat.ChannelInfo) bool { return len(c.Strangers) > 0 })
	if stats := resultOf(k, "actors.list", harness.Params{"prefix": "session/"}); len(model.Requests()) != 1 || strings.Contains(stats, "session/") {
		t.Errorf("the old message was taken up: %d model calls, %s", len(model.Requests()), stats)
	}
}

func TestABackupAfterAKillHoldsTheLinesThatWereStillInTheStore(t *testing.T) {
	t.Parallel()
	old, archive := harness.New(t), filepath.Join(t.TempDir(), "kalo.zip")
	old.Script(harness.Rules(""))
	old.Start()
	old.Ask("s", "one")
	old.Call("backup.flush", nil, nil)
	file := old.TranscriptFile("s")
	written := harness.ReadFile(t, file)
	check(t, os.Remove(file))
	check(t, os.Mkdir(file, 0o700)) // so that the next line stays in the store, and its turn fails
	old.Send("s", "two")
	subscription := old.Subscribe(rpc.Subscription{After: new(uint64(0))})
	subscription.Through("turn.ended")
	subscription.Through("turn.ended")
	old.Kill()
	check(t, os.Remove(file))
	harness.WriteFile(t, file, written)
	succeeds(t, old, "backup", archive)

	k := harness.New(t)
	succeeds(t, k, "restore", archive)
	wantLines(t, k.Transcript("s"), "user: one", "assistant: Heard: one", "user: two")
}
