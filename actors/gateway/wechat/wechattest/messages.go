package wechattest

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"kalo/internal/awaited"
)

const (
	// Ration is how many sends each message from a user buys.
	Ration = 10

	maxText = 4000
	hold    = 35 * time.Second
	firstID = 1<<63 + 1 // fits neither a float nor an int64
)

// Item is a part of a message, as its JSON.
type Item = map[string]any

// Text returns the item of a text.
func Text(text string) Item { return Item{"type": 1, "text_item": object{"text": text}} }

// Message is what the bot has sent. The fake drops no repeated ClientID, as the service may not.
type Message struct {
	ID, To, ClientID string
	Type             int64 // of its item
	Text             string
	Name             string // of a file
	Data             []byte // of an image, a video or a file, decrypted
}

type ration struct {
	token string
	left  int
}

// Say delivers a text from the owner, and returns its id.
func (s *Server) Say(text string) string { return s.Deliver(Owner, Text(text)) }

// Deliver delivers a user's message, and returns its id.
func (s *Server) Deliver(from string, items ...Item) string {
	return s.DeliverRaw(object{"from_user_id": from, "message_type": 1, "item_list": items})
}

// DeliverRaw adds an id, a time and a context token to a message, and delivers it.
func (s *Server) DeliverRaw(message map[string]any) (id string) {
	s.lock.Do(func() {
		s.written = max(s.written+1, time.Now().UnixMilli())
		number, token := uint64(firstID)+uint64(len(s.inbox)), fmt.Sprintf("context-%d", len(s.inbox))
		message["message_id"], message["context_token"], message["create_time_ms"] = number, token, s.written
		s.inbox, id = append(s.inbox, message), strconv.FormatUint(number, 10)
		if message["group_id"] == nil {
			s.tokens[fmt.Sprint(message["from_user_id"])] = &ration{token, Ration}
		}
	})
	return id
}

// Replay has the next poll get every message again, whatever its cursor.
func (s *Server) Replay() { s.lock.Do(func() { s.replay, s.cursor = true, 0 }) }

// Drained waits until a poll's cursor is past all that was delivered.
func (s *Server) Drained() {
	s.t.Helper()
	s.lock.Require(s.t, func() bool { return !s.replay && s.cursor == len(s.inbox) },
		func() string { return fmt.Sprintf("the cursor, at %d, to reach %d", s.cursor, len(s.inbox)) })
}

func (s *Server) poll(r *http.Request, body gjson.Result) object {
	from, _ := strconv.Atoi(strings.TrimPrefix(body.Get("get_updates_buf").String(), "after-"))
	s.lock.Do(func() {
		if !s.replay {
			s.cursor = from
		}
	})
	ctx, cancel := context.WithTimeout(r.Context(), hold)
	defer cancel()
	batch := object{"get_updates_buf": ""}
	s.lock.Wait(ctx, func() bool {
		if !s.signedIn(r) {
			batch = expired
			return true
		}
		if s.replay && ctx.Err() == nil {
			from, s.replay = 0, false
		}
		if from < len(s.inbox) {
			batch = object{"ret": 0, "msgs": slices.Clone(s.inbox[from:]), "get_updates_buf": fmt.Sprintf("after-%d", len(s.inbox)), "longpolling_timeout_ms": hold.Milliseconds()}
		}
		return from < len(s.inbox)
	})
	return batch
}

// Age makes every context token too old, as hours of silence do.
func (s *Server) Age() { s.lock.Do(func() { clear(s.tokens) }) }

func (s *Server) send(_ *http.Request, body gjson.Result) (reply object) {
	sent := body.Get("msg")
	item := sent.Get("item_list.0")
	m := Message{
		To: sent.Get("to_user_id").String(), ClientID: sent.Get("client_id").String(),
		Type: item.Get("type").Int(), Text: item.Get("text_item.text").String(), Name: item.Get("file_item.file_name").String(),
	}
	s.lock.Do(func() {
		ok := sent.Get("message_type").Int() == 2 && sent.Get("message_state").Int() == 2 && sent.Get("item_list.#").Int() == 1 &&
			m.ClientID != "" && utf8.RuneCountInString(m.Text) <= maxText
		if ok && m.Type != 1 {
			m.Data, ok = s.open(item.Get("*_item.media"))
		}
		switch allowed := s.tokens[m.To]; {
		case !ok:
			reply = object{"ret": -1, "errmsg": "invalid request"}
		case allowed == nil || allowed.left == 0 || allowed.token != sent.Get("context_token").String():
			reply = object{"ret": -2, "errmsg": "prepare failed"}
		default:
			allowed.left--
			m.ID = strconv.Itoa(len(s.messages) + 1)
			s.messages = append(s.messages, m)
			reply = object{"message_id": len(s.messages)}
		}
	})
	return reply
}

// Messages returns all that the bot has sent, in order.
func (s *Server) Messages() (messages []Message) {
	s.lock.Do(func() { messages = slices.Clone(s.messages) })
	return messages
}

// Attempts counts the bot's sends, refused ones included.
func (s *Server) Attempts() (n int) {
	s.lock.Do(func() { n = s.attempts })
	return n
}

// Await returns the first message that has this in its text.
func (s *Server) Await(text string) Message {
	s.t.Helper()
	return s.Until(strconv.Quote(text), func(m Message) bool { return strings.Contains(m.Text, text) })
}

// Until returns the first message that ok accepts.
func (s *Server) Until(what string, ok func(Message) bool) Message {
	s.t.Helper()
	return awaited.First(s.t, &s.lock, &s.messages, what, ok, func(m Message) string { return m.Text + m.Name })
}

// AwaitTyping waits until the phone shows the bot as typing, or as not.
func (s *Server) AwaitTyping(typing bool) {
	s.t.Helper()
	s.lock.Require(s.t, func() bool { return s.typing == typing }, func() string { return fmt.Sprintf("typing to be %v", typing) })
}

func (s *Server) config(_ *http.Request, body gjson.Result) object {
	return object{"ret": 0, "typing_ticket": "ticket-" + body.Get("ilink_user_id").String()}
}

func (s *Server) showTyping(_ *http.Request, body gjson.Result) object {
	if body.Get("typing_ticket").String() != "ticket-"+body.Get("ilink_user_id").String() {
		return object{"ret": -2}
	}
	s.lock.Do(func() { s.typing = body.Get("status").Int() == 1 })
	return object{"ret": 0}
}
