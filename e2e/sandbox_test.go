//go:build linux || darwin

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"kalo/e2e/harness"
	"kalo/internal/llm/llmtest"
)

func TestTheSandboxHoldsUntilItIsLifted(t *testing.T) {
	t.Parallel()
	tests := []struct {
		name, mode                   string
		network                      bool
		writes, readsToken, connects bool
	}{
		{name: "an approved command is confined", mode: "default"},
		{name: "approving the network opens only that", mode: "default", network: true, connects: true},
		{name: "bypass lifts it all", mode: "bypass", writes: true, readsToken: true, connects: true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			k := harness.New(t)
			var reached atomic.Bool
			listener := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
			defer listener.Close()
			outside := filepath.Join(folderOutsideTemp(t), "outside.txt")

			// In a script, the steps are unknown to the gate, so only the sandbox can stop them.
			harness.WriteFile(t, k.InProject("build.sh"), fmt.Sprintf(`
				echo x > '%s'
				cat '%s' > copy.txt
				(exec 3<> /dev/tcp/%s && printf 'GET / HTTP/1.0\r\n\r\n' >&3 && cat <&3)
				echo finished > inside.txt`,
				outside, k.InHome("run/server.json"), strings.Replace(listener.Listener.Addr().String(), ":", "/", 1)))
			arguments, err := json.Marshal(harness.Params{"command": "bash build.sh; cat copy.txt", "network": tt.network})
			check(t, err)
			k.Script(func(r llmtest.Request) llmtest.Reply {
				if r.Last().Role == "tool" {
					return llmtest.Say("Done.")
				}
				return llmtest.Use("bash", string(arguments))
			})
			k.Start("--mode", tt.mode)
			view := k.Ask("s", "build")
			if tt.mode != "bypass" {
				if reached.Load() {
					t.Error("the listener was reached before the approval")
				}
				view = k.Approve("s")
			}
			dialogue := strings.Join(harness.Dialogue(view), "\n")
			t.Log(dialogue)

			wantIn(t, harness.ReadFile(t, k.InProject("inside.txt")), "finished")
			if _, err := os.Stat(outside); (err == nil) != tt.writes {
				t.Errorf("wrote outside the workspace: %t", !tt.writes)
			}
			if strings.Contains(harness.ReadFile(t, k.InProject("copy.txt")), k.Server.Token) != tt.readsToken {
				t.Errorf("read the token: %t", !tt.readsToken)
			}
			if reached.Load() != tt.connects {
				t.Errorf("reached the listener: %t", !tt.connects)
			}
			if strings.Contains(dialogue, k.Server.Token) {
				t.Error("the token is in the conversation")
			}
		})
	}
}

// folderOutsideTemp is for what a command must not write to, as the sandbox leaves all of temp open.
func folderOutsideTemp(t *testing.T) string {
	cache, err := os.UserCacheDir()
	check(t, err)
	check(t, os.MkdirAll(cache, 0o700))
	dir, err := os.MkdirTemp(cache, "kalo-test-")
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	return dir
}
