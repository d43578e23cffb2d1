package feishutest

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"kalo/internal/awaited"
)

const (
	maxRequest = 30 << 10
	maxTables  = 3 // the lowest of the figures that users report
	maxUUID    = 50
	maxImage   = 10 << 20
	maxFile    = 30 << 20
	perSecond  = 5 // sends to one user, and edits of one message
)

var (
	tableRule = regexp.MustCompile(`(?m)^\|[-:| ]+\|$`)
	webImage  = regexp.MustCompile(`!\[[^\]]*\]\(http`)
	atTag     = regexp.MustCompile(`(?i)<(at|person)\s`)
)

// Message is what the bot has sent, as it looks now.
type Message struct {
	ID, To, UUID string
	Type         string // such as "interactive", "post" or "file"
	Text         string // Markdown as it was sent, with its escapes
	Markdown     bool
	Mentions     bool // Feishu would notify someone
	Buttons      []Button
	File         File
	Edits        int

	content string
}

// Button is one of a card's.
type Button struct{ Label, Value string }

// File is an upload, or what a user has sent.
type File struct {
	Name string
	Data []byte
}

// Messages returns all that the bot has sent, in order.
func (s *Server) Messages() (messages []Message) {
	s.lock.Do(func() { messages = slices.Clone(s.messages) })
	return messages
}

// Await returns the first message that has this in its text.
func (s *Server) Await(text string) Message {
	s.t.Helper()
	return s.Until(fmt.Sprintf("%q", text), func(m Message) bool { return strings.Contains(m.Text, text) })
}

// Until returns the first message that ok accepts.
func (s *Server) Until(what string, ok func(Message) bool) Message {
	s.t.Helper()
	return awaited.First(s.t, &s.lock, &s.messages, what, ok, func(m Message) string { return m.Text + m.File.Name })
}

// Store keeps a file for a user's message, and returns its key.
func (s *Server) Store(data []byte) (key string) {
	s.lock.Do(func() {
		key = s.newID("file")
		s.files[key] = File{Data: data}
	})
	return key
}

// Police has the test fail if the bot sends or edits faster than Feishu allows.
func (s *Server) Police() { s.lock.Do(func() { s.calls = map[string][]time.Time{} }) }

// pace counts a call that concerns a user or a message.
func (s *Server) pace(id string) {
	if s.calls == nil {
		return
	}
	recent := slices.DeleteFunc(s.calls[id], func(t time.Time) bool { return time.Since(t) >= time.Second })
	if s.calls[id] = append(recent, time.Now()); len(recent) >= perSecond {
		s.t.Errorf("more than %d calls in a second for %s", perSecond, id)
	}
}

func (s *Server) send(r *http.Request) (any, int) {
	body, _ := io.ReadAll(r.Body)
	form := gjson.ParseBytes(body)
	m := Message{To: form.Get("receive_id").String(), Type: form.Get("msg_type").String(), UUID: form.Get("uuid").String()}
	if r.URL.Query().Get("receive_id_type") != "open_id" || !strings.HasPrefix(m.To, "ou_") || len(m.UUID) > maxUUID {
		return "invalid receive_id or uuid", 230001
	}
	s.pace(m.To)
	i := slices.IndexFunc(s.messages, func(old Message) bool { return m.UUID != "" && old.UUID == m.UUID })
	if i < 0 {
		if problem, code := s.fill(&m, body); code != 0 {
			return problem, code
		}
		m.ID = s.newID("om")
		i, s.messages = len(s.messages), append(s.messages, m)
	}
	return object{"code": 0, "data": object{"message_id": s.messages[i].ID}}, 0
}

