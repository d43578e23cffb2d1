package telegram

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kalo/actors/gateway/chat"
	"kalo/actors/gateway/telegram/telegramtest"
)

type memory map[string]string

func (m memory) Get(key string) string { return m[key] }

func (m memory) Set(key, value string) error {
	m[key] = value
	return nil
}

func newBot(t *testing.T) (*bot, *telegramtest.Server) {
	fake := telegramtest.Serve(t)
	return &bot{Service{func() string { return fake.URL }, &http.Client{}}, telegramtest.Token, memory{}}, fake
}

func TestFailures(t *testing.T) {
	tests := []struct {
		name    string
		failure telegramtest.Failure
		want    chat.Trouble
	}{
		{"a cut connection passes", telegramtest.Failure{}, chat.Unreachable},
		{"a rate limit passes", telegramtest.Failure{Status: 429, RetryAfter: 7}, chat.Unreachable},
		{"a revoked token needs pairing", telegramtest.Failure{Status: 401}, chat.Expired},
		{"a blocked bot waits for the user", telegramtest.Failure{Status: 403, Description: "Forbidden: bot was blocked by the user"}, chat.Held},
		{"a long text is cut", telegramtest.Failure{Status: 400, Description: "Bad Request: message is too long"}, chat.TooLong},
		{"a file that is too large is not uploaded again", telegramtest.Failure{Status: 413, Description: "Request Entity Too Large"}, chat.Refused},
		{"another bad request is final", telegramtest.Failure{Status: 400, Description: "Bad Request: PEER_ID_INVALID"}, chat.Refused},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			b, fake := newBot(t)
			fake.Fail("sendMessage", tt.failure)
			_, err := b.Send(t.Context(), chat.Outgoing{To: "1", Text: "hi"})
			got, ok := errors.AsType[chat.Error](err)
			if !ok || got.Trouble != tt.want || got.Wait != time.Duration(tt.failure.RetryAfter)*time.Second || strings.Contains(got.Reason, b.token) {
				t.Errorf("got %#v", err)
			}
		})
	}
}

// fullDisk takes so many messages, and no more.
type fullDisk struct {
	room  int
	heard []chat.Incoming
}

func (*fullDisk) Connected()          {}
func (*fullDisk) Allowed(string) bool { return true }

func (d *fullDisk) Receive(in chat.Incoming) error {
	if d.heard = append(d.heard, in); len(d.heard) > d.room {
		return errors.New("the disk is full")
	}
	return nil
}

func TestAnUpdateThatWasNotStoredIsNotConfirmed(t *testing.T) {
	b, fake := newBot(t)
	fake.Say(1, "one")
	fake.Say(1, "two")
	for range 2 {
		disk := &fullDisk{room: 1}
		if err := b.Listen(t.Context(), disk); err == nil || len(disk.heard) != 2 || b.notes.Get("offset") != "" {
			t.Fatalf("heard %v, with offset %q: %v", disk.heard, b.notes.Get("offset"), err)
		}
	}
}

func TestAnAlbumIsOneMessage(t *testing.T) {
	b, fake := newBot(t)
	for _, caption := range []string{"compare", "", ""} {
		fake.Post(1, telegramtest.Object{"media_group_id": "g", "caption": caption, "photo": []telegramtest.Object{{"file_id": "p"}}})
	}
	disk := &fullDisk{}
	_ = b.Listen(t.Context(), disk) // it ends with the first message
	if got := disk.heard; len(got) != 1 || got[0].Text != "compare" || len(got[0].Files) != 3 {
		t.Errorf("heard %+v", got)
	}
}

func TestAPictureThatIsRefusedGoesAsADocument(t *testing.T) {
	b, fake := newBot(t)
	path := filepath.Join(t.TempDir(), "长图.PNG")
	fake.Fail("sendPhoto", telegramtest.Failure{Status: 400, Description: "Bad Request: PHOTO_INVALID_DIMENSIONS"})
	if err := os.WriteFile(path, []byte("pixels"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := b.Send(t.Context(), chat.Outgoing{To: "1", File: path})
	if got := fake.Messages(); len(got) != 1 || got[0].Photo || got[0].File != "长图.PNG" || got[0].Text != "pixels" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAConflictWithAnotherProgramIsWaitedOut(t *testing.T) {
	b, fake := newBot(t)
	fake.Fail("getUpdates", telegramtest.Failure{Status: 409, Description: "Conflict: terminated by other getUpdates request"})
	got, _ := errors.AsType[chat.Error](b.Listen(t.Context(), &fullDisk{}))
	if got.Trouble != chat.Unreachable || got.Wait < 10*time.Second || !strings.Contains(got.Reason, "another program") {
		t.Errorf("got %#v", got)
	}
}

func TestAnEditThatChangesNothingSucceeds(t *testing.T) {
	b, _ := newBot(t)
	m := chat.Outgoing{To: "1", Text: "Working"}
	id, err := b.Send(t.Context(), m)
	if err := errors.Join(err, b.Edit(t.Context(), id, m)); err != nil {
		t.Error(err)
	}
}

func TestAFileTooLargeToFetchNamesTheLimit(t *testing.T) {
	b, fake := newBot(t)
	fake.Store("film", strings.Repeat("x", 20<<20+1))
	_, err := b.Download(t.Context(), chat.Attachment{Ref: "film"})
	if got, _ := errors.AsType[chat.Error](err); got.Trouble != chat.Refused || !strings.Contains(got.Reason, "20 MB") {
		t.Errorf("got %#v", err)
	}
}

func TestWhatAMessageBecomes(t *testing.T) {
	type object = telegramtest.Object
	tests := []struct {
		name   string
		fields object
		want   string // text|quote|files
	}{
		{"a reply quotes only what was selected", object{"text": "why?", "reply_to_message": object{"text": "a, b"}, "quote": object{"text": "b"}}, "why?|b|[]"},
		{"a location is its coordinates", object{"location": object{"latitude": 31.2, "longitude": 121.5}}, "Location (31.2, 121.5)||[]"},
		{"a round video is a video", object{"video_note": object{"file_id": "v"}}, "||[{video.mp4 v false}]"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			b, fake := newBot(t)
			fake.Post(1, tt.fields)
			disk := &fullDisk{}
			_ = b.Listen(t.Context(), disk) // it ends with the first message
			if in := disk.heard[0]; fmt.Sprintf("%s|%s|%v", in.Text, in.Quote, in.Files) != tt.want {
				t.Errorf("heard %+v, want %s", in, tt.want)
			}
		})
	}
}
