// Package llmtest is a scripted OpenAI-style provider, for tests only.
package llmtest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

// Key is the API key that ModelsJSON names.
const Key = "mock-key-0123456789"

// Server is a running mock provider.
type Server struct {
	// URL is the provider's base URL.
	URL string

	script  func(Request) Reply
	closing chan struct{}
	callIDs atomic.Int64

	mu       sync.Mutex
	requests []Request
}

// Serve starts a provider that answers with script until the test ends.
// The script runs concurrently for concurrent requests. As real providers do,
// the server answers 400 to a history with an unpaired call or result.
func Serve(t testing.TB, script func(Request) Reply) *Server {
	t.Helper()
	s := &Server{script: script, closing: make(chan struct{})}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.complete)
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"object":"list","data":[{"id":"small","object":"model"}]}`)
	})
	server := httptest.NewServer(mux)
	s.URL = server.URL + "/v1"
	t.Cleanup(func() {
		close(s.closing)
		server.CloseClientConnections()
		server.Close()
	})
	return s
}

// Requests returns the chat requests received so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// ModelsJSON returns a models.json that names this server as "mock/small".
func (s *Server) ModelsJSON() []byte {
	return fmt.Appendf(nil, `{"providers":{"mock":{"baseUrl":%q,"api":"openai-completions","apiKey":%q,`+
		`"models":[{"id":"small","contextWindow":128000}]}}}`, s.URL, Key)
}

func (s *Server) complete(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	req, err := parseRequest(body)
	req.Header, req.Done = r.Header, r.Context().Done()
	s.mu.Lock()
	s.requests = append(s.requests, req)
	s.mu.Unlock()
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		_, _ = w.Write(encode(object{"error": object{"type": "invalid_request_error", "message": err.Error()}}))
		return
	}

	reply := s.script(req)
	w.Header().Set("Content-Type", "text/event-stream")
	if reply.Status >= http.StatusBadRequest {
		w.Header().Set("Content-Type", "application/json")
	}
	for name, values := range reply.Header {
		w.Header()[http.CanonicalHeaderKey(name)] = values
	}
	if reply.Status != 0 {
		w.WriteHeader(reply.Status)
	}
	if reply.Body != "" || reply.Status >= http.StatusBadRequest {
		_, _ = io.WriteString(w, reply.Body)
		s.hold(w, req, reply)
		return
	}
	s.stream(w, req, reply)
}

// hold waits for the reply's Hold, and reports whether the client is still there.
func (s *Server) hold(w http.ResponseWriter, req Request, reply Reply) bool {
	if reply.Hold == nil {
		return true
	}
	_ = http.NewResponseController(w).Flush()
	select {
	case <-reply.Hold:
		return true
	case <-req.Done:
	case <-s.closing:
	}
	return false
}