func (s *Server) edit(r *http.Request) (any, int) {
	i := slices.IndexFunc(s.messages, func(m Message) bool { return m.ID == r.PathValue("id") })
	if i < 0 {
		return "The message was withdrawn", 230011
	}
	m := s.messages[i]
	s.pace(m.ID)
	if !gjson.Get(m.content, "config.update_multi").Bool() {
		return "This message is NOT a card", 230001
	}
	body, _ := io.ReadAll(r.Body)
	if problem, code := s.fill(&m, body); code != 0 {
		return problem, code
	}
	m.Edits++
	s.messages[i] = m
	return object{"code": 0}, 0
}

// fill reads a request's content into m, or says why Feishu would not.
func (s *Server) fill(m *Message, request []byte) (problem string, code int) {
	m.content = gjson.GetBytes(request, "content").Str
	content := gjson.Parse(m.content)
	switch {
	case len(request) > maxRequest:
		return "The length of the message content reaches its limit", 230025
	case !gjson.Valid(m.content):
		return "content is not a string in json format", 230001
	}
	switch m.Type {
	case "text":
		m.Text = content.Get("text").String()
		m.Mentions = atTag.MatchString(m.Text)
	case "post":
		m.Text = content.Get("zh_cn.content.0.0.text").String()
	case "interactive":
		return m.readCard(content)
	case "image", "file":
		var ok bool
		if m.File, ok = s.files[content.Get(m.Type+"_key").String()]; !ok {
			return "invalid key", 230001
		}
	default:
		return "invalid msg_type", 230001
	}
	return "", 0
}

func (m *Message) readCard(card gjson.Result) (problem string, code int) {
	markdown := card.Get(`body.elements.#(tag=="markdown").content`).String()
	m.Text, m.Markdown = markdown+card.Get(`body.elements.#(tag=="div").text.content`).String(), markdown != ""
	m.Mentions, m.Buttons = atTag.MatchString(markdown), nil
	for _, button := range card.Get(`body.elements.#(tag=="column_set").columns.#.elements.0`).Array() {
		m.Buttons = append(m.Buttons, Button{button.Get("text.content").String(), button.Get("behaviors.0.value").Raw})
	}
	switch {
	case card.Get("schema").String() != "2.0" || m.Text == "":
		return "Failed to create card content, ext=ErrCode: 200621; ErrMsg: parse card json err", 230099
	case len(tableRule.FindAllString(markdown, -1)) > maxTables:
		return "Failed to create card content, ext=ErrCode: 11310; ErrMsg: card table number over limit", 230099
	case webImage.MatchString(markdown):
		return "Failed to create card content, ext=ErrCode: 200570; ErrMsg: card contains invalid image keys", 230099
	}
	return "", 0
}

func (s *Server) get(r *http.Request) (any, int) {
	e, ok := s.incoming[r.PathValue("id")]
	for _, m := range s.messages {
		if m.ID == r.PathValue("id") {
			e, ok = Event{Type: m.Type, Content: m.content}, true
		}
	}
	if !ok {
		return "The message was deleted", 230110
	}
	return object{"code": 0, "data": object{"items": []object{{"msg_type": e.Type, "body": object{"content": e.Content}}}}}, 0
}

func (s *Server) download(r *http.Request) (any, int) {
	file, ok := s.files[r.PathValue("key")]
	if !ok || !strings.Contains(s.incoming[r.PathValue("id")].Content, r.PathValue("key")) {
		return "File not in msg", 234003
	}
	return file.Data, 0
}

func (s *Server) upload(sort, typeField string) handler {
	return func(r *http.Request) (any, int) {
		part, header, err := r.FormFile(sort)
		if err != nil || header.Size == 0 || r.FormValue(typeField) == "" {
			return "Invalid request param", 234001
		}
		defer part.Close()
		if header.Size > maxFile || sort == "image" && header.Size > maxImage {
			return "The file size exceed the max value", 234006
		}
		data, _ := io.ReadAll(part)
		key := s.newID(sort)
		s.files[key] = File{Name: header.Filename, Data: data}
		return object{"code": 0, "data": object{sort + "_key": key}}, 0
	}
}
