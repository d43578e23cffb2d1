package telegram

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"kalo/actors/gateway/chat"
)

type user struct {
	ID        int64
	FirstName string `json:"first_name"`
	Username  string
}

type message struct {
	ID            int64 `json:"message_id"`
	Date          int64
	From          user
	Chat          struct{ Type string }
	Text, Caption string
	Album         string                `json:"media_group_id"`
	ReplyTo       *message              `json:"reply_to_message"`
	Quote         struct{ Text string } // the part of ReplyTo that the user has selected
	Location      *struct{ Latitude, Longitude float64 }

	Photo                         []file // one picture, in rising sizes
	Document, Audio, Video, Voice *file
	VideoNote                     *file `json:"video_note"`
}

type file struct {
	ID   string `json:"file_id"`
	Name string `json:"file_name"`
}

func (u user) says(id string, where message) chat.Incoming {
	in := chat.Incoming{ID: id, From: strconv.FormatInt(u.ID, 10), Name: u.FirstName, Group: where.Chat.Type != "private"}
	if u.Username != "" {
		in.Name += " @" + u.Username
	}
	return in
}

func (b *bot) incoming(m message) chat.Incoming {
	botID, _, _ := strings.Cut(b.token, ":") // each bot's chat counts its messages from one
	in := m.From.says(fmt.Sprintf("%s-%d", botID, m.ID), m)
	if in.Text = cmp.Or(m.Text, m.Caption); m.Date > 0 {
		in.Time = time.Unix(m.Date, 0)
	}
	if in.Text == "/start" { // which the app sends when a chat is opened
		in.Text = "/help"
	}
	if m.Location != nil {
		in.Text = fmt.Sprintf("Location (%v, %v)", m.Location.Latitude, m.Location.Longitude)
	}
	if m.ReplyTo != nil {
		in.Quote = cmp.Or(m.Quote.Text, m.ReplyTo.Text, m.ReplyTo.Caption)
	}
	add := func(f *file, name string) {
		if f != nil {
			in.Files = append(in.Files, chat.Attachment{Name: cmp.Or(f.Name, name), Ref: f.ID, Voice: f == m.Voice})
		}
	}
	if n := len(m.Photo); n > 0 {
		add(&m.Photo[n-1], "photo.jpg")
	}
	add(m.Document, "file")
	add(m.Audio, "audio.mp3")
	add(m.Video, "video.mp4")
	add(m.VideoNote, "video.mp4")
	add(m.Voice, "voice.ogg")
	return in
}

// Download implements chat.Listener. Telegram refuses a file over 20 MB.
func (b *bot) Download(ctx context.Context, a chat.Attachment) (io.ReadCloser, error) {
	var found struct {
		Path string `json:"file_path"`
	}
	if err := b.call(ctx, "getFile", fields{"file_id": a.Ref}, &found); err != nil {
		return nil, err
	}
	response, err := b.request(ctx, http.MethodGet, "/file/bot"+b.token+"/"+found.Path, "", nil)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		return nil, chat.Unreachable.Errorf("Telegram answered %s", response.Status)
	}
	return response.Body, nil
}
