package telegram

import (
	"context"
	"fmt"
	"strings"
	"time"

	"kalo/actors/gateway/chat"
)

const (
	pollSeconds = 30
	pollSlack   = 15 * time.Second
	minPoll     = 250 * time.Millisecond // should a proxy answer an empty poll at once
	albumGap    = time.Second            // within which the next picture of an album comes
	// After a week of silence Telegram numbers updates afresh, and an older offset could skip them.
	offsetLife = 24 * time.Hour
)

type update struct {
	ID      int64 `json:"update_id"`
	Message *message
	Press   *struct {
		ID, Data string
		From     user
		Message  message
	} `json:"callback_query"`
}

// Listen implements chat.Listener. Asking for an offset is what confirms the updates below it.
func (b *bot) Listen(ctx context.Context, r chat.Receiver) error {
	// The first poll does not wait, so that a working link shows at once.
	for wait := 0; ; wait = pollSeconds {
		began := time.Now()
		updates, err := b.pollWhole(ctx, wait)
		if err != nil {
			return err
		}
		r.Connected()
		if len(updates) == 0 {
			err = chat.Sleep(ctx, minPoll-time.Since(began))
		} else if err = b.handAll(ctx, updates, r); err == nil {
			err = b.notes.Set("offset", fmt.Sprint(updates[len(updates)-1].ID+1, time.Now().Unix()))
		}
		if err != nil {
			return err
		}
	}
}

// pollWhole asks again, confirming nothing, while the updates end in an album that is still growing.
func (b *bot) pollWhole(ctx context.Context, seconds int) ([]update, error) {
	updates, err := b.poll(ctx, seconds)
	for had := 0; err == nil && len(updates) > had && updates[len(updates)-1].album() != ""; {
		had = len(updates)
		if err = chat.Sleep(ctx, albumGap); err == nil {
			updates, err = b.poll(ctx, 0)
		}
	}
	return updates, err
}

func (u update) album() string {
	if u.Message == nil {
		return ""
	}
	return u.Message.Album
}

// handAll makes one message of an album. That has the id of its last picture,
// so one that has grown by the time it is delivered again is not taken for a repeat.
func (b *bot) handAll(ctx context.Context, updates []update, r chat.Receiver) error {
	var earlier chat.Incoming
	for i, u := range updates {
		if u.Message == nil {
			if err := b.pressed(ctx, u, r); err != nil {
				return err
			}
			continue
		}
		in := b.incoming(*u.Message)
		in.Text, in.Files = strings.TrimSpace(earlier.Text+"\n"+in.Text), append(earlier.Files, in.Files...)
		if earlier = in; u.album() != "" && i+1 < len(updates) && updates[i+1].album() == u.album() {
			continue
		}
		if err := r.Receive(in); err != nil {
			return err
		}
		earlier = chat.Incoming{}
	}
	return nil
}

func (b *bot) poll(ctx context.Context, seconds int) (updates []update, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(seconds)*time.Second+pollSlack)
	defer cancel()
	params := fields{"timeout": seconds, "allowed_updates": []string{"message", "callback_query"}}
	var offset, noted int64
	if _, err := fmt.Sscan(b.notes.Get("offset"), &offset, &noted); err == nil && time.Since(time.Unix(noted, 0)) < offsetLife {
		params["offset"] = offset
	}
	err = b.call(ctx, "getUpdates", params, &updates)
	return updates, err
}

func (b *bot) pressed(ctx context.Context, u update, r chat.Receiver) error {
	if u.Press == nil {
		return nil
	}
	in := u.Press.From.says(u.Press.ID, u.Press.Message)
	in.Button = u.Press.Data
	if err := r.Receive(in); err != nil || !r.Allowed(in.From) {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, pollSlack)
	defer cancel()
	_ = b.call(ctx, "answerCallbackQuery", fields{"callback_query_id": u.Press.ID}, nil) // it only stops the button's spinner
	return nil
}
