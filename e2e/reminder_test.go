package e2e

import (
	"strings"
	"testing"

	"kalo/e2e/harness"
)

func TestRemindersNeedNoModelAndSurviveAKill(t *testing.T) {
	t.Parallel()
	k := harness.New(t)
	k.Setenv("KALO_TIMEZONE", "Asia/Shanghai")
	posts, _ := receiveNotifications(t, k)
	if result := k.Run("run", "/notice in 1 second tea"); !strings.Contains(result.Stdout, "No server is running") {
		t.Fatalf("got %+v", result)
	}
	harness.WriteFile(t, k.InHome("reminders/broken.json"), "{")
	k.Start()
	tea := harness.Await(k, "the command's reminder", posts)
	if !strings.HasPrefix(tea["text"], "tea") {
		t.Errorf("got %v", tea)
	}

	if answer := harness.Answer(k.Ask("home", "/cron 两秒后提醒我关火")); !strings.Contains(answer, "（Asia/Shanghai）：关火") {
		t.Errorf("the answer is %q", answer)
	}
	k.Restart()
	post := tea
	for post["id"] == tea["id"] { // the kill may repeat that push
		post = harness.Await(k, "the reminder", posts)
	}
	if !strings.HasPrefix(post["text"], "关火") {
		t.Errorf("got %v", post)
	}

	var parsed struct{ At, Repeat, Text string }
	k.Call("reminder.parse", harness.Params{"text": "每天 08:00 吃药", "now": "2027-03-10T06:00:00Z"}, &parsed)
	if parsed.At != "2027-03-11T08:00:00+08:00" || parsed.Repeat != "daily" || parsed.Text != "吃药" {
		t.Errorf("got %+v", parsed)
	}
}
