package feishu

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"kalo/actors/gateway/chat"
	"kalo/actors/gateway/feishu/feishutest"
)

func TestWhatEachSortOfMessageBecomes(t *testing.T) {
	long := strings.Repeat("长文", 3000)
	resource := func(key string) string { return messagesPath + "/om_1/resources/" + key }
	tests := []struct {
		name  string
		event feishutest.Event
		want  chat.Incoming
	}{
		{"text keeps its lines", feishutest.Text("", "一\n  two"), chat.Incoming{Text: "一\n  two"}},
		{"text in several frames is whole", feishutest.Text("", long), chat.Incoming{Text: long}},
		{
			"a mention becomes a name",
			feishutest.Event{Type: "text", Content: `{"text":"ask @_user_10, @_user_1"}`, Mentions: strings.Split("abcdefghij", "")},
			chat.Incoming{Text: "ask @j, @a"},
		},
		{"a group is marked", feishutest.Event{Type: "text", Content: `{"text":"hi"}`, Group: true}, chat.Incoming{Text: "hi", Group: true}},
		{
			"rich text becomes Markdown and pictures",
			feishutest.Event{Type: "post", Content: `{"title":"Plan","content":[[{"tag":"text","text":"see "},{"tag":"a","text":"this","href":"https://x.test"}],
				[{"tag":"img","image_key":"k"}],[{"tag":"code_block","language":"GO","text":"f()\n"}]]}`},
			chat.Incoming{Text: "Plan\nsee [this](https://x.test)\n\n```go\nf()\n```", Files: []chat.Attachment{{Name: "image.jpg", Ref: resource("k?type=image")}}},
		},
		{
			"a file keeps its name",
			feishutest.Event{Type: "file", Content: `{"file_key":"k","file_name":"账单.csv"}`},
			chat.Incoming{Files: []chat.Attachment{{Name: "账单.csv", Ref: resource("k?type=file")}}},
		},
		{
			"speech is for the transcription model",
			feishutest.Event{Type: "audio", Content: `{"file_key":"k","duration":2000}`},
			chat.Incoming{Files: []chat.Attachment{{Name: "voice.ogg", Ref: resource("k?type=file"), Voice: true}}},
		},
		{"a sticker is nothing that Kalo can read", feishutest.Event{Type: "sticker", Content: `{"file_key":"k"}`}, chat.Incoming{}},
		{"nor is content that is not JSON", feishutest.Event{Type: "merge_forward", Content: "Merged and Forwarded Message"}, chat.Incoming{}},
		{"a reply to a lost message is still heard", feishutest.Event{Type: "text", Content: `{"text":"this"}`, Parent: "om_gone"}, chat.Incoming{Text: "this"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			w := newWorld(t)
			w.listen()
			tt.event.ID, tt.event.From, tt.event.Time = "om_1", feishutest.Owner, time.UnixMilli(1789349400000)
			tt.want.ID, tt.want.From, tt.want.Time = tt.event.ID, tt.event.From, tt.event.Time
			if got := w.hear(w.Push(tt.event)); !reflect.DeepEqual(got, tt.want) {
				t.Errorf("got %.200v, want %.200v", fmt.Sprint(got), fmt.Sprint(tt.want))
			}
		})
	}
}

func TestAReplyBringsWhatItQuotes(t *testing.T) {
	w := newWorld(t)
	w.listen()
	reply := feishutest.Text(feishutest.Owner, "why?")
	reply.Parent = w.sent(chat.Outgoing{Text: "It **rains**."}).ID
	if got := w.hear(w.Push(reply)); got.Quote != "It **rains**." {
		t.Errorf("a reply to an answer quotes %q", got.Quote)
	}
	reply.From = "ou_stranger"
	if got := w.hear(w.Push(reply)); got.Quote != "" {
		t.Errorf("a stranger's reply cost a call, and quotes %q", got.Quote)
	}

	reply.From = feishutest.Owner
	reply.Parent = w.hear(w.Push(feishutest.Event{From: reply.From, Type: "file", Content: `{"file_name":"a.txt","file_key":"` + w.Store([]byte("rent")) + `"}`})).ID
	files := w.hear(w.Push(reply)).Files
	if len(files) != 1 {
		t.Fatalf("a reply to a file has %v", files)
	}
	w.DropToken()
	body, err := w.conn.Download(t.Context(), files[0])
	if err != nil {
		t.Fatal(err)
	}
	defer body.Close()
	if data, _ := io.ReadAll(body); string(data) != "rent" {
		t.Errorf("the file holds %q", data)
	}
	if _, err := w.conn.Download(t.Context(), chat.Attachment{Ref: resourcePath("om_1", "gone", "file")}); !is(err, chat.Refused) {
		t.Errorf("a file that is gone gave %v", err)
	}
}

func TestAMessageThatIsNotOnDiskIsNotAcknowledgedAndComesAgain(t *testing.T) {
	w := newWorld(t)
	w.full.Store(true)
	ended := w.listen()
	receipt := w.Say("keep this")
	if w.Acked(receipt) {
		t.Fatal("it was acknowledged as a success")
	}
	w.Disconnect()
	if err := <-ended; !is(err, chat.Unreachable) {
		t.Fatalf("a dropped link gave %v", err)
	}
	w.full.Store(false)
	w.listen()
	w.AwaitConnection(2)
	if got := w.hear(receipt); got.Text != "keep this" {
		t.Errorf("got %+v", got)
	}
}

func TestAPressSaysWhoPressedWhat(t *testing.T) {
	w := newWorld(t)
	w.listen()
	card := w.sent(chat.Outgoing{Text: "Run it?", Buttons: []chat.Button{{Label: "Allow", Data: "a:yes"}, {Label: "Deny", Data: "a:no"}}})
	receipt := w.Press("ou_stranger", card.Buttons[1])
	if got, want := w.hear(receipt), (chat.Incoming{ID: receipt, From: "ou_stranger", Button: "a:no"}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAReadReceiptIsAcknowledgedAndIgnored(t *testing.T) {
	w := newWorld(t)
	w.listen()
	if !w.Acked(w.PushEvent("im.message.message_read_v1", struct{}{})) || len(w.heard) > 0 {
		t.Error("it failed, or was taken for a message")
	}
}

func TestOnlyAWrongSecretEndsTheAccount(t *testing.T) {
	w := newWorld(t)
	w.Fail(feishutest.Connect, feishutest.Fault{Status: 502}, feishutest.Fault{Status: 200, Code: 1000040350, Message: "too many connections"})
	if err := <-w.listen(); !is(err, chat.Unreachable) {
		t.Errorf("an outage gave %v", err)
	}
	if err := <-w.listen(); !is(err, chat.Unreachable) || !strings.Contains(err.Error(), "too many connections") {
		t.Errorf("a full house gave %v", err)
	}
	w.SetSecret("changed")
	if err := <-w.listen(); !is(err, chat.Expired) {
		t.Errorf("a wrong secret gave %v", err)
	}
}

func TestMessagesThatArriveTogetherAreHeardAsTheyWereWritten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s sorter
		var heard []int64
		var all sync.WaitGroup
		for _, written := range []int64{3, 1, 4, 2} {
			all.Go(func() {
				err := s.run(written, func() error { heard = append(heard, written); return fmt.Errorf("%d", written) })
				if err.Error() != fmt.Sprint(written) {
					t.Errorf("message %d got the outcome of %v", written, err)
				}
			})
			time.Sleep(time.Millisecond)
		}
		all.Wait()
		if !slices.Equal(heard, []int64{1, 2, 3, 4}) {
			t.Errorf("heard %v", heard)
		}
	})
}
