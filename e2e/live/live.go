//go:build live

// Package live runs a real model server on loopback, for tests of what no mock can show.
//
// The first run downloads llama.cpp and a small model into kalo-live in the
// user's cache folder. Only the downloads leave this machine.
package live

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"kalo/e2e/harness"
)

const (
	// contextWindow is the most that the smallest model was trained for.
	contextWindow = 8192
	// maxTokens ends the reply of a model that has begun to ramble.
	maxTokens = 256
	loadTime  = 5 * time.Minute
	turnTime  = 10 * time.Minute
)

// Server is a running llama-server.
type Server struct {
	// URL is the OpenAI-style base URL, and Model the id of its one model.
	URL, Model string
}

// Start fetches whatever is missing, and serves a model until the test ends.
func Start(t testing.TB) Server {
	t.Helper()
	cache, err := os.UserCacheDir()
	check(t, err)
	cache = filepath.Join(cache, "kalo-live")
	program, model := findServer(t, cache), findModel(t, cache)
	name := filepath.Base(model)

	log, err := os.Create(filepath.Join(t.TempDir(), "llama-server.log"))
	check(t, err)
	defer log.Close()
	port := freePort(t)
	cmd := exec.CommandContext(t.Context(), program, "--model", model, "--alias", name, "--jinja",
		"--host", "127.0.0.1", "--port", port, "--ctx-size", strconv.Itoa(contextWindow), "--parallel", "1", "--temp", "0")
	cmd.Stdout, cmd.Stderr = log, log
	check(t, cmd.Start())
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // its log says more than its exit code
		close(ended)
	}()
	t.Cleanup(func() {
		if <-ended; t.Failed() {
			t.Logf("llama-server printed:\n%s", harness.ReadFile(t, log.Name()))
		}
	})

	url := "http://127.0.0.1:" + port
	for late := time.After(loadTime); !healthy(url); {
		select {
		case <-ended:
			t.Fatal("llama-server ended before it was ready")
		case <-late:
			t.Fatalf("llama-server was not ready after %v", loadTime)
		case <-time.After(200 * time.Millisecond):
		}
	}
	t.Logf("%s is serving %s", program, model)
	return Server{URL: url + "/v1", Model: name}
}

// Kalo returns an installation whose only model is this one. Its server is not started.
func (s Server) Kalo(t testing.TB) *harness.Kalo {
	t.Helper()
	k := harness.New(t)
	k.Patience = turnTime
	k.Setenv("KALO_MAX_STEPS", "8")
	k.Setenv("KALO_RETRY_ATTEMPTS", "1") // a retry would hide a transport fault
	harness.WriteFile(t, k.InHome("agent/models.json"), fmt.Sprintf(
		`{"providers":{"llama":{"baseUrl":%q,"api":"openai-completions","models":[{"id":%q,"contextWindow":%d,"maxTokens":%d}]}}}`,
		s.URL, s.Model, contextWindow, maxTokens))
	return k
}

func freePort(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func healthy(url string) bool {
	resp, err := (&http.Client{Timeout: 10 * time.Second}).Get(url + "/health")
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	return resp.StatusCode == http.StatusOK
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
