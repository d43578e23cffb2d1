// Package feishutest is a fake Feishu on loopback: pairing, tokens, the long
// connection and the message API, with the service's limits.
//
// It shares no code with the SDK or with package feishu. Point feishu.base_url at Server.URL.
package feishutest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"kalo/internal/awaited"
)

// The one app, and the user who pairs it.
const (
	AppID   = "cli_fake"
	Secret  = "fake-app-secret-7f3a"
	Owner   = "ou_owner"
	BotName = "Fake bot"
)

type object = map[string]any

// Server is the fake. It ends with its test.
type Server struct {
	URL string

	t    testing.TB
	lock awaited.Lock

	secret  string
	token   int // only the latest works
	polls   []object
	faults  map[string][]Fault
	counter int

	socket      *socket
	connections int
	pushes      []*push
	incoming    map[string]Event

	messages []Message
	files    map[string]File
	calls    map[string][]time.Time // the last second's, by user or message; nil unless policed
}

// New starts a fake.
func New(t testing.TB) *Server {
	s := &Server{t: t, secret: Secret, faults: map[string][]Fault{}, incoming: map[string]Event{}, files: map[string]File{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /ws", s.serveSocket)
	mux.HandleFunc("POST /oauth/v1/app/registration", s.register)
	mux.HandleFunc("POST /callback/ws/endpoint", s.route(Connect, s.endpoint))
	mux.HandleFunc("POST /open-apis/auth/v3/tenant_access_token/internal", s.route(SignIn, s.signIn))
	mux.HandleFunc("GET /open-apis/bot/v3/info", s.route("", func(*http.Request) (any, int) { return object{"code": 0, "bot": object{"app_name": BotName}}, 0 }))
	mux.HandleFunc("POST /open-apis/im/v1/messages", s.route(Send, s.send))
	mux.HandleFunc("PATCH /open-apis/im/v1/messages/{id}", s.route(Edit, s.edit))
	mux.HandleFunc("GET /open-apis/im/v1/messages/{id}", s.route("", s.get))
	mux.HandleFunc("GET /open-apis/im/v1/messages/{id}/resources/{key}", s.route(Download, s.download))
	mux.HandleFunc("POST /open-apis/im/v1/images", s.route(Upload, s.upload("image", "image_type")))
	mux.HandleFunc("POST /open-apis/im/v1/files", s.route(Upload, s.upload("file", "file_type")))
	server := httptest.NewServer(mux)
	s.URL = server.URL
	t.Cleanup(func() {
		server.Close()
		s.Disconnect()
	})
	return s
}

// The calls that can be made to fail.
const (
	Connect  = "connect"
	SignIn   = "sign in"
	Send     = "send"
	Edit     = "edit"
	Upload   = "upload"
	Download = "download"
)

// Fault is how one call fails.
type Fault struct {
	Status  int // 400 if zero
	Code    int // if zero, the body is a web page
	Message string
	Reset   string // the rate limit's wait, in seconds
	// Cut has the call take effect, and then drops the connection with no reply.
	Cut bool
}

// Fail has the next calls of a sort fail, one for each fault.
func (s *Server) Fail(call string, faults ...Fault) {
	s.lock.Do(func() { s.faults[call] = append(s.faults[call], faults...) })
}

// DropToken ends the token before its time.
func (s *Server) DropToken() { s.lock.Do(func() { s.token++ }) }

// SetSecret changes the app's secret, as its developer can, which ends the token and the connection.
func (s *Server) SetSecret(secret string) {
	s.lock.Do(func() { s.secret, s.token = secret, s.token+1 })
	s.Disconnect()
}

// handler runs under the lock. It returns a reply, as JSON or as bytes, or else a message and an error code.
type handler func(*http.Request) (reply any, code int)

func (s *Server) route(call string, handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var reply any
		var fault *Fault
		s.lock.Do(func() { reply, fault = s.answer(call, handle, r) })
		switch data, raw := reply.([]byte); {
		case fault != nil:
			fault.write(w)
		case raw:
			_, _ = w.Write(data)
		default:
			_ = json.NewEncoder(w).Encode(reply)
		}
	}
}

func (s *Server) answer(call string, handle handler, r *http.Request) (any, *Fault) {
	if call != Connect && call != SignIn && r.Header.Get("Authorization") != fmt.Sprintf("Bearer t-%d", s.token) {
		return nil, &Fault{Code: 99991663, Message: "Invalid access token for authorization"}
	}
	if faults := s.faults[call]; len(faults) > 0 {
		if s.faults[call] = faults[1:]; faults[0].Cut {
			handle(r)
		}
		return nil, &faults[0]
	}
	reply, code := handle(r)
	if code != 0 {
		return nil, &Fault{Code: code, Message: fmt.Sprint(reply)}
	}
	return reply, nil
}

func (f Fault) write(w http.ResponseWriter) {
	if f.Cut {
		panic(http.ErrAbortHandler)
	}
	if f.Status == 0 {
		f.Status = http.StatusBadRequest
	}
	w.Header().Set("X-Ogw-Ratelimit-Reset", f.Reset)
	w.WriteHeader(f.Status)
	if f.Code == 0 {
		fmt.Fprint(w, "<html>Something is in the way</html>")
		return
	}
	_ = json.NewEncoder(w).Encode(object{"code": f.Code, "msg": f.Message})
}

func (s *Server) signIn(r *http.Request) (any, int) {
	var form map[string]string
	_ = json.NewDecoder(r.Body).Decode(&form)
	if form["app_id"] != AppID || form["app_secret"] != s.secret {
		return object{"code": 10014, "msg": "app secret invalid"}, 0
	}
	return object{"code": 0, "tenant_access_token": fmt.Sprintf("t-%d", s.token), "expire": 7200}, 0
}

// Scan has the owner confirm the QR code, as a user of "feishu" or of "lark".
func (s *Server) Scan(brand string) {
	s.lock.Do(func() {
		s.polls = append(s.polls, object{"client_id": AppID, "client_secret": s.secret, "user_info": object{"open_id": Owner, "tenant_brand": brand}})
	})
}

// FailScan answers a poll of the QR code with an error, such as "access_denied".
func (s *Server) FailScan(problem string) {
	s.lock.Do(func() { s.polls = append(s.polls, object{"error": problem}) })
}

func (s *Server) register(w http.ResponseWriter, r *http.Request) {
	reply := object{"error": "invalid_request"}
	switch {
	case r.FormValue("action") == "begin" && r.FormValue("archetype") == "PersonalAgent":
		reply = object{"device_code": "device-1", "verification_uri_complete": s.URL + "/page?user_code=AB12", "interval": 1, "expire_in": 600}
	case r.FormValue("action") == "poll" && r.FormValue("device_code") == "device-1":
		reply = object{"error": "authorization_pending"}
		s.lock.Do(func() {
			if len(s.polls) > 0 {
				reply, s.polls = s.polls[0], s.polls[1:]
			}
		})
	}
	if reply["error"] != nil {
		w.WriteHeader(http.StatusBadRequest)
	}
	_ = json.NewEncoder(w).Encode(reply)
}

func (s *Server) newID(prefix string) string {
	s.counter++
	return fmt.Sprintf("%s_%d", prefix, s.counter)
}

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
