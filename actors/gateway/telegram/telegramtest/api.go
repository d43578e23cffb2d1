package telegramtest

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
)

type params struct {
	Offset, Timeout int
	Chat            string `json:"chat_id"`
	Message         int    `json:"message_id"`
	File            string `json:"file_id"`
	Text            string
	Mode            string `json:"parse_mode"`
	Markup          struct {
		Rows [][]map[string]string `json:"inline_keyboard"`
	} `json:"reply_markup"`
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	if id, ok := strings.CutPrefix(r.URL.Path, "/file/bot"+Token+"/files/"); ok {
		s.change(func() { s.downloads++ })
		s.until(r.Context().Done(), 10*patience, func() bool { return s.files[id] != "" })
		s.change(func() { fmt.Fprint(w, s.files[id]) })
		return
	}
	result, failure := s.call(r)
	if failure == nil {
		_ = json.NewEncoder(w).Encode(Object{"ok": true, "result": result})
		return
	}
	if failure.Status == 0 {
		panic(http.ErrAbortHandler)
	}
	w.WriteHeader(failure.Status)
	_ = json.NewEncoder(w).Encode(Object{
		"ok": false, "error_code": failure.Status, "description": failure.Description, "parameters": Object{"retry_after": failure.RetryAfter},
	})
}

func bad(why string) *Failure {
	return &Failure{Status: http.StatusBadRequest, Description: "Bad Request: " + why}
}

func (s *Server) call(r *http.Request) (result any, failure *Failure) {
	method, ok := strings.CutPrefix(r.URL.Path, "/bot"+Token+"/")
	if !ok {
		return nil, &Failure{Status: http.StatusUnauthorized, Description: "Unauthorized"}
	}
	s.change(func() {
		if next := s.failures[method]; len(next) > 0 {
			failure, s.failures[method] = &next[0], next[1:]
		}
	})
	if failure != nil {
		return nil, failure
	}
	if method == "sendPhoto" || method == "sendDocument" {
		return s.upload(r, strings.ToLower(strings.TrimPrefix(method, "send")))
	}
	var p params
	if body, _ := io.ReadAll(r.Body); json.Unmarshal(body, &p) != nil {
		return nil, bad("the parameters are not JSON")
	}
	switch method {
	case "getMe":
		return Object{"id": 4242, "username": "fake_bot"}, nil
	case "getUpdates":
		return s.poll(r, p), nil
	case "getFile":
		return s.locate(p.File)
	case "sendMessage", "editMessageText":
		return s.write(p)
	case "sendChatAction", "answerCallbackQuery":
		return true, nil
	}
	return nil, &Failure{Status: http.StatusNotFound, Description: "Not Found"}
}

func (s *Server) poll(r *http.Request, p params) (updates []Object) {
	s.change(func() { s.confirmed = max(s.confirmed, p.Offset) })
	s.until(r.Context().Done(), time.Duration(p.Timeout)*time.Second, func() bool {
		updates = append([]Object{}, s.updates[s.confirmed:min(len(s.updates), s.confirmed+maxUpdates)]...)
		return len(updates) > 0
	})
	return updates
}

func (s *Server) locate(id string) (any, *Failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.files[id]) > maxDownload {
		return nil, bad("file is too big")
	}
	return Object{"file_path": "files/" + id}, nil
}

func (s *Server) upload(r *http.Request, field string) (any, *Failure) {
	file, header, err := r.FormFile(field)
	if err != nil {
		return nil, bad("there is no " + field + " in the request")
	}
	defer file.Close()
	switch {
	case header.Size > maxUpload:
		return nil, &Failure{Status: http.StatusRequestEntityTooLarge, Description: "Request Entity Too Large"}
	case header.Size > maxPhoto && field == "photo":
		return nil, bad("file is too big for a photo")
	case header.Size == 0:
		return nil, bad("file must be non-empty")
	}
	content, _ := io.ReadAll(file)
	return s.keep(Message{To: r.FormValue("chat_id"), File: header.Filename, Text: string(content), Photo: field == "photo"}, 0), nil
}

func (s *Server) write(p params) (any, *Failure) {
	m := Message{To: p.Chat, Text: p.Text, HTML: p.Mode == "HTML", Buttons: map[string]string{}}
	if m.HTML {
		var err error
		if m.Text, err = visible(p.Text); err != nil {
			return nil, bad("can't parse entities: " + err.Error())
		}
	}
	if strings.TrimSpace(m.Text) == "" {
		return nil, bad("message text is empty")
	}
	if len(utf16.Encode([]rune(m.Text))) > 4096 {
		return nil, bad("message is too long")
	}
	for _, button := range slices.Concat(p.Markup.Rows...) {
		if m.Buttons[button["text"]] = button["callback_data"]; len(button["callback_data"]) > 64 {
			return nil, bad("BUTTON_DATA_INVALID")
		}
	}
	if sent := s.Messages(); p.Message > len(sent) {
		return nil, bad("message to edit not found")
	} else if p.Message > 0 && sent[p.Message-1].Text == m.Text && maps.Equal(sent[p.Message-1].Buttons, m.Buttons) {
		return nil, bad("message is not modified")
	}
	return s.keep(m, p.Message), nil
}

// keep adds a message or, given an id, replaces one.
func (s *Server) keep(m Message, id int) Object {
	s.change(func() {
		if id == 0 {
			s.messages = append(s.messages, m)
			id = len(s.messages)
		} else {
			m.Edits = s.messages[id-1].Edits + 1
			s.messages[id-1] = m
		}
	})
	return Object{"message_id": id}
}

// visible returns the text that HTML shows, if it has only Telegram's tags.
func visible(html string) (string, error) {
	var text strings.Builder
	for decoder := xml.NewDecoder(strings.NewReader("<b>" + html + "</b>")); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String(), nil
		} else if err != nil {
			return "", err
		}
		switch token := token.(type) {
		case xml.CharData:
			text.Write(token)
		case xml.StartElement:
			if !slices.Contains([]string{"b", "i", "s", "a", "code", "pre", "blockquote"}, token.Name.Local) {
				return "", errors.New("unsupported start tag " + strconv.Quote(token.Name.Local))
			}
		}
	}
}
