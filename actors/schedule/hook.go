package schedule

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"kalo/internal/fault"
	"kalo/internal/jsonfile"
)

const hookPath = "/hooks/schedule/"

// HookPattern is where Service.ServeHTTP belongs in a ServeMux.
const HookPattern = hookPath + "{id}"

const (
	maxBodyBytes = 64 << 10
	bodyTimeout  = 30 * time.Second
	// A task's webhook takes hookBurst requests at once, then one a second.
	hookBurst = 30
)

// hookFile holds the secret of each task that has a webhook, by id. It is one of config's SecretPaths.
type hookFile struct {
	path     string
	editing  sync.Mutex
	limiters sync.Map // id → *rate.Limiter
}

func (f *hookFile) load() (map[string]string, error) {
	var secrets map[string]string
	_, err := jsonfile.Load(f.path, &secrets)
	if err != nil {
		return nil, fault.Invalid.Errorf("%s: %w", f.path, err)
	}
	return secrets, nil
}

// set gives a task a new secret, or takes its secret away.
func (f *hookFile) set(id string, on bool) error {
	f.editing.Lock()
	defer f.editing.Unlock()
	secrets, err := f.load()
	if err != nil || !on && secrets[id] == "" {
		return err
	}
	if secrets == nil {
		secrets = map[string]string{}
	}
	if delete(secrets, id); on {
		secrets[id] = rand.Text()
	}
	return jsonfile.Save(f.path, []byte(jsonfile.Encode(secrets)))
}

func (f *hookFile) admits(id string, r *http.Request) bool {
	offered := r.URL.Query().Get("secret") // many senders can be given only an address
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); offered == "" && strings.EqualFold(scheme, "Bearer") {
		offered = strings.TrimSpace(token)
	}
	secrets, _ := f.load() // a broken file admits nobody, and is among the server's problems
	return offered != "" && subtle.ConstantTimeCompare([]byte(offered), []byte(secrets[id])) == 1
}

// ServeHTTP is the inbound webhook. It answers 202 once the request is on disk.
func (v *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The server sets no deadline of its own, and reads even a refused body.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTimeout))
	status, text := v.receive(w, r)
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	_, _ = fmt.Fprintln(w, text)
}

func (v *Service) receive(w http.ResponseWriter, r *http.Request) (status int, text string) {
	id := r.PathValue("id")
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return http.StatusMethodNotAllowed, "start a schedule with POST"
	}
	// Strangers learn nothing of which tasks exist, and use up none of the rate.
	if !v.hooks.admits(id, r) {
		w.Header().Set("WWW-Authenticate", "Bearer")
		return http.StatusUnauthorized, `the secret is missing or wrong; send this schedule's as "Authorization: Bearer SECRET"`
	}
	limiter, _ := v.hooks.limiters.LoadOrStore(id, rate.NewLimiter(1, hookBurst))
	if !limiter.(*rate.Limiter).Allow() {
		w.Header().Set("Retry-After", "1")
		return http.StatusTooManyRequests, "this schedule takes one request a second; send it again"
	}
	switch e, err := v.file.runnable(id); {
	case errors.Is(err, fault.NotFound):
		return http.StatusNotFound, "this schedule has been deleted"
	case err != nil:
		return http.StatusServiceUnavailable, "this schedule has a problem, which Kalo's page shows"
	case !e.enabled():
		return http.StatusConflict, "this schedule is paused"
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return http.StatusRequestEntityTooLarge, fmt.Sprintf("the body may have at most %d KB", maxBodyBytes>>10)
	}
	if err != nil {
		return http.StatusBadRequest, "the request was cut off; send it again"
	}
	delivery := cmp.Or(r.Header.Get("Idempotency-Key"), r.Header.Get("X-GitHub-Delivery"))
	if delivery != "" {
		delivery = fmt.Sprintf("%x", sha256.Sum256([]byte(delivery))) // any bytes, of any length
	}
	if err := v.System.Queue(pathOf(id), delivery, trigger{causeWebhook, body}); err != nil {
		w.Header().Set("Retry-After", "60")
		return http.StatusServiceUnavailable, "this schedule cannot take more now; send it again later"
	}
	return http.StatusAccepted, "accepted"
}
