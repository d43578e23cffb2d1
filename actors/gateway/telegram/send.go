package telegram

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime/multipart"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"kalo/actors/gateway/chat"
)

// buttonsPerRow keeps labels readable: a longer list goes one to a row.
const buttonsPerRow = 3

// Send implements chat.Conn. Telegram has no idempotency key.
func (b *bot) Send(ctx context.Context, m chat.Outgoing) (id string, err error) {
	var sent message
	if m.File == "" {
		err = b.call(ctx, "sendMessage", textFields(m), &sent)
	} else {
		err = b.sendFile(ctx, m, &sent)
	}
	return strconv.FormatInt(sent.ID, 10), err
}

// Edit implements chat.Editor.
func (b *bot) Edit(ctx context.Context, id string, m chat.Outgoing) error {
	params := textFields(m)
	params["message_id"], _ = strconv.ParseInt(id, 10, 64) // Send wrote it
	err := b.call(ctx, "editMessageText", params, nil)
	if err != nil && strings.Contains(err.Error(), "message is not modified") {
		return nil // by an attempt whose answer was lost
	}
	return err
}

// Typing implements chat.Typist.
func (b *bot) Typing(ctx context.Context, to string) error {
	return b.call(ctx, "sendChatAction", fields{"chat_id": to, "action": "typing"}, nil)
}

func textFields(m chat.Outgoing) fields {
	// A preview would tell a link's host whatever the model put in the address.
	params := fields{"chat_id": m.To, "text": m.Text, "link_preview_options": fields{"is_disabled": true}}
	if !m.Plain {
		params["text"], params["parse_mode"] = toHTML(m.Text), "HTML"
	}
	if m.Editable && len(m.Buttons) == 0 && m.Plain {
		params["disable_notification"] = true // progress
	}
	var buttons []fields
	for _, button := range m.Buttons {
		buttons = append(buttons, fields{"text": button.Label, "callback_data": button.Data})
	}
	if width := len(buttons); width > 0 {
		if width > buttonsPerRow {
			width = 1
		}
		params["reply_markup"] = fields{"inline_keyboard": slices.Collect(slices.Chunk(buttons, width))}
	}
	return params
}

// sendFile sends a picture as a photo unless Telegram refuses its size or shape.
func (b *bot) sendFile(ctx context.Context, m chat.Outgoing, sent *message) error {
	picture := slices.Contains([]string{".jpg", ".jpeg", ".png", ".webp"}, strings.ToLower(filepath.Ext(m.File)))
	if info, err := os.Stat(m.File); picture && err == nil && info.Size() <= maxPhoto {
		err := b.upload(ctx, "sendPhoto", "photo", m, sent)
		if failure, ok := errors.AsType[chat.Error](err); !ok || failure.Trouble == chat.Unreachable {
			return err
		}
	}
	return b.upload(ctx, "sendDocument", "document", m, sent)
}

func (b *bot) upload(ctx context.Context, method, field string, m chat.Outgoing, sent *message) error {
	content, err := os.Open(m.File)
	if err != nil {
		return chat.Refused.Errorf("%v", err)
	}
	defer content.Close()
	// The file is streamed between the form's head and tail. Writes to a buffer cannot fail.
	var frame bytes.Buffer
	form := multipart.NewWriter(&frame)
	_ = form.WriteField("chat_id", m.To)
	_, _ = form.CreateFormFile(field, filepath.Base(m.File))
	head := strings.NewReader(frame.String())
	frame.Reset()
	_ = form.Close()
	return b.post(ctx, method, form.FormDataContentType(), io.MultiReader(head, content, &frame), sent)
}
