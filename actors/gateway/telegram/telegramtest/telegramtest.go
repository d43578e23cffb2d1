// Package telegramtest is a fake of the Telegram Bot API on loopback, for tests only.
package telegramtest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Token is the only one that the fake knows.
const Token = "4242:fake-token-for-tests"

const (
	patience = time.Minute

	maxUpdates  = 100
	maxPhoto    = 10 << 20
	maxDownload = 20 << 20
	maxUpload   = 50 << 20
)

// Object is a piece of the API's JSON.
type Object = map[string]any

// Message is something that the bot has sent, as its reader sees it now.
type Message struct {
	To, Text string
	HTML     bool
	Buttons  map[string]string // data, by label
	Edits    int
	// File is the name of a photo or a document, whose content is in Text.
	File  string
	Photo bool
}

// Failure is an answer that is not ok. A Status of zero cuts the connection.
type Failure struct {
	Status      int
	Description string
	RetryAfter  int
}

// Server is a running fake.
type Server struct {
	URL string
	t   testing.TB

	mu        sync.Mutex
	changed   chan struct{} // closed and replaced at each change
	updates   []Object
	confirmed int
	downloads int
	messages  []Message
	files     map[string]string
	failures  map[string][]Failure
}

// Serve starts a fake that lasts as long as the test.
func Serve(t testing.TB) *Server {
	s := &Server{t: t, changed: make(chan struct{}), files: map[string]string{}, failures: map[string][]Failure{}}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

func (s *Server) change(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
	close(s.changed)
	s.changed = make(chan struct{})
}

// until reports whether ok, which runs under the lock, came true before done.
func (s *Server) until(done <-chan struct{}, limit time.Duration, ok func() bool) bool {
	for timeout := time.After(limit); ; {
		s.mu.Lock()
		met, changed := ok(), s.changed
		s.mu.Unlock()
		if met {
			return true
		}
		select {
		case <-changed:
		case <-done:
			return false
		case <-timeout:
			return false
		}
	}
}

// Say has a user write to the bot in a direct chat.
func (s *Server) Say(from int, text string) { s.Post(from, Object{"text": text}) }

// Post delivers a message with these fields, over those of a direct one.
func (s *Server) Post(from int, fields Object) {
	s.change(func() {
		message := Object{"message_id": len(s.updates) + 1, "date": time.Now().Unix(), "from": person(from), "chat": Object{"type": "private"}}
		for key, value := range fields {
			message[key] = value
		}
		s.updates = append(s.updates, Object{"update_id": len(s.updates), "message": message})
	})
}

// Press has a user press a button.
func (s *Server) Press(from int, data string) {
	s.change(func() {
		press := Object{"id": fmt.Sprint("press", len(s.updates)), "from": person(from), "data": data, "message": Object{"chat": Object{"type": "private"}}}
		s.updates = append(s.updates, Object{"update_id": len(s.updates), "callback_query": press})
	})
}

func person(id int) Object { return Object{"id": id, "first_name": fmt.Sprint("User ", id)} }

// Repeat delivers every update so far again, under new update ids.
func (s *Server) Repeat() {
	s.change(func() {
		for _, u := range s.updates {
			s.updates = append(s.updates, Object{"update_id": len(s.updates), "message": u["message"], "callback_query": u["callback_query"]})
		}
	})
}

// Store makes a file that a message can refer to. Until then its download hangs.
func (s *Server) Store(id, content string) { s.change(func() { s.files[id] = content }) }

// Fail gives the next calls of a method these answers, in order.
func (s *Server) Fail(method string, failures ...Failure) {
	s.change(func() { s.failures[method] = failures })
}

// Messages returns all that the bot has sent.
func (s *Server) Messages() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.messages)
}

// Await returns the first message whose text or file name holds some text, once there is one.
func (s *Server) Await(text string) (found Message) {
	s.t.Helper()
	if !s.until(nil, patience, func() bool {
		i := slices.IndexFunc(s.messages, func(m Message) bool { return strings.Contains(m.Text+m.File, text) })
		if i >= 0 {
			found = s.messages[i]
		}
		return i >= 0
	}) {
		s.t.Fatalf("no message holds %q; there are %+v", text, s.Messages())
	}
	return found
}

// AwaitConfirmed returns once the bot has moved its offset past every update.
func (s *Server) AwaitConfirmed() {
	s.t.Helper()
	if !s.until(nil, patience, func() bool { return s.confirmed == len(s.updates) }) {
		s.t.Fatal("the bot has not confirmed its updates")
	}
}

// AwaitDownload returns once the bot has asked for a file.
func (s *Server) AwaitDownload() {
	s.t.Helper()
	if !s.until(nil, patience, func() bool { return s.downloads > 0 }) {
		s.t.Fatal("the bot has asked for no file")
	}
}
