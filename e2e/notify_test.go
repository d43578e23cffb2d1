package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"kalo/actors/gateway"
	"kalo/e2e/harness"
)

// receiveNotifications sets notify.webhook to a receiver that answers 503 while it is busy.
func receiveNotifications(t *testing.T, k *harness.Kalo) (posts chan map[string]string, busy *atomic.Bool) {
	posts, busy = make(chan map[string]string, 100), &atomic.Bool{}
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if busy.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		var post map[string]string
		if json.NewDecoder(r.Body).Decode(&post) == nil {
			posts <- post
		}
	}))
	t.Cleanup(receiver.Close)
	k.Setenv("KALO_NOTIFY_WEBHOOK", receiver.URL+"/hook-token")
	return posts, busy
}

func TestANotificationIsRetriedAfterAKillUnderTheSameID(t *testing.T) {
	t.Parallel()
	k := harness.New(t)
	posts, busy := receiveNotifications(t, k)
	busy.Store(true)
	k.Start()
	k.Call("reminder.add", harness.Params{"text": "in 1 second rotate " + k.Server.Token}, nil)
	first := harness.Await(k, "the first try", posts)
	k.Kill()
	busy.Store(false)
	for len(posts) > 0 {
		<-posts
	}
	k.Start()
	second := harness.Await(k, "a retry", posts)
	if len(second) != 3 || second["id"] != first["id"] || second["title"] != "Reminder" || second["text"] != "rotate [secret]" {
		t.Errorf("got %v, then %v", first, second)
	}

	k.Call("inbox.read", harness.Params{"id": first["id"]}, nil)
	k.Restart()
	var list gateway.InboxList
	k.Call("inbox.list", nil, &list)
	if len(list.Notifications) != 1 || list.Unread != 0 {
		t.Errorf("the inbox is %+v", list)
	}
	if kept := k.Log() + harness.ReadFile(t, k.InHome("inbox/"+first["id"]+".json")); strings.Contains(kept, "hook-token") {
		t.Errorf("the webhook's address was written down: %s", kept)
	}
}
