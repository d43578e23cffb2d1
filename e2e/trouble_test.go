//go:build unix

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"kalo/e2e/harness"
	"kalo/internal/llm/llmtest"
)

// wantRecovery requires that session s, whose one turn failed, has kept that message and answers another.
func wantRecovery(t *testing.T, k *harness.Kalo) {
	t.Helper()
	view := k.Ask("s", "again")
	if view.Error != nil {
		t.Errorf("after the mending, the turn failed: %s", *view.Error)
	}
	wantLines(t, harness.Dialogue(view), "user: hello", "user: again", "assistant: Hello.")
}

func TestAWrongKeyIsReportedAndNotRetried(t *testing.T) {
	t.Parallel()
	k := harness.New(t)
	model := k.Script(func(r llmtest.Request) llmtest.Reply {
		if r.Header.Get("Authorization") != "Bearer "+llmtest.Key {
			return llmtest.Reply{Status: http.StatusUnauthorized, Body: `{"error":{"message":"Authentication Fails"}}`}
		}
		return llmtest.Say("Hello.")
	})
	file, right := k.InHome("agent/models.json"), string(model.ModelsJSON())
	harness.WriteFile(t, file, strings.Replace(right, llmtest.Key, "a-wrong-key", 1))
	k.Start()
	wantSentence(t, failureOf(t, k.Ask("s", "hello")), "mock", "key", "Authentication Fails")
	if n := len(model.Requests()); n != 1 {
		t.Errorf("the provider was asked %d times", n)
	}
	harness.WriteFile(t, file, right)
	wantRecovery(t, k)
}

func TestAnUnreachableProviderIsNamed(t *testing.T) {
	t.Parallel()
	k := harness.New(t)
	model := k.Script(harness.Rules("again => Hello."))
	file, right, address := k.InHome("agent/models.json"), string(model.ModelsJSON()), deafAddress(t)
	harness.WriteFile(t, file, strings.Replace(right, model.URL, "http://"+address+"/v1", 1))
	k.Start()
	wantSentence(t, failureOf(t, k.Ask("s", "hello")), address, "refused")
	harness.WriteFile(t, file, right)
	wantRecovery(t, k)
}

// deafAddress holds a port without listening, so that no other test's server can take it.
func deafAddress(t *testing.T) string {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	check(t, err)
	t.Cleanup(func() { _ = syscall.Close(socket) })
	check(t, syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	bound, err := syscall.Getsockname(socket)
	check(t, err)
	return fmt.Sprint("127.0.0.1:", bound.(*syscall.SockaddrInet4).Port)
}

func TestAMalformedFileIsReportedLeftAloneAndMendedWithoutARestart(t *testing.T) {
	t.Parallel()
	for name, broken := range map[string]string{
		"config.yaml":       "# mine\nmode: default\ntimezone: Asia: Shanghai\n",
		"agent/models.json": "{\n\"providers\": {\n\"mock\" {}\n}}\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := harness.New(t)
			k.Script(harness.Rules("again => Hello."))
			harness.WriteFile(t, k.InHome("config.yaml"), "mode: default\n")
			file := k.InHome(name)
			mended := harness.ReadFile(t, file)
			harness.WriteFile(t, file, broken)
			k.Start()

			var info struct{ Problems []string }
			if k.Call("server.info", nil, &info); len(info.Problems) != 1 {
				t.Fatalf("the problems are %q; want one", info.Problems)
			}
			problem := info.Problems[0]
			wantSentence(t, problem, file, "line 3")
			wantIn(t, k.Log(), problem)
			wantSentence(t, failureOf(t, k.Ask("s", "hello")), problem)
			if got := harness.ReadFile(t, file); got != broken {
				t.Errorf("the file became %q", got)
			}

			harness.WriteFile(t, file, mended)
			wantRecovery(t, k)
			k.Call("server.info", nil, &info)
			wantLines(t, info.Problems)
		})
	}
}

func TestATakenPortIsReportedAndDisturbsNoWork(t *testing.T) {
	t.Parallel()
	k := harness.New(t)
	k.Script(harness.Rules(`save => call write_file {"path": "a.txt", "content": "kept"}`))
	k.Start()
	k.Ask("s", "save")
	k.Kill()

	taken, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer taken.Close()
	result := k.Run("serve", "--listen", taken.Addr().String())
	if result.Code == 0 || result.Stdout != "" {
		t.Errorf("on a taken port the server gave %+v", result)
	}
	wantSentence(t, result.Stderr, taken.Addr().String(), "in use", "--listen")

	k.Start()
	k.Approve("s")
	wantIn(t, harness.ReadFile(t, k.InProject("a.txt")), "kept")
}
